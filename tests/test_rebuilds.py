"""A rebuild runs only what has changed."""

import shutil
import threading
import time
from dataclasses import replace

import nbformat
import pandas as pd
import pytest
from nbformat.v4 import new_code_cell, new_notebook

from fairnotes._base.progress import PROGRESS_VARIABLE
from fairnotes._base.workers import run_all
from fairnotes.report import ReportError, _quarto, _results, _reuse, _run, _site, build_report


@pytest.fixture
def rebuild(tmp_path, monkeypatch):
    """Builds with notebooks that do nothing, and returns the folders in which they ran."""

    def build(*datasets, crash=None, **options):
        ran = set()

        def run(kernel, path, parameters):
            if kernel._cwd.name == crash:
                raise ReportError("on fire")
            ran.add(kernel._cwd.name)
            return nbformat.read(path, as_version=4)

        monkeypatch.setattr(_run.Kernel, "run", run)
        build_report(datasets, tmp_path / "site", render=False, **options)
        return ran

    return build


def test_only_changed_data_are_run_again(rebuild, fig2, tmp_path):
    a, b = replace(fig2, name="a"), replace(fig2, name="b", X=fig2.X.round())
    assert rebuild(a, b) == {"a", "b"}
    assert rebuild(a, b, n_jobs=1) == set()
    assert (tmp_path / "site/a/models.qmd").exists()
    levels = sorted(set(b.X["x1"]))
    for change in [
        {"X": b.X.astype({"x1": "category"})},
        {"X": b.X.astype({"x1": pd.CategoricalDtype(levels, ordered=True)})},
        {"X": b.X.astype({"x1": pd.CategoricalDtype(levels[::-1], ordered=True)})},
        {"y": 1 - b.y},
        {"notes": ("Dropped 3 rows.",)},
        {"outcome": "failure"},
        {"decisions": b.y},
    ]:
        b = replace(b, **change)
        assert rebuild(a, b) == {"b"}


def test_settings_software_and_edits_count_as_changes(rebuild, fig2, tmp_path, monkeypatch):
    folder = tmp_path / "site" / fig2.name
    assert rebuild(fig2) and rebuild(fig2, seed=1) and rebuild(fig2, preset="quick")
    assert rebuild(fig2) and not rebuild(fig2)
    monkeypatch.setattr(_reuse, "code_digest", lambda: "a later version")
    assert rebuild(fig2) and not rebuild(fig2)
    with (folder / "results.json").open("a") as file:
        file.write(" ")
    assert rebuild(fig2) and not rebuild(fig2)
    (folder / "models.ipynb").unlink()
    assert rebuild(fig2)


def test_after_a_crash_only_that_dataset_is_run_again(rebuild, fig2, tmp_path):
    a, b = replace(fig2, name="a"), replace(fig2, name="b")
    for earlier in [[], [replace(fig2, name="c")]]:
        shutil.rmtree(tmp_path / "site", ignore_errors=True)
        assert not earlier or rebuild(*earlier)
        with pytest.raises(ReportError, match="on fire"):
            rebuild(a, b, crash="b")
        assert rebuild(a, b) == {"b"}


def test_the_digest_sees_every_file_of_the_package(tmp_path, monkeypatch):
    package = tmp_path / "fairnotes"
    ignored = shutil.ignore_patterns("__pycache__", ".*", "_modidx.py")
    shutil.copytree(_reuse.PACKAGE, package, ignore=ignored)
    files = [path for path in package.rglob("*") if path.is_file()]
    assert {"_base", "plots", "findings", "templates"} <= {path.parent.name for path in files}
    digest = _reuse.code_digest.__wrapped__
    here = digest()
    monkeypatch.setattr(_reuse, "PACKAGE", package)
    (package / "__pycache__").mkdir()
    (package / "__pycache__/cli.pyc").write_text("left by Python")
    seen = [digest()]
    assert seen == [here]
    for path in files:
        path.write_bytes(path.read_bytes()[:50] + b"an edit")
        seen.append(digest())
    (package / "plots/_data.py").rename(package / "plots/_datb.py")
    assert len({*seen, digest()}) == len(files) + 2


