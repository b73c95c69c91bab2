"""Left at its defaults, the library gives the right result or refuses with the remedy."""

import numpy as np
import pandas as pd
import pytest
from sklearn.calibration import CalibratedClassifierCV
from sklearn.feature_selection import SelectKBest
from sklearn.linear_model import LogisticRegression, SGDClassifier
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, StandardScaler
from sklearn.tree import DecisionTreeClassifier

import fairnotes as fn
from fairnotes._base.optimiser import minimise

pytestmark = pytest.mark.usefixtures("short_frontier")


def candidates(n=600, seed=0):
    """A table, and who was hired. Women have less experience, and nothing else counts."""
    rng = np.random.default_rng(seed)
    sex = rng.choice(["female", "male"], n)
    experience = rng.normal(size=n) + (sex == "male") - 0.5
    commute = rng.normal(size=n)
    hired = experience + rng.normal(scale=0.5, size=n) > 0
    return pd.DataFrame({"experience": experience, "commute": commute, "sex": sex}), hired


X, HIRED = candidates()
WORDS = np.where(HIRED, "hired", "rejected")
DECIDED = np.where(X["experience"] > 0.3, "hired", "rejected")
BY_SEX = {"sensitive_features": X["sex"]}
SEEDED = {"sensitive": "sex", "random_state": 0}
NEEDS_THE_LABEL = {
    "selection_audit": lambda **more: fn.selection_audit(DECIDED, **BY_SEX, **more),
    "group_rates": lambda **more: fn.group_rates(WORDS, DECIDED, **BY_SEX, **more),
    "audit": lambda **more: fn.audit(WORDS, DECIDED, **BY_SEX, **more),
    "ks_test": lambda **more: fn.ks_test(X, WORDS, **SEEDED, **more),
    "equal_opportunity": lambda **more: fn.discrimination(
        WORDS, DECIDED, criterion="equal_opportunity", **BY_SEX, **more
    ),
}


def rule(**options):
    return fn.FairThresholdClassifier(LogisticRegression(), **SEEDED, **options)


def lfr(**options):
    return fn.LFRClassifier(n_prototypes=4, **SEEDED, **options)


@pytest.mark.parametrize("name", NEEDS_THE_LABEL)
def test_a_function_asks_for_the_positive_label(name):
    with pytest.raises(ValueError, match="'hired', 'rejected'.*pos_label='hired'"):
        NEEDS_THE_LABEL[name]()
    NEEDS_THE_LABEL[name](pos_label="hired")


@pytest.mark.parametrize(
    "criterion", ["independence", "equalized_odds", "accuracy_equality", "sufficiency"]
)
def test_a_symmetric_criterion_needs_no_positive_label(criterion):
    gap = fn.discrimination(WORDS, DECIDED, criterion=criterion, **BY_SEX)
    of_hiring = fn.discrimination(HIRED, DECIDED == "hired", criterion=criterion, **BY_SEX)
    assert gap == pytest.approx(of_hiring)


def test_a_scorer_of_equal_opportunity_asks_for_the_positive_label():
    model = make_pipeline(fn.TableEncoder(), LogisticRegression()).fit(X, WORDS)
    options = {"sensitive": "sex", "criterion": "equal_opportunity"}
    with pytest.raises(ValueError, match="pos_label"):
        fn.make_fairness_scorer(**options)(model, X, WORDS)
    recalls = (pd.Series(model.predict(X)) == "hired")[HIRED].groupby(X["sex"]).mean()
    score = fn.make_fairness_scorer(**options, pos_label="hired")(model, X, WORDS)
    assert score == pytest.approx(-np.ptp(recalls))


@pytest.mark.parametrize(
    "goal",
    [
        {"min_ratio": 0.8},
        {"criterion": "equal_opportunity"},
        {"threshold": 0.3},
        {"selection_rate": 0.2},
    ],
)
def test_a_rule_whose_goal_depends_on_the_positive_label_asks_for_it(goal):
    with pytest.raises(ValueError, match="pos_label"):
        rule(**goal).fit(X, WORDS)
    named = rule(**goal, pos_label="hired").fit(X, WORDS).predict(X)
    assert np.array_equal(named == "hired", rule(**goal).fit(X, HIRED).predict(X))


