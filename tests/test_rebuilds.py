"""A rebuild runs only what has changed."""

import re
import shutil
import threading
import time
from dataclasses import replace
from pathlib import Path

import nbformat
import pandas as pd
import pytest
from nbformat.v4 import new_code_cell, new_notebook

from fairnotes._base.progress import PROGRESS_VARIABLE
from fairnotes._base.workers import run_all
from fairnotes.report import (
    Page,
    ReportError,
    _build,
    _rendering,
    _results,
    _reuse,
    _run,
    _site,
    build_report,
)
from fairnotes.report._jobs import Options, job_for
from fairnotes.report._page import JOB_VARIABLE
from fairnotes.report._plan import Plan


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
        build_report(datasets, tmp_path / "site", sections=["models"], render=False, **options)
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
    assert {package / name for name in _reuse.source_files(package)} == set(files)
    digest = _reuse.code_digest.__wrapped__
    here = digest()
    monkeypatch.setattr(_reuse, "PACKAGE", package)
    (package / "__pycache__").mkdir()
    (package / "__pycache__/cli.pyc").write_text("left by Python")
    seen = [digest()]
    assert seen == [here]
    one_of_each_kind = {path.suffix: path for path in files}.values()
    for path in one_of_each_kind:
        path.write_bytes(path.read_bytes() + b"an edit")
        seen.append(digest())
    (package / "plots/_data.py").rename(package / "plots/_datb.py")
    assert len({*seen, digest()}) == len(one_of_each_kind) + 2


@pytest.fixture
def renders(fig2, tmp_path, monkeypatch):
    """Builds with stand-ins for the notebooks and Quarto, and returns whether Quarto ran."""
    rendered = []

    def render(project, **_):
        rendered.append(project)
        for page in list(project.rglob("*.qmd")):
            text = re.sub(r"\]\((\S+)\.qmd\)", r' href="./\1.html"', page.read_text("utf-8"))
            html = project / "_site" / page.relative_to(project).with_suffix(".html")
            html.parent.mkdir(parents=True, exist_ok=True)
            html.write_text(f"<main>{text}</main>", "utf-8")
        return project / "_site"

    def build(data=fig2, **options):
        rendered.clear()
        build_report(data, tmp_path / "site", sections=[], **options)
        return bool(rendered)

    monkeypatch.setattr(_run.Kernel, "run", lambda _, path, __: nbformat.read(path, 4))
    monkeypatch.setattr(_rendering, "render", render)
    monkeypatch.setattr(_site, "write_pdf", lambda report: (report.path / "report.pdf").touch())
    return build


def test_pages_are_rendered_again_only_if_something_in_the_folder_would_change(
    renders, fig2, tmp_path
):
    second = replace(fig2, name="second", y=1 - fig2.y)
    assert not renders(render=False)
    assert renders() and not renders()
    assert renders(pdf=True) and not renders(pdf=True) and not renders()
    assert renders(seed=1) and renders()
    assert renders(second) and not renders()
    assert renders([second, fig2]) and not renders([second, fig2])
    assert renders([fig2, second]) and not renders([fig2, second])
    for page in ["index.html", "second/method.html"]:
        (tmp_path / "site" / page).unlink()
        assert renders()
    for seed in [1, 0]:  # this marks the pages as out of date
        renders(seed=seed, render=False)
    assert renders() and not renders()
    renders(second, seed=1, render=False)
    assert renders() and not renders()


def test_the_notice_of_a_missing_report_does_not_outlast_it(renders, fig2, tmp_path):
    plan = Plan([job_for(fig2, sections=[])], {"lost.csv": "There is no lost.csv."})
    with pytest.raises(ReportError, match="no lost.csv"):
        _build.build(plan, tmp_path / "site", Options())
    assert "could not be built" in (tmp_path / "site/index.html").read_text("utf-8")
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


@pytest.fixture
def in_place_of_notebooks(tmp_path, monkeypatch):
    """Takes a function of a section's name and its Page, and runs that in this process."""
    monkeypatch.chdir(tmp_path)

    def install(section):
        def run(kernel, path, parameters):
            monkeypatch.chdir(kernel._cwd)
            monkeypatch.setenv(JOB_VARIABLE, kernel._env[JOB_VARIABLE])
            section(path.stem, Page(parameters))
            if path.stem == "summary":  # the last, after which the folder is removed
                monkeypatch.chdir(tmp_path)
            return nbformat.read(path, as_version=4)

        monkeypatch.setattr(_run.Kernel, "run", run)

    return install


@pytest.mark.parametrize(
    "taker", ["after = ['giver']", "after = ['giver', 'taker']\nwaits = False", "waits = False"]
)
def test_a_section_gets_the_table_of_one_that_is_still_running(
    in_place_of_notebooks, fig2, tmp_path, taker
):
    def section(name, page):
        if name == "giver":
            time.sleep(0.5)
            page.keep(groups=page.groups())
        if name == "taker":
            page.keep(copy=page.recall_table("giver", "groups"))
            assert page.recall_table("taker", "copy") is not None

    declarations = {
        "giver": "place = 1\nafter = []",
        "taker": f"place = 2\n{taker}",
        "idle": "place = 3\nafter = []",  # so that there are two kernels
    }
    for name, declared in declarations.items():
        cell = new_code_cell(declared, metadata={"tags": ["section"]})
        nbformat.write(new_notebook(cells=[cell]), tmp_path / f"{name}.ipynb")
    own = [tmp_path / f"{name}.ipynb" for name in declarations]
    in_place_of_notebooks(section)
    site = build_report(
        fig2, tmp_path / "site", sections=["giver"], template=own, render=False, n_jobs=2
    )
    copy = pd.read_csv(site / fig2.name / "tables/taker-copy.csv")
    assert sorted(copy["n"]) == sorted(fig2.X["group"].value_counts())


def test_a_page_does_not_see_a_later_one_that_ended_first(
    in_place_of_notebooks, fig2, tmp_path
):
    seen = {}

    def section(name, page):
        _results.skip(Path(), "summary", "It is run last.")
        page.keep(groups=page.groups())
        seen[name] = set(page.results["sections"])

    in_place_of_notebooks(section)
    build_report(fig2, tmp_path / "site", sections=["data"], render=False)
    assert seen["data"] == {"data"}
    assert seen["summary"] == {"data", "method", "summary"}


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
