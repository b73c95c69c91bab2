"""The gap among comparable people, against statsmodels, published figures and known truths."""

import pickle

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from hypothesis import given
from hypothesis import strategies as st
from statsmodels.stats.contingency_tables import StratifiedTable

import fairnotes as fn
from benchmarks import comparable
from fairnotes.findings import describe


def staff(n=400, seed=0, groups="fm"):
    rng = np.random.default_rng(seed)
    table = pd.DataFrame({"sex": rng.choice(list(groups), n)})
    lower = table["sex"] == "f"
    table["grade"] = np.where(rng.uniform(size=n) < 0.3 + 0.3 * lower, "junior", "senior")
    table["site"] = rng.choice(["east", "north", "west"], n)
    table["age"] = rng.integers(20, 60, n) - 3.0 * lower
    table["pay"] = 40 + 15 * (table["grade"] == "senior") + table["age"] / 4 - 2 * lower
    table["pay"] += rng.normal(0, 3, n)
    return table.assign(w=rng.uniform(0.5, 3, n), hired=table["pay"] + rng.normal(0, 9, n) > 55)


def explained(table, outcome="pay", **options):
    options = {"controls": ["grade", "site", "age"], "reference": "m"} | options
    return fn.explain_gap(table, outcome, sensitive="sex", **options)


def numbers(result):
    tables = [result.table.drop(columns=["n", "n_reference"]), result.factors, result.steps]
    return np.concatenate([one.select_dtypes(float).to_numpy().ravel() for one in tables])


@pytest.mark.parametrize("weighted", [False, True])
@pytest.mark.parametrize("groups", ["fm", "fmxyz"])
def test_what_remains_is_the_least_squares_coefficient_with_its_robust_error(groups, weighted):
    table = staff(2000, groups=groups)
    weights = table["w"] if weighted else np.ones(len(table))
    ours = explained(table, controls=["grade", "site"], sample_weight=weights).table
    assert len(ours) == len(groups) - 1
    for group, row in ours.iterrows():
        two = table["sex"].isin([group, "m"])
        model = smf.wls("pay ~ I(sex != 'm') + grade + site", table[two], weights=weights[two])
        theirs = model.fit(cov_type="HC2")
        assert row["remaining"] == pytest.approx(theirs.params.filter(like="sex").item())
        error = (row["high"] - row["low"]) / 2 / 1.96
        assert error == pytest.approx(theirs.bse.filter(like="sex").item(), rel=0.015)


def test_a_third_group_makes_no_gap_between_two_that_are_treated_alike():
    cells = [(200, 400), (50, 100), (25, 50), (150, 300), (210, 300), (60, 300)]
    table = pd.DataFrame({"sex": list("mmffxx"), "site": list("ababab")}).loc[[*range(6)] * 2]
    counts = [k for k, _ in cells] + [n - k for k, n in cells]
    result = explained(table, [1] * 6 + [0] * 6, controls=[], within="site", counts=counts)
    assert result.table["remaining"]["f"] == pytest.approx(0, abs=1e-9)
    assert not result.cases(5).reset_index().duplicated().any()


def test_on_a_strict_pay_scale_exactly_nothing_remains():
    table = staff()
    pay = table["grade"].map({"junior": 41_300.7, "senior": 63_911.1})
    row = explained(table, pay, controls=["grade"]).table.loc["f"]
    assert (row["remaining"], row["verdict"]) == (0, "negligible")


def test_a_number_with_few_values_may_jump():
    table = staff()
    table["level"] = np.random.default_rng(1).binomial(
        7, np.where(table["sex"] == "f", 0.4, 0.6)
    )
    pay = table["pay"] + 30 * (table["level"] >= 5)
    as_codes = explained(table.astype({"level": str}), pay, controls=["level"])
    assert numbers(explained(table, pay, controls=["level"]))[:9] == pytest.approx(
        numbers(as_codes)[:9]
    )


def test_a_factors_part_is_gelbachs_auxiliary_regression():
    table = staff()
    full = smf.ols("pay ~ sex + grade + site", table).fit()
    table["part"] = full.params["grade[T.senior]"] * (table["grade"] == "senior")
    theirs = -smf.ols("part ~ sex", table).fit().params["sex[T.m]"]
    ours = explained(table, controls=["grade", "site"]).factors.set_index("factor")
    assert ours["explained"]["grade"] == pytest.approx(theirs)


