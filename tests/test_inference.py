import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from fairnotes import inference


@given(st.integers(1, 500), st.floats(0, 1), st.sampled_from([0.8, 0.95, 0.99]))
def test_wilson_agrees_with_scipy(n, share, confidence):
    hits = round(n * share)
    expected = stats.binomtest(hits, n).proportion_ci(confidence, method="wilson")
    assert inference.wilson(hits, n, confidence) == pytest.approx(tuple(expected), abs=1e-12)


def test_gap_intervals_cover_the_truth():
    rng = np.random.default_rng(0)
    draws = zip(rng.binomial(40, 0.1, 2000), rng.binomial(400, 0.3, 2000), strict=True)
    ends = np.array([inference.gap_interval(a, 40, b, 400)[1:] for a, b in draws])
    assert np.mean((ends[:, 0] <= -0.2) & (ends[:, 1] >= -0.2)) == pytest.approx(0.95, abs=0.02)


@given(st.lists(st.floats(0, 1), min_size=1, max_size=8), st.sampled_from([0.013, 0.11, 0.47]))
def test_holm_rejects_as_the_step_down_rule_does(pvalues, level):
    rejected = set()
    for rank, index in enumerate(np.argsort(pvalues)):
        if pvalues[index] * (len(pvalues) - rank) > level:
            break
        rejected.add(index)
    assert set(np.flatnonzero(inference.holm(pvalues) <= level)) == rejected


def test_nan_is_no_test():
    np.testing.assert_allclose(inference.holm([0.01, np.nan, 0.04]), [0.02, np.nan, 0.04])
    assert np.isnan(inference.permutation_pvalue(np.nan, np.zeros(9)))


def test_ties_count_against_the_observed_value():
    assert inference.permutation_pvalue(0.1 + 0.2, np.array([0.3, 0.1, 0.1])) == 0.5


def test_overlap_error_by_hand():
    assert inference.overlap_error([1, 2, 3], 0.5) == pytest.approx((1 / 3 + 0.5) ** 0.5)


def test_too_few_shuffles_to_detect_anything_is_called_out():
    with pytest.warns(UserWarning, match="at least 520"):
        inference.enough_resamples(199, 26, least=999)
    assert 300 / (inference.enough_resamples(None, 300, least=999) + 1) <= 0.005


def test_stopping_early_keeps_the_level_and_reaches_the_smallest_pvalue():
    rng, drawn = np.random.default_rng(0), []

    def more(n):
        drawn.append(n)
        return rng.normal(size=n)

    found = np.array(
        [inference.patient_pvalue(rng.normal(), more(49), more, 1999) for _ in range(6000)]
    )
    for level in (0.01, 0.05, 0.3):
        assert (found <= level).sum() <= stats.binom.ppf(0.999, 6000, level)
        assert (found <= level).mean() > 0.7 * level
    assert sum(drawn) < 6000 * 200
    assert inference.patient_pvalue(9, more(49), more, 1999) == 1 / 2000
