"""`score_audit`, against scikit-learn and statsmodels, and scores in a table."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from sklearn.calibration import calibration_curve
from sklearn.metrics import brier_score_loss, roc_auc_score

import fairnotes as fn
from benchmarks.audits import World

PEOPLE = World((600, 300), (0.0, -0.5), spread=1).draw(0)


def audited(people=PEOPLE, **options):
    return fn.score_audit(
        people["y"], people["score"], sensitive_features=people["group"], **options
    )


@pytest.mark.parametrize("weighted", [False, True])
@pytest.mark.parametrize("digits", [1, 9])
def test_auc_and_brier_are_scikit_learns(weighted, digits):
    people = PEOPLE.round({"score": digits})
    table = audited(people, sample_weight=people["weight"] if weighted else None).table
    for group, rows in people.groupby("group"):
        given, weights = (rows["y"], rows["score"]), rows["weight"] if weighted else None
        assert table.loc[group, ["auc", "brier"]].tolist() == pytest.approx(
            [one(*given, sample_weight=weights) for one in (roc_auc_score, brier_score_loss)]
        )


def test_calibration_is_scikit_learns():
    result = audited()
    for group, rows in PEOPLE.groupby("group"):
        seen, said = calibration_curve(rows["y"], rows["score"], n_bins=10)
        bands = result.calibration[result.calibration["group"] == group]
        assert bands["outcome_rate"].to_numpy() == pytest.approx(seen)
        assert bands["mean_score"].to_numpy() == pytest.approx(said)
        error = np.average(np.abs(seen - said), weights=bands["n"])
        assert result.table["calibration_error"][group] == pytest.approx(error)


def test_the_excess_is_a_regressions_and_each_cut_off_is_an_audit(load):
    data = load("compas")
    rows = pd.DataFrame({"y": data.y, "score": data.scores, "group": data.X["race"]})
    result, fit = audited(rows), smf.ols("y ~ C(score) + group", rows).fit(cov_type="HC0")
    ends = result.table.loc["other", ["excess", "excess_low", "excess_high"]].tolist()
    term = "group[T.other]"
    assert ends == pytest.approx([fit.params[term], *fit.conf_int().loc[term]], abs=0.001)
    assert result.table["brier"].isna().all()  # deciles are no probabilities
    for name, gap in result.gaps().loc[5].items():
        options = {"sensitive_features": rows["group"], "criterion": name}
        assert gap == pytest.approx(fn.discrimination(data.y, data.decisions, **options))


def test_no_band_of_a_report_has_fewer_than_ten_people():
    people = World((200, 25), (0.0, -1.5)).draw(0)
    bands = audited(people, min_count=10).calibration
    assert bands["n"].min() >= 10
    assert bands.groupby("group")["n"].sum().tolist() == [200, 25]


@pytest.mark.parametrize(
    ("score", "message"),
    [("high", "must be numbers"), (0.5, "the same score"), (np.nan, "missing or infinite")],
)
def test_bad_scores(score, message):
    with pytest.raises(ValueError, match=message):
        audited(PEOPLE.assign(score=score))


@pytest.mark.parametrize("score", [np.resize(["low", "high"], 900), 3])
def test_bad_scores_in_a_table(score):
    with pytest.raises(ValueError, match="'score'"):
        fn.read_table(PEOPLE.assign(score=score), target="y", sensitive="group", scores="score")


def test_a_rule_makes_decisions_and_the_scores_are_no_feature():
    table = PEOPLE[["group", "y", "score"]]
    data = fn.read_table(table, target="y", sensitive="group", scores="score: >=0.6")
    assert list(data.X) == ["group"]
    assert data.decisions.tolist() == (table["score"] >= 0.6).tolist()
