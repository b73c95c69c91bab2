"""A PDF that cannot be made or replaced costs no pages, and leaves no folder half new."""

import errno
import os
import re
import shutil
from pathlib import Path

import nbformat
import pytest

from fairnotes.cli import main
from fairnotes.report import ReportError, _rendering, _results, _run, _site
from fairnotes.report._errors import FileInUseError
from fairnotes.report._folder import digests, locked, publish

SITE = Path("site")
PDF = SITE / "staff/report.pdf"
OTHER_GOAL = ["--max-gap", "0.05"]


def write_pdf(report):
    (report.path / "report.pdf").write_text(str(report.results["settings"].get("max_gap")))


def fail_halfway(report):
    (report.path / "report.pdf").write_text("half")
    raise ReportError("Quarto failed:\nunexpected argument")


@pytest.fixture(autouse=True)
def quick_builds(people, tmp_path, monkeypatch):
    """No notebook runs, and in place of Quarto each page's text becomes its HTML."""

    def render(project, **_):
        for page in list(project.rglob("*.qmd")):
            html = project / "_site" / page.relative_to(project).with_suffix(".html")
            html.parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(page, html)
        return project / "_site"

    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("FAIRNOTES_CACHE", str(tmp_path / "cache"))
    monkeypatch.setattr(_run.Kernel, "run", lambda *_: nbformat.v4.new_notebook())
    monkeypatch.setattr(_rendering, "render", render)
    monkeypatch.setattr(_site, "write_pdf", write_pdf)
    people[:100].to_csv("staff.csv", index=False)
    people[:200].to_csv("other.csv", index=False)


def build(*flags, file="staff.csv"):
    return main(
        ["report", file, "--decisions", "y", "--sensitive", "sex", "-o", "site", *flags]
    )


def goal_in(site):
    return _results.read(site / "staff")["settings"].get("max_gap")


def pages_with_a_link():
    return [page for page in SITE.rglob("*.html") if b"report.pdf" in page.read_bytes()]


def hold_open(patch, path):
    """Refuse to rename, replace or delete the file, as Windows does while a viewer shows it."""

    def guarded(action):
        def act(*paths, **options):
            if path.resolve() in [Path(given).resolve() for given in paths]:
                raise PermissionError(errno.EACCES, "Access is denied", str(path))
            return action(*paths, **options)

        return act

    for name in ["rename", "replace", "unlink"]:
        patch.setattr(os, name, guarded(getattr(os, name)))


@pytest.mark.parametrize("earlier", ["none", "as built", "signed"])
def test_a_failed_pdf_leaves_new_pages_and_no_old_pdf(earlier, monkeypatch, capsys):
    if earlier != "none":
        assert build("--pdf") == 0
    if earlier == "signed":
        PDF.write_text("signed")
    with monkeypatch.context() as patch:
        patch.setattr(_site, "write_pdf", fail_halfway)
        assert build("--pdf", *OTHER_GOAL) == 1
    message = capsys.readouterr().err
    assert f"{PDF} could not be made" in message
    assert "unexpected argument" in message and "again with --pdf" in message
    assert goal_in(SITE) == 0.05
    assert (SITE / "staff/index.html").exists() and not pages_with_a_link()
    left = {pdf.name: pdf.read_text() for pdf in SITE.rglob("*.pdf")}
    assert left == ({"report-yours.pdf": "signed"} if earlier == "signed" else {})
    assert build("--pdf", *OTHER_GOAL) == 0
    assert PDF.read_text() == "0.05" and len(pages_with_a_link()) == 2


def test_a_stale_pdf_that_cannot_be_made_again_goes(monkeypatch):
    assert build("--pdf") == 0
    assert build("--no-render", *OTHER_GOAL) == 0
    monkeypatch.setattr(_site, "write_pdf", fail_halfway)
    assert build(file="other.csv") == 1
    assert (SITE / "other/index.html").exists()
    assert not PDF.exists() and not pages_with_a_link()