def test_a_rule_with_a_symmetric_goal_predicts_but_names_no_label_as_positive():
    model = rule().fit(X, WORDS)
    assert np.mean(model.predict(X) == WORDS) > 0.75
    assert np.isnan(model.ratio_)
    with pytest.raises(ValueError, match="pos_label"):
        model.chance_of_positive(X)


def test_a_rule_takes_yes_as_positive_even_if_it_sorts_first():
    model = rule(selection_rate=0.2).fit(X, np.where(HIRED, "Yes", "no"))
    assert np.mean(model.predict(X) == "Yes") == pytest.approx(0.2, abs=0.03)


def test_a_quota_is_of_the_positive_label():
    quota = {"female": 0.3, "male": 0.4}
    with pytest.raises(ValueError, match="pos_label"):
        lfr(quota=quota).fit(X, WORDS)
    scores = lfr(quota=quota, pos_label="hired").fit(X, WORDS).predict_proba(X)[:, 0]
    means = pd.Series(scores).groupby(X["sex"]).mean()
    assert means.to_dict() == pytest.approx(quota, abs=0.04)


def test_a_study_does_not_choose_the_positive_label_for_a_model():
    with pytest.raises(ValueError, match="y == 'hired'"):
        fn.leakage(lfr(quota={"female": 0.3}, discrete=True), X, WORDS, **SEEDED)
    with pytest.raises(ValueError, match="y == 'hired'"):
        fn.lfr_study(X, WORDS, methods={"mine": rule(min_ratio=0.8)}, **SEEDED)


def test_a_systems_decisions_in_other_words_are_refused():
    with pytest.raises(ValueError, match="decisions == 'hired'"):
        fn.compare_policies(X, HIRED, decisions=DECIDED, **SEEDED)


def test_lfr_releases_nothing_until_the_kind_is_chosen():
    unsaid = lfr().fit(X, HIRED)
    for release in [unsaid.transform, unsaid.reconstruct]:
        with pytest.raises(ValueError, match="discrete=True .* discrete=False"):
            release(X)
    soft = lfr(discrete=False).fit(X, HIRED)
    assert soft.transform(X).shape == (600, 4)
    assert np.array_equal(unsaid.predict_proba(X), soft.predict_proba(X))


@pytest.mark.parametrize("unit", [9, 1e4, 1e8])
def test_lfr_closes_the_gap_in_any_unit(unit):
    stand_in = X["commute"] + 2 * (X["sex"] == "male")  # with which a model can close the gap
    raw = X.assign(experience=unit * (5 + X["experience"]), commute=stand_in)
    model = lfr(discrete=False).fit(raw, HIRED)
    assert fn.discrimination(HIRED, model.predict(raw), **BY_SEX) < 0.1
    assert model.score(raw, HIRED) > 0.7
    errors = model.reconstruct(raw) - raw[["experience", "commute"]]  # in the table's own units
    errors["experience"] /= np.ptp(raw["experience"])
    assert model.loss_terms_["reconstruction"] == pytest.approx((errors**2).sum(axis=1).mean())


def test_lfr_leaves_standardised_features_as_they_are():
    model = lfr(discrete=False).fit(X, HIRED)
    errors = (model.reconstruct(X) - X[["experience", "commute"]]) ** 2
    assert model.loss_terms_["reconstruction"] == pytest.approx(errors.sum(axis=1).mean())


def test_a_search_that_is_stuck_is_refused():
    def with_wrong_slope(x):
        return float(x @ x), -2 * x

    with pytest.raises(fn.UnsuitableData, match="stuck"):
        minimise(with_wrong_slope, np.ones(2), None, 1e-3)


@pytest.fixture(scope="module")
def codes():
    return fn.BalancedCodes(estimator=LogisticRegression(), **SEEDED).fit(X, HIRED)