def test_berkeley(load):
    data = load("berkeley")
    result = fn.explain_gap(data)
    row, tests = result.table.loc["women"], result.strata_tests.loc["women"]
    assert [row["raw"], row["remaining"]] == pytest.approx([-0.142, 0.018], abs=5e-4)
    assert (row["high"] - row["low"]) / 2 == pytest.approx(0.029, abs=5e-4)
    assert (row["overlap"], row["verdict"]) == (1, "too few to tell")
    cells = [
        pd.crosstab(data.X["sex"][rows], data.decisions[rows]).to_numpy()
        for rows in (data.within == name for name in "ABCDEF")
    ]
    theirs = StratifiedTable(cells)
    assert tests["odds_ratio"] == pytest.approx(theirs.oddsratio_pooled)
    assert 1 / tests["odds_ratio"] == pytest.approx(0.905, abs=5e-4)
    assert tests["pvalue_odds"] == pytest.approx(theirs.test_null_odds(correction=True).pvalue)
    assert max(tests["pvalue_differ"], theirs.test_equal_odds().pvalue) < 0.003
    rows = result.strata
    pull = rows["n"] * rows["n_reference"] / (rows["n"] + rows["n_reference"])
    assert row["remaining"] == pytest.approx(np.average(rows["gap"], weights=pull))


def test_mortgages_and_earnings(load):
    result = fn.explain_gap(load("mortgages"))
    row, parts = result.table.loc["Black"], result.factors.set_index("factor")["explained"]
    found = [row["raw"], row["remaining"], row["high"] - row["remaining"]]
    assert found == pytest.approx([0.191, 0.074, 0.044], abs=2e-3)  # curves differ a little
    largest = parts[["credit_history", "insurance_denied", "bad_public_record"]]
    assert largest.tolist() == pytest.approx([0.034, 0.025, 0.024], abs=0.0012)
    pay = fn.explain_gap(load("earnings"), log=True)
    assert pay.table.loc["women", ["raw", "remaining"]].tolist() == pytest.approx(
        [-0.207, -0.234], abs=5e-4
    )
    shares = pay.as_shares()
    row = shares.table.loc["women"]
    assert row["remaining"] == pytest.approx(np.expm1(pay.table["remaining"]["women"]))
    assert shares.factors["explained"].sum() == pytest.approx(row["raw"] - row["remaining"])


@given(st.integers(0, 10**6), st.sampled_from(["pay", "hired"]), st.floats(1e-3, 1e3))
def test_the_parts_add_up_and_no_order_or_unit_matters(seed, outcome, unit):
    table = staff(90, seed, "fmx")
    first = explained(table, outcome, sample_weight=table["w"])
    sums = first.factors.groupby("group")["explained"].sum()
    assert sums.tolist() == pytest.approx(
        (first.table["raw"] - first.table["remaining"]).tolist()
    )
    table = table.sample(frac=1, random_state=seed)
    turned = explained(
        table, outcome, sample_weight=unit * table["w"], controls=["age", "site", "grade"]
    )
    pd.testing.assert_frame_equal(first.table, turned.table)
    ours, theirs = (one.factors.set_index(["group", "factor"]) for one in (first, turned))
    pd.testing.assert_frame_equal(ours, theirs, check_like=True)


def test_counts_equal_the_expanded_rows_and_weight_zero_is_nobody():
    table = staff(120)
    counts = np.random.default_rng(1).integers(0, 4, 120)
    expanded = explained(table.loc[table.index.repeat(counts)], "hired")
    assert numbers(explained(table, "hired", counts=counts)) == pytest.approx(numbers(expanded))
    some = explained(table, sample_weight=counts > 0)
    assert numbers(some) == pytest.approx(numbers(explained(table[counts > 0])))
    assert some.table[["n", "n_reference"]].to_numpy().sum() == (counts > 0).sum()


