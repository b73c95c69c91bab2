"""A build into a folder that holds reports loses none of them in silence."""

import errno
import json
import tarfile
from pathlib import Path

import nbformat
import pandas as pd
import pytest

from fairnotes.cli import main
from fairnotes.report import _run, _site

FLAGS = ["--target", "y", "--sensitive", "sex", "--sections", "data", "--preset", "QUICK"]


@pytest.fixture(autouse=True)
def files(people, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "2025").mkdir()
    for name, rows in [("one.csv", 100), ("two.csv", 200), ("2025/one.csv", 300)]:
        people[:rows].to_csv(name, index=False)
    # What a notebook shows has no bearing on which reports stay.
    monkeypatch.setattr(_run.Kernel, "run", lambda *_: nbformat.v4.new_notebook())


def rows(site):
    return {
        path.parent.name: json.loads(path.read_text("utf-8"))["data"]["rows"]
        for path in site.glob("*/results.json")
    }


def test_later_reports_join_the_first_and_settings_remove_none(tmp_path):
    site = tmp_path / "fairnotes-report"
    for file in ["one.csv", "two.csv", "2025/one.csv"]:
        assert main(["report", file, *FLAGS, "--no-render"]) == 0
    assert rows(site) == {"one-earlier": 100, "two": 200, "one": 300}
    assert all(f"({name}/index.qmd)" in (site / "index.qmd").read_text() for name in rows(site))
    section = (
        "[{}]\nfile = two.csv\ntarget = y\nsensitive = sex\nsections = data\npreset = QUICK\n"
    )
    for name in ["first", "second"]:
        (tmp_path / "settings.ini").write_text(section.format(name))
        assert main(["report", "--no-render"]) == 0
    assert rows(site) == {
        "one-earlier": 100,
        "two": 200,
        "one": 300,
        "first": 200,
        "second": 200,
    }


def test_a_report_on_another_file_sheet_or_year_is_kept(people, tmp_path):
    site, flags = tmp_path / "far" / "far" / "away" / "site", [*FLAGS, "--no-render", "-o"]
    with pd.ExcelWriter("book.xlsx") as book:
        people[:100].to_excel(book, sheet_name="a", index=False)
        people[:200].to_excel(book, sheet_name="b", index=False)
    for source in ["one.csv", "2025/one.csv", "book.xlsx --sheet a", "book.xlsx --sheet b"]:
        assert main(["report", *source.split(), *flags, str(site)]) == 0
    people[:250].to_csv("2025/one.csv", index=False)
    assert main(["report", "2025/one.csv", *flags, str(site)]) == 0
    assert rows(site) == {
        "one-earlier": 100,
        "one-earlier-2": 300,
        "one": 250,
        "book-earlier": 100,
        "book": 200,
    }


@pytest.mark.site
def test_a_build_without_pages_keeps_the_old_ones_and_marks_them(tmp_path, capsys):
    page = tmp_path / "fairnotes-report/one/data.html"
    assert main(["report", "one.csv", *FLAGS]) == 0
    assert main(["report", "one.csv", *FLAGS, "--seed", "1", "--no-render"]) == 0
    assert "do not show the new results in one" in capsys.readouterr().err
    assert "These pages are out of date" in page.read_text("utf-8")
    assert main(["report", "two.csv", *FLAGS]) == 0
    assert "out of date" not in page.read_text("utf-8")
    assert not list(tmp_path.rglob("*-yours*"))


def test_a_disk_that_fills_up_gets_one_message_and_loses_no_report(
    tmp_path, monkeypatch, capsys
):
    def full(*arguments):
        raise OSError(errno.ENOSPC, "No space left on device")

    assert main(["report", "one.csv", *FLAGS, "--no-render"]) == 0
    monkeypatch.setattr(_site, "publish", full)
    assert main(["report", "two.csv", *FLAGS, "--no-render"]) == 1
    assert capsys.readouterr().err.splitlines()[-1] == (
        "fairnotes: The report could not be written to fairnotes-report: No space left on device."
    )
    assert rows(tmp_path / "fairnotes-report") == {"one": 100}


def test_a_report_of_format_one_is_joined_and_kept_whole(tmp_path):
    with tarfile.open(Path(__file__).parent / "released/report.tar.gz") as archive:
        archive.extractall(tmp_path, filter="data")
    [stored] = tmp_path.glob("report/*/results.json")
    before = json.loads(stored.read_text("utf-8"))["sections"]
    assert main(["report", "one.csv", *FLAGS, "--no-render", "-o", "report"]) == 0
    assert set(rows(tmp_path / "report")) == {"one", stored.parent.name}
    assert json.loads(stored.read_text("utf-8"))["sections"] == before


def test_the_markers_of_a_release_go_with_the_report_that_is_replaced(tmp_path):
    with tarfile.open(Path(__file__).parent / "released/v0_3/report.tar.gz") as archive:
        archive.extractall(tmp_path, filter="data")
    site = tmp_path / "report"
    before = rows(site)
    assert main(["report", "one.csv", *FLAGS, "--no-render", "-o", "report"]) == 0
    assert rows(site) == before | {"one": 100}
    markers = {".fairnotes-seal": "[]", "one/.fairnotes-pages.json": "{}"}
    (tmp_path / "markers/one").mkdir(parents=True)
    for name, text in markers.items():
        (tmp_path / "markers" / name).write_text(text)
    _site.publish(tmp_path / "markers", site, spare=lambda name: True)
    assert (
        main(["report", "one.csv", *FLAGS, "--seed", "1", "--no-render", "-o", "report"]) == 0
    )
    assert rows(site) == before | {"one": 100}
    assert not any((site / name).exists() for name in markers)
