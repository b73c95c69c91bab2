"""Nothing that fewer than ten people hold reaches a report, by name or by subtraction."""

import json
import re

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pypdf import PdfReader

import fairnotes as fn
from fairnotes.data._admission import admit
from fairnotes.report import build_report

ROWS = np.arange(300)


def planted(people):
    """Every value with `Zq` in it is held by fewer than ten people."""

    def some(values, n, name):
        return np.where(
            (ROWS >= 20) & (20 + n > ROWS), [f"Zq{name}{i % 2}" for i in ROWS], values
        )

    return people.assign(
        remark=[f"Zq remark {i}" if i < 5 else None for i in ROWS],
        first=[f"Zqname{i % 40}" for i in ROWS],
        q7=[f"Zqtown{i % 34}" for i in ROWS],
        job=some(people["job"], 17, "job"),
        sex=np.where(ROWS == 7, "Zqsex", people["sex"]),
        y=some(people["y"].map({1: "good", 0: "bad"}), 3, "outcome"),
        said=some(np.where(people["a"] > 0, "go", "stop"), 4, "said"),
        step=pd.Categorical(some(np.resize(["low", "high"], 300), 6, "step"), ordered=True),
    )


OPTIONS = {"target": "y", "positive": "good", "sensitive": "sex", "decisions": "said: not stop"}


@pytest.mark.site
def test_no_planted_value_is_anywhere_in_the_folder(people, tmp_path):
    data = fn.read_table(planted(people), **OPTIONS)
    assert "Zq" in "".join(data.notes)  # the table's owner is told
    site = build_report(data, tmp_path / "site", preset="quick", pdf=True, n_jobs=1)
    results = json.loads((site / "table/results.json").read_text("utf-8"))
    assert not any("skipped" in one for one in results["sections"].values())
    files = [one for one in site.rglob("*") if one.is_file() and "site_libs" not in one.parts]
    assert {".csv", ".html", ".ipynb", ".json", ".pdf", ".png"} <= {one.suffix for one in files}
    for path in files:
        text = path.read_bytes().decode(errors="replace")
        if path.suffix == ".pdf":
            text = "".join(page.extract_text() for page in PdfReader(path).pages)
        text = re.sub(
            r"iVBORw0KGgo[A-Za-z0-9+/]+", "", text
        )  # a PNG's base64 can spell anything
        found = re.findall(r"(?i)Zq(?: remark|name|town|job\d|sex|outcome|said|step)", text)
        assert found == [], path


def test_a_hidden_person_leaves_no_trace_in_what_the_sections_get(people):
    """Whatever their outcome and decision, every page is made from the same rows and notes."""
    seen = set()
    for y, said in [("good", "go"), ("bad", "go"), ("good", "stop")]:
        table = planted(people)
        table.loc[7, ["y", "said", "job", "b"]] = y, said, "?" if y == "bad" else "cook", 50.0
        table.loc[8, "job"] = "?"
        admitted = admit(fn.read_table(table, **OPTIONS))
        seen.add((admitted.data.sha256(), admitted.data.notes, admitted.n_hidden))
    [(_, notes, n_hidden)] = seen
    assert n_hidden == 1 and "Zq" not in "".join(notes)


@given(st.lists(st.integers(0, 14), min_size=6, max_size=6), st.integers(0, 2**16))
def test_whatever_is_admitted_is_held_by_ten_people(sizes, seed):
    rng, cell = np.random.default_rng(seed), np.repeat(np.arange(8), [12, 30, *sizes])
    X = pd.DataFrame({"sex": cell % 2, "race": cell // 2})
    X["town"] = rng.geometric(0.3, len(X)).astype(str)
    y = pd.Series(np.arange(len(X)) % 2)
    shown = admit(fn.Dataset("t", X, y, ["sex", "race"])).data.X
    assert len(shown) == 42 + sum(size for size in sizes if size >= 10)
    assert shown.groupby(["sex", "race"]).size().min() >= 10
    assert shown["town"].value_counts().drop("(rare)", errors="ignore").ge(10).all()
