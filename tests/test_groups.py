"""Codings and faults of input, in every function that they can reach."""

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LogisticRegression

import fairnotes as fn
from fairnotes.groups import binary_labels, find_groups

METRICS = [fn.group_rates, fn.discrimination, fn.audit]


def split(X, y, *, sensitive):
    return fn.GroupSplitClassifier(LogisticRegression(), sensitive=sensitive).fit(X, y)


BINARY = [fn.ks_test, fn.multivariate_ks_test, fn.energy_test, fn.n2_test, fn.compare_models]
FITS = [
    lambda X, y, *, sensitive, kind=kind: kind(sensitive=sensitive).fit(X, y)
    for kind in (fn.LFRClassifier, fn.FairNaiveBayes, fn.PrejudiceRemover)
]
TABLES = [*BINARY, split, *FITS, fn.lfr_study]
CODINGS = [(1, 2), (-1, 1), (False, True), ("no", "yes"), ("bad", "good"), (0.0, 1.0)]


@pytest.mark.parametrize(("no", "yes"), CODINGS)
def test_any_coding_gives_the_same_gap_and_fit(no, yes, fig2):
    p = [yes, yes, no, no]
    assert fn.discrimination([yes, no, yes, no], p, sensitive_features=list("aabb")) == 1
    coded = split(fig2.X, np.where(fig2.y, yes, no), sensitive="group").predict(fig2.X)
    plain = split(fig2.X, fig2.y, sensitive="group").predict(fig2.X)
    assert coded.tolist() == np.where(plain, yes, no).tolist()


def test_the_positive_label_is_named_or_obvious():
    assert binary_labels(y=["approved", "denied"], pos_label="approved")[0].tolist() == [1, 0]
    assert binary_labels(y=["Yes", "No"])[0].tolist() == [1, 0]
    assert binary_labels(y=[0, 0])[0].tolist() == [0, 0]
    with pytest.raises(ValueError, match="Did you mean 'approved'"):
        binary_labels(y=["approved", "denied"], pos_label="aproved")


@pytest.mark.parametrize("metric", METRICS)
@pytest.mark.parametrize(
    ("y", "p", "s", "message"),
    [
        ([1, 1, 0, 0], [0.9, 0.8, 0.1, 0.2], list("aabb"), "y_pred holds scores"),
        (
            list("ABCD"),
            list("AABB"),
            list("aabb"),
            r"4 values \(A, B, C, D\).*Name the positive",
        ),
        ([1, 0, 1, 0], [1, 0, 1, 0], ["a", "a", "b", None], "missing in 1 row"),
        ([1, 0, 1, None], [1, 0, 1, 0], list("aabb"), "y_true is missing in 1 row"),
        ([1, 0, 1, 0], [1, 0, 1, 0], [0.3, 1.7, 2.2, 0.9], "continuous.*rule"),
        ([1, 0, 1, 0], ["yes", "no"] * 2, list("aabb"), "not coded alike"),
        ([1, 2, 1, 2], [0, 1, 0, 1], list("aabb"), "not coded alike"),
        ([1, 0, 1, 0], [1, 0, 1], list("aabb"), "y_pred has 3"),
        ([1, 0, 1, 0], [1, 0, 1, 0], "sex", "Pass the column itself"),
        (
            [1, 0, 1, 0],
            pd.Series([1, 1, 0, 0]),
            pd.Series(list("aabb"), index=[3, 2, 1, 0]),
            "different indexes",
        ),
    ],
)
def test_metrics_refuse_bad_input(metric, y, p, s, message):
    with pytest.raises(ValueError, match=message):
        metric(y, p, sensitive_features=s)


@pytest.mark.parametrize("function", TABLES)
def test_table_functions_refuse_bad_input(function, fig2):
    X, y = fig2.X, fig2.y
    for table, target, sensitive, message in [
        (X, y[::-1], "group", "different indexes"),
        (X, y[:-1], "group", "one row per person"),
        (X, y, "Group", "Did you mean 'group'"),
        (X, y, X["group"], "names a column"),
        (X, y, "x1", "continuous.*rule"),
        (X.assign(group=X["group"].mask(X.index < 3)), y, "group", "missing in 3 rows"),
        (X.set_axis(["x", "x", "group"], axis=1), y, "group", "(?i)twice|unique"),
    ]:
        with pytest.raises(ValueError, match=message):
            function(table, target, sensitive=sensitive)


@pytest.mark.parametrize("function", BINARY)
def test_analyses_need_two_labels_and_two_groups(function, fig2):
    with pytest.raises(ValueError, match=r"4 values \(0, 1, 2, 3\)"):
        function(fig2.X, np.arange(400) % 4, sensitive="group")
    with pytest.raises(ValueError, match="at least 2 groups"):
        function(fig2.X.assign(group="a"), fig2.y, sensitive="group")


def test_ages_are_continuous_unless_declared_categories():
    ages = pd.Series(np.arange(1000) % 60 + 18)
    with pytest.raises(ValueError, match="continuous"):
        find_groups(ages)
    assert len(find_groups(ages.astype("category")).labels) == 60


@pytest.mark.parametrize(
    "recode",
    [
        lambda s: pd.Categorical(s, ["unused", "minority", "majority"]),
        lambda s: np.where(s == "minority", 3, 7),
        lambda s: s == "majority",
    ],
    ids=["category", "integer", "boolean"],
)
@pytest.mark.slow
def test_the_coding_of_groups_changes_nothing(recode, fig2):
    def numbers(X):
        options = {"sensitive": "group", "random_state": 0}
        decided = (X["x2"] > 0).astype(int)
        audit = fn.audit(fig2.y, decided, sensitive_features=X["group"], random_state=0)
        models = fn.compare_models(X, fig2.y, n_repeats=2, **options)
        tests = [
            test(X, fig2.y, **options).table[["statistic", "pvalue"]] for test in BINARY[:4]
        ]
        return [audit.measures, models.discrimination, models.noise_floors, *tests]

    recoded = fig2.X.assign(group=recode(fig2.X["group"]))
    for ours, theirs in zip(numbers(fig2.X), numbers(recoded), strict=True):
        pd.testing.assert_frame_equal(ours, theirs)


def test_intersections_are_tuples_and_never_merge():
    groups = find_groups(pd.DataFrame({"u": ["a b", "a", "a"], "v": ["c", "b c", "b c"]}))
    assert groups.labels.tolist() == [("a", "b c"), ("a b", "c")]
    assert groups.sizes.tolist() == [2, 1]


@pytest.mark.slow
def test_intersections_and_positions_work_in_every_analysis(fig2):
    X = fig2.X.assign(side=np.arange(400) % 3 == 0)
    for test in BINARY[:4]:
        named = test(X, fig2.y, sensitive=["group", "side"], random_state=0)
        placed = test(X.to_numpy(), fig2.y, sensitive=[2, -1], random_state=0)
        assert set(named.table["reference"]) == {("majority", False)}
        assert named.table["group"].nunique() == 3
        assert named.table["statistic"].tolist() == placed.table["statistic"].tolist()
    models = fn.compare_models(
        X, fig2.y, sensitive=["group", "side"], n_repeats=2, random_state=0
    )
    assert models.differences()["group"].dropna().nunique() == 4
    assert ("minority", True) in models.flips()["group"].tolist()
