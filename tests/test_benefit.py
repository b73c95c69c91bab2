"""Calibration and net benefit of the three models, against sums by hand and known worlds."""

import pickle

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import FixedThresholdClassifier
from sklearn.svm import LinearSVC

import fairnotes as fn
from benchmarks.benefit import WORLDS, World, one_run, summarised
from fairnotes.benefit import benefit_of_each, margin_of_mean
from fairnotes.findings import Nouns, describe
from fairnotes.findings._benefit import ON_USING
from fairnotes.policies import cost_threshold, error_costs

NOUNS = Nouns("patients", "treated", "a stroke", "race", True, ["race"], {"a": "A", "b": "B"})


def compared(world, seed=0, **options):
    X, y, design = world.sample(np.random.default_rng(seed))
    usual = {"estimator": LogisticRegression(), "n_repeats": 5, "criteria": ["independence"]}
    if "costs" not in options:
        usual["threshold"] = world.threshold
    result = fn.compare_models(
        X, y, sensitive="group", random_state=0, **usual | design | options
    )
    return X, y, design, result


def sentences(result):
    found = [one for one in describe(result, nouns=NOUNS) if one.topic in ON_USING]
    return found[0].text, " ".join(one.text for one in found[1:])


@pytest.fixture(scope="module")
def clinic():
    return compared(World(effect=1))


def test_the_net_benefit_of_six_patients():
    y = np.array([1, 0, 1, 1, 0, 0])
    treated = np.array([1, 1, 1, 0, 0, 0])
    assert benefit_of_each(y, treated, 0.2).sum() == pytest.approx(2 - 1 / 4)
    assert benefit_of_each(y, np.ones(6), 0.2).sum() == pytest.approx(3 - 3 / 4)


@given(
    st.lists(st.tuples(*[st.integers(0, 1)] * 3), min_size=1, max_size=30),
    st.tuples(st.integers(1, 999), st.integers(1, 999)),
)
def test_a_gain_times_the_cost_of_a_miss_is_the_money_saved(people, costs):
    y, before, after = np.array(people).T
    threshold = cost_threshold(costs)
    gain = benefit_of_each(y, after, threshold) - benefit_of_each(y, before, threshold)
    saved = error_costs(y, before, costs) - error_costs(y, after, costs)
    assert costs[1] * gain == pytest.approx(saved)


def test_the_margin_is_students_and_with_clusters_that_of_statsmodels():
    rng = np.random.default_rng(0)
    clusters = np.repeat(np.arange(40), 25)
    values = rng.normal(size=1000) + rng.normal(size=40)[clusters]
    plain = stats.t.isf(0.025, 999) * stats.sem(values, ddof=0)
    assert margin_of_mean(values, np.ones(1000), 0) == pytest.approx(plain)
    fit = sm.OLS(values, np.ones(1000)).fit(cov_type="cluster", cov_kwds={"groups": clusters})
    clustered = stats.t.isf(0.025, 39) * fit.bse[0]
    assert margin_of_mean(values, np.ones(1000), 0, clusters=clusters) == pytest.approx(
        clustered
    )


@pytest.mark.parametrize("world", [World(effect=1), World(effect=1, weighted=True)])
def test_pandas_recounts_each_figure_from_the_predictions(world):
    X, y, design, result = compared(world)
    people = X.assign(y=y, w=design.get("sample_weight", 1.0))
    rows = result.predictions.join(people, on="row")
    blind = rows[rows["model"] == "blind"].reset_index()
    aware = rows[rows["model"] == "aware"].reset_index()
    assert (aware["decision"] == (aware["score"] > 0.075)).all()

    def mean(values, group):
        """The mean among cases and among others, mixed as they are in the group."""
        own, whole = blind["group"] == group, people[people["group"] == group]
        rate = np.average(whole["y"], weights=whole["w"])
        among = [own & (blind["y"] == outcome) for outcome in (0, 1)]
        means = [np.average(values[some], weights=blind["w"][some]) for some in among]
        return (1 - rate) * means[0] + rate * means[1]

    calibration = result.calibration().query("model == 'blind'").set_index("group")
    for threshold in [0.075, 0.15]:
        benefit = result.benefit(threshold).query("model == 'aware'").set_index("group")
        change = 1 * (aware["score"] > threshold) - (blind["score"] > threshold)
        for group in "ab":
            cases = mean(change * blind["y"], group)
            false_alarms = mean(change * (1 - blind["y"]), group)
            expected = {
                "changed": mean(change.abs(), group),
                "to_positive": mean(change > 0, group),
                "more_cases": cases,
                "more_false_alarms": false_alarms,
                "difference": cases - false_alarms * threshold / (1 - threshold),
            }
            assert dict(benefit.loc[group, list(expected)]) == pytest.approx(expected)
            whole = people[people["group"] == group]
            observed = np.average(whole["y"], weights=whole["w"])
            assert calibration["observed"][group] == pytest.approx(observed)
            excess = observed - mean(blind["score"], group)
            assert calibration["excess"][group] == pytest.approx(excess)


