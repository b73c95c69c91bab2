"""The record of the interface, and the files that users stored with 0.1.0."""

import shutil
import tarfile
from io import StringIO
from itertools import pairwise

import nbformat
import numpy as np
import pandas as pd
import papermill
import pytest

from fairnotes import Comparison
from fairnotes.cli import main
from fairnotes.course._copies import masters
from fairnotes.course._masters import read_master
from fairnotes.course._submissions import recognise, tidy
from fairnotes.course._written_answers import written_answers
from fairnotes.findings import describe
from fairnotes.report import _results
from fairnotes.report._settings import read_settings
from tools import interface

RELEASED = interface.SNAPSHOT.parent
REPORT = (
    "report loans.csv --target repaid --sensitive sex --decisions given --preset quick "
    "--no-render --jobs 1 -o report"
)
LABS = {  # `labs.tar.gz` is what the release wrote for `fairnotes labs DIR --solutions`
    "1_measure": 4,
    "2_blindness": 4,
    "3_test": 4,
    "4_decide": 4,
    "5_represent": 5,
    "6_report": 3,
}


def test_the_interface_is_the_recorded_one():
    today, recorded = interface.facts(), interface.recorded()
    gone = sorted(recorded - today)
    assert gone == [], (
        "If users gain by this, give the upgrade step in CHANGELOG.md. "
        "Then: python make.py interface"
    )
    new = sorted(today - recorded)
    assert new == [], "If these are meant to be public: python make.py interface"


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


def comparison_in(results):
    """The comparison of models, from the tables of its splits that a report stored."""
    names = ["rates", "discrimination", "noise_floors", "changes"]
    tables = {name: _results.stored_table(results, "models", name) for name in names}
    settings = results["sections"]["models"]["settings"]
    return Comparison(**tables, notes=(), settings=settings, predictions=None)


def assert_comparison_is_rebuilt(results):
    """Today's statistics, from the stored splits, are those that were stored beside them."""
    comparison = comparison_in(results)
    for name in ["summary", "differences", "flips"]:
        stored = _results.stored_table(results, "models", name)
        rebuilt = getattr(comparison, name)()[stored.columns]
        pd.testing.assert_frame_equal(
            rebuilt.fillna({"group": ""}),
            stored.fillna({"group": ""}),
            check_dtype=False,
            rtol=1e-9,
            atol=1e-9,
        )


def test_results_of_format_one():
    results = _results.read(RELEASED)
    assert (results["name"], results["seed"]) == ("distribution", 0)
    assert (results["data"]["rows"], results["data"]["sensitive"]) == (400, ["group"])
    counts = _results.stored_table(results, "decisions", "counts").set_index("group")
    assert counts[["tp", "fp", "tn", "fn"]].T.to_dict("list") == {
        "majority": [4, 144, 6, 146],
        "minority": [49, 1, 49, 1],
    }
    certificate = _results.stored_table(results, "hide", "certificate")
    assert certificate[["bound", "n"]].values.tolist() == [[0.280237392902552, 120]]
    assert results["sections"]["models"]["findings"][0]["text"].startswith(
        "The blind model predicts success for 51.3% of “majority” and 48.0% of “minority”"
    )
    comparison = comparison_in(results)
    aware = comparison.differences().query("model == 'aware' and group.isna()")
    assert aware.set_index("measure")["verdict"].to_dict() == {
        "independence": "not detected",
        "equalized_odds": "narrower",
        "accuracy_equality": "narrower",
        "sufficiency": "narrower",
        "accuracy": "higher",
    }
    assert aware["difference"].tolist() == pytest.approx(
        [-0.053333333, -0.995555556, -0.497777778, -1.005172677, 0.24]
    )
    assert {"aware", "split"} <= {one.topic for one in describe(comparison) if one.detected}
    assert_comparison_is_rebuilt(results)


def test_results_of_a_later_format_are_refused(tmp_path):
    (tmp_path / "results.json").write_text('{"format_version": 2}')
    with pytest.raises(ValueError, match="newer fairnotes"):
        _results.read(tmp_path)


UPGRADES = {  # the steps that CHANGELOG.md gives, as they apply to released labs and templates
    "page.selection_audits()": 'page.result("selection")',
    'soft = fn.LFRClassifier(sensitive="sex",': (
        'soft = fn.LFRClassifier(sensitive="sex", discrete=False,'
    ),
    "LFRClassifier(sensitive=data.sensitive)": (
        "LFRClassifier(sensitive=data.sensitive, discrete=False)"
    ),
}


def upgrade(path):
    """Take those steps in a copy of a released notebook."""
    notebook = nbformat.read(path, as_version=4)
    for cell in notebook.cells:
        for old, new in UPGRADES.items():
            cell.source = cell.source.replace(old, new)
    nbformat.write(notebook, path)


def unpack(name, folder):
    with tarfile.open(RELEASED / name) as archive:
        for member in filter(tarfile.TarInfo.isfile, archive):
            (folder / member.name).parent.mkdir(parents=True, exist_ok=True)
            (folder / member.name).write_bytes(archive.extractfile(member).read())
    return folder


@pytest.fixture
def old_report(tmp_path, monkeypatch):
    """What the release wrote for `REPORT`, beside its table. Its figures were saved at 16 dpi."""
    monkeypatch.chdir(unpack("report.tar.gz", tmp_path))
    return tmp_path / "report"


