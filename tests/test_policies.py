"""The policies side by side: their tables, their intervals, their sentences, and `analyse`."""

import pickle
import re
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LogisticRegression

import fairnotes as fn
from benchmarks.policies import judged, mean, random_run, world
from fairnotes.cutoffs import Goal, People, shown_to_exceed
from fairnotes.findings import Nouns, describe
from fairnotes.findings._summary import Summary
from fairnotes.policies import price_verdict
from fairnotes.studies._system import System

pytestmark = pytest.mark.xdist_group("policies")
LIGHT = {"sensitive": "s", "estimator": LogisticRegression(), "policies": [], "random_state": 0}


@pytest.fixture(scope="module")
def table():
    return world(2000, 0, pull=1.5)


@pytest.fixture(scope="module")
def result(table):
    X, y, _ = table
    options = LIGHT | {"policies": ["use", "constant"], "pos_label": "good"}
    return fn.compare_policies(X, np.where(y, "good", "poor"), **options)


@pytest.mark.parametrize(
    ("low", "high", "shown", "expected"),
    [
        (0.05, 0.1, False, "no gap shown"),
        (0.001, 0.009, True, "negligible"),
        (0.001, 0.011, True, "detected"),
        (-0.03, -0.001, True, "detected"),
        (-0.001, 0.011, True, "too few to tell"),
    ],
)
def test_verdicts(low, high, shown, expected):
    assert price_verdict(low, high, shown) == expected


def test_the_tables_agree_with_each_other_and_with_the_data(result, table):
    whole, groups, y = result.summary, result.by_group, table[1]
    assert whole.index.tolist() == ["ignore", "use", "fair_aware", "fair_blind", "constant"]
    assert whole["accuracy"]["constant"] == pytest.approx(max(y.mean(), 1 - y.mean()))
    assert result.price.value == pytest.approx(
        whole["accuracy"]["fair_aware"] - whole["accuracy"]["fair_blind"]
    )
    before = groups.query("policy == 'ignore'")["selection_rate"].to_numpy()
    for policy, rows in groups.groupby("policy"):
        assert np.average(rows["accuracy"], weights=rows["n"]) == pytest.approx(
            whole["accuracy"][policy]
        )
        assert np.ptp(rows["selection_rate"]) == pytest.approx(whole["gap"][policy])
        np.testing.assert_allclose(
            (rows["gained"] - rows["lost"]) / rows["n"],
            rows["selection_rate"] - before,
            atol=1e-9,
        )
    for name in ["accuracy", "gap", "change"]:
        assert whole[name].between(whole[f"{name}_low"], whole[f"{name}_high"]).all()
    chosen = result.frontier.query("max_gap == 0.02").set_index("policy")[["accuracy", "gap"]]
    np.testing.assert_allclose(chosen, whole.loc[chosen.index, ["accuracy", "gap"]])
    assert result.frontier.query("policy == 'fair_blind'")["accuracy"].iloc[
        -1
    ] == pytest.approx(whole["accuracy"]["ignore"], abs=0.01)


def test_each_policy_can_be_fitted_and_does_on_new_people_what_was_reported(result):
    new, _, chance = world(20_000, 1, pull=1.5)
    for policy, row in pickle.loads(pickle.dumps(result)).summary.iterrows():
        blind = policy in ("ignore", "fair_blind")
        decided = result.fit(policy).predict(new.drop(columns="s") if blind else new)
        accuracy, gap = judged(chance, decided == "good", new["s"])
        assert accuracy == pytest.approx(row["accuracy"], abs=0.035)
        assert gap == pytest.approx(row["gap"], abs=0.07)
    with pytest.raises(ValueError, match="policy must be one of"):
        result.fit("hide")


@pytest.mark.parametrize("favourable", [True, False, None])
def test_who_is_disadvantaged_depends_on_what_a_yes_means(favourable, result):
    rates = result.by_group.query("policy == 'ignore'").set_index("group")["selection_rate"]
    text = describe(result, favourable=favourable)[0].text
    worse = rates.idxmax() if favourable is False else rates.idxmin()
    assert (f"put group {worse} at a disadvantage" in text) == (favourable is not None)
    assert text.index(f"{rates[worse]:.1%}") < text.index(f"{rates[1 - worse]:.1%}")