def test_the_rates_are_those_of_the_cut_off(clinic):
    X, _, _, result = clinic
    rows = result.predictions.join(X["group"], on="row").query("model == 'split' and run == 0")
    rates = result.rates.query("model == 'split' and run == 0")["selection_rate"]
    assert rates.tolist() == pytest.approx(
        (rows["score"] > 0.075).groupby(rows["group"]).mean().tolist()
    )
    assert rates.min() > 0.1  # at one half it would be next to nobody


def test_costs_set_the_cut_off_and_the_unit(clinic):
    *_, result = compared(World(effect=1), costs=(300, 3700))
    table, in_cases = result.benefit(), clinic[-1].benefit()
    assert table["difference"].tolist() == pytest.approx(in_cases["difference"].tolist())
    saved = 3700 * table["more_cases"] - 300 * table["more_false_alarms"]
    assert table["saving"].tolist() == pytest.approx(saved.tolist())
    assert result.benefit([0.2])["saving"].isna().all()
    assert "A case found saves 3,700, and a false alarm costs 300." in sentences(result)[1]


def test_the_curve_follows_the_true_chances(clinic):
    curve = clinic[-1].calibration_curve().query("model == 'aware'")
    assert curve.groupby("group").size().between(4, 8).all()
    assert curve["predicted"].between(curve["low"], curve["high"]).mean() > 0.9


def test_a_clear_excess_and_an_unclear_benefit_are_both_told(clinic):
    conclusion, figures = sentences(clinic[-1])
    assert conclusion == (
        "Without race, the model understates the chances of B, and overstates those of A. But "
        "there are too few people to tell whether using race makes the decisions better or worse."
    )
    row = clinic[-1].benefit().query("model == 'aware' and group == 'b'").iloc[0]
    assert (
        f"1,000 B, using race changes the decision for {1000 * row['changed']:.0f}" in figures
    )
    assert "LogisticRegression" in figures and "above 7.5%" in figures


def test_a_group_that_using_the_attribute_harms_is_named():
    """In b a high x protects. The aware line keeps a's slope, and so treats b's healthiest."""
    rng = np.random.default_rng(0)
    is_b = rng.random(8000) < 0.2
    x = rng.normal(size=8000)
    chances = np.where(is_b, np.where(x < 0, 0.9, 0.1), 1 / (1 + np.exp(4 - 3 * x)))
    y = rng.random(8000) < chances
    X = pd.DataFrame({"x": x, "group": np.where(is_b, "b", "a")})
    result = fn.compare_models(
        X, y, sensitive="group", estimator=LogisticRegression(), n_repeats=5, random_state=0
    )
    row = result.benefit().query("model == 'aware' and group == 'b'").iloc[0]
    assert row["high"] < 0 and row["verdict"] == "detected"
    conclusion, figures = sentences(result)
    assert "worse" in conclusion and "about B" in conclusion.partition("worse")[2]
    assert f"net loss of {-1000 * row['difference']:.0f} cases (" in figures


def test_class_weights_are_not_taken_for_a_fault_of_one_group():
    *_, result = compared(World(), estimator=LogisticRegression(class_weight="balanced"))
    conclusion, figures = sentences(result)
    assert "overstates the chances of the patients as a whole" in conclusion
    assert "class weights" in figures


