"""Users' own estimators in the experiments, and what is declared in one place."""

from dataclasses import dataclass, field

import numpy as np
import pandas as pd
import pytest
from fairlearn.metrics import MetricFrame, selection_rate
from hypothesis import given
from hypothesis import strategies as st
from sklearn import config_context
from sklearn.compose import make_column_selector, make_column_transformer
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import confusion_matrix
from sklearn.model_selection import FixedThresholdClassifier, GridSearchCV, GroupKFold
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, OneHotEncoder, StandardScaler
from sklearn.svm import LinearSVC
from sklearn.tree import DecisionTreeClassifier

import fairnotes as fn
from fairnotes import metrics, plots, study
from fairnotes.findings import describe
from fairnotes.groups import find_groups
from fairnotes.studies._presets import PRESETS

FEW = {"n_repeats": 2, "random_state": 0}


@given(st.lists(st.tuples(*[st.integers(0, 1)] * 3, st.integers(1, 4)), min_size=1))
def test_the_count_table_is_scikit_learns_weighted_confusion_matrix(rows):
    y, decided, s, weights = np.array(rows).T
    counts = metrics.count_table(y, decided, find_groups(s), weights.astype(float))
    for group, row in counts.iterrows():
        own = s == group
        theirs = confusion_matrix(
            y[own], decided[own], labels=[0, 1], sample_weight=weights[own]
        )
        assert row[["tn", "fp", "fn", "tp"]].tolist() == theirs.ravel().tolist()


def test_the_study_measures_a_models_own_decisions(fig2):
    strict = FixedThresholdClassifier(LogisticRegression(), threshold=0.99)
    methods = {"strict": strict, "trees": (DecisionTreeClassifier(), {"max_depth": [1, 2]})}
    found = fn.lfr_study(fig2, methods=methods | {"svm": LinearSVC()}, **FEW)
    table = found.selected()
    assert table.loc["strict", ["accuracy", "discrimination", "constant"]].tolist() == [
        0.5,
        0,
        1,
    ]
    assert table.loc["strict", "soft_accuracy"] > 0.55
    assert table.loc["svm", "accuracy"] > 0.65 and np.isnan(table.loc["svm", "soft_accuracy"])
    assert set(found.candidates["setting"]) == {"", "max_depth=1", "max_depth=2"}
    assert "The method “trees” is right for" in " ".join(map(str, describe(found)))
    assert "svm" in [text.get_text() for text in plots.plot_frontier(found).legends[0].texts]


@pytest.fixture
def hinted():
    """The group is the outcome for nine in ten, and a category is for eight."""
    n, rng = np.arange(400), np.random.default_rng(0)
    X = pd.DataFrame({"noise": rng.normal(size=400), "s": np.where(n % 2 ^ (n < 40), "u", "v")})
    X["kind"] = np.where(n % 2 ^ (n >= 320), "a", "b")
    return fn.Dataset("hinted", X, pd.Series(n % 2), "s")


def overall(result):
    rows = result.summary().query("measure == 'accuracy' and group.isna()")
    return rows.set_index("model")["mean"]


def picking(*steps):
    return make_pipeline(make_column_transformer(*steps), LogisticRegression(C=100))


@pytest.mark.parametrize(
    "model",
    [
        picking((OneHotEncoder(), ["kind"]), (StandardScaler(), ["noise"])),
        picking((OneHotEncoder(), make_column_selector(dtype_exclude="number"))),
        GridSearchCV(
            picking((OneHotEncoder(), ["kind"])), {"logisticregression__C": [1]}, cv=2
        ),
    ],
)
def test_a_pipeline_picks_columns_by_name_and_is_still_made_aware(model, hinted):
    result = fn.compare_models(hinted, estimator=model, n_repeats=6, random_state=0)
    assert overall(result)[["blind", "aware"]].tolist() == pytest.approx([0.8, 0.9], abs=0.03)
    assert not any("pipeline" in note for note in result.notes)


def test_a_pipeline_that_cannot_be_blind_or_aware_is_named(hinted):
    with pytest.raises(ValueError, match="picks the sensitive column 's'"):
        fn.compare_models(hinted, estimator=picking((OneHotEncoder(), ["s"])), **FEW)
    only = make_pipeline(FunctionTransformer(lambda X: X[["noise"]]), LogisticRegression())
    with pytest.raises(ValueError, match="never reads the group"):
        fn.compare_models(hinted, estimator=only, **FEW)


