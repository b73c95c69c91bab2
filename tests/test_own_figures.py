"""Tables on which a report once gave a figure that was not the file's. Each has the right one."""

import re

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from hypothesis import given
from hypothesis import strategies as st
from publishing import from_cells, publish

import fairnotes as fn
from fairnotes._base.digits import shortened
from fairnotes._base.words import percent, ratio


def around(middle, n):
    return middle * np.linspace(0.9, 1.1, n)


def payroll(**pay):
    sex = np.repeat(list(pay), [len(amounts) for amounts in pay.values()])
    return pd.DataFrame({"sex": sex, "pay": np.concatenate(list(pay.values()))})


def pay_report(table, folder, **roles):
    return publish(fn.read_table(table, amount="pay", sensitive="sex", **roles), folder)


def hiring_report(table, folder, sensitive, **roles):
    data = fn.read_table(
        table, decisions="selected", sensitive=sensitive, favourable=True, **roles
    )
    return publish(data, folder)


def test_one_very_high_pay_counts_in_the_mean_and_has_no_interval(tmp_path):
    rng = np.random.default_rng(0)
    men = np.r_[1_000_000, rng.lognormal(10.8, 0.3, 99)]
    women = rng.lognormal(10.82, 0.3, 100)
    found = pay_report(payroll(men=men, women=women), tmp_path)
    [row] = found.rows("amounts", "means")
    assert row["gap"] == pytest.approx(women.mean() / men.mean() - 1, abs=1e-4)
    assert row["gap"] < -0.1 and row["low"] is None
    assert "Among men, one amount lies so far" in found.answer["text"]
    assert (
        "would tell the one amount" in found.pages["amounts"]
        and "would tell the one amount" in found.pages["summary"]
    )


def test_a_mean_that_would_tell_the_one_high_pay_is_withheld(tmp_path):
    men = np.r_[1_000_000, np.full(99, 50_000)]
    found = pay_report(payroll(men=men, women=around(50_000, 100)), tmp_path)
    assert found.rows("amounts", "means")[0]["reference_mean"] is None
    assert "is withheld" in found.answer["text"] and "medians are equal" in found.answer["text"]


def test_a_rate_that_one_weight_carries_is_withheld_and_never_another(tmp_path):
    table = pd.DataFrame({"sex": ["men", "women"] * 100, "selected": [1, 1, 0, 0] * 50})
    table["w"] = np.random.default_rng(0).uniform(90, 110, 200)
    table.loc[3, "w"] = 9000
    found = hiring_report(table, tmp_path, "sex", weights="w")
    rates = found.table("selection", "ratios").set_index("group")["positive_rate"]
    assert round(rates["men"], 3) == 0.495 and np.isnan(rates["women"])
    assert "withheld" in found.answer["text"] and "of the weight" in found.pages["summary"]


def test_equal_medians_on_a_pay_scale_are_equal(tmp_path):
    steps = [30_000, 36_000, 42_000, 50_000]
    men, women = np.repeat(steps, [25, 26, 29, 20]), np.repeat(steps, [49, 21, 20, 10])
    [row] = pay_report(payroll(men=men, women=women), tmp_path).rows("amounts", "medians")
    assert (row["median"], row["reference_median"], row["gap"]) == (36_000, 36_000, 0)
    assert row["verdict"] != "detected"


def test_people_in_small_cells_count_in_the_table_by_sex(tmp_path):
    cells = [("Female", "White", 100, 41), ("Male", "White", 100, 50)]
    cells += [("Female", "Black", 9, 2), ("Male", "Black", 9, 5)]
    cells += [("Female", "Asian", 9, 2), ("Male", "Asian", 9, 6)]
    found = hiring_report(from_cells(cells, ["sex", "race"]), tmp_path, ["sex", "race"])
    women = found.table("selection", "ratios").set_index("group").loc["Female"]
    assert (women["n"], ratio(women["impact_ratio"])) == (118, "0.74")
    assert women["under_four_fifths"] and "0.74*" in found.pages["selection"]


