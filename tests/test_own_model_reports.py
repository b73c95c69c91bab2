"""One report has one cut-off and one estimator, and both are the user's."""

import json
import sys
import threading

import numpy as np
import pandas as pd
import pytest
from publishing import publish
from sklearn.compose import make_column_transformer
from sklearn.frozen import FrozenEstimator
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.model_selection import FixedThresholdClassifier
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, StandardScaler
from sklearn.svm import LinearSVC

import fairnotes as fn
from benchmarks.benefit import World
from fairnotes.report import build_report
from fairnotes.report._jobs import job_for
from fairnotes.report._own_policies import with_policies
from fairnotes.studies._steps import Inquiry

WORDS = {"people": "patients", "action": "treated", "favourable": True}


def clinic(n=2000, **more):
    X, y, _ = World(n=n, effect=1.2).sample(np.random.default_rng(0))
    table = X.round(2).assign(stroke=y, group=X["group"].map({"a": "White", "b": "Black"}))
    columns = {key: value(table) for key, value in more.items()}
    table = table.rename(columns={"group": "race"}).assign(**columns)
    roles = {key: key for key in more}
    return fn.read_table(table, target="stroke", sensitive="race", **WORDS, **roles)


def picking(*columns):
    return make_pipeline(
        make_column_transformer((StandardScaler(), [*columns])), LogisticRegression()
    )


@pytest.mark.slow
def test_the_cut_off_and_the_estimator_reach_every_page(tmp_path):
    sections = ["data", "models", "costs", "hide"]
    found = publish(
        clinic(),
        tmp_path,
        sections=sections,
        threshold=0.075,
        estimator=picking("age", "pressure"),
    )
    for page in ["summary", "models", "costs"]:
        assert "LogisticRegression" in found.pages[page] and "7.5%" in found.pages[page]
    assert "LogisticRegression" in found.pages["hide"]
    assert "one half" not in found.pages["hide"] and "ccuracy is" not in found.pages["hide"]

    trials = found.table("models", "rates").groupby(["model", "group"])["selection_rate"].mean()
    choices = found.table("costs", "by_group").set_index(["policy", "group"])["selection_rate"]
    for model, policy in [("blind", "ignore"), ("aware", "use")]:
        assert trials[model].tolist() == pytest.approx(choices[policy].tolist(), abs=0.05)

    assert "understates the chances of Black patients" in found.answer["text"]
    [row] = (
        found.table("models", "calibration")
        .query("model == 'blind' and group == 'Black'")
        .itertuples()
    )
    rate = found.table("data", "groups").set_index("group")["base_rate"]["Black"]
    assert row.observed == rate
    assert f"understated by {100 * row.excess:.1f} points" in found.pages["summary"]


def test_beside_a_system_the_models_select_its_share():
    data = clinic(decisions=lambda table: (table["age"] > 0.8).astype(int))
    job = job_for(data, preset="quick")
    result = job.inquiry(job.admitted, 1).result("models")
    decided = result.predictions.query("model == 'blind'")["decision"]
    assert decided.mean() == pytest.approx(np.mean(data.decisions), abs=0.01)
    assert result.settings["matches_decisions"] and result.settings["threshold"] < 0.2


def test_a_clustered_survey_gets_the_models(tmp_path):
    data = clinic(600, clusters=lambda table: np.arange(len(table)) % 12)
    found = publish(data, tmp_path, sections=["models"], threshold=0.1)
    assert "whole clusters" in found.pages["models"]
    assert "Should a model use race?" in found.pages["summary"]


def test_policies_bring_their_cut_off_and_estimator():
    data = clinic(600)
    tried = fn.compare_policies(
        data, estimator=LogisticRegression(C=3), threshold=0.1, policies=[]
    )
    job = with_policies(job_for(data), tried)
    assert job.goal["threshold"] == 0.1 and job.work.learner.C == 3
    with pytest.raises(ValueError, match="their own cut-off"):
        with_policies(job_for(data, threshold=0.2), tried)
    with pytest.raises(ValueError, match="their own estimator"):
        with_policies(job_for(data, estimator=LogisticRegression()), tried)