@pytest.mark.parametrize("is_signed", [False, True])
def test_an_open_pdf_leaves_the_folder_whole_and_the_new_report_beside_it(
    is_signed, monkeypatch, capsys
):
    assert build("--pdf") == 0
    if is_signed:
        PDF.write_text("signed")
    before = digests(SITE)
    with monkeypatch.context() as patch:
        hold_open(patch, PDF)
        assert build(*OTHER_GOAL) == 1
    message = capsys.readouterr().err
    assert f"{PDF} cannot be replaced" in message
    assert "close it" in message and "site-partial" in message
    assert digests(SITE) == before
    assert Path("site-partial/staff/index.html").exists()
    assert Path("site-partial/staff/report.pdf").read_text() == "0.05"
    assert build(*OTHER_GOAL) == 0
    assert PDF.read_text() == "0.05" and goal_in(SITE) == 0.05


def test_an_open_pdf_is_not_left_beside_new_pages_when_its_successor_fails(monkeypatch):
    assert build("--pdf") == 0
    before = digests(SITE)
    monkeypatch.setattr(_site, "write_pdf", fail_halfway)
    hold_open(monkeypatch, PDF)
    assert build(*OTHER_GOAL) == 1
    assert digests(SITE) == before
    assert goal_in(Path("site-partial")) == 0.05


def test_an_open_pdf_that_need_not_change_stops_nothing(monkeypatch):
    assert build("--pdf") == 0
    hold_open(monkeypatch, PDF)
    assert build(file="other.csv") == 0
    assert (SITE / "other/index.html").exists() and PDF.exists()


def write_files(folder, texts):
    for name, text in texts.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
    return folder


OLD = dict.fromkeys(["a.html", "edited.html", "gone/a.png", "report.pdf", "z.html"], "old")
NEW = dict.fromkeys(["a.html", "added/a.png", "edited.html", "report.pdf", "z.html"], "new")


@pytest.fixture
def old_site():
    """A site with a page that the user edited, and a file of theirs where a folder is to go."""
    publish(write_files(Path("old"), OLD), SITE)
    write_files(SITE, {"edited.html": "mine", "added": "mine"})


def assert_is_the_new_site():
    names = [name for name in digests(SITE) if not name.startswith(".")]
    texts = {name: (SITE / name).read_text() for name in names}
    assert texts == NEW | {"edited-yours.html": "mine", "added-yours": "mine"}


@pytest.mark.parametrize("name", [*OLD, "added", ".fairnotes-files.json"])
def test_a_file_that_is_locked_at_any_point_of_the_move_changes_nothing(
    name, old_site, monkeypatch
):
    new = write_files(Path("new"), NEW)
    before = digests(SITE)
    paths_before = set(SITE.rglob("*"))
    with monkeypatch.context() as patch:
        hold_open(patch, SITE / name)
        with pytest.raises(FileInUseError, match=re.escape(f"{SITE / name} cannot be")):
            publish(new, SITE)
    assert digests(SITE) == before
    assert set(SITE.rglob("*")) == paths_before
    publish(new, SITE)
    assert_is_the_new_site()


def test_a_move_that_cannot_be_undone_says_so_and_the_next_build_finishes(
    old_site, monkeypatch
):
    replace = os.replace

    def lock_two_pages(source, target):
        is_new_page = Path(source) == SITE / "a.html" and Path(source).read_text() == "new"
        if is_new_page or Path(source) == SITE / "z.html":
            raise PermissionError(errno.EACCES, "Access is denied", str(source))
        replace(source, target)

    with monkeypatch.context() as patch:
        patch.setattr(os, "replace", lock_two_pages)
        with pytest.raises(ReportError, match="part old and part new"):
            publish(write_files(Path("new"), NEW), SITE)
    with locked(SITE):
        assert_is_the_new_site()
