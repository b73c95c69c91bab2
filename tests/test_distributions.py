from itertools import permutations, product

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

import fairnotes as fn
from fairnotes.distributions import ROWS_AT_ONCE, energy_distance, pair_groups
from fairnotes.groups import find_groups

samples = st.lists(st.integers(-5, 5), min_size=2, max_size=25)


def compare(test, a, b, **options):
    """The first row of a test between two samples of one class."""
    X = pd.concat([pd.DataFrame(a).assign(s="a"), pd.DataFrame(b).assign(s="b")])
    return test(X, np.ones(len(X)), sensitive="s", random_state=0, **options).table.iloc[0]


@given(samples, samples)
def test_statistics_agree_with_scipy(a, b):
    expected = stats.ks_2samp(a, b, method="asymp")
    paper = compare(fn.ks_test, a, b, method="paper")
    assert (paper["statistic"], paper["pvalue"]) == pytest.approx(tuple(expected))
    for test in (fn.ks_test, fn.multivariate_ks_test):
        assert compare(test, a, b, n_resamples=19)["statistic"] == pytest.approx(
            expected.statistic
        )
    energy = compare(fn.energy_test, a, b, n_resamples=19)["statistic"]
    assert energy * (np.ptp(a + b) or 1) == pytest.approx(stats.energy_distance(a, b) ** 2)


def test_the_energy_distance_counts_every_pair_of_many_people():
    rng = np.random.default_rng(0)
    a, b = rng.integers(40, size=333), rng.integers(5, 50, size=280)
    assert len(a) + len(b) > 2 * ROWS_AT_ONCE
    signed = np.repeat([1 / len(a), -1 / len(b)], [len(a), len(b)])
    [energy] = energy_distance(np.concatenate([a, b])[:, None], signed[:, None])
    assert energy == pytest.approx(stats.energy_distance(a, b) ** 2)


def test_paper_method_agrees_with_scipy_on_every_column_of_bank(load):
    data = load("bank")
    table = fn.ks_test(data.X, data.y, sensitive="age", method="paper").table
    assert len(table) == 30
    for row in table.itertuples():
        codes = data.X[row.feature].astype("category").cat.codes[data.y == row.label]
        a, b = (codes[data.X["age"] == group] for group in (row.group, row.reference))
        assert row.pvalue == pytest.approx(stats.ks_2samp(a, b, method="asymp").pvalue)


def test_ties_get_the_exact_pvalue():
    a, b = [0] * 20, [0] * 14 + [1] * 6
    exact = stats.fisher_exact([[20, 0], [14, 6]]).pvalue
    assert compare(fn.ks_test, a, b, n_resamples=50_000)["pvalue"] == pytest.approx(
        exact, abs=0.002
    )
    assert compare(fn.ks_test, a, b, method="paper")["pvalue"] > 0.2


def test_without_ties_the_pvalue_is_that_of_exact_ks():
    rng = np.random.default_rng(0)
    a, b = rng.normal(size=30), rng.normal(0.4, size=45)
    ours = compare(fn.ks_test, a, b, n_resamples=20_000)["pvalue"]
    assert ours == pytest.approx(stats.ks_2samp(a, b, method="exact").pvalue, abs=0.01)


def test_nominal_results_ignore_the_coding():
    found = set()
    for names in permutations("wxyz"):
        row = compare(
            fn.ks_test, np.repeat(names, [30, 30, 20, 20]), np.repeat(names, [20, 20, 30, 30])
        )
        found.add((round(row["statistic"], 12), row["pvalue"]))
    assert [statistic for statistic, _ in found] == [0.2]


def test_ordered_categories_keep_their_order():
    def column(counts):
        return pd.Categorical(np.repeat(list("zaym"), counts), list("zaym"), ordered=True)

    row = compare(fn.ks_test, column([30, 20, 30, 20]), column([20, 30, 20, 30]))
    assert row["statistic"] == pytest.approx(0.1)


@pytest.mark.parametrize("value", [1.5, "x"])
def test_missingness_is_a_difference(value):
    row = compare(fn.ks_test, [value] * 10, [value] * 4 + [None] * 6)
    assert row["statistic"] == pytest.approx(0.6)


def test_orthants_agree_with_a_plain_loop():
    rng = np.random.default_rng(0)
    a, b = rng.integers(4, size=(12, 3)), rng.integers(5, size=(17, 3))
    widest = max(
        abs(
            ((a > origin) == sides).all(axis=1).mean()
            - ((b > origin) == sides).all(axis=1).mean()
        )
        for origin in np.vstack([a, b])
        for sides in product([False, True], repeat=3)
    )
    assert compare(fn.multivariate_ks_test, a, b)["statistic"] == pytest.approx(widest)


@pytest.mark.parametrize("test", [fn.multivariate_ks_test, fn.energy_test])
def test_joint_tests_see_dependence_and_admit_to_sampling(test):
    rng = np.random.default_rng(0)
    u, v = rng.normal(size=(2, 300))
    row = compare(test, np.column_stack([u, u]), np.column_stack([v, -v]), max_rows=150)
    assert row["pvalue"] < 0.01
    assert (row["subsampled"], row["n_group"]) == (True, 150)


@pytest.mark.parametrize(
    "test", [fn.ks_test, fn.multivariate_ks_test, fn.energy_test, fn.n2_test]
)
@pytest.mark.slow
def test_small_groups_are_skipped_with_the_reason_and_workers_change_nothing(test, fig2):
    X = fig2.X.assign(group=fig2.X["group"].mask(fig2.X.index == 0, "lone"))
    one, two = (test(X, fig2.y, sensitive="group", random_state=0, n_jobs=n) for n in (1, 2))
    pd.testing.assert_frame_equal(one.table, two.table)
    assert set(one.table["group"]) == {"minority"}
    assert one.skipped["reason"].str.startswith("group lone has").all()
    assert one.pvalue == one.table["pvalue_adjusted"].min()
    with pytest.warns(UserWarning, match="Nothing could be compared"):
        assert np.isnan(test(X, fig2.y, sensitive="group", reference="lone").pvalue)
    with pytest.raises(ValueError, match="No group is called 'men'"):
        test(X, fig2.y, sensitive="group", reference="men")


def test_groups_are_paired_within_each_class_or_whole():
    groups = find_groups(list("aaaaabbbbccc"))
    y = np.array([0, 0, 1, 1, 1, 0, 0, 1, 1, 0, 0, 1])

    def paired(by_class):
        pairs, skipped = pair_groups(y, groups, None, by_class=by_class)
        found = [(about["group"], about.get("label"), [*a], [*b]) for about, a, b in pairs]
        return found, [row["reason"] for row in skipped]

    assert paired(by_class=True) == (
        [("b", 1, [7, 8], [2, 3, 4]), ("b", 0, [5, 6], [0, 1]), ("c", 0, [9, 10], [0, 1])],
        ["group c has 1 positive, and a test needs 2"],
    )
    assert paired(by_class=False) == (
        [("b", None, [5, 6, 7, 8], [0, 1, 2, 3, 4])],
        ["group c has 1 positive, and N2 needs 2"],
    )
