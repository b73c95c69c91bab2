"""Survey weights, against Fairlearn and statsmodels, and the coverage of the audits' intervals."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from fairlearn import metrics
from sklearn.dummy import DummyClassifier

import fairnotes as fn
from benchmarks.audits import CASES, World, coverage
from fairnotes.data._doubts import DoubtfulTable

PEOPLE = World((600, 300, 200), (0.0, -0.5, 0.3), spread=1).draw(0)
Y, PICKED, GROUP, WEIGHT = (PEOPLE[name] for name in ["y", "picked", "group", "weight"])
AUDITS = {
    "rates": lambda **given: fn.group_rates(Y, PICKED, **given),
    "audit": lambda **given: fn.audit(Y, PICKED, random_state=0, n_resamples=99, **given).gaps,
    "selection": lambda **given: fn.selection_audit(PICKED, **given).table,
    "scores": lambda **given: fn.score_audit(Y, PEOPLE["score"], **given).table,
}


def test_rates_and_measures_are_fairlearns():
    options = {"sensitive_features": GROUP, "sample_weight": WEIGHT}
    theirs = {
        "selection_rate": metrics.selection_rate,
        "recall": metrics.true_positive_rate,
        "false_positive_rate": metrics.false_positive_rate,
    }
    frame = metrics.MetricFrame(
        metrics=theirs,
        y_true=Y,
        y_pred=PICKED,
        sensitive_features=GROUP,
        sample_params={name: {"sample_weight": WEIGHT} for name in theirs},
    )
    ours = fn.group_rates(Y, PICKED, **options)[list(theirs)]
    assert ours.to_numpy() == pytest.approx(frame.by_group.to_numpy())
    assert fn.discrimination(Y, PICKED, **options) == pytest.approx(
        metrics.demographic_parity_difference(Y, PICKED, **options)
    )


def test_standard_errors_are_those_of_statsmodels():
    fit = sm.WLS(PICKED, pd.get_dummies(GROUP, dtype=float), WEIGHT).fit(cov_type="HC0")
    table = fn.selection_audit(PICKED, sensitive_features=GROUP, sample_weight=WEIGHT).table
    assert table["selection_rate"].to_numpy() == pytest.approx(fit.params.to_numpy())
    assert table["std_error"].to_numpy() == pytest.approx(fit.bse.to_numpy())


@pytest.mark.parametrize("name", AUDITS)
def test_the_unit_of_the_weights_changes_nothing(name):
    def run(weights):
        return AUDITS[name](sensitive_features=GROUP, sample_weight=weights)

    pd.testing.assert_frame_equal(run(WEIGHT), run(WEIGHT * 25_000), rtol=1e-6)
    pd.testing.assert_frame_equal(run(None), run(np.full(len(Y), 7.0)))


BAD = {
    "negative": WEIGHT.mask(WEIGHT.index == 3, -1),
    "missing": WEIGHT.mask(WEIGHT.index == 3),
    "zero": WEIGHT * 0,
}


@pytest.mark.parametrize("fault", BAD)
def test_bad_weights(fault):
    for run in AUDITS.values():
        with pytest.raises(ValueError, match=fault):
            run(sensitive_features=GROUP, sample_weight=BAD[fault])
    with pytest.raises(ValueError, match=f"'weight'.*{fault}|{fault}.*'weight'"):
        table = PEOPLE[["y", "group"]].assign(weight=BAD[fault])
        fn.read_table(table, target="y", sensitive="group", weights="weight")


def test_a_model_is_fitted_and_scored_with_the_weights():
    y = pd.Series(
        np.resize([1, 0, 0], 600)
    )  # a third of the rows, and five sixths of the weight
    X = pd.DataFrame({"x": np.arange(600.0), "sex": np.resize(["f", "m"], 600)})
    options = {"sensitive": "sex", "estimator": DummyClassifier(), "n_repeats": 2}
    result = fn.compare_models(X, y, sample_weight=1 + 9 * y, random_state=0, **options)
    assert result.rates["selection_rate"].eq(1).all()
    assert result.rates["accuracy"].to_numpy() == pytest.approx(5 / 6)


def test_a_weight_is_no_feature_and_one_that_was_not_declared_is_doubted(people):
    table = people.assign(finalwgt=np.random.default_rng(0).lognormal(8, 1, 300).round())
    assert (
        "finalwgt"
        not in fn.read_table(table, target="y", sensitive="sex", weights="finalwgt").X
    )
    with pytest.raises(DoubtfulTable, match='--weights "finalwgt"'):
        fn.read_table(table, target="y", sensitive="sex")


@pytest.mark.slow
@pytest.mark.parametrize("case", CASES)
def test_the_intervals_hold_the_truth(case):
    assert coverage(case, 150).min() >= 0.9  # of 150 runs, a true 95% falls lower once in 270
