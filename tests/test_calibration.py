"""A quick form of `benchmarks/calibration.py`. Its long run is in docs/calibration.md."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import fairnotes as fn
from benchmarks.calibration import CASES, TESTS, claims, rejections

NULLS = ["Fig. 2, random groups", "Bank, random groups", "Bank, only base rates differ"]
LIGHTER = {
    "ks_test": {"n_resamples": 999},
    "multivariate_ks_test": {"n_resamples": 99, "max_rows": 100},
    "energy_test": {"n_resamples": 99, "max_rows": 200},
    "n2_test": {"n_resamples": 39, "n_subsamples": 10},
}


def pvalues(test, case, runs, **options):
    tables = (CASES[case](seed) for seed in range(runs))
    return np.array(
        [
            test(data.X, data.y, sensitive=data.sensitive, random_state=seed, **options).pvalue
            for seed, data in enumerate(tables)
        ]
    )


@pytest.mark.parametrize("case", NULLS)
@pytest.mark.parametrize("name", TESTS)
def test_false_alarms_stay_near_five_percent(name, case):
    found = pvalues(TESTS[name], case, 60, **LIGHTER[name])
    for level in (0.05, 0.25):  # the second level has the power that few runs lack
        assert (found <= level).sum() <= stats.binom.ppf(0.999, len(found), level)


def test_the_papers_n2_test_raises_false_alarms():
    assert np.mean(pvalues(fn.n2_test, "Bank, random groups", 30, method="paper") <= 0.05) > 0.3


def test_each_test_detects_its_example():
    second = pd.DataFrame(rejections("Fig. 2", seed) for seed in range(3))
    assert second[["ks_test", "multivariate_ks_test", "energy_test"]].all(axis=None)
    assert all(rejections("Fig. 3", seed)["n2_test"] for seed in range(3))


def test_findings_say_that_splitting_narrows_the_accuracy_gap():
    assert claims("Fig. 2", 0)["splitting narrows the accuracy gap"]


def test_findings_claim_little_about_random_groups():
    assert (
        sum(claims("Fig. 2, random groups", seed)["any difference"] for seed in range(10)) <= 1
    )
