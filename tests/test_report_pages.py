"""Whole reports, built once and then read as files and in a browser."""

import json
import re
from dataclasses import replace

import pandas as pd
import pytest
from browser import chromium, faults
from reading import Report

import fairnotes as fn
from fairnotes.report import build_report
from tools.export import ROOT

pytestmark = pytest.mark.xdist_group("report")


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    fig2 = fn.make_example("distribution", random_state=0)
    fig2 = replace(fig2, decisions=(fig2.X["x1"] > 0).astype(int))
    folder = tmp_path_factory.mktemp("report") / "site"
    return build_report(fig2, folder, preset="quick", favourable="yes")


def test_the_summary_of_fig_two(site):
    with chromium() as page:
        page.goto((site / "distribution/index.html").as_uri())
        text = page.inner_text("main")
        assert faults(page, site) == []
        (report := Report(page, site / "distribution")).check()
        costs = report.text("costs")
    assert "giving each group its own model made a clear difference" in text
    assert re.search(
        r"Merely using group membership raises .* the minority group from \d\d.\d% to 9\d",
        costs,
    )
    assert "quick preset" in text


def test_results_hold_the_librarys_numbers_and_their_origin(site, fig2):
    folder = site / "distribution"
    results = json.loads((folder / "results.json").read_text("utf-8"))
    assert (results["format_version"], results["seed"]) == (1, 0)
    assert results["settings"]["preset"] == "quick"
    assert results["versions"]["fairnotes"] == fn.__version__
    assert len(results["data"]["sha256"]) == 64
    expected = fn.ks_test(fig2.X, fig2.y, sensitive="group", random_state=0).among(4).table
    stored = pd.DataFrame(results["sections"]["differences"]["tables"]["ks"])
    pd.testing.assert_frame_equal(stored, expected, rtol=5e-4)
    pd.testing.assert_frame_equal(pd.read_csv(folder / "tables/differences-ks.csv"), stored)
    assert {"summary", "data", "models"} <= {path.stem for path in folder.glob("*.ipynb")}


def test_analyse_gives_the_reports_answer(site, fig2):
    data = replace(fig2, decisions=(fig2.X["x1"] > 0).astype(int), favourable=True)
    stored = json.loads((site / "distribution/results.json").read_text("utf-8"))["sections"]
    found = fn.analyse(data, preset="quick")
    assert found.answer == stored["summary"]["findings"][0]["text"]
    assert found.effect.table["low"][0] == pytest.approx(
        stored["differences"]["tables"]["effect"][0]["low"]
    )


def test_results_keep_every_key_and_column_of_format_one(site):
    def paths(value, at=""):
        if isinstance(value, list):
            return {path for item in value for path in paths(item, at)}
        if isinstance(value, dict):
            return {at} | {path for key in value for path in paths(value[key], f"{at}/{key}")}
        return {at}

    old, new = (
        paths(json.loads((folder / "results.json").read_text("utf-8")))
        for folder in (ROOT / "tests/released", site / "distribution")
    )
    assert old - new == set()
