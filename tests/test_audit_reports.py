"""Reports on a system in use: a hiring table, a lender's scores and a weighted survey."""

import html
import json

import numpy as np
import pandas as pd
import pytest
from pypdf import PdfReader

from benchmarks.audits import World
from fairnotes.cli import main

pytestmark = pytest.mark.slow


def built(table, flags, folder):
    table.to_csv(folder / "t.csv", index=False)
    assert main(["report", str(folder / "t.csv"), "-o", str(folder / "out"), *flags]) == 0
    return folder / "out/t", json.loads((folder / "out/t/results.json").read_text("utf-8"))


@pytest.mark.site
def test_a_hiring_audit_with_no_outcome(tmp_path):
    cells = [
        ("f", "a--b", 10, 50),
        ("f", "c", 20, 50),
        ("m", "a--b", 20, 50),
        ("m", "c", 30, 50),
    ]
    cells.append(("f", None, 6, 20))
    rows = [(sex, race, i < k) for sex, race, k, n in cells for i in range(n)]
    table = pd.DataFrame(rows, columns=["sex", "race", "selected"])
    flags = "--decisions selected --sensitive sex --sensitive race --pdf --about Vacancies"
    folder, results = built(table, flags.split(), tmp_path)
    assert set(results["pages"]) == {"summary", "data", "selection", "method"}
    ratios = pd.read_csv(folder / "tables/selection-ratios.csv").set_index("group")
    assert ratios["impact_ratio"][["f", "a--b", "f & a--b"]].tolist() == pytest.approx(
        [0.3 / 0.5, 0.3 / 0.5, 0.2 / 0.6], abs=5e-5
    )
    text = " ".join(
        " ".join(p.extract_text() for p in PdfReader(folder / "report.pdf").pages).split()
    )
    text = text.replace("\u2060", "")
    for words in [
        "Contents",
        "Vacancies",
        "t.csv",
        "20 whose race is unknown",
        "--favourable no",
    ]:
        assert words in text
    assert "a–b" not in text


def test_a_lenders_scores_with_no_features(tmp_path):
    people = World((400, 200), (0.5, -0.5)).draw(0)
    table = people[["group", "y"]].assign(score=(300 + 500 * people["score"]).round())
    flags = "--target y --sensitive group --scores score --threshold 560 --no-render"
    folder, results = built(table, flags.split(), tmp_path)
    assert {"selection", "decisions", "scores"} <= set(results["sections"])
    assert not {"models", "hide", "differences"} & set(results["sections"])
    rates = pd.read_csv(folder / "tables/selection-ratios.csv")["selection_rate"]
    assert rates.tolist() == pytest.approx(
        (table["score"] >= 560).groupby(table["group"]).mean()
    )


def test_a_survey_whose_weights_reverse_the_groups_and_whose_outcome_is_rare(tmp_path):
    ill = np.r_[np.arange(400) < 20, np.arange(400) < 40]
    table = pd.DataFrame({"ill": ill.astype(int), "sex": np.repeat(["f", "m"], 400)})
    table["w"] = np.where(ill & (table["sex"] == "f"), 3.0, 1.0)
    table["x"] = np.random.default_rng(0).normal(size=800).round(2)
    flags = "--target ill --sensitive sex --weights w --preset quick --no-render"
    folder, _ = built(table, [*flags.split(), "--sections", "data,differences,costs"], tmp_path)
    rates = pd.read_csv(folder / "tables/data-groups.csv")["base_rate"]
    assert rates.tolist() == pytest.approx([60 / 440, 0.1], abs=5e-5)
    page = html.unescape((folder / "differences.qmd").read_text("utf-8"))
    assert "which cannot allow for the survey's weights" in page
    assert "almost nobody" in (folder / "index.qmd").read_text("utf-8")