UNFIT = {
    "scikit-learn classifier": LinearRegression(),
    "has no predict_proba": LinearSVC(),
    "would be ignored": FixedThresholdClassifier(LogisticRegression(), threshold=0.1),
    "cannot be fitted again": FrozenEstimator(LogisticRegression().fit([[0], [1]], [0, 1])),
    "cannot be made blind": picking("age", "race"),
    "failed when it was fitted to the features,": picking("age", "weight"),
    "fitted to each group apart": KNeighborsClassifier(200),
    "never reads the group": make_pipeline(
        FunctionTransformer(lambda X: X[["age"]]), LogisticRegression()
    ),
}


@pytest.mark.parametrize("cause", UNFIT)
def test_an_estimator_that_cannot_serve_is_refused_before_any_work(
    cause, tmp_path, monkeypatch
):
    monkeypatch.setattr(Inquiry, "run", lambda *_: pytest.fail("A step was run."))
    data = clinic(600)
    with pytest.raises(ValueError, match=cause):
        fn.analyse(data, estimator=UNFIT[cause])
    with pytest.raises(ValueError, match=cause):
        build_report(data, tmp_path / "report", estimator=UNFIT[cause])
    assert not (tmp_path / "report").exists()


def test_further_refusals(tmp_path):
    weighted = clinic(600, weights=lambda table: 1 + (table["age"] > 0))
    with pytest.raises(ValueError, match="cannot be fitted with weights"):
        fn.analyse(weighted, estimator=KNeighborsClassifier())
    with pytest.raises(ValueError, match="leave out the estimator"):
        fn.analyse(fn.load_dataset("earnings"), estimator=LogisticRegression())
    lock = threading.Lock()
    locked = make_pipeline(FunctionTransformer(lambda X: lock and X), LogisticRegression())
    with pytest.raises(ValueError, match="cannot be pickled"):
        build_report(clinic(600), tmp_path / "report", estimator=locked)


@pytest.mark.slow
def test_a_users_own_code_reaches_the_kernel_and_is_never_taken_from_a_cache(
    tmp_path, monkeypatch
):
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setenv("PYTHONDONTWRITEBYTECODE", "1")
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    module = tmp_path / "our_hospital.py"
    module.write_text("def prepare(X):\n    return X\n")
    prepare = __import__("our_hospital").prepare
    steps = FunctionTransformer(prepare), FunctionTransformer(lambda X: X + 0)
    estimator = make_pipeline(*steps, LogisticRegression())
    scores = []
    for code in ["X", "X / 100"]:
        module.write_text(f"def prepare(X):\n    return {code}\n")
        options = {"sections": ["models"], "preset": "quick", "render": False, "n_jobs": 1}
        site = build_report(clinic(600), tmp_path / "out", estimator=estimator, **options)
        results = json.loads((site / "table" / "results.json").read_text("utf-8"))
        assert "LogisticRegression" in results["settings"]["estimator"]
        scores.append(pd.read_csv(site / "table/tables/models-calibration.csv")["predicted"])
    assert not scores[0].equals(scores[1])


@pytest.mark.parametrize(
    ("scale", "threshold", "expected"), [(None, 0.5, 0.5), (1, 0.2, 0.2), (1000, 200, None)]
)
def test_a_threshold_beside_a_system_reaches_the_models_if_it_is_a_chance(
    scale, threshold, expected
):
    if scale is None:
        data = clinic(600, decisions=lambda table: (table["age"] > 0.8).astype(int))
    else:
        data = clinic(600, scores=lambda table: scale / (1 + np.exp(2 - table["age"])))
    job = job_for(data, threshold=threshold)
    cutoff = job.inquiry(job.admitted, 1).cutoff
    assert (cutoff.threshold if cutoff.share is None else None) == expected


def test_the_observed_share_does_not_tell_a_total_that_is_withheld(tmp_path):
    """One patient lacks a decision, so the group's cases, less those of the audit, are theirs."""
    data = clinic(
        600, decisions=lambda table: (table["age"] > 0.8).mask(table.index == 0) * 1.0
    )
    found = publish(data, tmp_path, sections=["data", "decisions", "models"])
    assert "drawn for the tests" in found.withheld("models")
    tested = found.table("models", "rates").query("model == 'blind'").groupby("group").sum()
    observed = found.table("models", "calibration").query("model == 'blind'").dropna()
    drawn = (tested["tp"] + tested["fn"]) / tested["n"]
    assert observed["observed"].tolist() == pytest.approx(drawn.tolist(), rel=1e-3)