def test_an_answer_with_long_names_stays_short(result):
    groups = result.by_group.assign(
        group=result.by_group["group"].map({0: "a b c d e f", 1: "g h i j k l"})
    )
    nouns = Nouns(
        outcome="a loan that was repaid in full", attribute="sex as stated", favourable=True
    )
    summary = Summary(nouns, policies=replace(result, by_group=groups))
    assert 60 < len(summary.answer().split()) <= 110
    assert "Closing the gap" in summary.answer()


def test_error_rates_that_run_opposite_ways_blame_nobody(result):
    groups = result.by_group.assign(
        recall=result.by_group["group"].map({0: 0.75, 1: 0.95}),
        false_positive_rate=result.by_group["group"].map({0: 0.45, 1: 0.05}),
    )
    mixed = replace(
        result, by_group=groups, settings=result.settings | {"criterion": "equalized_odds"}
    )
    text = describe(mixed, favourable=True)[0].text
    assert "disadvantage" not in text
    assert re.search(r"with a positive outcome, 95.0% of group 1 .* 75.0% of group 0", text)
    assert re.search(r"without a positive outcome, 5.0% of group 1 .* 45.0% of group 0", text)


def test_one_clear_gap_in_errors_shows_the_measure_although_the_other_is_in_doubt():
    y, codes = np.tile(np.arange(300) < 6, 2).astype(int), np.repeat([0, 1], 300)
    picked = np.where(y, np.arange(600) % 2, np.arange(600) % 10 < 1 + 2 * codes)
    assert shown_to_exceed(People(picked, codes, y), picked, Goal("equalized_odds"))
    assert not shown_to_exceed(People(picked, codes, y), picked, Goal("equal_opportunity"))


def test_true_is_a_yes_whichever_outcome_is_positive(table):
    X, y, chance = table
    system = System.of(X, 1 - y, chance < 0.5, None, 0.5, positive=0)
    assert (system.model.predict(system.table) == (chance < 0.5)).all()


def test_the_figures_draw_the_tables(result):
    shares, _ = result.plot().axes
    drawn = [line.get_xdata()[0] for line in shares.lines if line.get_marker() == "o"]
    assert drawn == result.by_group["selection_rate"].tolist()
    moved = result.by_group.query("group == 0 and policy not in ['ignore', 'constant']")
    bars = [bar.get_width() for bar in fn.plots.plot_moves(result).axes[0].patches]
    assert bars == pytest.approx(
        [*(-moved["lost"] / moved["n"]), *(moved["gained"] / moved["n"])]
    )
    line = fn.plots.plot_price(result).axes[0].lines[0]
    assert (
        line.get_ydata().tolist()
        == result.frontier.query("policy == 'fair_aware'")["accuracy"].tolist()
    )


