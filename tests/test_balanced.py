"""Balanced codes, and what the certificate has to do for them and for other transformers."""

import pickle
from itertools import product

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats
from scipy.spatial.distance import cdist
from sklearn.compose import make_column_transformer
from sklearn.linear_model import LogisticRegression
from sklearn.preprocessing import KBinsDiscretizer

import fairnotes as fn
from benchmarks.policies import world
from fairnotes.balanced import BLURS, balance, shares_of
from fairnotes.certificate import exact_margin
from fairnotes.findings import describe


def coded(**options):
    return fn.BalancedCodes(
        **{"sensitive": "s", "estimator": LogisticRegression(), "random_state": 0} | options
    )


def distance(model, X):
    """The total variation between the codes of the two groups that differ most."""
    shares = pd.DataFrame(model.transform(X)).groupby(X["s"].to_numpy()).mean().to_numpy()
    return np.abs(shares[:, None] - shares).sum(axis=2).max() / 2


def tied(n, seed):
    """Three groups, and only four kinds of row in each."""
    X, y, _ = world(n, seed, n_groups=3, pull=2)
    return (X[["a", "d"]] > 0).astype(int).assign(s=X["s"]).set_axis(X.index + 10**6 * seed), y


@settings(max_examples=15)
@given(
    st.integers(0, 999), st.integers(2, 4), st.integers(2, 6), st.integers(1, 3), st.booleans()
)
def test_every_group_fills_every_code_alike(seed, n_groups, n_codes, width, ties):
    rng, codes = np.random.default_rng(seed), np.arange(120) % n_groups
    places = rng.normal(codes[:, None] / 2, size=(120, width))
    places = places.round() if ties else places
    prototypes, offsets = balance(places, codes, n_codes, seed)
    shares = shares_of(cdist(places, prototypes, "sqeuclidean"), offsets[codes], BLURS[-1])
    assert np.ptp(pd.DataFrame(shares).groupby(codes).mean().to_numpy(), axis=0).max() < 0.002


def test_on_a_line_the_codes_are_each_groups_quantiles():
    codes, line = np.repeat([0, 1], 400), stats.norm.ppf(np.linspace(0.01, 0.99, 400))
    places = np.r_[line, 2 + line**3 / 3][:, None]
    prototypes, offsets = balance(places, codes, 3, 0)
    first, second = (
        (cdist(places, prototypes, "sqeuclidean") - offsets[codes])
        .argmin(axis=1)
        .reshape(2, -1)
    )
    assert (np.diff(first) >= 0).all()
    assert np.mean(first == second) > 0.98


@pytest.mark.parametrize("weight", [0, 1])
def test_the_order_of_the_rows_cannot_matter_and_a_pickle_agrees(weight, loans):
    X, y = loans.drop(columns="approved"), loans["approved"]
    X = X.assign(income=X["income"].mask(X.index % 9 == 0))
    model = coded(sensitive=["sex", "city"], estimator=None, feature_weight=weight)
    codes = pickle.loads(pickle.dumps(model.fit(X, y))).transform(X)
    order = np.random.default_rng(0).permutation(100)
    model.fit(X.iloc[order].reset_index(drop=True), y.iloc[order].to_numpy())
    assert (model.transform(X[::-1].reset_index(drop=True))[::-1] == codes).all()
    assert (codes.sum(axis=1) == 1).all()
    assert set(model.predict(X)) == {"yes", "no"}


def test_a_group_of_one_gets_a_code():
    X, y, _ = world(200, 0)
    X = X.assign(s=X["s"].mask(X.index == 0, 2))
    assert coded().fit(X, y).transform(X).sum() == 200


def test_heavy_ties_are_parted():
    (X, y), (new, _) = tied(6000, 0), tied(30_000, 1)
    with pytest.raises(fn.UnsuitableData, match="draw_by_index=True"):
        coded().fit(X, y)
    model = coded(draw_by_index=True).fit(X, y)
    assert "index label" in model.notes_[0]
    assert distance(model, new) < 0.06
    assert (model.transform(new[::-1])[::-1] == model.transform(new)).all()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"n_codes": 1}, "at least 2"),
        ({"n_codes": 999}, "limit is 256"),
        ({"feature_weight": -1}, "0 or more"),
    ],
)
def test_a_bad_option_is_named(options, message):
    with pytest.raises(ValueError, match=message):
        coded(**options).fit(*world(100, 0)[:2])


