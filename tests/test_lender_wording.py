"""Sentences on prices, dropped columns and side effects, from figures that are set by hand."""

import json
from dataclasses import replace
from functools import cache

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LogisticRegression
from test_lender_reports import loans

import fairnotes as fn
from fairnotes.cutoffs import Goal
from fairnotes.findings import Nouns
from fairnotes.findings._dropping import cheap_drop
from fairnotes.findings._goals import goal_in_words
from fairnotes.findings._policies import moves, price
from fairnotes.findings._side_effects import errors_raised, gap_from_use
from fairnotes.report import build_report

NOUNS = Nouns("applicants", "approved", "a repaid loan", "region", favourable=True)
GOAL = {"min_ratio": 0.8, "costs": (3000, 1000), "lottery": False}


@cache
def compared():
    data = fn.read_table(loans(), target="repaid", sensitive="s", favourable=True)
    return fn.compare_policies(data, estimator=LogisticRegression(), random_state=0, **GOAL)


def with_settings(result, **settings):
    return replace(result, settings={**result.settings, **settings})


def test_a_sum_of_money_is_called_small_only_beside_its_yardstick_and_total():
    result = replace(compared(), price=fn.Price(28, 5, 51, "detected"))
    text = price(result, NOUNS)
    assert "28.0 a person (5.00 to 51.0), or 33,600 over the 1,200 applicants" in text
    assert "negligible under 10.0 a person, or 12,000 in all" in text
    assert price(result, NOUNS, rough=True) == "The rule with region does better."
    result = replace(result, price=fn.Price(1, -3, 5, "negligible"))
    assert "under 10.0 a person, or 12,000 over" in price(result, NOUNS)
    assert price(result, NOUNS, rough=True).endswith("changes that by under 10.0 a person.")


@pytest.mark.parametrize("verdict", ["detected", "negligible"])
@pytest.mark.parametrize(
    ("base_rate", "rough", "yardstick"),
    [
        (0.5, True, "a point"),
        (0.05, False, "0.5 points"),
        (0.05, True, "one error for every ten applicants with a repaid loan"),
    ],
)
def test_a_small_price_in_accuracy_has_its_yardstick(verdict, base_rate, rough, yardstick):
    result = with_settings(compared(), costs=None, threshold=0.5, base_rate=base_rate)
    result = replace(result, price=fn.Price(0.003, 0.001, 0.005, verdict))
    assert price(result, NOUNS, rough=rough).endswith(f"under {yardstick}.")


def test_one_dropped_column_is_named_if_it_clearly_helps_at_about_no_cost():
    path = compared().path.iloc[:2]
    path = path.assign(
        impact_ratio=[0.53, 0.66],
        impact_ratio_low=[0.48, 0.6],
        impact_ratio_high=[0.58, 0.72],
        cost=[400, 399],
        goal="missed",
    )

    def sentence(**columns):
        return cheap_drop(replace(compared(), path=path.assign(**columns)), NOUNS)

    assert sentence().endswith(
        "“area” raised the impact ratio from 0.53 to 0.66, at no extra cost."
    )
    assert sentence(cost=[400, 403]).endswith("for an extra cost of 3.00 a person.")
    assert not sentence(cost=[400, 430])
    assert not sentence(cost=[400, np.nan])
    assert not sentence(impact_ratio_low=[0.48, 0.55])
    assert not sentence(goal="no skill")


def test_the_largest_clear_rise_in_errors_is_named():
    def sentence(false_positive_rate, recall):
        table = compared().by_group.assign(false_positive_rate=0.2, recall=0.7)
        changed = (table["policy"] == "fair_aware") & (table["group"] == "south")
        table.loc[changed, ["false_positive_rate", "recall"]] = [false_positive_rate, recall]
        for rate in ["false_positive_rate", "recall"]:
            table[f"{rate}_low"] = table[rate] - 0.03
            table[f"{rate}_high"] = table[rate] + 0.03
        return errors_raised(replace(compared(), by_group=table), NOUNS)

    assert sentence(0.33, 0.6) == (
        "Closing the gap with a cut-off per group means more errors for south applicants. Among "
        "those without a repaid loan, the share who are wrongly approved rises from 20% to 33%."
    )
    assert sentence(0.33, 0.5).endswith("wrongly not approved rises from 30% to 50%.")
    assert not sentence(0.25, 0.9)
    assert not sentence(np.nan, np.nan)


def test_a_gap_that_only_the_model_with_the_attribute_has_is_told():
    def sentence(baseline_low, use_low):
        summary = compared().summary.assign(gap=0.171, gap_low=baseline_low, gap_high=0.3)
        summary.loc["use", "gap_low"] = use_low
        result = with_settings(replace(compared(), summary=summary), min_ratio=None)
        return gap_from_use(result, NOUNS)

    assert (
        sentence(0.0, 0.08)
        == "A model built with region would have a clear gap, of 17.1 points."
    )
    assert not sentence(0.08, 0.08)
    assert not sentence(0.0, 0.0)


def test_a_count_of_one_is_singular():
    result = replace(compared(), by_group=compared().by_group.assign(gained=1.2, lost=1.0))
    assert moves(result, "fair_aware", NOUNS)[0].endswith(
        "is newly approved and 1 no longer is"
    )
    assert "at most 1 point (" in goal_in_words(Goal("independence", 0.01))


@pytest.mark.slow
def test_the_pages_of_a_lender_with_one_column_and_no_lottery(tmp_path):
    table = loans()[["area", "s", "repaid"]]
    data = fn.read_table(table, target="repaid", sensitive="s", favourable=True)
    sections = ["data", "differences", "hide"]
    options = {"preset": "quick", "render": False, "n_jobs": 1}
    site = build_report(data, tmp_path, sections=sections, **options, **GOAL)
    folder = next(site.glob("*/results.json")).parent
    stored = json.loads((folder / "results.json").read_text("utf-8"))["sections"]
    hide = (folder / "hide.qmd").read_text("utf-8")
    assert "for information only" in hide and "undefined" not in hide
    assert not stored["hide"].get("summary")
    assert "with 1 column for" in (folder / "data.qmd").read_text("utf-8")
    overall = pd.read_csv(folder / "tables" / "differences-effect_overall.csv")
    pvalue = stored["differences"]["values"]["effect"]["pvalue"]
    assert overall["pvalue"].tolist() == pytest.approx([pvalue], rel=1e-3)