def test_pages_are_rendered_again_only_if_something_in_the_folder_would_change(
    fig2, tmp_path, monkeypatch
):
    rendered = []

    def render(project):
        rendered.append(project)
        (project / "_site").mkdir()
        (project / "_site/index.html").write_text("<main>pages</main>")
        return project / "_site"

    def renders(data=fig2, **options):
        rendered.clear()
        build_report(data, tmp_path / "site", **options)
        return bool(rendered)

    monkeypatch.setattr(_run.Kernel, "run", lambda _, path, __: nbformat.read(path, 4))
    monkeypatch.setattr(_quarto, "render", render)
    monkeypatch.setattr(_site, "write_pdf", lambda one: (one.path / "report.pdf").touch())
    assert renders() and not renders()
    assert renders(pdf=True) and not renders(pdf=True) and not renders()
    assert renders(seed=1) and renders()
    assert renders(replace(fig2, name="second", y=1 - fig2.y)) and not renders()
    (tmp_path / "site/index.html").unlink()
    assert renders()
    for seed in [1, 0]:  # this marks the pages as out of date
        renders(seed=seed, render=False)
    assert renders() and not renders()


def test_sections_run_side_by_side_but_after_those_that_they_read(fig2, tmp_path, monkeypatch):
    events, both = [], threading.Barrier(2, timeout=60)

    def run(kernel, path, parameters):
        events.append(f"start {path.stem}")
        if path.stem in ["costs", "models"]:
            both.wait()
        events.append(f"end {path.stem}")
        return nbformat.read(path, as_version=4)

    monkeypatch.setattr(_run.Kernel, "run", run)
    build_report(fig2, tmp_path / "site", render=False, n_jobs=2)
    assert events.index("start costs") < events.index("start hide")
    assert events[-4:] == ["start method", "end method", "start summary", "end summary"]


@pytest.mark.parametrize(
    "taker", ["after = ['giver']", "after = ['giver', 'taker']\nwaits = False", "waits = False"]
)
def test_a_section_gets_the_table_of_one_that_is_still_running(fig2, tmp_path, taker):
    start = "from fairnotes.report import Page\npage = Page(globals())\n"
    cells = {
        "giver": (
            "place = 1\nafter = []",
            "import time\ntime.sleep(2)\npage.keep(groups=page.groups())",
        ),
        "taker": (
            f"place = 2\n{taker}",
            "page.keep(copy=page.recall_table('giver', 'groups'))\n"
            "assert page.recall_table('taker', 'copy') is not None",
        ),
        "idle": ("place = 3\nafter = []", ""),  # so that there are two kernels
    }
    for name, (declared, code) in cells.items():
        section = new_code_cell(declared, metadata={"tags": ["section"]})
        notebook = new_notebook(cells=[section, new_code_cell(start + code)])
        nbformat.write(notebook, tmp_path / f"{name}.ipynb")
    own = [tmp_path / f"{name}.ipynb" for name in cells]
    site = build_report(
        fig2, tmp_path / "site", sections=["giver"], template=own, render=False, n_jobs=2
    )
    copy = pd.read_csv(site / fig2.name / "tables/taker-copy.csv")
    assert sorted(copy["n"]) == sorted(fig2.X["group"].value_counts())


def test_a_page_does_not_see_a_later_one_that_was_kept(fig2, tmp_path, capsys):
    code = "from fairnotes.report import Page\npage = Page(globals())\n"
    code += (
        "page.keep(groups=page.groups())\nassert list(page.results['sections']) == ['early']"
    )
    section = new_code_cell("place = 1\nafter = ['data']", metadata={"tags": ["section"]})
    nbformat.write(new_notebook(cells=[section, new_code_cell(code)]), tmp_path / "early.ipynb")
    options = {"sections": ["data"], "template": [tmp_path / "early.ipynb"], "render": False}
    for max_gap in (0.02, 0.05):
        site = build_report(fig2, tmp_path / "site", max_gap=max_gap, **options)
    assert "nothing has changed for data" in capsys.readouterr().err
    assert {"early", "data"} <= set(_results.read(site / fig2.name)["sections"])


def test_a_long_section_says_how_far_it_has_come(tmp_path, monkeypatch, capsys):
    monkeypatch.setattr(_run, "_PATIENCE", 0.01)
    monkeypatch.setenv(PROGRESS_VARIABLE, str(told := tmp_path / "told"))
    said = ""
    with _run._echoed(told, "loans: costs"):
        run_all(abs, [[1], [2]], n_jobs=1, label="Repeats")
        for _ in range(3000):
            time.sleep(0.01)
            if "2 of 2" in (said := said + capsys.readouterr().err):
                break
    assert "loans: costs (Repeats, 2 of 2)" in said
