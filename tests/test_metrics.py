import pickle
from itertools import combinations

import fairlearn.metrics as fl
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn import metrics as sk
from sklearn.exceptions import UndefinedMetricWarning

import fairnotes as fn
from fairnotes.metrics import CRITERIA


@st.composite
def people(draw):
    """Two to four groups, each with somebody in all four cells."""
    groups = range(draw(st.integers(2, 4)))
    cells = [(y, p, s) for s in groups for y in (0, 1) for p in (0, 1)]
    return np.array([cell for cell in cells for _ in range(draw(st.integers(1, 9)))]).T


FAIRLEARN = {
    "n": fl.count,
    "selection_rate": fl.selection_rate,
    "accuracy": sk.accuracy_score,
    "precision": sk.precision_score,
    "recall": fl.true_positive_rate,
    "false_positive_rate": fl.false_positive_rate,
    "false_omission_rate": lambda y, p: 1 - sk.precision_score(y, p, pos_label=0),
    "base_rate": lambda y, p: np.mean(y),
}


def fairlearn_rates(y, p, s):
    return fl.MetricFrame(metrics=FAIRLEARN, y_true=y, y_pred=p, sensitive_features=s).by_group


@given(people())
def test_rates_and_measures_agree_with_fairlearn(table):
    y, p, s = table
    theirs = fairlearn_rates(y, p, s)
    np.testing.assert_allclose(
        fn.group_rates(y, p, sensitive_features=s)[theirs.columns], theirs
    )
    for criterion, rates in [
        ("independence", ["selection_rate"]),
        ("equalized_odds", ["recall", "false_positive_rate"]),
        ("accuracy_equality", ["accuracy"]),
        ("sufficiency", ["precision", "false_omission_rate"]),
    ]:
        worst = max(np.abs(a - b).sum() for a, b in combinations(theirs[rates].to_numpy(), 2))
        for truth, decided in [(y, p), (1 - y, 1 - p)]:
            ours = fn.discrimination(truth, decided, sensitive_features=s, criterion=criterion)
            assert ours == pytest.approx(worst)


def test_intersections_of_compas_agree_with_fairlearn(load):
    data = load("compas")
    groups = data.X[["race", "sex"]]
    ours = fn.group_rates(data.y, data.decisions, sensitive_features=groups)
    theirs = fairlearn_rates(data.y, data.decisions, groups)
    assert ours.index.tolist() == theirs.index.tolist()
    np.testing.assert_allclose(ours[theirs.columns], theirs)


def test_an_undefined_rate_is_nan_with_its_reason():
    y, s = [1, 0, 0, 0], list("aabb")
    with pytest.warns(UndefinedMetricWarning, match="group b has no positives"):
        assert np.isnan(fn.group_rates(y, y, sensitive_features=s).loc["b", "recall"])
    with pytest.warns(UndefinedMetricWarning, match="group b has no positives"):
        assert np.isnan(
            fn.discrimination(y, y, sensitive_features=s, criterion="equalized_odds")
        )
    row = fn.audit(y, y, sensitive_features=s).measures.loc["equalized_odds"]
    assert row["reason"] == "group b has no positives"
    assert row[["value", "noise_floor", "pvalue"]].isna().all()


def test_an_undefined_third_group_does_not_drop_out_of_the_worst_pair():
    y = [1, 0, 1, 0, 0, 0]
    with pytest.warns(UndefinedMetricWarning, match="group c"):
        value = fn.discrimination(
            y, y, sensitive_features=list("aabbcc"), criterion="sufficiency"
        )
    assert np.isnan(value)


def test_a_group_of_one_gets_a_wide_interval():
    y = [1, 0] * 4 + [1, 1]
    result = fn.audit(y, y, sensitive_features=["a"] * 9 + ["b"], random_state=0)
    assert result.counts["n"].to_dict() == {"a": 9, "b": 1}
    for table in (result.rates.query("group == 'b'").dropna(), result.gaps.dropna()):
        assert len(table) >= 4
        assert (table["high"] - table["low"] > 0.5).all()


def test_gaps_are_signed_and_start_from_the_reference():
    y, p, s = [1, 0] * 3, [1, 1, 1, 0, 0, 0], list("aaaabb")
    for reference, expected in [(None, ["b", "a", -0.75]), ("b", ["a", "b", 0.75])]:
        gaps = fn.audit(y, p, sensitive_features=s, reference=reference).gaps.set_index("rate")
        assert gaps.loc["selection_rate", ["group", "reference", "gap"]].tolist() == expected


@pytest.mark.parametrize("criterion", CRITERIA)
@pytest.mark.slow
def test_the_noise_floor_is_that_of_shuffling_rows(criterion):
    rng = np.random.default_rng(0)
    s, y = np.repeat([0, 1], [200, 60]), rng.integers(2, size=260)
    p = np.where(rng.uniform(size=260) < 0.75, y, 1 - y)
    within = {"equalized_odds": y, "equal_opportunity": y, "sufficiency": p}.get(
        criterion, np.zeros(260)
    )
    values = []
    for _ in range(300):
        for value in np.unique(within):
            s[within == value] = rng.permutation(s[within == value])
        values.append(fn.discrimination(y, p, sensitive_features=s, criterion=criterion))
    ours = fn.audit(
        y, p, sensitive_features=s, criteria=[criterion], random_state=0
    ).measures.loc[criterion]
    assert ours["noise_mean"] == pytest.approx(np.mean(values), rel=0.12)
    assert ours["noise_floor"] == pytest.approx(np.quantile(values, 0.95), rel=0.15)


def test_results_escape_text_when_displayed():
    result = fn.audit([1, 0] * 2, [1, 0] * 2, sensitive_features=["<b>", "<b>", "c", "c"])
    assert "&lt;b&gt;" in result._repr_html_()
    assert "<b>" not in result._repr_html_()
    assert "noise_floor" in repr(result)


def test_the_scorer_pickles_and_checks_its_criterion():
    scorer = fn.make_fairness_scorer(sensitive="s", accuracy_weight=1)
    assert pickle.loads(pickle.dumps(scorer)) == scorer
    with pytest.raises(ValueError, match="Did you mean 'equalized_odds'"):
        fn.make_fairness_scorer(sensitive="s", criterion="equalised odds")