def test_the_results_in_a_released_report_open_whole(old_report):
    results = _results.read(old_report / "loans")
    assert (results["name"], results["data"]["rows"]) == ("loans", 240)
    assert results["settings"]["file"] == "../../loans.csv"
    findings = {"data": 2, "decisions": 6, "differences": 4, "models": 8, "hide": 9}
    assert {name: len(results["sections"][name]["findings"]) for name in findings} == findings
    beside = sorted(old_report.glob("loans/tables/*.csv"))
    assert len(beside) == 28
    for path in beside:
        stored = _results.stored_table(results, *path.stem.split("-"))
        written = pd.read_csv(path)
        assert len(stored) == len(written), path.name
        if len(written):  # JSON's records keep no columns for an empty table
            as_csv = pd.read_csv(StringIO(stored.to_csv(index=False)))
            pd.testing.assert_frame_equal(as_csv, written, rtol=1e-12, atol=1e-12)
    assert_comparison_is_rebuilt(results)


@pytest.mark.slow
def test_building_into_a_released_report_renews_it_and_keeps_the_users_files(old_report):
    def notebooks():
        return {path.read_bytes() for path in old_report.rglob("*.ipynb")}

    stale = notebooks()
    (old_report / "loans/my notes.txt").write_text("for the board")
    assert main(REPORT.split()) == 0
    assert (old_report / "loans/my notes.txt").read_text() == "for the board"
    assert len(stale) == 7 and len(notebooks()) >= 7
    assert len(stale & notebooks()) == 0, "Results of other code were reused."
    assert list(old_report.rglob("*-yours*")) == []  # nothing of ours is taken for the user's
    results = _results.read(old_report / "loans")
    assert [name for name, section in results["sections"].items() if "skipped" in section] == []
    counts = _results.stored_table(results, "decisions", "counts")
    assert counts[["tp", "fp", "tn", "fn"]].values.tolist() == [
        [13, 23, 36, 22],
        [79, 20, 37, 10],
    ]


@pytest.mark.parametrize(("lab", "points"), list(LABS.items()))
def test_a_released_lab_is_asked_only_for_what_it_had(lab, points, tmp_path):
    path = unpack("labs.tar.gz", tmp_path) / f"{lab}_solutions.ipynb"
    notebook = nbformat.read(path, as_version=4)
    found = recognise(notebook, {one.stem: read_master(one) for one in masters()})
    assert (found.name, len(found.having("check"))) == (lab, points)
    asked = sum(cell.source.startswith("**Question") for cell in notebook.cells)
    assert list(written_answers(notebook.cells, found).values()) == [False] * asked
    assert tidy(notebook, found) == []


@pytest.mark.parametrize("lab", LABS)
def test_an_answer_in_a_released_lab_counts_for_its_own_question(lab, tmp_path):
    path = unpack("labs.tar.gz", tmp_path) / f"{lab}_solutions.ipynb"
    notebook = nbformat.read(path, as_version=4)
    today = {one.stem: read_master(one) for one in masters()}
    ids = {part.cell.id for part in today[lab].parts}
    lost = [cell.source for cell in notebook.cells if cell.id not in ids]
    assert lost == [], "A reworded cell must keep its id."
    found, cells = recognise(notebook, today), notebook.cells
    for at, cell in enumerate(cells):
        if cell.source.startswith("**Question"):
            answer = nbformat.v4.new_markdown_cell("I think so.", id=f"{cell.id}a")
            answered = written_answers([*cells[: at + 1], answer, *cells[at + 2 :]], found)
            number = cell.source.split()[1].strip(".*")
            assert [name for name in answered if answered[name]] == [f"Q{number}"]


@pytest.mark.slow
@pytest.mark.parametrize("lab", ["4_decide", "5_represent"])
def test_a_released_solution_gets_full_points(lab, tmp_path):
    handed_in, grades = tmp_path / "in", tmp_path / "grades.csv"
    handed_in.mkdir()
    path = unpack("labs.tar.gz", tmp_path) / f"{lab}_solutions.ipynb"
    notebook = nbformat.read(path, as_version=4)
    for before, cell in pairwise(notebook.cells):
        if cell.source.startswith("**Rubric"):  # where the release's students had their cell
            cell.id = f"{before.id}a"
            second = before.source.startswith("**Question 2")
            cell.source = "I think so." if second else "*Your answer goes here.*"
    nbformat.write(notebook, handed_in / "mine.ipynb")
    assert main(["grade", str(handed_in), "-o", str(grades)]) == 0
    table = pd.read_csv(grades, keep_default_na=False)
    assert list(table)[:6] == ["file", "lab", "points", "out_of", "missed", "note"]
    [found] = table.itertuples()
    assert (found.lab, found.points, found.out_of) == (lab, LABS[lab], LABS[lab]), found.note
    assert (found.missed, found.note) == ("", "")
    assert (found.answered, found.unanswered) == ("Q2", "Q1 Q3 Q4")


@pytest.mark.slow
@pytest.mark.parametrize(("lab", "points"), list(LABS.items()))
def test_a_released_solution_runs_and_passes_its_own_checks(lab, points, tmp_path):
    """Grading puts today's checks in their place, and overlooks errors in other cells."""
    path = unpack("labs.tar.gz", tmp_path) / f"{lab}_solutions.ipynb"
    upgrade(path)
    done = papermill.execute_notebook(path, None, cwd=tmp_path, progress_bar=False)
    printed = [out.get("text", "") for cell in done.cells for out in cell.get("outputs", [])]
    assert "".join(printed).count("Correct: ") == points