def test_the_first_page_has_the_total_and_each_table_adds_up_to_it(tmp_path):
    rng = np.random.default_rng(4)
    table = pd.DataFrame(
        {
            "sex": rng.choice(["Female", "Male", None], 3200, p=[0.44, 0.48, 0.08]),
            "race": rng.choice(
                ["a", "b", "c", "d", None], 3200, p=[0.58, 0.28, 0.03, 0.004, 0.106]
            ),
            "selected": 1 * (rng.random(3200) < 0.3),
        }
    )
    found = hiring_report(table, tmp_path, ["sex", "race"])
    assert "the 3,200 records" in found.pages["summary"]
    shown = found.table("selection", "ratios").groupby("attribute")["n"].sum()
    for name in ["sex", "race"]:
        assert shown[name] == table[name].count()
        assert f"This counts {shown[name]:,} of the table's 3,200" in found.pages["selection"]


def test_the_highest_rate_is_the_standard_unless_its_group_is_tiny(tmp_path):
    cells = [("White", 1200, 360), ("Black", 1000, 290)]
    found = hiring_report(from_cells([*cells, ("Asian", 90, 45)], ["race"]), tmp_path, "race")
    ratios = found.table("selection", "ratios").set_index("group")["impact_ratio"]
    assert ratios.round(2).to_dict() == {"Asian": 1, "Black": 0.58, "White": 0.6}

    found = hiring_report(from_cells([*cells, ("Asian", 30, 15)], ["race"]), tmp_path, "race")
    assert found.results["sections"]["selection"]["settings"]["references"] == {"race": "White"}
    assert "too few to be the standard" in found.answer["text"]


def test_a_factor_that_explains_nothing_changes_nothing(tmp_path):
    site = payroll(
        men=np.r_[around(36_000, 170), around(150_000, 30)], women=around(48_000, 200)
    )
    table = pd.concat([site.assign(site=name) for name in "abc"])
    found = pay_report(table, tmp_path, controls="site")
    [gaps] = found.rows("comparable", "gaps")
    assert gaps["raw"] == gaps["remaining"] == found.rows("amounts", "means")[0]["gap"]
    assert gaps["raw"] == pytest.approx(48_000 / 53_100 - 1, abs=1e-5)


@pytest.mark.parametrize("weighted", [False, True])
def test_what_remains_of_a_relative_gap_is_that_of_a_poisson_fit(weighted):
    rng = np.random.default_rng(0)
    table = pd.DataFrame(
        {"sex": rng.choice(["men", "women"], 300), "job": rng.choice([*"abc"], 300)}
    )
    table["pay"] = (
        rng.lognormal(size=300) * (rng.random(300) < 0.8) * (1 + (table["job"] == "a"))
    )
    weights = rng.uniform(1, 5, 300) if weighted else np.ones(300)
    ours = fn.explain_gap(
        table, "pay", sensitive="sex", controls="job", relative=True, sample_weight=weights
    )
    columns = sm.add_constant(
        pd.get_dummies(table[["sex", "job"]], drop_first=True, dtype=float)
    )
    theirs = sm.GLM(table["pay"], columns, sm.families.Poisson(), var_weights=weights).fit()
    row = ours.table.loc["women"]
    assert row["remaining"] == pytest.approx(np.expm1(theirs.params["sex_women"]), abs=1e-6)
    assert ours.factors["explained"].sum() == pytest.approx(row["raw"] - row["remaining"])


def test_the_answer_gives_the_median_where_the_means_are_equal(tmp_path):
    women = np.r_[around(30_000, 540), around(120_000, 60)]
    answer = pay_report(payroll(women=women, men=around(39_000, 600)), tmp_path).answer
    assert "The median is 22% lower." in answer["text"] and answer["detected"]


def test_a_bonus_is_never_more_than_all_lower_and_says_who_gets_any(tmp_path):
    rng = np.random.default_rng(0)
    men = rng.lognormal(8, 0.6, 200) * (np.arange(200) < 124)
    women = rng.lognormal(8, 0.6, 300) * (np.arange(300) < 141)
    found = pay_report(payroll(men=men, women=women), tmp_path)
    [row] = found.rows("amounts", "medians")
    assert row["low"] == row["gap"] == -1
    assert "47.0% of women get any pay, against 62.0% of men" in found.pages["summary"]


def test_the_library_and_a_report_divide_by_the_same_group(tmp_path):
    table = payroll(women=np.tile([90.2, 100.2], 30), men=np.tile([95.0, 105.0], 20))
    ours = fn.amount_audit(table["pay"], sensitive_features=table["sex"])
    assert ours.means["gap"].to_dict() == pytest.approx({"women": -0.048})
    assert pay_report(table, tmp_path).rows("amounts", "means")[0]["gap"] == -0.048


