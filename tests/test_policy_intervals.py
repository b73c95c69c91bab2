"""The policies' intervals, against hand-worked cases and truths that a simulation knows."""

from dataclasses import replace
from unittest.mock import patch

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from sklearn.linear_model import LogisticRegression
from statsmodels.stats.proportion import proportion_confint

import fairnotes as fn
from benchmarks.intervals import compared, runs_of
from benchmarks.policies import world
from benchmarks.worlds import WORLDS
from fairnotes.cutoffs import contrast_intervals
from fairnotes.policies import bootstrap_margin, overstatement
from fairnotes.studies import _policy_resamples as resamples
from fairnotes.studies._policy_table import POLICIES

LINEAR = {"sensitive": "s", "estimator": LogisticRegression(), "random_state": 0}


def half_width(result):
    return (result.price.high - result.price.low) / 2


def test_the_margin_by_hand():
    margin = bootstrap_margin(np.array([9.0, 11, 13, 15]))
    plain = 3.1824 * np.sqrt(20 / 3)  # from Student's table, at 3 degrees of freedom
    assert margin == pytest.approx(1.15 * plain, rel=1e-4)


def test_a_resample_without_an_estimate_is_passed_over():
    estimates = np.array([[1, np.nan, np.nan], [3, 2, np.nan], [np.nan, np.nan, np.nan]])
    assert bootstrap_margin(estimates).tolist() == pytest.approx(
        [1.15 * 12.706 * np.sqrt(2), 0, 0], rel=1e-4
    )


@given(st.lists(st.floats(-1, 1), min_size=2, max_size=30), st.floats(-5, 5), st.floats(0.1, 5))
def test_a_margin_follows_the_unit_and_not_the_origin(estimates, origin, unit):
    margin = bootstrap_margin(origin + unit * np.array(estimates))
    plain = stats.t.ppf(0.975, len(estimates) - 1) * pd.Series(estimates).std()
    assert margin == pytest.approx(1.15 * unit * plain, abs=1e-8)


@pytest.fixture(scope="module")
def result():
    X, y, _ = world(600, 0, pull=1.5)
    return compared(X, y, **LINEAR)


def test_a_plain_models_interval_is_wilsons_and_a_quarter(result):
    row = result.summary.loc["ignore"]
    ends = np.array(proportion_confint(round(600 * row["accuracy"]), 600, method="wilson"))
    wanted = row["accuracy"] + 1.25 * (ends - row["accuracy"])
    assert [row["accuracy_low"], row["accuracy_high"]] == pytest.approx(wanted)


def test_the_prices_interval_reaches_further_down_by_a_tenth_of_the_price(result):
    price = result.price
    further = (price.value - price.low) - (price.high - price.value)
    assert price.value > 0
    assert further == pytest.approx(price.value / 10)


def test_four_times_the_people_halve_that_and_a_negative_price_gets_none():
    assert overstatement(0.12, 8000) == pytest.approx(0.006)
    assert overstatement(-0.12, 8000) == 0


def test_a_rules_interval_is_never_narrower_than_wilsons(result):
    rules = result.by_group.query("policy != 'ignore'")
    selected = rules["n"] * rules["selection_rate"]
    low, high = proportion_confint(selected, rules["n"], method="wilson")
    assert (rules["selection_rate_low"] <= low + 1e-9).all()
    assert (rules["selection_rate_high"] >= high - 1e-9).all()


def test_a_learner_is_fitted_once_in_each_fold_and_never_for_an_interval():
    X, y, _ = world(600, 0, pull=1.5)
    fit = LogisticRegression.fit
    with patch.object(LogisticRegression, "fit", autospec=True, side_effect=fit) as fitted:
        compared(X, y, **LINEAR)
    assert fitted.call_count == 10  # with the group and without it


def test_a_resample_keeps_each_groups_size_and_both_outcomes(result):
    task = result._task
    with patch.dict(vars(task), y=(np.arange(600) == 7).astype(int)):
        for seed in range(20):
            rows = resamples.draw_rows(task, 1.0, np.random.default_rng(seed))
            assert np.bincount(task.groups.codes[rows]).tolist() == task.groups.sizes.tolist()
            assert 7 in rows


def test_equal_weights_of_any_size_give_the_same_intervals(result):
    X, y, _ = world(600, 0, pull=1.5)
    weighted = compared(X, y, sample_weight=np.full(600, 250.0), **LINEAR)
    assert half_width(weighted) == pytest.approx(half_width(result), rel=0.05)


@pytest.mark.slow
def test_smaller_resamples_of_a_large_table_give_about_the_same_width():
    X, y, _ = world(12_000, 0, pull=1.5)
    with patch.object(resamples, "N_RESAMPLES", 40):
        smaller = compared(X, y, **LINEAR)
        with patch.object(resamples, "ENOUGH_PEOPLE", len(y)):
            whole = compared(X, y, **LINEAR)
    assert 2 / 3 < half_width(smaller) / half_width(whole) < 3 / 2  # unscaled, it would be 2


@pytest.mark.slow
def test_small_groups_that_differ_by_chance_do_not_widen_the_price():
    data = WORLDS["three of 50"].draw(0)
    assert half_width(compared(data, decisions=None, random_state=0)) < 0.02


def test_a_users_own_codes_are_not_refused_for_the_copies_in_a_resample():
    def codes(task):
        return fn.BalancedCodes(sensitive="s", n_codes=2, estimator=task.learner("aware"))

    X, y, _ = world(630, 0)
    X["s"] = np.repeat(["a", "b", "c"], [300, 300, 30])
    with patch.dict(POLICIES, own=replace(POLICIES["hide"], build=codes)):
        row = compared(X, y, policies=["own"], **LINEAR).summary.loc["own"]
    assert row["accuracy_low"] < row["accuracy"] < row["accuracy_high"]


def most_misses(runs):
    """A true 95% interval misses more often than this once in a hundred simulations."""
    return stats.binom.ppf(0.99, runs, 0.05)


@pytest.mark.slow
def test_the_prices_interval_holds_the_true_price_where_that_is_hardest():
    runs = runs_of("poor clue", range(16), n_jobs=1)["price", "both rules"]
    assert (1 - runs["held"]).sum() <= most_misses(16)
    assert 0.03 < runs["reach"].mean() < 0.045  # that of the people alone is 0.021


@pytest.mark.slow
@pytest.mark.parametrize("case", ["all policies", "ratio, costs and drop"])
def test_each_interval_holds_what_the_fitted_policy_achieves(case):
    held = runs_of(case, range(5), n_jobs=1).xs("held", axis=1, level=2)
    assert held.mean(axis=None) >= 0.9
    assert (1 - held).sum().max() <= most_misses(5)


@pytest.mark.parametrize("sizes", [[20] * 12, [2000] + [20] * 11, [2000, 20]])
@pytest.mark.parametrize("rate", [0.02, 0.1, 0.5])
def test_the_smallest_groups_of_a_comparison_seldom_show_a_gap_by_chance(sizes, rate):
    rng = np.random.default_rng(0)
    n = np.array(sizes)[:, None]
    lowest_gaps = [
        contrast_intervals(rng.binomial(n, rate), n, "independence", 0.05)[0].max()
        for _ in range(200)
    ]
    assert np.mean(np.array(lowest_gaps) > 0.02) <= 0.08