def test_a_certificate_has_the_same_models_accuracy_and_refuses_training_rows():
    X, y, _ = world(2000, 0)
    model = coded().fit(X[:1000], y[:1000])
    found = fn.certify(model, X[1000:], sensitive="s", y=y[1000:], new_rows=True)
    assert (found.accuracy, found.observed) == pytest.approx(
        (model.score(X[1000:], y[1000:]), distance(model, X[1000:]))
    )
    assert f"on those rows alone, is {found.accuracy:.1%}" in describe(found)[0].text
    with pytest.raises(ValueError, match="used in fitting"):
        fn.certify(model, X, sensitive="s")
    with pytest.raises(ValueError, match="Group 5 was not seen"):
        model.transform(X.assign(s=5))


@pytest.mark.filterwarnings("ignore::FutureWarning")
def test_any_transformer_is_checked_against_its_training_rows():
    X = world(1000, 0)[0]
    bins = make_column_transformer((KBinsDiscretizer(3, strategy="uniform"), ["e"])).fit(
        X[:500]
    )
    assert fn.certify(bins, X[500:], sensitive="s", fitted_on=X[:500], new_rows=True).n == 500
    with pytest.raises(ValueError, match="500 of these 1,000 rows were used in fitting"):
        fn.certify(bins, X, sensitive="s", fitted_on=X[:500].iloc[:, ::-1])


@pytest.mark.parametrize(("small", "large"), [(5, 9), (20, 20), (45, 300)])
def test_the_exact_margin_holds_between_its_grid_points_and_is_tighter(small, large):
    loose = np.sqrt(np.log(20) / 2 * (1 / small + 1 / large))
    margin = exact_margin(small, large, 0.05, loose)
    seen = np.arange(small + 1)[:, None] / small - np.arange(large + 1) / large
    risks = [
        np.outer(
            stats.binom.pmf(range(small + 1), small, a),
            stats.binom.pmf(range(large + 1), large, b),
        )[a - b - seen > margin].sum()
        for a, b in product(np.random.default_rng(0).uniform(size=25), repeat=2)
    ]
    assert 0.015 < max(risks) <= 0.05
    assert margin < 0.85 * loose


@pytest.mark.slow
@pytest.mark.parametrize("method", ["hoeffding", "exact"])
@pytest.mark.parametrize(
    "people", [tied, lambda n, seed: world(n, seed, n_groups=3, pull=2)[:2]]
)
def test_the_certificate_holds_as_often_as_it_says_with_three_groups_and_with_ties(
    people, method
):
    few = people(200, 0)  # so few that the true distance is far from zero
    model = coded(draw_by_index=True).fit(*few)
    everyone = people(200_000, 1)[0]
    truth = distance(model, everyone)
    samples = (everyone.groupby("s").sample(150, random_state=seed) for seed in range(100))
    options = {"sensitive": "s", "confidence": 0.8, "method": method}
    assert truth > 0.05
    assert (
        np.mean(
            [fn.certify(model, X, new_rows=True, **options).bound >= truth for X in samples]
        )
        >= 0.8
    )


@pytest.mark.slow
def test_adult_is_hidden_at_little_cost_and_transfers_to_age(load):
    data = load("adult-complete")
    found, new = (
        fn.leakage(fn.BalancedCodes(sensitive="sex"), data, random_state=0),
        data.take(data.holdout),
    )
    promise = fn.certify(found.model, new.X, sensitive="sex", y=new.y, new_rows=True)
    assert promise.accuracy >= 0.84
    assert promise.bound <= 0.04
    assert found.table["boosted_auc"]["representation"] <= 0.52
    rich = fn.BalancedCodes(sensitive="sex", n_codes=32, feature_weight=1)
    moved = fn.transfer(rich, data, new_target="age", random_state=0)
    assert moved.accuracy_loss < 0.07 * moved.table["accuracy"]["raw"]
    assert moved.discrimination_reduction >= 0.9
