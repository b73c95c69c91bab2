"""The parts of a build that touch the machine: kernels, Quarto and the output folder."""

import sys
from pathlib import Path

import nbformat
import pytest

from fairnotes.report import ReportError, _build, _quarto, build_report
from fairnotes.report._folder import publish
from fairnotes.report._kernel import Runner


def notebook(folder, code):
    kernel = {"name": "no-such-kernel", "display_name": "Gone", "language": "python"}
    cells = [nbformat.v4.new_code_cell(code)]
    nbformat.write(
        nbformat.v4.new_notebook(cells=cells, metadata={"kernelspec": kernel}),
        folder / "a.ipynb",
    )
    return folder / "a.ipynb"


def test_a_notebook_runs_on_this_interpreter_whatever_kernel_it_names(tmp_path):
    folder = tmp_path / "{braces} and spaces"
    folder.mkdir()
    (folder / "json.py").write_text("raise SystemExit")  # must not shadow the kernel's imports
    done = Runner().run(notebook(folder, "import sys; print(sys.executable)"), cwd=folder)
    assert done.cells[0].outputs[0].text.strip() == sys.executable


@pytest.mark.parametrize(
    ("code", "message"),
    [("1 / 0", "ZeroDivisionError"), ("import os; os._exit(1)", "(?i)died")],
)
def test_a_failing_notebook_names_the_cause(code, message, tmp_path):
    with pytest.raises(ReportError, match=message):
        Runner().run(notebook(tmp_path, code), cwd=tmp_path)


def folder_of(path, **files):
    path.mkdir()
    for name, text in files.items():
        (path / name).write_text(text)
    return path


def contents(path):
    return {file.name: file.read_text() for file in path.iterdir() if file.name[0] != "."}


def test_publishing_replaces_our_files_and_keeps_the_users(tmp_path):
    site = tmp_path / "site"
    publish(folder_of(tmp_path / "one", page="1", stale="1"), site)
    (site / "notes").write_text("mine")
    (site / "extra").write_text("mine too")
    publish(folder_of(tmp_path / "two", page="2", extra="2"), site)
    publish(tmp_path / "two", site)
    assert contents(site) == {
        "page": "2",
        "extra": "2",
        "notes": "mine",
        "extra-yours": "mine too",
    }


def test_edited_pages_and_empty_folders_are_kept_too(tmp_path):
    site = tmp_path / "site"
    publish(folder_of(tmp_path / "one", page="1"), site)
    (site / "page").write_text("edited")
    (site / ".git/refs").mkdir(parents=True)
    publish(tmp_path / "one", site)
    assert contents(site) == {"page": "1", "page-yours": "edited"}
    assert (site / ".git/refs").is_dir()


def test_an_interruption_while_swapping_restores_the_previous_site(tmp_path, monkeypatch):
    site, rename = tmp_path / "site", Path.rename
    publish(folder_of(tmp_path / "one", page="1"), site)

    def interrupted(path, target):
        if path.name == "new":
            raise KeyboardInterrupt
        return rename(path, target)

    monkeypatch.setattr(Path, "rename", interrupted)
    with pytest.raises(KeyboardInterrupt):
        publish(folder_of(tmp_path / "two", page="2"), site)
    assert contents(site) == {"page": "1"}


@pytest.fixture
def no_quarto(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path / "bin"))
    monkeypatch.setenv("FAIRNOTES_CACHE", str(tmp_path / "cache"))
    monkeypatch.setattr(_quarto, "_INSTALL", "raise SystemExit('no network')")


FAKE_INSTALL = """
import pathlib, sys
prefix = pathlib.Path(sys.argv[2])
(prefix / "bin").mkdir(parents=True)
(prefix / "bin/quarto").touch(0o755)
(prefix / "etc/conda/activate.d").mkdir(parents=True)
(prefix / "etc/conda/activate.d/q.sh").write_text("  export QUARTO_DENO=/a b/deno")
"""


@pytest.mark.skipif(sys.platform == "win32", reason="the stand-in programs are for POSIX")
def test_quarto_comes_from_the_path_else_the_cache_else_one_install(
    no_quarto, tmp_path, monkeypatch, capsys
):
    monkeypatch.setattr(_quarto, "_INSTALL", FAKE_INSTALL)
    program, env = _quarto.find_quarto()
    assert "480 MB" in capsys.readouterr().err
    assert env["QUARTO_DENO"] == "/a b/deno"
    assert _quarto.find_quarto()[0] == program
    assert capsys.readouterr().err == ""
    (tmp_path / "bin").mkdir()
    (tmp_path / "bin/quarto").touch(0o755)
    assert _quarto.find_quarto()[0] == str(tmp_path / "bin/quarto")


@pytest.mark.parametrize("earlier", [False, True])
def test_without_quarto_the_notebooks_are_kept(earlier, no_quarto, tmp_path, monkeypatch):
    def run_all(run, unread):
        folder_of(run._project / "german", **{"data.ipynb": "executed"})
        return []

    monkeypatch.setattr(_build.Run, "all", run_all)
    site = tmp_path / "site"
    if earlier:
        publish(folder_of(tmp_path / "one", **{"index.html": "whole"}), site)
    with pytest.raises(ReportError, match=r"(?s)no network.*quarto\.org.*notebooks .* are in"):
        build_report("german", site)
    kept = tmp_path / "site-notebooks" if earlier else site
    assert (kept / "german/data.ipynb").read_text() == "executed"
    assert not earlier or contents(site) == {"index.html": "whole"}
