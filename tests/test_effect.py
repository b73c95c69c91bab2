"""What the group tells beyond the other columns: by hand, by regression, and on known truths."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import fairnotes as fn
from benchmarks.policies import WORLDS, blind_outcomes_run, effect_run, mean, world
from fairnotes.effect import remaining_difference
from fairnotes.findings import describe


def test_the_slope_is_that_of_a_regression_on_the_group_and_the_kinds():
    counts = [16, 4, 48, 32, 16, 64, 4, 16]
    y, s = np.repeat([1, 0] * 4, counts), np.repeat([1, 1, 0, 0] * 2, counts)
    p, q = np.repeat([0.64, 0.2], 100), np.repeat([0.2, 0.8], 100)
    design = np.column_stack([s, np.repeat([1, 0], 100), np.repeat([0, 1], 100)])
    assert remaining_difference(y, s, p, q)[0] == pytest.approx(
        0.1
    )  # the mean of 20 and 0 points
    assert np.linalg.lstsq(design, y)[0][0] == pytest.approx(0.1)


def test_fig_two_is_detected_although_its_effects_cancel(fig2):
    found = fn.attribute_effect(fig2, random_state=0)
    [row] = found.table.to_dict("records")
    assert row["low"] < 0 == row["raw_difference"] < row["high"]
    assert found.pvalue < 1e-6
    assert "one way for some people, and the other way for others" in describe(found)[0].text


def test_a_copy_of_the_group_leaves_nothing_to_tell(fig2):
    found = fn.attribute_effect(
        fig2.X.assign(copy=fig2.X["group"]), fig2.y, sensitive="group", random_state=0
    )
    assert np.isnan(found.pvalue)
    assert found.table["overlap"][0] < 0.02
    assert [one.detected for one in describe(found)] == [False]
    assert "too few of its people resemble" in found.notes[0]


def test_a_group_that_is_too_small_is_named(fig2):
    X = fig2.X.assign(group=fig2.X["group"].mask(fig2.X.index < 3, "rare"))
    with pytest.raises(fn.UnsuitableData, match="'rare' is too small"):
        fn.attribute_effect(X, fig2.y, sensitive="group")


@pytest.mark.slow
def test_only_the_group_with_an_effect_shows_one_whatever_the_jobs():
    X, y, _ = world(6000, 0, n_groups=3, pull=2, effect=0.14)
    one, two = (
        fn.attribute_effect(X, y, sensitive="s", reference=0, random_state=0, n_jobs=n)
        for n in (1, 2)
    )
    pd.testing.assert_frame_equal(one.table, two.table)
    assert one.table["raw_difference"].min() > 0.1
    assert one.table["difference"].tolist() == pytest.approx([0, 0.14], abs=0.045)


@pytest.mark.slow
def test_adult_has_an_effect(load):
    found = fn.attribute_effect(load("adult"), random_state=0)
    [row] = found.table.to_dict("records")
    assert (row["group"], round(row["raw_difference"], 3)) == ("Female", -0.196)
    assert -0.045 < row["low"] < row["high"] < -0.015
    assert found.pvalue < 0.001


@pytest.mark.slow
def test_the_effect_raises_few_false_alarms_and_its_interval_holds():
    found = mean(effect_run, next(iter(WORLDS)), runs=10, n_jobs=1)
    most = stats.binom.ppf(0.99, 10, 0.05)
    assert round(10 * found["false alarm"]) <= most
    assert round(10 * (1 - found["covered"])) <= most


@pytest.mark.slow
def test_false_alarms_are_rare_where_the_columns_predict_the_group():
    found = mean(effect_run, next(iter(WORLDS)), runs=12, n_jobs=1)
    real = mean(blind_outcomes_run, "compas", runs=12, n_jobs=1)
    most = stats.binom.ppf(0.99, 24, 0.05)
    assert 12 * (found["false alarm"] + real["false alarm"]) <= most
    assert found["covered"] >= 0.75
