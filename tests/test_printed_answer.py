"""`fairnotes report` says its answer before it renders any page."""

import io
import sys
from pathlib import Path

import nbformat
import pandas as pd
import pytest

from fairnotes import read_table
from fairnotes.cli import main
from fairnotes.report import _rendering, _results, _run, build_report

COMMAND = ["report", "staff.csv", "--decisions", "y", "--sensitive", "sex", "-o", "site"]


@pytest.fixture(autouse=True)
def staff(people, tmp_path, monkeypatch):
    """A table in which men are hired more often, and a group's name would clear a terminal."""
    monkeypatch.chdir(tmp_path)
    people.loc[(people["sex"] == "m") & (people["a"] > -1), "y"] = 1
    people["sex"] = people["sex"].replace("f", "f\x1b[2J")
    people[["sex", "y"]].to_csv("staff.csv", index=False)


@pytest.fixture
def no_kernels(monkeypatch):
    monkeypatch.setattr(_run.Kernel, "run", lambda *_: nbformat.v4.new_notebook())


@pytest.mark.slow
def test_the_summarys_answer_is_flushed_before_quarto_and_again_for_an_unchanged_table(
    monkeypatch,
):
    pipe = io.BytesIO()
    before_quarto = []

    def render(project, **_):
        before_quarto.append(pipe.getvalue().decode())
        (project / "_site/staff").mkdir(parents=True)
        (project / "_site/index.html").write_text('<a href="./staff/index.html">')
        (project / "_site/staff/index.html").touch()
        return project / "_site"

    monkeypatch.setattr(sys, "stdout", io.TextIOWrapper(pipe, encoding="utf-8"))
    monkeypatch.setattr(_rendering, "render", render)
    command = [*COMMAND, "--sections", "selection", "--action", "hired\x07"]
    for flags in [[], [], ["--no-render"]]:
        assert main([*command, *flags]) == 0
    [printed] = before_quarto
    assert pipe.getvalue().decode().count(printed) == 3
    heading, *paragraphs, how_sure, next_steps = printed.strip().split("\n\n")
    [answer] = _results.read(Path("site/staff"))["sections"]["summary"]["findings"]
    assert heading == "staff: Who is hired‹U+0007›, by sex?"
    assert " ".join(paragraphs) == answer["text"].replace("\x07", "‹U+0007›")
    assert "more than chance" in how_sure and next_steps.startswith("What to look into next")
    assert answer["detected"] and "f‹U+001B›[2J" in printed and "\x1b" not in printed


def test_the_warnings_follow_the_answer_also_for_an_unchanged_table(no_kernels, capsys):
    table = pd.read_csv("staff.csv").sort_values(["sex", "y"], ignore_index=True)
    table.assign(psu=table.index // 10).to_csv("staff.csv", index=False)
    for _ in range(2):
        assert main([*COMMAND, "--accept", "psu", "--no-render"]) == 0
        *_, warning, _last_line = capsys.readouterr().out.split("\n\n")
        assert warning.startswith("Warning: The column “psu” was accepted")


def test_a_program_prints_no_answer(no_kernels, capsys):
    build_report(read_table("staff.csv", decisions="y", sensitive="sex"), "site", render=False)
    assert capsys.readouterr().out == ""


def test_a_closed_pipe_costs_no_report(no_kernels, monkeypatch):
    class ClosedPipe(io.StringIO):
        def flush(self):
            raise BrokenPipeError

    monkeypatch.setattr(sys, "stdout", ClosedPipe())
    assert main([*COMMAND, "--no-render"]) == 0
    assert Path("site/staff/results.json").exists()
