import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from sklearn.exceptions import UndefinedMetricWarning

import fairnotes as fn


def plain_n2(X, y):
    X = (X - X.min(axis=0)) / np.ptp(X, axis=0)
    sums = {True: 0, False: 0}
    for i in range(len(y)):
        for same in sums:
            others = [j for j in range(len(y)) if j != i and (y[j] == y[i]) == same]
            sums[same] += min(np.linalg.norm(X[i] - X[j]) for j in others)
    return sums[True] / sums[False]


def test_n2_by_hand():
    assert fn.n2([[0], [1], [3], [5]], [0, 0, 1, 1]) == pytest.approx(6 / 11)
    assert fn.n2([0, 0, 3, 5], list("aabb")) == pytest.approx(4 / 14)  # a twin is a friend


@given(st.integers(0, 10**6), st.integers(2, 30))
def test_n2_agrees_with_a_plain_loop(seed, width):
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(12, width))[[*range(12), 0, 1, 1]] * rng.uniform(1, 100, width)
    y = rng.permutation(np.arange(15) % 2)
    assert fn.n2(X, y) == pytest.approx(plain_n2(X, y))


def test_n2_says_when_it_is_undefined():
    with pytest.raises(ValueError, match="one class has 1"):
        fn.n2([0, 1, 2], [0, 0, 1])
    with pytest.warns(UndefinedMetricWarning, match="identical row"):
        assert np.isnan(fn.n2([1, 1, 1, 1], [0, 0, 1, 1]))


@pytest.mark.parametrize("method", ["permutation", "paper"])
def test_identical_rows_give_no_pvalue(method, fig2):
    with pytest.warns(UserWarning, match="too many rows are identical"):
        result = fn.n2_test(fig2.X.assign(x1=0, x2=0), fig2.y, sensitive="group", method=method)
    assert np.isnan(result.pvalue)


def test_a_subsample_of_everyone_gives_the_groups_own_n2():
    X = pd.DataFrame({"x": [0, 1, 3, 5, 0, 2, 1, 5], "s": list("aaaabbbb")})
    row = fn.n2_test(X, [0, 0, 1, 1] * 2, sensitive="s", random_state=0).table.iloc[0]
    assert (row["n2_reference"], row["n2_group"]) == pytest.approx((6 / 11, 12 / 6))
    assert row["duplicate_share"] == 3 / 8


def test_paper_method_is_students_t(fig2):
    row = fn.n2_test(
        fig2.X, fig2.y, sensitive="group", method="paper", random_state=0
    ).table.iloc[0]
    expected = stats.ttest_ind_from_stats(
        row.n2_group, row.sd_group, 30, row.n2_reference, row.sd_reference, 30
    )
    assert (row.statistic, row.pvalue) == pytest.approx(tuple(expected))
