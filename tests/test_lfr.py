import math
import pickle
from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import approx_fprime
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV
from sklearn.naive_bayes import BernoulliNB
from sklearn.pipeline import make_pipeline

import fairnotes as fn
from fairnotes import lfr
from fairnotes.baselines import _prejudice_loss, massage
from fairnotes.prototypes import Block, Objective

ESTIMATORS = [
    fn.LFRClassifier(sensitive="age", random_state=0),
    fn.FairNaiveBayes(sensitive="age"),
    fn.PrejudiceRemover(sensitive="age"),
]
seeds = st.integers(0, 10**6)


def plain_terms(X, y, s, V, w, alphas):
    """Eqs. 2-12, one person and one prototype at a time."""
    M, lx, ly = [], 0, 0
    for x, label, group in zip(X, y, s, strict=True):
        near = [math.exp(-sum(alphas[group] * (x - v) ** 2)) for v in V]
        M.append([value / sum(near) for value in near])
        lx += sum((x - sum(m * v for m, v in zip(M[-1], V, strict=True))) ** 2)
        score = sum(m * score for m, score in zip(M[-1], w, strict=True))
        ly -= math.log(score if label else 1 - score)
    means = [np.mean(np.array(M)[s == group], axis=0) for group in set(s)]
    lz = np.mean([sum(abs(a - b)) for a, b in combinations(means, 2)])
    return {"reconstruction": lx / len(X), "target": ly / len(X), "fairness": lz}


def small_case(seed, n_groups):
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(10, 3))[rng.integers(10, size=24)]  # with duplicates
    y, s = rng.integers(2, size=24), np.arange(24) % n_groups
    params = [
        rng.normal(size=(4, 3)),
        rng.uniform(0.1, 0.9, 4),
        rng.uniform(size=(n_groups, 3)),
    ]
    return X, y, s, params, [Block.of(X[s == g], y[s == g], 24) for g in range(n_groups)]


def central_differences(function, x):
    return (approx_fprime(x, function, 1e-7) + approx_fprime(x, function, -1e-7)) / 2


@given(seeds, st.integers(2, 4))
def test_the_loss_equals_a_plain_loop(seed, n_groups):
    X, y, s, params, blocks = small_case(seed, n_groups)
    loss, _, terms = Objective(blocks, 0.3, 2, 1.5)(*params)
    plain = plain_terms(X, y, s, *params)
    assert terms == pytest.approx(plain)
    exact = 0.3 * plain["reconstruction"] + 2 * plain["target"] + 1.5 * plain["fairness"]
    assert 0 <= exact - loss <= 1.5 * 4 * 1e-3  # what rounding off the kink can take


@given(seeds, st.booleans(), st.booleans(), st.sampled_from([0, 0.4]))
def test_the_gradient_that_the_optimiser_gets_matches_finite_differences(
    seed, quota, shared, sharp
):
    X, _, _, (V, w, alphas), blocks = small_case(seed, 3)
    rates = np.array([0.2, np.nan, 0.7]) if quota else None
    start, given = [V, w, alphas[:1] if shared else alphas], []

    def spy(function, first, *_):
        given.extend([function, first])
        return lfr.Search(first, 0, "")

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(lfr, "minimise", spy)
        objective = Objective(blocks, 0.3, 2, 1.5, sharp, rates)
        lfr._descend(objective, lfr._make_leash(X, start, 0.1), start, 1, 0)
    function, x = given
    expected = central_differences(lambda x: function(x)[0], x)
    np.testing.assert_allclose(function(x)[1], expected, atol=2e-6, rtol=1e-4)


@pytest.mark.parametrize("offset", [0, 1e6])
def test_fitted_attributes_follow_the_equations(offset):
    data = fn.make_example("boundary", n_samples=120, random_state=0)
    X, s = data.X[["x1", "x2"]].to_numpy() + offset, np.arange(120) % 3
    table = np.column_stack([X, s])
    model = fn.LFRClassifier(sensitive=2, n_prototypes=3, discrete=False, random_state=0).fit(
        table, data.y
    )
    params = model.prototypes_, model.prototype_scores_, model.feature_weights_.to_numpy()
    assert model.loss_terms_ == pytest.approx(plain_terms(X, data.y, s, *params), abs=1e-6)
    assert (params[2] >= 0).all()
    M = model.transform(table)
    np.testing.assert_allclose(model.reconstruct(table), M @ params[0])
    np.testing.assert_allclose(model.predict_proba(table)[:, 1], M @ params[1])