def test_two_pairs_of_twin_factors_get_a_part_each():
    rng = np.random.default_rng(0)
    table = pd.DataFrame({"sex": np.repeat(["men", "women"], 500)})
    in_a = rng.random(1000) < np.where(table["sex"] == "men", 0.6, 0.3)
    table["job"] = np.where(in_a, "a", rng.choice(["b", "c"], 1000))
    table["age"] = rng.integers(25, 55, 1000) + 6 * (table["sex"] == "women")
    table = table.assign(department=in_a, born=2024 - table["age"])
    pay = np.exp(10 + 0.2 * in_a + 0.01 * table["age"] + rng.normal(0, 0.05, 1000))
    alone, twinned = (
        fn.explain_gap(table, pay, sensitive="sex", controls=names, log=True).factors[
            "explained"
        ]
        for names in (["job", "age"], ["job", "department", "age", "born"])
    )
    assert twinned.tolist() == pytest.approx(alone.tolist(), abs=0.002)
    assert twinned.round(2).tolist() == [-0.06, 0.05]


@pytest.mark.parametrize(("women", "detected"), [(375, True), (740, False)])
def test_the_stored_answer_is_detected_if_it_claims_a_difference(women, detected, tmp_path):
    table = from_cells([("men", 1500, 750), ("women", 1500, women)], ["sex"])
    answer = hiring_report(table, tmp_path, "sex").answer
    assert answer["detected"] == ("disadvantage" in answer["text"]) == detected


@pytest.mark.slow
def test_the_answer_counts_everyone_where_the_choices_are_compared_on_fewer():
    rng = np.random.default_rng(0)
    table = pd.DataFrame({"sex": ["men", "women"] * 400, "x": rng.normal(size=800)})
    table["selected"] = 1 * (table["x"] > np.where(table["sex"] == "men", -0.3, 0.5))
    table["repaid"] = (1 * (table["x"] + rng.normal(size=800) > 0)).where(rng.random(800) < 0.4)
    data = fn.read_table(
        table, target="repaid", decisions="selected", sensitive="sex", favourable=True
    )
    policies = fn.compare_policies(data, policies=[], random_state=0)
    selection = {"sex": fn.selection_audit(table["selected"], sensitive_features=table["sex"])}
    groups = pd.DataFrame({"group": ["men", "women"]})
    answer = fn.Analysis(data, groups, policies=policies, selection=selection).answer
    shown = [float(text) for text in re.findall(r"([\d.]+)% of", answer)[:2]]
    truth = 100 * table.groupby("sex")["selected"].mean()[["women", "men"]]
    assert shown == pytest.approx(truth.tolist(), abs=0.5)
    compared = policies.by_group.query("policy == 'existing'")["selection_rate"]
    assert abs(100 * compared.to_numpy()[::-1] - truth).max() > 1


@given(st.floats(1e-6, 1), st.integers(1, 9999))
def test_a_stored_figure_prints_as_the_exact_one_does(share, near):
    for value in (share, near / 10_000 - 1e-9, near / 10_000 + 1e-9):
        stored = shortened(value)
        assert stored == pytest.approx(value, rel=5.01e-4)
        if stored != round(stored, 4) or abs(stored - value) > 1e-12:  # it is no exact tie
            assert percent(stored) == percent(value)
            assert f"{stored:.2f}" == f"{value:.2f}" and (stored < 0.8) == (value < 0.8)
    assert shortened(1 / 3) == 0.3333 and shortened(52_341.26) == 52_341


def test_one_row_without_an_outcome_and_another_without_a_decision(people, tmp_path):
    table = people.assign(said=1.0 * (people["a"] > 0))[["sex", "y", "said"]].astype(
        {"y": float}
    )
    table.loc[0, "y"] = table.loc[1, "said"] = np.nan
    found = publish(
        fn.read_table(table, target="y", decisions="said", sensitive="sex"), tmp_path
    )
    assert found.table("selection", "ratios")["n"].sum() == 299
    assert "It leaves out 1 with no outcome and 1 with no decision." in found.pages["decisions"]


def test_an_interval_that_is_withheld_is_no_doubt(tmp_path):
    cells = [("men", "a", 500, 400), ("men", "b", 400, 300), ("women", "a", 300, 60)]
    cells += [("women", "b", 250, 50), ("women", None, 1, 1)]
    found = hiring_report(from_cells(cells, ["sex", "race"]), tmp_path, ["sex", "race"])
    together = found.pages["selection"].split("## By ")[-1]
    assert "with no interval given" in together and "could be above it" not in together