def test_further_models_join_the_comparison_and_every_score_is_kept(fig2):
    own = {"mine": fn.GroupSplitClassifier(LogisticRegression(), sensitive="group")}
    result = fn.compare_models(fig2, estimator=LogisticRegression(), models=own, **FEW)
    assert result.models == ["blind", "aware", "split", "mine"]
    assert overall(result)["mine"] > 0.95
    assert len(result.differences()) == 21
    assert any(finding.topic == "mine" for finding in describe(result))
    assert plots.plot_differences(result).axes and plots.plot_discrimination(result).axes
    rows = result.predictions.query("run == 1 and model == 'mine'")
    assert (rows["decision"] == (rows["score"] > 0.5)).all()
    theirs = MetricFrame(
        metrics=selection_rate,
        y_true=fig2.y[rows["row"]].to_numpy(),
        y_pred=rows["decision"].to_numpy(),
        sensitive_features=fig2.X["group"][rows["row"]].to_numpy(),
    )
    ours = result.rates.query("run == 1 and model == 'mine'")["selection_rate"]
    assert ours.tolist() == pytest.approx(theirs.by_group.tolist())


def test_a_new_criterion_needs_one_declaration_and_old_results_keep_theirs(fig2, monkeypatch):
    before = fn.compare_models(fig2, estimator=LogisticRegression(), **FEW)
    table = before.differences()
    new = metrics.Criterion(["precision"], "Predictive parity", "the gap in precision", "so")
    monkeypatch.setitem(metrics.CRITERIA, "predictive_parity", new)
    after = fn.compare_models(fig2, estimator=LogisticRegression(), **FEW)
    assert after.criteria == [*before.criteria, "predictive_parity"]
    gaps = after.rates.groupby(["run", "model"], sort=False)["precision"].agg(np.ptp)
    assert after.discrimination["predictive_parity"].tolist() == pytest.approx(gaps.tolist())
    figure = plots.plot_discrimination({"old": before, "new": after})
    assert figure.axes[-1].get_title("left") == "Predictive parity"
    pd.testing.assert_frame_equal(before.differences(), table)
    assert describe(before) and describe(after)


def test_a_new_method_needs_one_declaration(fig2, monkeypatch):
    tree = study.Method("A tree", "#123456", DecisionTreeClassifier(), {"max_depth": [1, 2]})
    monkeypatch.setitem(study.METHODS, "tree", tree)
    assert "tree" in PRESETS["quick"].study_grids
    found = fn.lfr_study(fig2, methods=["tree"], **FEW)
    assert describe(found)[0].text.startswith("A tree is right for")
    assert plots.plot_frontier(found).legends[0].legend_handles[1].get_color() == "#123456"


def test_a_new_field_of_a_dataset_is_taken_and_fingerprinted(fig2):
    @dataclass(frozen=True, eq=False)
    class Timed(fn.Dataset):
        hours: pd.Series = field(default=None, metadata={"per_row": True})

    one, two = (Timed("t", fig2.X, fig2.y, "group", hours=fig2.X[x]) for x in ["x1", "x2"])
    assert one.take([5, 2]).hours.tolist() == fig2.X["x1"][[5, 2]].tolist()
    assert one.sha256() != two.sha256()
    with pytest.raises(ValueError, match="hours has 3"):
        Timed("t", fig2.X, fig2.y, "group", hours=fig2.y[:3])


def test_a_dataset_stands_for_its_parts(fig2):
    whole = fn.ks_test(fig2, random_state=0).table
    assert whole.equals(fn.ks_test(fig2.X, fig2.y, sensitive="group", random_state=0).table)
    marked = fn.Dataset("held", fig2.X, fig2.y, "group", holdout=fig2.y.index.to_series() < 99)
    found = fn.leakage(FunctionTransformer(lambda X: X[["x1"]]), marked)
    assert found.holdout.sum() == 99


@pytest.mark.parametrize("asked", [False, True])
def test_a_pipeline_gets_its_weights_under_metadata_routing(people, asked):
    X, y, weights = people[["a", "b", "sex"]], people["y"], 1 + 9 * people["y"]

    def scores(model):
        rule = fn.FairThresholdClassifier(model, sensitive="sex", random_state=0)
        return rule.fit(X, y, sample_weight=weights).estimator_.predict_proba(X)

    front = make_column_transformer((StandardScaler(), ["a", "b"]))
    expected = scores(own := make_pipeline(front, LogisticRegression()))
    with config_context(enable_metadata_routing=True):
        if asked:
            own[-1].set_fit_request(sample_weight=True)
        assert scores(own) == pytest.approx(expected)
    assert expected[:, 1].mean() > 0.7  # so the weights were used


def test_a_splitter_gets_its_groups(people):
    X, y, homes, seen = people[["a", "b", "sex"]], people["y"], np.arange(300) // 3, []

    class Watched(LogisticRegression):
        def fit(self, X, y, sample_weight=None):
            seen.append(np.bincount(homes[X.index]))
            return super().fit(X, y, sample_weight)

    rule = fn.FairThresholdClassifier(Watched(), sensitive="sex", cv=GroupKFold(4))
    rule.fit(X, y, sample_weight=1.0 * (homes > 3), groups=homes)
    assert len(seen) == 5 and all(set(one) == {0, 3} for one in seen)
    with pytest.raises(ValueError, match="Pass cv=GroupKFold"):
        rule.set_params(cv=3).fit(X, y, groups=homes)