@pytest.mark.parametrize("term", ["reconstruction", "target", "fairness"])
def test_each_weight_lowers_its_own_term(term, load):
    data = load("compas")
    values = [
        fn.LFRClassifier(sensitive="race", random_state=0, **{f"{term}_weight": weight})
        .fit(data.X[:2000], data.y[:2000])
        .loss_terms_[term]
        for weight in ({"reconstruction": 0.001, "target": 0.5, "fairness": 0}[term], 10)
    ]
    assert values[1] < values[0] - 0.005


@pytest.mark.parametrize("discrete", [False, True])
def test_a_quota_reaches_its_rates_on_new_rows(discrete, load):
    data, quota = load("compas"), {"African-American": 0.35, "other": 0.55}
    model = fn.LFRClassifier(sensitive="race", quota=quota, discrete=discrete, random_state=0)
    scores = model.fit(data.X[:4000], data.y[:4000]).predict_proba(data.X[4000:])[:, 1]
    means = pd.Series(scores).groupby(data.X["race"][4000:].to_numpy()).mean()
    assert means.to_dict() == pytest.approx(quota, abs=0.02)


def test_a_shared_metric_never_looks_at_the_group(fig2):
    model = fn.LFRClassifier(
        sensitive="group", group_metric=False, discrete=False, random_state=0
    )
    M = model.fit(fig2.X, fig2.y).transform(fig2.X)
    np.testing.assert_allclose(model.transform(fig2.X.assign(group="minority")), M)


def test_restarts_keep_the_best_whatever_the_workers(fig2):
    def loss(**options):
        model = fn.LFRClassifier(sensitive="group", random_state=0, **options).fit(
            fig2.X, fig2.y
        )
        return np.dot(list(model.loss_terms_.values()), [0.01, 1, 1])

    assert loss(n_init=4) == loss(n_init=4, n_jobs=2) <= loss(n_init=1)


@pytest.mark.parametrize("seed", range(3))
def test_german_at_the_defaults_is_not_one_label(seed, load):
    data = load("german")
    for X in (data.X, fn.TableEncoder(sensitive="age", numeric="binary").fit_transform(data.X)):
        decided = fn.LFRClassifier(sensitive="age", random_state=seed).fit(X, data.y).predict(X)
        assert 0.5 < decided.mean() < 0.9
        assert (decided == data.y).mean() > 0.75


def test_one_label_and_early_stops_are_warned_of(load):
    data = load("german")
    with pytest.warns(UserWarning, match="gives every training row the label 1"):
        fn.LFRClassifier(sensitive="age", n_prototypes=1).fit(data.X, data.y)
    for kind in (fn.LFRClassifier, fn.PrejudiceRemover):
        with pytest.warns(UserWarning) as caught:
            kind(sensitive="age", max_iter=2).fit(data.X, data.y)
        assert caught.pop(ConvergenceWarning).message.args[0].endswith("Raise max_iter.")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"quota": {"men": 0.5}}, "the groups are majority, minority"),
        ({"quota": {"minority": 30}}, "between 0 and 1"),
        ({"quota": 0.5}, "maps groups to rates"),
        ({"fairness_weight": -1}, "fairness_weight must be"),
        ({"n_prototypes": 0}, "n_prototypes must be"),
    ],
)
def test_bad_options(options, message, fig2):
    with pytest.raises(ValueError, match=message):
        fn.LFRClassifier(sensitive="group", **options).fit(fig2.X, fig2.y)


