"""What a release has promised: its interface, and the files that users stored with it."""

import doctest
import json
import shutil

import numpy as np
import pytest

from fairnotes.findings import describe
from fairnotes.report import _results
from fairnotes.report._overview import answer, side_by_side
from fairnotes.report._settings import read_settings
from tools import interface

RELEASED = interface.SNAPSHOT.parent


def test_the_interface_is_the_recorded_one():
    now, then = interface.facts(), interface.recorded()
    assert sorted(then - now) == [], "These were released, and must keep working."
    assert sorted(now - then) == [], "If these are meant to be public: python make.py interface"


@pytest.mark.parametrize("name", interface.public_objects())
def test_each_public_object_has_an_example_that_runs(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    found = doctest.DocTestFinder().find(interface.public_objects()[name])
    outcomes = [doctest.DocTestRunner().run(example) for example in found]
    assert sum(outcome.attempted for outcome in outcomes) > 0
    assert sum(outcome.failed for outcome in outcomes) == 0


def test_settings_of_format_one(tmp_path, loans):
    (tmp_path / "data").mkdir()
    more = {"score": np.arange(100) % 10, "branch": np.arange(100) % 3, "pay, gross": 1}
    table = loans.assign(**more, rate=np.resize(["1,250", "2,500"], 100))
    table.to_excel(tmp_path / "data/loans.xlsx", sheet_name="Applicants", index=False)
    shutil.copy(RELEASED / "settings.ini", tmp_path)
    plan = read_settings(tmp_path / "settings.ini")
    assert [(job.name, job.preset, job.seed) for job in plan.jobs] == [
        ("compas", "quick", 0),
        ("Loans, 100% of 2024", "standard", 7),
    ], plan.unread
    data = plan.jobs[1].data
    assert list(data.X) == ["sex", "age", "income", "city", "zip", "branch", "rate"]
    assert list(data.X.select_dtypes("number")) == ["income", "rate"]
    assert set(data.X["rate"]) == {1.25, 2.5}
    assert (data.X["age"] == "up to 25").equals(loans["age"] <= 25)
    assert data.y.tolist() == (loans["approved"] == "yes").tolist()
    assert data.decisions.tolist() == (more["score"] >= 5).tolist()


def test_results_of_format_one():
    results = _results.read(RELEASED)
    assert results == json.loads((RELEASED / "results.json").read_text("utf-8"))
    assert results["format_version"] == 1
    assert "narrows" in answer(results)
    assert side_by_side({"old": results}, pdf=False)["People"].tolist() == ["400"]
    comparison = _results.stored_comparison(results)
    stored = _results.stored_table(results, "models", "differences")
    assert comparison.differences()["low"].tolist() == pytest.approx(stored["low"].tolist())
    assert any(finding.detected for finding in describe(comparison))


def test_results_of_a_later_format_are_refused(tmp_path):
    (tmp_path / "results.json").write_text('{"format_version": 2}')
    with pytest.raises(ValueError, match="newer fairnotes"):
        _results.read(tmp_path)