def test_there_is_no_certificate_until_the_rows_are_said_to_be_new(codes):
    cut = X["experience"].median()
    own = FunctionTransformer(lambda rows: np.eye(2)[(rows["experience"] > cut).astype(int)])
    new, _ = candidates(seed=1)
    for model in [codes, own]:
        with pytest.raises(ValueError, match="new_rows=True"):
            fn.certify(model, X.round(2), sensitive="sex")
        assert fn.certify(model, new, sensitive="sex", new_rows=True).n == 600


def test_training_rows_of_another_type_are_refused_whatever_is_said(codes):
    narrow = X.astype({"experience": "float32", "commute": "float32", "sex": "category"})
    shuffled = narrow.sample(300, random_state=0).reset_index(drop=True)
    with pytest.raises(ValueError, match="300 of these 300 rows were used in fitting"):
        fn.certify(codes, shuffled, sensitive="sex", new_rows=True)


def only_experience():
    return FunctionTransformer(lambda rows: rows[["experience"]])


def first_column():
    return FunctionTransformer(lambda rows: rows[:, :1])


@pytest.mark.parametrize(
    "blind",
    [
        make_pipeline(only_experience(), LogisticRegression()),
        make_pipeline(StandardScaler(), first_column(), LogisticRegression()),
        CalibratedClassifierCV(make_pipeline(only_experience(), LogisticRegression()), cv=2),
    ],
)
def test_an_estimator_that_never_reads_the_group_is_not_called_aware(blind):
    with pytest.raises(ValueError, match="never reads the group"):
        fn.compare_models(X, HIRED, estimator=blind, **SEEDED)
    with pytest.raises(ValueError, match=r"never reads the group.*policies=\['split'\]"):
        fn.compare_policies(X, HIRED, estimator=blind, policies=["use", "split"], **SEEDED)


@pytest.mark.slow
def test_the_other_policies_take_an_estimator_that_never_reads_the_group():
    blind = make_pipeline(only_experience(), LogisticRegression())
    result = fn.compare_policies(X, HIRED, estimator=blind, policies=["split"], **SEEDED)
    assert list(result.summary.index) == ["ignore", "split", "fair_aware", "fair_blind"]


@pytest.mark.parametrize(
    "model",
    [
        DecisionTreeClassifier(max_depth=1),
        SGDClassifier(loss="log_loss", penalty="l1", alpha=0.1),
        SGDClassifier(loss="log_loss", penalty="l1", alpha=100),
        make_pipeline(SelectKBest(k=1), LogisticRegression()),
        KNeighborsClassifier(),
    ],
)
@pytest.mark.parametrize("unit", [1, 1e4])
@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
def test_an_estimator_may_give_the_group_no_weight(model, unit):
    table = X.assign(experience=unit * X["experience"], commute=unit * X["commute"])
    result = fn.compare_models(table, HIRED, estimator=model, n_repeats=2, **SEEDED)
    assert "aware" in set(result.rates["model"])


@pytest.mark.parametrize(
    ("as_given", "parts"),
    [(np.asarray, ["decisions"]), (pd.DataFrame, ["decisions", "scores"])],
)
def test_a_system_beside_numbered_columns_is_as_beside_named_ones(as_given, parts):
    named = X.assign(sex=(X["sex"] == "male").astype(float))[["sex", "experience", "commute"]]
    columns = {"decisions": (X["experience"] > 0.3).astype(int), "scores": X["experience"]}
    system = {part: columns[part].to_numpy() for part in parts}
    options = {"policies": [], "random_state": 0, **system}
    expected = fn.compare_policies(named, HIRED, sensitive="sex", **options)
    found = fn.compare_policies(as_given(named.to_numpy()), HIRED, sensitive=0, **options)
    pd.testing.assert_frame_equal(found.summary, expected.summary)
    wider = named.assign(**{part.removesuffix("s"): system[part] for part in parts})
    for policy in ["fair_aware", "fair_blind"]:
        decided = found.fit(policy).predict(as_given(wider.to_numpy()))
        assert (decided == expected.fit(policy).predict(wider)).mean() > 0.97  # but for lots