@pytest.mark.slow
@pytest.mark.parametrize("given", ["decisions", "scores", "both"])
def test_a_system_is_the_start_and_its_approval_rate_holds(given, table):
    X, y, _ = table
    score = (600 + 40 * X["a"] + 30 * X["d"]).round()
    approved = np.where(score >= 630, "yes", "no")
    system = {"decisions": approved, "scores": score}
    system = system if given == "both" else {given: system[given]}
    options = (
        LIGHT
        | system
        | {"policies": ["hide"] * (given == "decisions")}
        | ({"threshold": 630} if given == "scores" else {})
    )
    found = fn.compare_policies(X, y, **options)
    whole, rate = found.summary, np.mean(score >= 630)
    assert whole.loc["existing", ["accuracy", "gap"]].tolist() == pytest.approx(
        judged(y, score >= 630, X["s"])
    )
    assert whole["selection_rate"].tolist() == pytest.approx([rate] * len(whole), abs=0.015)
    assert whole["gap"][["fair_aware", "fair_blind"]].max() < 0.05
    moved = found.by_group.query("policy == 'fair_aware'")
    assert moved[["gained", "lost"]].min(axis=1).tolist() == [0, 0]  # each group moves one way
    new = X.assign(**{name[:-1]: part for name, part in system.items()})
    decided = found.fit("fair_aware").predict(new)
    assert (decided.mean(), judged(y, decided, X["s"])[1]) == pytest.approx(
        (rate, 0.02), abs=0.03
    )
    if given != "scores":
        with pytest.raises(
            ValueError, match="holds True, but the system's decisions were 'no'"
        ):
            found.fit("fair_aware").predict(new.assign(decision=True))
    loose = fn.compare_policies(X, y, max_gap=1, **options | {"policies": []}).by_group
    assert (
        loose[loose["policy"].str.startswith("fair")][["gained", "lost"]].eq(0).all(axis=None)
    )


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (lambda p: {"scores": -p, "threshold": -0.5}, "Higher scores go with the negative"),
        (lambda p: {"scores": 300 + 500 * p}, "says yes to everybody at threshold=0.5"),
        (lambda p: {"scores": np.column_stack([1 - p, p])}, "one column"),
        (lambda p: {"scores": np.where(p > 0.8, np.nan, p)}, "missing or infinite"),
        (lambda p: {"scores": p[1:]}, "one row per person"),
        (lambda p: {"decisions": p}, "holds scores"),
        (lambda p: {"criterion": "sufficiency"}, "Thresholds cannot"),
        (lambda p: {"policies": ["hdie"]}, "Did you mean 'hide'"),
    ],
)
def test_bad_input_is_named(options, message, table):
    X, y, chance = table
    with pytest.raises(ValueError, match=message):
        fn.compare_policies(X, y, **LIGHT | options(chance))


@pytest.mark.slow
def test_the_number_of_jobs_and_the_names_of_groups_change_nothing(result, table):
    X, y, _ = table
    again = fn.compare_policies(X.assign(s=X["s"].map({0: "m", 1: "n"})), y, n_jobs=2, **LIGHT)
    pd.testing.assert_frame_equal(again.summary, result.summary.loc[again.summary.index])


@pytest.mark.slow
def test_compas_pays_for_blindness_and_adult_does_not(load):
    compas, adult = (
        fn.compare_policies(load(name), decisions=None, policies=[], random_state=0)
        for name in ["compas", "adult"]
    )
    assert compas.summary["accuracy"]["fair_aware"] >= 0.66
    assert compas.summary["gap"]["fair_aware"] < 0.04
    assert compas.price.verdict == "detected"
    assert compas.price.high - compas.price.value <= 0.03
    assert (adult.summary["accuracy"][["fair_aware", "fair_blind"]] >= [0.85, 0.845]).all()
    assert adult.summary["gap"][["fair_aware", "fair_blind"]].max() < 0.03
    assert adult.price.verdict == "negligible"


@pytest.mark.long
@pytest.mark.slow
def test_random_groups_have_no_price_and_cost_no_accuracy():
    found = mean(random_run, "compas", 600, runs=8, n_jobs=1)
    assert found["price claimed"] <= 1 / 8
    assert found["blind rule's change"] > -0.01


@pytest.mark.slow
def test_analyse_leaves_out_what_does_not_suit_and_says_so(loans):
    loans["sex"] = loans["sex"].mask(loans.index < 12, "<b>x</b>")
    data = fn.read_table(loans, target="approved", sensitive="sex", favourable="yes")
    found = fn.analyse(data, preset="quick")
    assert found.audit is None
    assert set(found.policies.by_group["group"]) == {"male", "female"}
    assert len(found.effect.table) == 2
    shown = found._repr_html_()
    assert "leaves out the smallest groups: &lt;b&gt;x" in shown
    assert "<img" in shown and "<b>x" not in shown
    assert "too few people to tell" in found.answer
    tiny = fn.analyse(data.take(range(12, 45)), preset="quick")
    assert tiny.policies is None
    assert "is too small" in " ".join(repr(tiny).split())
    with pytest.raises(TypeError, match="needs a Dataset, not a DataFrame"):
        fn.analyse(loans)
