"""A fitted rule gives new people the ratio that it states, and no analysis drops a weight."""

import pickle
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit
from sklearn.linear_model import LogisticRegression

import fairnotes as fn
from fairnotes._base.errors import LeftAloneWarning


def applicants(n, seed, shift=0.8):
    rng = np.random.default_rng(seed)
    group = (rng.random(n) < 0.4).astype(int)
    skill = rng.normal(size=n) - shift * group
    X = pd.DataFrame({"skill": skill, "clue": rng.normal(size=n) + group, "group": group})
    return X, (rng.random(n) < expit(1.5 * skill)).astype(int)


def ratio_of(decisions, groups):
    rates = pd.Series(decisions).groupby(np.asarray(groups)).mean()
    return rates.min() / rates.max()


def rule(**options):
    options = {"sensitive": "group", "min_ratio": 0.8, "random_state": 0} | options
    return fn.FairThresholdClassifier(LogisticRegression(), **options)


def test_at_most_one_fit_in_ten_misses_the_ratio_on_new_people():
    new, _ = applicants(40_000, 1000)
    fits = [rule().fit(*applicants(1500, seed)) for seed in range(30)]
    ratios = np.array([ratio_of(fit.predict(new), new["group"]) for fit in fits])
    assert (ratios < 0.8).mean() <= 0.1
    assert np.median(ratios) < 0.92  # the margin is no wider than it has to be


def test_a_blind_rule_that_is_left_alone_under_its_goal_falls_short():
    X, y = applicants(300, 0, shift=0.25)
    with pytest.warns(LeftAloneWarning):
        fitted = rule(aware=False).fit(X.drop(columns="clue"), y)
    assert fitted.ratio_ < 0.8
    assert fitted.falls_short_ is True


def points(n_levels):
    rng = np.random.default_rng(0)
    group = rng.choice(["a", "b"], 4000)
    X = pd.DataFrame(
        {"points": rng.binomial(3, np.where(group == "a", 0.6, 0.35)), "group": group}
    )
    X["branch"] = rng.integers(n_levels, size=4000).astype(str)
    return X, (rng.random(4000) < 0.15 + 0.23 * X["points"]).astype(int)


def served_one_at_a_time(model, X):
    """Each kind of row comes alone, under the label 0, to a copy of the model."""
    model = pickle.loads(pickle.dumps(model))
    kinds = X.drop_duplicates()
    answers = [model.predict(kinds.iloc[[row]].set_axis([0]))[0] for row in range(len(kinds))]
    return X.merge(kinds.assign(answer=answers), how="left")["answer"].to_numpy()


def on_points():
    from sklearn.compose import make_column_transformer
    from sklearn.pipeline import make_pipeline

    return make_pipeline(
        make_column_transformer(("passthrough", ["points"])), LogisticRegression()
    )


def test_a_lottery_among_identical_rows_is_refused_until_they_can_be_told_apart():
    X, y = points(1)
    with pytest.raises(ValueError, match=r"draw_by_index=True.*lottery=False"):
        rule().fit(X, y)
    labelled = rule(draw_by_index=True).fit(X, y)
    assert ratio_of(labelled.predict(X), X["group"]) == pytest.approx(labelled.ratio_, abs=0.04)


def test_where_rows_differ_enough_one_at_a_time_gives_the_stated_ratio():
    X, y = points(12)
    fitted = rule().set_params(estimator=on_points()).fit(X, y)
    assert fitted.share_by_lot_ > 0
    served = served_one_at_a_time(fitted, X)
    assert ratio_of(served, X["group"]) == pytest.approx(fitted.ratio_, abs=0.02)


def test_codes_that_identical_rows_would_unbalance_are_refused_too():
    X, y = points(1)
    with pytest.raises(ValueError, match="draw_by_index=True"):
        fn.BalancedCodes(sensitive="group", random_state=0).fit(X, y)


def test_what_cannot_use_weights_refuses_them():
    X, y = applicants(400, 0)
    table = X.assign(y=y, w=np.random.default_rng(0).uniform(1, 5, 400))
    data = fn.read_table(table, target="y", sensitive="group", weights="w")
    for analysis in [fn.attribute_effect, fn.ks_test, fn.n2_test, fn.find_proxies]:
        with pytest.raises(fn.UnsuitableData, match="weights=None"):
            analysis(data)
    equal = replace(data, weights=pd.Series(np.full(400, 3.0)))
    assert len(fn.ks_test(equal, n_resamples=99, random_state=0).table) == 4


def test_outcomes_that_were_filled_in_give_no_error_rates_unless_they_are_real():
    rng = np.random.default_rng(0)
    table = pd.DataFrame(
        {"sex": rng.choice(["men", "women"], 900), "approved": rng.integers(2, size=900)}
    )
    table["repaid"] = (rng.random(900) < 0.8) * table["approved"]
    columns = table["repaid"], table["approved"]
    with pytest.raises(fn.UnsuitableData, match="outcomes_are_real=True"):
        fn.audit(*columns, sensitive_features=table["sex"])
    real = fn.audit(*columns, sensitive_features=table["sex"], outcomes_are_real=True)
    assert real.counts["recall"].tolist() == [1, 1]

    roles = {"target": "repaid", "decisions": "approved", "sensitive": "sex"}
    doubted = fn.analyse(fn.read_table(table, **roles))
    assert doubted.audit is None
    assert "base_rate" not in doubted.groups
    accepted = fn.analyse(fn.read_table(table, accept="repaid", **roles))
    assert accepted.audit.counts["recall"].tolist() == [1, 1]