@pytest.mark.parametrize("estimator", ESTIMATORS, ids=lambda one: type(one).__name__)
def test_grid_search_pickling_and_codings(estimator, load):
    data = load("german")
    model = make_pipeline(fn.TableEncoder(sensitive="age", numeric="binary"), estimator)
    name = "split_classifier" if hasattr(estimator, "split_ranker") else "fairness_weight"
    grid = {f"{model.steps[-1][0]}__{name}": [0, 1]}
    scorer = fn.make_fairness_scorer(sensitive="age", accuracy_weight=1)
    search = GridSearchCV(model, grid, scoring=scorer, cv=2, error_score="raise").fit(
        data.X, data.y
    )
    assert len(set(search.cv_results_["mean_test_score"])) == 2
    best = pickle.loads(pickle.dumps(search.best_estimator_))
    decided = search.predict(data.X)
    assert (best.predict(data.X) == decided).all()
    words = np.array(["bad", "good"])
    assert (best.fit(data.X, words[data.y]).predict(data.X) == words[decided]).all()
    with pytest.raises(ValueError, match="Group 'c' was not seen"):
        best.predict(data.X.assign(age="c"))


@given(seeds, st.floats(0, 10))
def test_the_prejudice_loss_and_its_gradient(seed, eta):
    X, y, s, _, _ = small_case(seed, 3)
    weights = np.random.default_rng(seed).normal(size=(3, 4))
    blocks = [(X[s == g], y[s == g]) for g in range(3)]
    p = 1 / (1 + np.exp(-(X * weights[s, :3]).sum(axis=1) - weights[s, 3]))
    q, r = np.array([p[s == g].mean() for g in s]), p.mean()
    plain = -np.log(np.where(y, p, 1 - p)).sum() + (weights[:, :3] ** 2).sum() / (2 * 0.7)
    plain += eta * (p * np.log(q / r) + (1 - p) * np.log((1 - q) / (1 - r))).sum()
    loss, slope = _prejudice_loss(weights, blocks, eta, 0.7)
    assert loss == pytest.approx(plain / 24)
    expected = central_differences(
        lambda flat: _prejudice_loss(flat.reshape(3, 4), blocks, eta, 0.7)[0], weights.ravel()
    )
    np.testing.assert_allclose(slope.ravel(), expected, atol=1e-6)


def test_the_prejudice_remover_runs_from_logistic_regression_to_parity(load):
    data = load("german")
    X = fn.TableEncoder(sensitive="age").fit_transform(data.X)
    plain = fn.GroupSplitClassifier(
        LogisticRegression(tol=1e-8, max_iter=5000), sensitive="age"
    )
    scores = [
        fn.PrejudiceRemover(sensitive="age", fairness_weight=eta)
        .fit(X, data.y)
        .predict_proba(X)
        for eta in (0, 3, 300)
    ]
    np.testing.assert_allclose(scores[0], plain.fit(X, data.y).predict_proba(X), atol=0.005)
    gaps = [np.ptp(pd.Series(one[:, 1]).groupby(X["age"]).mean()) for one in scores]
    assert gaps[0] > gaps[1] > 0.005 > gaps[2]


@given(seeds)
def test_massaging_gives_each_group_the_pooled_rate_at_the_margin(seed):
    rng = np.random.default_rng(seed)
    s, rank = rng.integers(3, size=60), rng.normal(size=60)
    y = (rng.uniform(size=60) < 0.2 + 0.3 * s).astype(int)
    new = massage(y, s, rank)
    for rows in (s == g for g in set(s)):
        assert abs(new[rows].sum() - y.mean() * rows.sum()) <= 0.5
        assert (new != y)[rows].sum() == abs(new[rows].sum() - y[rows].sum())
        for label in (0, 1):
            up, down = (rank[rows & (y == label) & (new == now)] for now in (1, 0))
            assert up.min(initial=9) > down.max(initial=-9)


def test_fair_naive_bayes_has_four_variants_and_is_naive_bayes_for_one_group(load):
    data = load("german")
    X = fn.TableEncoder(sensitive="age", numeric="binary").fit_transform(data.X)
    bits = X.drop(columns="age")
    np.testing.assert_allclose(
        fn.FairNaiveBayes().fit(bits, data.y).predict_proba(bits),
        BernoulliNB().fit(bits, data.y).predict_proba(bits),
    )
    variants = {
        fn.FairNaiveBayes(sensitive="age", split_ranker=a, split_classifier=b)
        .fit(X, data.y)
        .predict_proba(X)
        .tobytes()
        for a in (False, True)
        for b in (False, True)
    }
    assert len(variants) == 4
