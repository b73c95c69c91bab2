"""Whole reports, built once and then read as files and in a browser."""

import json
import shutil
import subprocess
import sys
import zipfile

import pandas as pd
import pytest
from browser import chromium, faults

import fairnotes as fn
from fairnotes.report import build_report
from tools.export import ROOT

pytestmark = pytest.mark.xdist_group("report")


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    fig2 = fn.make_example("distribution", random_state=0)
    return build_report(fig2, tmp_path_factory.mktemp("report") / "site", preset="quick")


def test_the_summary_of_fig_two(site):
    with chromium() as page:
        page.goto((site / "distribution/index.html").as_uri())
        text = page.inner_text("main")
        assert faults(page, site) == []
    assert "Splitting narrows the accuracy gap" in text
    assert "quick preset" in text


def test_results_hold_the_librarys_numbers_and_their_origin(site, fig2):
    folder = site / "distribution"
    results = json.loads((folder / "results.json").read_text("utf-8"))
    assert (results["format_version"], results["seed"]) == (1, 0)
    assert results["settings"]["preset"] == "quick"
    assert results["versions"]["fairnotes"] == fn.__version__
    assert len(results["data"]["sha256"]) == 64
    expected = fn.ks_test(fig2.X, fig2.y, sensitive="group", random_state=0).table
    stored = pd.DataFrame(results["sections"]["differences"]["tables"]["ks"])
    pd.testing.assert_frame_equal(stored, expected)
    pd.testing.assert_frame_equal(pd.read_csv(folder / "tables/differences-ks.csv"), expected)
    assert {"summary", "data", "models"} <= {path.stem for path in folder.glob("*.ipynb")}


def test_the_wheel_carries_data_templates_and_theme(tmp_path):
    source = tmp_path / "source"
    shutil.copytree(ROOT / "fairnotes", source / "fairnotes")
    for name in ["pyproject.toml", "README.md", "LICENSE"]:
        shutil.copy(ROOT / name, source)
    command = [sys.executable, "-m", "pip", "wheel", "-q", "--no-deps", "-w", tmp_path, source]
    subprocess.run(command, check=True)
    packed = set(zipfile.ZipFile(next(tmp_path.glob("*.whl"))).namelist())
    wanted = [path for path in (source / "fairnotes").rglob("*.*") if path.suffix != ".pyc"]
    assert {path.relative_to(source).as_posix() for path in wanted} <= packed
