"""The whole website, built once: every chapter and page runs, and opens cleanly in Chromium."""

import re
import subprocess
import sys

import pandas as pd
import pytest
from browser import chromium, faults, served
from reading import Report

from tools.export import ROOT, chapters

pytestmark = pytest.mark.xdist_group("site")

# The claims that are far from their rule's limit at the quick preset, and on which
# docs/reproduction.md gives the same verdict for the full protocol.
VERDICTS = {
    "haeri-zweig": {
        "reproduced": [
            *(f"{data}: sizes" for data in ["COMPAS", "Adult", "Bank"]),
            *(f"{data}: base rate {group}" for data in ["Adult", "Bank"] for group in [1, 2]),
            "COMPAS: base rate 2",
            "Adult: numbers",
            "Bank: numbers",
            "Adult: the groups differ",
            "Bank: accuracy",
        ],
        "not reproduced": [
            "COMPAS: base rate 1",
            "Bank: categories",
            "Adult: levels",
            "Bank: levels",
            "COMPAS: the groups differ",
            "Bank: the groups differ",
            "COMPAS: Accuracy, African-American",
            "COMPAS: Precision, African-American",
            "COMPAS: False positive rate, African-American",
            "COMPAS: Independence",
            "COMPAS: Equalized odds",
            "Adult: Independence",
            "Adult: Equalized odds",
        ],
        "not checkable": ["COMPAS", "COMPAS: levels"],
    },
    "zemel": {
        "reproduced": ["Adult: sAcc", "Adult: largest prototype gap"],
        "not reproduced": [
            "German: the group is forgotten",
            "Adult: the group is forgotten",
            "Adult: the feature weighed most differently",
            "Transfer: discrimination gone",
        ],
        "not checkable": ["Health"],
    },
}


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    folder = tmp_path_factory.mktemp("whole") / "site"
    command = [sys.executable, "-m", "tools.site", "--preset", "quick", "-o", folder]
    done = subprocess.run(command, cwd=ROOT, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return folder


def test_every_part_is_there(site):
    wanted = [f"chapters/{chapter.stem}" for chapter in chapters()]
    wanted += [f"docs/{page.stem}" for page in (ROOT / "docs").glob("*.md")]
    wanted += [f"{name}/hide" for name in ["compas", "adult", "bank", "german"]]
    wanted += ["labs/6_report", "api/hiding"]
    assert [page for page in wanted if not (site / f"{page}.html").exists()] == []


def test_no_page_holds_a_warning_a_failure_or_a_path(site):
    trouble = (
        rf"\w+Warning: |Traceback|section could not run|site-packages|{re.escape(str(ROOT))}"
    )
    pages = [*site.rglob("*.html"), *site.rglob("*.ipynb")]
    assert [page for page in pages if re.search(trouble, page.read_text("utf-8"))] == []


@pytest.mark.parametrize("name", ["compas", "adult", "bank", "german"])
def test_a_reports_sentences_agree_with_its_tables_and_figures(name, site):
    with chromium() as page:
        report = Report(page, site / name)
        report.check()
        assert len(report.text("index").partition("How to read this")[0].split()) <= 330


def test_the_home_page_says_where_the_attribute_matters_most_and_why(site):
    with chromium() as page:
        page.goto((site / "index.html").as_uri())
        lead, table = page.inner_text(".answer"), page.inner_text("main table")
    price = pd.read_csv(site / "compas/tables/costs-price.csv")["value"][0]
    assert f"matters most in COMPAS, where closing the gap costs {100 * price:.1f}" in lead
    assert "the other columns guess poorly" in lead
    assert re.search(r"Adult\s+“Female”, by 1\d.\d points\s+negligible", table)


def test_from_disk_on_a_phone(site):
    with chromium() as page:
        assert faults(page, site, width=390) == []


def test_served_on_a_desktop(site):
    with served(site) as address, chromium(offline=False) as page:
        assert faults(page, site, width=1280, address=address) == []


@pytest.mark.parametrize("paper", ["haeri-zweig", "zemel"])
def test_each_claim_of_a_paper_gets_a_verdict_and_else_a_reason(paper, site):
    claims = pd.read_csv(site / f"papers/{paper}.csv")
    assert set(claims["Verdict"]) == {"reproduced", "not reproduced", "not checkable"}
    assert claims["Likely reason"].isna().equals(claims["Verdict"] == "reproduced")
    assert "<strong>quick</strong> preset" in (site / f"papers/{paper}.html").read_text("utf-8")


@pytest.mark.parametrize("paper", VERDICTS)
def test_the_clear_verdicts_are_those_of_the_full_protocol(paper, site):
    claims = pd.read_csv(site / f"papers/{paper}.csv")
    wanted = {claim: {verdict} for verdict, named in VERDICTS[paper].items() for claim in named}
    found = claims.groupby("Claim")["Verdict"].agg(set)
    assert {claim: found.get(claim) for claim in wanted} == wanted


def test_the_check_itself_sees_faults(tmp_path):
    (tmp_path / "a.html").write_text(
        "<a href='gone.html'>x</a><a href='#nowhere'>y</a><script>console.error('boom')</script>"
        "<img src='data:,' style='display: block; width: 900px'>"
    )
    with chromium() as page:
        found = " ".join(faults(page, tmp_path))
    assert all(word in found for word in ["gone.html", "nowhere", "boom", "too wide", "no alt"])