def test_with_no_factor_the_gap_and_its_interval_are_the_audits():
    table = staff()
    row = explained(table, "hired", controls=[], sample_weight=table["w"]).table.loc["f"]
    by = {"sensitive_features": table["sex"], "sample_weight": table["w"], "reference": "m"}
    audit = fn.audit(table["age"] > 40, table["hired"], **by).gaps.set_index("rate")
    theirs = audit.loc["selection_rate", ["gap", "low", "high"]].tolist()
    assert row[["raw", "raw_low", "raw_high"]].tolist() == pytest.approx(theirs)
    assert row[["remaining", "low", "high"]].tolist() == pytest.approx(theirs)


def test_a_stratum_of_one_group_changes_only_the_overlap():
    table = staff()
    more = pd.concat([table, table[table["sex"] == "m"].head(50).assign(site="port", pay=99.0)])
    before, after = (explained(one, controls=[], within="site") for one in (table, more))
    assert after.table["remaining"]["f"] == pytest.approx(before.table["remaining"]["f"])
    assert after.table["overlap"]["f"] == pytest.approx(400 / 450)
    [port] = after.strata.query("stratum == 'port'").to_dict("records")
    assert (port["n"], port["n_reference"], port["verdict"]) == (0, 50, "undefined")


def test_a_control_that_equals_the_group_is_named():
    table = staff().assign(title=lambda t: t["sex"].map({"f": "Ms", "m": "Mr"}))
    with pytest.raises(fn.UnsuitableData, match=r"'title'.* gives the group away"):
        explained(table, controls=["age", "title", "site"])
    with pytest.raises(ValueError, match="'sex' is the group itself"):
        explained(table, controls=["sex"])


def test_a_group_with_nobody_comparable_leaves_the_others_their_answer():
    table = staff(900, groups="fmx")
    table.loc[table["sex"] == "x", "site"] = "port"
    result = explained(table)
    assert result.table["verdict"].to_dict() == {"f": "detected", "x": "too few comparable"}
    assert np.isnan(result.table["remaining"]["x"]) and result.table["overlap"]["x"] == 0
    assert "too few" in [one.get_text() for one in drawn(result, "x").get_yticklabels()]


def drawn(result, group):
    return fn.plots.plot_explanation(result, group=group).axes[0].child_axes[0]


def test_one_stray_person_on_each_side_is_not_enough():
    table = staff()
    table["site"] = table["sex"].where(
        table["sex"].duplicated(), table["sex"].map({"f": "m", "m": "f"})
    )
    row = explained(table, controls=["site"]).table.loc["f"]
    assert (row["overlap"], row["verdict"]) == (1, "too few comparable")


def test_where_a_number_parts_the_groups_nothing_is_concluded():
    table = staff()
    table["age"] += np.random.default_rng(0).uniform(size=400) + 45 * (table["sex"] == "m")
    result = explained(table, controls=["age"])
    assert result.table["verdict"]["f"] == "too few comparable"
    assert "cannot say" in describe(result)[0].text and not describe(result)[0].detected


def test_two_factors_that_part_the_groups_only_together_are_noticed():
    rng, table = np.random.default_rng(0), staff()
    table["a"] = rng.normal(size=400)
    table["b"] = table["a"] + 0.3 * (table["sex"] == "f") + rng.normal(0, 0.02, 400)
    assert explained(table, controls=["b"]).table["overlap"]["f"] > 0.95
    assert explained(table, controls=["a", "b"]).table["verdict"]["f"] == "too few comparable"


def test_people_with_a_missing_factor_are_left_out_and_counted():
    table = staff()
    table.loc[:29, "site"], table.loc[20:39, "age"] = None, np.nan
    result = explained(table, controls=["age"], within="site")
    assert result.table[["n", "n_reference"]].to_numpy().sum() == 360
    assert result.strata["stratum"].tolist() == ["east", "north", "west"]
    assert [note.partition("leaves out ")[2] for note in result.notes] == [
        "30 rows with no value for “site”.",
        "10 rows with no value for “age”.",
    ]
    theirs = smf.ols("pay ~ sex + site", table.dropna()).fit().params["sex[T.m]"]
    assert result.steps["gap"][1] == pytest.approx(-theirs)


def test_factors_that_cannot_be_told_apart_share_a_part():
    table = staff().assign(job=lambda t: t["grade"] + t["site"])
    result = explained(table, controls=["age", "job"], within="grade")
    assert result.factors["factor"].tolist() == ["age", "grade + job"]
    row = result.table.loc["f"]
    assert result.factors["explained"].sum() == pytest.approx(row["raw"] - row["remaining"])