def test_a_model_with_its_own_cut_off_or_no_probabilities_keeps_its_decisions():
    own = {
        "fixed": FixedThresholdClassifier(LogisticRegression(), threshold=0.2),
        "svm": LinearSVC(),
    }
    *_, result = compared(World(n=600), models=own | {"plain": LogisticRegression(C=0.1)})
    by_model = dict(list(result.predictions.groupby("model", observed=True)))
    assert (by_model["fixed"]["decision"] == (by_model["fixed"]["score"] >= 0.2)).all()
    assert (by_model["plain"]["decision"] == (by_model["plain"]["score"] > 0.075)).all()
    assert set(result.calibration().query("model == 'svm'")["verdict"]) == {"undefined"}
    assert result.benefit([0.05, 0.1])["difference"].notna().all()


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"estimator": LinearSVC()}, "has no predict_proba"),
        ({"estimator": FixedThresholdClassifier(LogisticRegression())}, "would be ignored"),
        ({"threshold": 7.5}, "threshold"),
        ({"threshold": 0.2, "costs": (1, 9)}, "only one of the two"),
        ({"clusters": np.arange(300) % 3}, "3 clusters"),
    ],
)
def test_what_cannot_be_compared_is_refused(options, cause):
    with pytest.raises(ValueError, match=cause):
        compared(World(n=300), **options)


def test_clusters_are_held_out_whole_and_widen_the_intervals():
    X, y, design, result = compared(World(n_clusters=30))
    for _, tested in result.predictions.query("model == 'blind'").groupby("run"):
        held_out = np.isin(design["clusters"], design["clusters"][tested["row"]])
        assert held_out.sum() == len(tested)
    *_, alone = compared(World(n_clusters=30), clusters=None)
    widths = [np.ptp(one.calibration().loc[0, ["low", "high"]]) for one in (result, alone)]
    assert widths[0] > 1.3 * widths[1]
    in_one = np.where(X["group"] == "b", 99, design["clusters"])
    with pytest.raises(fn.UnsuitableData, match="group b lies in too few"):
        fn.compare_models(X, y, sensitive="group", clusters=in_one)


def test_many_groups_a_tiny_one_ties_and_missing_values():
    rng = np.random.default_rng(0)
    X = pd.DataFrame(
        {
            "x": rng.choice([0, 1, np.nan], 900),
            "s": rng.choice([*"abcdef"], 900),
            "t": rng.choice([*"uv"], 900),
        }
    )
    X.loc[:3, ["s", "t"]] = ["g", "u"]
    y = rng.random(900) < 0.1 + 0.2 * (X["x"] == 1)
    result = fn.compare_models(
        X,
        y,
        sensitive=["s", "t"],
        estimator=LogisticRegression(),
        threshold=0.2,
        n_repeats=2,
        random_state=0,
    )
    table = result.benefit().query("model == 'aware'")
    assert len(table) == 14 and (table["low"] < table["difference"]).all()
    tiny = result.calibration()[result.calibration()["group"] == ("g", "u")]
    assert set(tiny["verdict"]) == {"too few to tell"}
    assert sentences(result)[1].count("Of each 1,000") == 4
    assert len(fn.plots.plot_benefit(result).axes) == 4
    assert len(fn.plots.plot_model_calibration(result).axes) == 2


def test_the_figure_draws_the_table(clinic):
    result = clinic[-1]
    everyone = fn.plots.plot_benefit(result, thresholds=[0.05, 0.1]).axes[-1]
    table = result.benefit([0.05, 0.075, 0.1]).query("model == 'aware' and group.isna()")
    assert everyone.lines[2].get_ydata() == pytest.approx(1000 * table["difference"].to_numpy())


def test_it_is_stored_without_its_people_and_says_the_same(clinic):
    result = clinic[-1]
    for copy in [result._without_people(), fn.Comparison._from_tables(result._to_tables())]:
        assert sentences(copy) == sentences(result)
        assert len(pickle.dumps(copy)) < len(pickle.dumps(result)) / 5
        with pytest.raises(fn.UnsuitableData, match="Run compare_models again"):
            copy.benefit([0.3])


@pytest.mark.slow
def test_the_intervals_hold_the_truth_and_claim_little_by_chance():
    runs = pd.concat(one_run(World(n=1000), seed, n_repeats=3) for seed in range(25))
    found = summarised(runs)
    assert min(found["excess covered"], found["gain covered"]) >= 92
    assert found["any claim"] <= 8
    assert found["any change in differences()"] <= 8
    with_effect = one_run(WORLDS["an effect"], 0, n_repeats=3).query("kind == 'excess'")
    assert with_effect["detected"].tolist() == [False, True, True]


def test_a_cut_off_that_selects_nobody_is_named_as_the_cause():
    conclusion, _ = sentences(compared(World(effect=1), threshold=0.5)[-1])
    assert "At a cut-off of 50.0%, almost nobody is treated" in conclusion
    assert "too few" not in conclusion
