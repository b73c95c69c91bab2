"""Two Quartos, each with half of the pages, must make the site that one makes."""

import shutil
import sys
from pathlib import Path

import psutil
import pytest

from fairnotes.report import ReportError, _quarto, _rendering, _site
from fairnotes.report._layout import Report
from fairnotes.report._markdown import front_matter
from fairnotes.report._text import escape

LOOKS_LIKE_A_LINK = '<a href="data.qmd">'
PAGES = {
    "index.qmd": "[The summary](loans/index.qmd), and [the data](loans/data.qmd#groups)",
    "loans/data.qmd": f"## Groups\n\n[Costs](costs.qmd) {escape(LOOKS_LIKE_A_LINK)}",
    "loans/costs.qmd": "[Groups](data.qmd#groups), [others' page](https://example.org/a.qmd)",
    "loans/index.qmd": "[Costs](costs.qmd), [data](data.qmd) and [home](../index.qmd)",
}


@pytest.fixture
def project(tmp_path, monkeypatch):
    monkeypatch.setattr(_rendering, "_FEWEST_TO_HALVE", len(PAGES))
    folder = tmp_path / "project"
    (folder / "loans").mkdir(parents=True)
    for name, text in PAGES.items():
        (folder / name).write_text(f"{front_matter(title=Path(name).stem)}\n{text}\n", "utf-8")
    shutil.copytree(_site.THEME, folder / "_theme")
    titles = {"summary": "Summary", "data": "Data", "costs": "Costs"}
    _site._reports_only(
        folder, [Report(folder / "loans", {"title": "Loans"}, titles, pdf=False)]
    )
    return folder


def contents(site):
    files = [path for path in site.rglob("*") if path.is_file()]
    return {path.relative_to(site).as_posix(): path.read_bytes() for path in files}


@pytest.mark.site
def test_the_site_is_the_same_to_the_byte(project, tmp_path):
    again = shutil.copytree(project, tmp_path / "again")
    whole = contents(_rendering.render(project, may_halve=False))
    halved = contents(_rendering.render(again, may_halve=True))
    assert halved.keys() == whole.keys()
    assert [name for name in whole if halved[name] != whole[name]] == []
    assert b'href="../loans/data.html#groups"' in halved["loans/costs.html"]
    assert b'href="https://example.org/a.qmd"' in halved["loans/costs.html"]
    assert not (again / ".quarto").exists()  # so it was rendered elsewhere, in halves


def test_a_half_that_fails_stops_the_other_and_leaves_every_source(project, monkeypatch):
    # Python takes the word "render" in the command for a script.
    (project / "render").write_text(
        "import os, sys, time\n"
        "if not os.path.exists('index.qmd'):\n"
        "    sys.exit('No luck')\n"
        "time.sleep(600)\n"
    )
    monkeypatch.setenv("FAIRNOTES_CACHE", str(project.parent / "cache"))
    monkeypatch.setattr(_quarto, "find_quarto", lambda: (sys.executable, None))
    before = contents(project)
    with pytest.raises(ReportError, match="Quarto failed:\nNo luck"):
        _rendering.render(project, may_halve=True)
    children = psutil.Process().children()
    running = [child for child in children if child.status() != psutil.STATUS_ZOMBIE]
    assert [child for child in running if "--no-execute" in child.cmdline()] == []
    assert contents(project) == before
