"""A program that was written for the release gets that release's numbers."""

import json
import runpy
from pathlib import Path

import matplotlib.pyplot as plt
import pytest

RELEASED = Path(__file__).parent / "released"
RECORDED = json.loads((RELEASED / "program.json").read_text("utf-8"))
# An optimiser carries rounding along. Between processors, these were seen to differ by 5e-8.
SEARCHED = ("LFRClassifier", "PrejudiceRemover", "lfr_study", "leakage")

pytestmark = pytest.mark.xdist_group("released program")


@pytest.fixture(scope="module")
def printed():
    yield runpy.run_path(str(RELEASED / "program.py"))["main"]()
    plt.close("all")


def assert_kept(now, then, tolerance, where):
    """All that was recorded is there, and the same. A result may gain fields and columns."""
    if isinstance(then, dict):
        assert [key for key in now if key in then] == list(then), where
        for key in then:
            assert_kept(now[key], then[key], tolerance, f"{where}[{key!r}]")
    elif isinstance(then, list):
        assert len(now) == len(then), f"{where}: {now} was {then}"
        for position, pair in enumerate(zip(now, then, strict=True)):
            assert_kept(*pair, tolerance, f"{where}[{position}]")
    elif isinstance(then, float):
        assert now == pytest.approx(then, rel=tolerance, abs=tolerance), where
    else:
        assert now == then, where


@pytest.mark.parametrize("name", RECORDED)
def test_the_program_prints_what_it_did(printed, name):
    tolerance = 1e-6 if name.startswith(SEARCHED) else 1e-9
    assert_kept(printed[name], RECORDED[name], tolerance, name)
