"""One quantity has one implementation: policies, scores, steps and verdicts."""

import ast
from collections import Counter
from dataclasses import replace

import nbformat
import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.linear_model import LogisticRegression
from sklearn.tree import DecisionTreeClassifier
from statsmodels.stats.proportion import confint_proportions_2indep

import fairnotes as fn
from benchmarks.policies import judged, world
from fairnotes.cutoffs import contrast_intervals
from fairnotes.findings import describe
from fairnotes.inference import fitted_interval, gap_interval, rate_margin, verdict_on
from fairnotes.report import Page
from fairnotes.report._sections import TEMPLATES
from fairnotes.studies._policy_table import POLICIES, Policy

pytestmark = pytest.mark.usefixtures("short_frontier")

LIGHT = {"sensitive": "s", "estimator": LogisticRegression(), "random_state": 0}


@pytest.mark.parametrize(
    ("low", "high", "options", "word"),
    [
        (0.001, 0.009, {}, "negligible"),
        (0.001, 0.009, {"margin": 0}, "detected"),
        (0.001, 0.011, {}, "detected"),
        (0.02, 0.3, {"confirmed": False}, "too few to tell"),
        (-0.011, 0.001, {}, "too few to tell"),
        (np.nan, np.nan, {}, "undefined"),
    ],
)
def test_the_verdict(low, high, options, word):
    assert verdict_on(low, high, **options) == word


def decisions_with(rates, n):
    return np.concatenate([np.arange(n) < round(rate * n) for rate in rates]), np.repeat(
        [*"ab"], n
    )


@pytest.mark.parametrize(("rates", "claimed"), [((0.5, 0.505), False), ((0.001, 0.008), True)])
def test_a_gap_under_a_point_is_negligible_unless_the_rates_are_as_small(rates, claimed):
    decided, groups = decisions_with(rates, 400_000)
    found = fn.audit(
        np.arange(len(groups)) % 2, decided, sensitive_features=groups, n_resamples=99
    )
    assert found.widest_gaps()["detected"]["selection_rate"]  # both are beyond chance
    finding = describe(found)[0]
    assert (finding.detected, "negligible" in finding.text) == (claimed, not claimed)
    assert rate_margin(*rates) == pytest.approx(0.0008 if claimed else 0.01)


@given(st.lists(st.tuples(st.integers(0, 30), st.integers(1, 30)), min_size=2, max_size=4))
def test_every_gap_between_counts_has_newcombes_interval(counts):
    hits, n = np.array([(yes, yes + no) for yes, no in counts]).T
    level = 0.05 / (len(n) * (len(n) - 1) / 2)
    known = confint_proportions_2indep(
        hits[0], n[0], hits[1], n[1], method="newcomb", alpha=level
    )
    ours = gap_interval(hits[:1], n[:1], hits[1:2], n[1:2], 1 - level)[1:]
    among_all = contrast_intervals(hits[:, None], n[:, None], "independence", 0.05)
    assert np.ravel(ours) == pytest.approx(known, abs=1e-9)
    assert [ends[0, 0] for ends in among_all] == pytest.approx(known, abs=1e-9)


def test_an_interval_with_fitting_is_never_narrower_than_that_of_the_counts():
    assert fitted_interval(3, 1.25, 4) == pytest.approx((3 - 3.4706, 3 + 3.4706), abs=1e-4)
    assert fitted_interval(3, 1.25, 4, (-1, 4)) == pytest.approx((-1, 6.4706), abs=1e-4)


def test_a_new_row_of_the_table_is_a_policy_everywhere(monkeypatch):
    stump = Policy(
        "One question", "asks once", lambda task: DecisionTreeClassifier(max_depth=1), False
    )
    monkeypatch.setitem(POLICIES, "stump", replace(stump, closes_gap=True))
    X, y, _ = world(600, 0, pull=1.5)
    found = fn.compare_policies(X, y, policies=["stump"], **LIGHT)
    model = found.fit("stump")
    assert model.estimator_.get_depth() == 1
    accuracy = np.mean(model.predict(X.drop(columns="s")) == y)
    assert found.summary["accuracy"]["stump"] == pytest.approx(accuracy, abs=0.05)
    assert "Under “One question”" in repr(describe(found))
    assert "One question" in [one.get_text() for one in found.plot().axes[0].get_yticklabels()]


