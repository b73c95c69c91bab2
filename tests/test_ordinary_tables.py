"""Small groups, ties, weights and rare outcomes change nothing that they should not."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.special import expit
from sklearn.linear_model import LogisticRegression
from sklearn.tree import DecisionTreeClassifier

import fairnotes as fn
from benchmarks.worlds import WORLDS, World, audits_run, models_run, rates, truth
from fairnotes.cutoffs import Goal, People
from fairnotes.findings import Nouns, describe
from fairnotes.findings._summary import Summary
from fairnotes.scores import band_starts
from fairnotes.thresholds import choose_rule

pytestmark = [
    pytest.mark.xdist_group("ordinary tables"),
    pytest.mark.usefixtures("short_frontier"),
]
LIGHT = {"sensitive": "s", "estimator": LogisticRegression(), "policies": [], "random_state": 0}


def table(n, seed=0, **options):
    people = World(**options).people(np.arange(n) % 5 // 3, np.random.default_rng(seed))
    return people[["a", "b", "proxy"]].assign(s=people["side"]), people["y"], people["score"]


def audited(rows, weights=None):
    by = {"sensitive_features": rows["s"], "sample_weight": weights}
    picked = rows["score"] > 0.5
    return [
        fn.audit(rows["y"], picked, n_resamples=19, **by).gaps,
        fn.selection_audit(picked, **by).table,
        fn.score_audit(rows["y"], rows["score"], **by).table,
    ]


def assert_same(some, others):
    for one, other in zip(some, others, strict=True):
        pd.testing.assert_frame_equal(one, other, rtol=1e-6, atol=1e-9)


def weighted(seed):
    X, y, score = table(200, seed)
    weights = np.random.default_rng(seed).lognormal(size=200)
    return X.assign(y=y, score=score.round(1)), weights


@settings(max_examples=8)
@given(st.integers(0, 999), st.floats(1e-6, 1e6))
def test_no_audit_depends_on_the_order_of_rows_or_the_unit_of_weights(seed, unit):
    (rows, weights), order = weighted(seed), np.random.default_rng(seed).permutation(200)
    assert_same(audited(rows, weights), audited(rows.iloc[order], weights[order] * unit))


@settings(max_examples=8)
@given(st.integers(0, 999))
def test_a_row_of_weight_zero_is_nobody(seed):
    (rows, weights), kept = weighted(seed), np.arange(200) % 3 > 0
    assert_same(audited(rows, weights * kept), audited(rows[kept], weights[kept]))
    assert_same(audited(rows, 1.0 * kept), audited(rows[kept]))


@pytest.mark.parametrize(
    "model",
    [
        fn.FairThresholdClassifier(sensitive="s", random_state=0, cv=2),
        fn.BalancedCodes(sensitive="s", random_state=0),
        fn.GroupSplitClassifier(LogisticRegression(C=0.1), sensitive="s"),
    ],
    ids=lambda model: type(model).__name__,
)
def test_no_estimator_depends_on_the_unit_of_weights_or_on_rows_of_weight_zero(model):
    (X, y, _), weights = table(250), np.arange(250) % 4
    kept = weights > 0
    first = model.fit(X[kept], y[kept], weights[kept]).predict(X)
    for unit in [1 / 512, 1024]:
        assert (model.fit(X, y, weights * unit).predict(X) == first).all()


@pytest.mark.slow
def test_no_comparison_counts_rows_of_weight_zero():
    (X, y, _), kept = table(500), np.arange(500) % 3 > 0
    some, all_rows = (
        fn.compare_policies(X[kept], y[kept], **LIGHT),
        fn.compare_policies(X, y, sample_weight=1.0 * kept, **LIGHT),
    )
    assert_same([some.summary, some.by_group], [all_rows.summary, all_rows.by_group])
    models = fn.compare_models(X, y, sensitive="s", sample_weight=1.0 * kept, n_repeats=2)
    assert models.settings["n_train"] + models.settings["n_test"] == kept.sum()
    assert kept[models.predictions["row"]].all()


def test_a_tiny_group_sets_no_standard_but_is_not_hidden():
    groups = np.repeat(["f", "m", "x"], [1000, 1000, 16])

    def hiring(n):
        hired = np.r_[np.arange(2000) % 10 < 4, np.arange(16) < n]
        return fn.selection_audit(hired, sensitive_features=groups)

    assert hiring(11).table["impact_ratio"].tolist() == pytest.approx([1, 1, 11 / 16 / 0.4])
    assert hiring(11).table["set_aside"].tolist() == [False, False, True]
    headline = describe(hiring(11))[0]
    assert "ratio is 1.00" in headline.text and "group x (16 people)" in headline.text
    assert not headline.detected
    assert describe(hiring(0))[0].text.startswith("0.0% of group x")
    assert describe(hiring(0))[0].detected


def test_a_score_that_is_noise_in_one_group_does_not_mean_the_same():
    rng = np.random.default_rng(0)
    score, group = rng.uniform(0.1, 0.9, 6000), np.arange(6000) % 2
    y = rng.random(6000) < np.where(group, 0.5, score)
    found = fn.score_audit(y, score, sensitive_features=group, reference=0)
    row = found.table.loc[1]
    assert row["excess_low"] < 0 < row["excess_high"]
    assert row["widest_excess_low"] < 0.5 - row["widest_at"] < row["widest_excess_high"]
    [meaning] = [one for one in describe(found) if one.topic == "meaning"]
    assert meaning.detected and "does not mean the same" in meaning.text


def test_scores_that_are_mostly_zero_keep_their_cutoffs():
    scores = np.r_[np.zeros(800), np.arange(1.0, 201)]
    starts = band_starts(scores, 10, "quantile")
    assert len(starts) == 9
    sizes = np.bincount(np.searchsorted(starts, scores, "right"))[1:]
    assert (
        22 / 2 < sizes.min() <= sizes.max() < 22 * 2
    )  # a ninth of 200 each, but edges are round


def test_a_blind_rule_pays_nothing_for_groups_that_differ_by_chance_and_closes_a_real_gap():
    X, y, score = table(4000)
    side = X["s"].to_numpy()
    codes = np.where((side == 0) & (np.arange(4000) < 250), 2 + np.arange(4000) % 5, side)
    cells = pd.crosstab(side, codes, normalize="index").to_numpy().repeat(2, axis=1) / 2
    people = People(score.to_numpy(), codes, y.to_numpy(), cells[side])
    aware, blind = (
        choose_rule(people, Goal(), aware=one).chances(people) for one in (True, False)
    )
    assert np.mean((aware - blind) * (2 * score - 1)) < 0.003
    assert abs(blind[side == 0].mean() - blind[side == 1].mean()) <= 0.0201


def test_a_blind_rule_that_is_left_alone_warns():
    X, y, _ = table(300, shift=0.3, reveal=0)
    rule = fn.FairThresholdClassifier(
        LogisticRegression(), sensitive="s", aware=False, max_gap=0
    )
    with pytest.warns(UserWarning, match="left alone"):
        rule.set_params(random_state=0).fit(X, y)


@pytest.mark.slow
def test_the_table_says_when_the_blind_rule_was_left_alone():
    X, y, _ = table(300, shift=0.3, reveal=0)
    found = fn.compare_policies(X, y, max_gap=0, **LIGHT)
    choices = Summary(Nouns(), policies=found).choices.table()["Choice"]
    assert choices.str.endswith("(left open)").tolist() == [False, False, True]


def test_rounding_errors_redraw_no_lottery():
    X, y, _ = table(600, ties=True)
    X = X.assign(age=np.arange(600) % 97)
    rule = fn.FairThresholdClassifier(sensitive="s", criterion="equalized_odds", random_state=0)
    decided = rule.fit(X, y).predict(X)
    assert rule.share_by_lot_ > 0.02
    for age in [X["age"] + 1e-9, X["age"] / 3 * 3, X["age"].astype("float32")]:
        assert (rule.predict(X.assign(age=age)) == decided).all()


def test_certify_knows_training_rows_by_their_content_and_accepts_chance_matches(load):
    data = load("compas")  # many of its people have the very same row
    rows = data.take(np.random.default_rng(0).permutation(len(data.y)))
    codes = fn.BalancedCodes(sensitive="race", random_state=0).fit(rows.X[:3000], rows.y[:3000])
    assert fn.certify(codes, rows.X[3000:].reset_index(drop=True), sensitive="race").n == 3172
    for reused in [rows.X[:3000], rows.X[1500:4500]]:
        with pytest.raises(ValueError, match="were used in fitting"):
            fn.certify(codes, reused[::-1].reset_index(drop=True), sensitive="race")


@pytest.fixture(scope="module")
def tied():
    rng, s = np.random.default_rng(0), np.arange(6000) % 2
    decisions = (rng.random(6000) < np.where(s, 0.02, 0.10)) * 1
    night, car = rng.random(6000) < np.where(s, 0.65, 0.35), rng.random(6000) < 0.3
    X = pd.DataFrame({"night": night, "car": car, "s": s}) * 1
    y = (rng.random(6000) < 0.2 + 0.3 * decisions) * 1
    options = LIGHT | {"policies": None, "decisions": decisions}
    return X.assign(decision=decisions), y, fn.compare_policies(X, y, **options)


@pytest.mark.slow
def test_with_tied_scores_every_policy_picks_todays_share_and_takes_one_table(tied):
    X, _, found = tied
    share = X["decision"].mean()
    assert found.summary["selection_rate"].tolist() == pytest.approx([share] * 8, abs=0.004)
    for policy in found.summary.index[1:]:
        model = found.fit(policy, draw_by_index=True)
        assert model.predict(X).mean() == pytest.approx(share, abs=0.012), policy


@pytest.mark.slow
def test_the_floor_is_a_lottery_at_todays_share_and_new_models_stand_apart(tied):
    X, y, found = tied
    share, floor = X["decision"].mean(), found.summary.loc["constant"]
    by_hand = share * y.mean() + (1 - share) * (1 - y.mean())
    assert (floor["accuracy"], floor["share_by_lot"]) == pytest.approx((by_hand, 1), abs=0.001)
    adjusted, replaced = Summary(Nouns(), policies=found).choices.tables().values()
    assert adjusted["What it needs"].str.startswith("Each person's").tolist() == [
        False,
        True,
        False,
        False,
    ]
    assert adjusted["What it needs"].iloc[-1] == "A lottery for all"
    assert replaced["Choice"].tolist() == [
        "Model without the group",
        "Model with the group",
        "A model per group",
        "Close the gap, by hiding the group",
    ]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("low", "high", "words"),
    [(0.001, 0.011, "too little to matter"), (0.011, 0.03, "attribute matters")],
)
def test_a_price_matters_only_if_all_of_its_interval_does(tied, low, high, words):
    price = fn.Price((low + high) / 2, low, high, "detected")
    assert words in describe(replace(tied[2], price=price))[1].text


@pytest.mark.slow
@pytest.mark.parametrize("positive", [1, 0])
def test_a_rare_outcome_leads_with_the_cases_found_and_missed(positive):
    X, y, _ = table(12_000, base=-5.5)
    risk = expit(-5.5 + 1.5 * X["a"] + X["b"])
    flagged = risk > risk.quantile(0.92)
    system = {"decisions": flagged == positive, "scores": risk * (2 * positive - 1)}
    found = fn.compare_policies(X.drop(columns="proxy"), y == positive, **system, **LIGHT)
    caught, summary = (
        (flagged & (y == 1)).sum(),
        Summary(Nouns(favourable=False), policies=found),
    )
    assert f"find {caught} of the {y.sum()} people" in summary.answer()
    assert summary.choices.table().loc[0, ["Found", "Missed"]].tolist() == [
        f"{caught}",
        f"{y.sum() - caught}",
    ]
    assert found.price.verdict != "negligible"


@pytest.mark.slow
def test_the_price_on_compas_is_within_three_points_at_another_seed(
    load,
):
    price = fn.compare_policies(load("compas"), policies=[], random_state=6203).price
    assert price.verdict == "detected"
    assert price.high - price.low <= 0.06


@pytest.mark.slow
@pytest.mark.parametrize("name", WORLDS)
def test_the_audits_make_few_false_claims_in_any_world(name):
    found = rates(audits_run, name, 10, n_jobs=1)
    assert found.xs("false", level=1).max() <= 0.2  # at a true 5%, 3 of 10 come once in 87


@pytest.mark.slow
@pytest.mark.parametrize("name", ["poor clue", "three of 50", "six equal", "ties", "refused"])
def test_the_price_is_the_true_one(name):
    found = models_run(WORLDS[name], 0)
    assert not found["price", "false"]
    if name == "poor clue":  # elsewhere the price is too small for one table to be sure to show
        assert truth(WORLDS[name])["price"] > 0.02 and found["price", "power"]


def test_many_small_groups_that_all_lie_low_are_not_taken_for_chance():
    codes = np.r_[np.zeros(1500, dtype=int), 1 + np.arange(320) % 8]
    low, rng = (codes > 0) * 1, np.random.default_rng(0)
    score = expit(rng.normal(size=1820) - 0.45 * low)
    cells = pd.crosstab(low, codes, normalize="index").to_numpy().repeat(2, axis=1) / 2
    people = People(score, codes, (rng.random(1820) < score) * 1, cells[low])
    before, after = score > 0.5, choose_rule(people, Goal(), aware=False).chances(people)
    assert before[low == 0].mean() - before[low == 1].mean() > 0.15
    assert after[low == 0].mean() - after[low == 1].mean() < 0.06


@pytest.mark.parametrize("seed", range(6))
def test_a_shallow_trees_cutoffs_suit_the_final_tree(seed):
    (X, y, _), (new, _, _) = table(600, seed), table(20_000, 99)
    rule = fn.FairThresholdClassifier(
        DecisionTreeClassifier(max_depth=3), sensitive="s", selection_rate=0.38, random_state=0
    )
    picked = pd.Series(rule.fit(X, y).chance_of_positive(new))
    assert picked.mean() == pytest.approx(0.38, abs=0.06)  # three standard errors of 600 people
    assert np.ptp(picked.groupby(new["s"]).mean()) < 0.02 + 0.12


def test_a_fourfold_harm_is_not_negligible_because_most_are_spared():
    flagged = np.r_[np.arange(10_000) < 400, np.arange(10_000) < 100]
    found = fn.selection_audit(
        flagged, sensitive_features=np.repeat([*"ab"], 10_000), favourable=False
    )
    assert describe(found)[0].detected and "negligible" not in describe(found)[0].text


def test_a_score_does_not_mean_the_same_where_a_rare_outcome_is_three_times_as_common():
    rng, group = np.random.default_rng(0), np.arange(100_000) % 2
    score = rng.uniform(size=100_000)
    y = rng.random(100_000) < score * np.where(group, 0.012, 0.004)
    found = describe(fn.score_audit(y, score, sensitive_features=group))
    assert "does not mean the same" in next(one for one in found if one.topic == "meaning").text