@pytest.mark.parametrize(
    ("change", "options", "message"),
    [
        ({"pay": 0}, {"log": True}, "zero or negative in 1 row"),
        ({"pay": -3}, {"log": True}, "zero or negative in 1 row"),
        ({"pay": np.nan}, {}, "outcome is missing in 1 row"),
        ({"pay": np.inf}, {}, "infinite"),
        ({"sex": None}, {}, "'sex' is missing in 1 row"),
        ({}, {"controls": ["agee"]}, "Did you mean 'age'"),
        ({}, {"controls": ["pay"]}, "is the outcome itself"),
        ({}, {"within": ["site"]}, "within names one column"),
        ({}, {"outcome": "site", "controls": []}, "has to hold numbers"),
        ({}, {"counts": np.full(400, 0.5)}, "not whole"),
        ({}, {"counts": np.full(400, 10**9)}, "5,000,000"),
        ({}, {"reference": "z"}, "No group is called 'z'"),
    ],
)
def test_bad_input_is_named(change, options, message):
    table = staff()
    for column, value in change.items():
        table.loc[0, column] = value
    with pytest.raises(ValueError, match=message):
        explained(table, **options)


def test_too_many_categories_are_refused():
    rows = np.arange(4200)  # a woman and a man share each name
    table = staff(4200).assign(sex=np.resize(["f", "m"], 4200), name=(rows // 2).astype(str))
    with pytest.raises(fn.UnsuitableData, match=r"limit is 2,000\. The most are in 'name'"):
        explained(table, controls=["site", "name"])
    with pytest.raises(
        fn.UnsuitableData, match="“name” no other group shares. So nobody is left"
    ):
        explained(table.assign(name=rows.astype(str)), controls=["site", "name"])


def test_the_cases_are_those_who_fared_least_like_comparable_people():
    table = staff().set_axis(np.arange(400) + 1000)
    table.loc[1007, "pay"] -= 30
    result = pickle.loads(pickle.dumps(explained(table)))
    first = result.cases(3).iloc[0]
    assert (first.name, first["grade"]) == (1007, table["grade"][1007])
    assert first["difference"] == pytest.approx(-30, abs=8)
    assert set(result.cases(group="f")["group"]) == {"f"}


def test_intersections_have_their_rows_and_figures():
    table = staff(1200)
    result = fn.explain_gap(table, "pay", sensitive=["sex", "site"], within="grade", log=True)
    assert len(result.table) == 5 and len(result.strata) == 10
    assert len(result.as_shares().factors) == 5 and len(describe(result)) >= 5
    group = result.table.index[0]
    assert len(result.cases(4, group=group)) == 4
    assert len(drawn(result, group).get_yticklabels()) == 3


def test_the_waterfall_runs_from_the_raw_gap_to_what_remains(load):
    result = fn.explain_gap(load("mortgages"))
    first, *parts, last = result.plot().axes[0].patches
    assert first.get_width() == pytest.approx(result.table["raw"]["Black"])
    assert parts[-1].get_x() + parts[-1].get_width() == pytest.approx(last.get_width())
    assert last.get_width() == pytest.approx(result.table["remaining"]["Black"])


@pytest.mark.slow
@pytest.mark.parametrize(
    "case", ["A curved factor", "A group of 25, with three times the spread"]
)
def test_the_intervals_hold(case):
    assert comparable.coverage(case, 150, n_jobs=1).min() >= 0.9


@pytest.mark.slow
def test_equal_gaps_in_small_strata_are_seldom_said_to_differ():
    def pvalue(seed):
        rng = np.random.default_rng(seed)
        table = pd.DataFrame({"sex": ["f", "m"] * 150, "site": np.repeat(range(10), 30)})
        outcome = rng.uniform(size=300) < 0.1 + 0.07 * table["site"]
        result = explained(table, outcome, controls=[], within="site")
        return result.strata_tests["pvalue_differ"]["f"]

    assert np.mean([pvalue(seed) <= 0.05 for seed in range(100)]) <= 0.08


def test_the_search_speaks_only_of_a_column_that_removes_most_of_a_gap():
    assert sum(comparable.warned(0.4, seed) for seed in range(10)) == 0
    assert sum(comparable.warned(1.0, seed) for seed in range(10)) == 10