def test_the_row_and_fit_are_one_estimator_and_no_scores_are_fitted_twice(monkeypatch):
    fits = Counter()

    class Counted(LogisticRegression):
        def fit(self, X, y):
            fits[X.shape[1], X.to_numpy().tobytes()] += 1
            return super().fit(X, y)

    X, y, _ = world(600, 0, pull=1.5)
    two = replace(
        POLICIES["hide"],
        build=lambda task: fn.BalancedCodes(
            sensitive="s", n_codes=2, estimator=task.learner("aware")
        ),
    )
    before = fn.compare_policies(X, y, **LIGHT | {"estimator": Counted()})
    assert set(fits.values()) == {1}
    monkeypatch.setitem(POLICIES, "hide", two)
    after = fn.compare_policies(X, y, policies=["hide"], **LIGHT)
    assert after.fit("hide").n_codes == 2
    assert not after.summary.loc["hide"].equals(before.summary.loc["hide"])
    pd.testing.assert_series_equal(*(one.summary.loc["fair_aware"] for one in (before, after)))


@pytest.mark.slow
def test_with_few_scores_the_row_has_the_lottery_that_the_estimator_draws():
    X, y, _ = world(4000, 0, pull=1.5)
    tree = DecisionTreeClassifier(max_depth=1)
    found = fn.compare_policies(X, y, policies=[], **LIGHT | {"estimator": tree})
    row, model = found.summary.loc["fair_aware"], found.fit("fair_aware")
    assert model.share_by_lot_ > 0.05
    assert row["share_by_lot"] == pytest.approx(model.share_by_lot_, abs=0.05)
    assert row["gap"] < 0.04


@pytest.mark.slow
def test_hiding_uses_the_weights_in_its_row_and_in_its_estimator():
    (X, y, _), (new, _, chance) = world(4000, 0, pull=1.5), world(40_000, 1, pull=1.5)

    def weight(table):
        return np.where((table["s"] == 1) & (table["a"] > 0), 6.0, 1.0)

    found = fn.compare_policies(X, y, sample_weight=weight(X), policies=["hide"], **LIGHT)
    rows = np.repeat(np.arange(len(new)), weight(new).astype(int))
    decided = found.fit("hide").predict(new)[rows]
    accuracy, gap = judged(chance[rows], decided, new["s"].to_numpy()[rows])
    assert accuracy == pytest.approx(found.summary["accuracy"]["hide"], abs=0.02)
    assert max(gap, found.summary["gap"]["hide"]) < 0.05


@pytest.mark.parametrize(
    "template", sorted(TEMPLATES.glob("*.ipynb")), ids=lambda path: path.stem
)
def test_a_template_imports_no_analysis_and_draws_no_sample(template):
    cells = nbformat.read(template, as_version=4).cells
    code = "\n".join(cell.source for cell in cells if cell.cell_type == "code")
    imports = [one for one in ast.walk(ast.parse(code)) if isinstance(one, ast.ImportFrom)]
    names = {alias.name for one in imports for alias in one.names}
    assert names <= {"Page", "plots", "describe", "Finding", "UnsuitableData"}
    assert "page.sample(" not in code


@pytest.mark.slow
def test_a_page_and_analyse_get_the_same_from_every_step(people, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    table = people.assign(given=people["a"] > 0.2, points=people["a"] + people["b"] / 50)
    data = fn.read_table(
        table, target="y", sensitive="sex", decisions="given", scores="points", within="job"
    )
    whole, page = fn.analyse(data, preset="quick"), Page({"dataset": data, "preset": "quick"})
    pd.testing.assert_frame_equal(page.groups(), whole.groups)
    pd.testing.assert_frame_equal(page.result("audit").counts, whole.audit.counts)
    for name in ["selection", "scores", "comparable", "proxies", "tests", "effect", "models"]:
        assert getattr(whole, name) is not None
        assert repr(page.result(name)) == repr(getattr(whole, name))
    for name in ["summary", "by_group"]:  # the gate leaves gaps in these, and changes nothing
        given = getattr(page.result("policies"), name).select_dtypes(float)
        exact = getattr(whole.policies, name)[given.columns]
        pd.testing.assert_frame_equal(given, exact.where(given.notna()))
        assert given["accuracy"].count() > len(given) / 2
    with pytest.raises(ValueError, match="Did you mean 'policies'"):
        page.result("polices")
