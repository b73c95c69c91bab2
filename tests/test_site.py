"""The whole website, built once: every chapter and page runs, and opens cleanly in Chromium."""

import re
import subprocess
import sys
import tempfile
from functools import partial

import nbformat
import pandas as pd
import pytest
from browser import faults, launched, new_page, room_under_bar, search, served
from reading import Report

from fairnotes.course._copies import make_copy, masters
from fairnotes.course._masters import SOLUTION, read_master
from tools.export import ROOT, chapters
from tools.interface import public_objects

pytestmark = pytest.mark.xdist_group("site")
MODELLED = ["compas", "adult", "bank", "german"]


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    folder = tmp_path_factory.mktemp("whole") / "site"
    command = [sys.executable, "-m", "tools.site", "--preset", "quick", "-o", folder]
    done = subprocess.run(command, cwd=ROOT, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return folder


@pytest.fixture(scope="module")
def chromium():
    """Opens a new page in the browser that these tests share, as it takes a second to start."""
    with launched() as browser:
        yield partial(new_page, browser)


def test_every_part_is_there(site):
    wanted = [f"chapters/{chapter.stem}" for chapter in chapters()]
    wanted += [f"docs/{page.stem}" for page in (ROOT / "docs").glob("*.md")]
    wanted += [f"{name}/hide" for name in ["compas", "adult", "bank", "german"]]
    wanted += ["labs/6_report", "api/hiding", "earnings/amounts"]
    wanted += [f"{name}/comparable" for name in ["berkeley", "mortgages", "earnings"]]
    assert [page for page in wanted if not (site / f"{page}.html").exists()] == []


def test_no_page_holds_a_warning_a_failure_or_a_path(site):
    trouble = (
        rf"\wWarning: |Traceback|section could not run|site-packages|{re.escape(str(ROOT))}"
    )
    pages = [*site.rglob("*.html"), *site.rglob("*.ipynb")]
    assert [page for page in pages if re.search(trouble, page.read_text("utf-8"))] == []


@pytest.mark.parametrize("name", [*MODELLED, "berkeley", "mortgages", "earnings"])
def test_a_quantity_has_one_value_and_the_summary_speaks_plainly(name, site, chromium):
    with chromium() as page:
        report = Report(page, site / name)
        report.check_one_of_each()
        report.check_words()
        page.set_viewport_size({"width": 1280, "height": 800})
        report.text("index")
        figure = page.locator("main img.wide").first.bounding_box()
    assert figure["y"] + min(figure["height"], 280) < 800  # the first screen has the figure


def test_a_page_does_not_jump_once_its_scripts_have_run(site, chromium):
    url = (site / "berkeley/index.html").as_uri()
    with chromium(java_script_enabled=False) as page:
        page.goto(url)
        before = page.locator("main").bounding_box()["y"]
    with chromium() as page:
        page.goto(url)
        page.wait_for_selector("body[data-bs-offset]")  # Quarto has measured the top bar
        assert page.locator("main").bounding_box()["y"] == before


@pytest.mark.parametrize("name", MODELLED)
def test_a_reports_sentences_agree_with_its_tables_and_figures(name, site, chromium):
    with chromium() as page:
        report = Report(page, site / name)
        report.check()
        assert len(report.text("index").partition("Who was counted")[0].split()) <= 500


def test_the_home_page_says_where_the_attribute_matters_most_and_why(site, chromium):
    with chromium() as page:
        page.goto((site / "index.html").as_uri())
        lead, table = page.inner_text(".answer"), page.inner_text("main table")
    price = pd.read_csv(site / "compas/tables/costs-price.csv")["value"][0]
    assert f"matters most in COMPAS, where closing the gap costs {100 * price:.1f}" in lead
    assert "the other columns guess poorly" in lead
    assert re.search(r"Adult\s+women, by 1\d.\d points \(it could be .*\)\s+negligible", table)


def test_from_disk_on_a_phone(site, chromium):
    with chromium() as page:
        assert faults(page, site, width=390) == []


def test_served_on_a_desktop(site, chromium):
    with served(site) as address, chromium(offline=False) as page:
        assert faults(page, site, width=1280, address=address) == []


def test_search_works_when_served_and_is_absent_from_disk(site, chromium):
    with served(site) as address, chromium(offline=False) as page:
        page.goto(f"{address}/index.html")
        page.click("#quarto-search button")
        page.fill(".aa-Input", "Hoeffding")
        page.wait_for_selector(".aa-Item a[href*='28_certificate']")
        page.goto((site / "index.html").as_uri())
        assert page.locator("#quarto-search").count() == 0


@pytest.mark.parametrize(
    ("query", "wanted"),
    [
        ("certificate codes balanced", "28_certificate"),
        ("odds equalized", "03_metrics"),
        ("repressentation", "24_lfr"),
    ],
)
def test_search_finds_words_in_any_order_and_forgives_a_slip(query, wanted, site, chromium):
    with served(site) as address, chromium(offline=False) as page:
        assert any(wanted in link for link in search(page, address, query))


def test_search_puts_first_the_chapter_whose_title_has_the_words(site, chromium):
    with served(site) as address, chromium(offline=False) as page:
        assert "06_strata" in search(page, address, "paradox Simpson")[0]
        assert page.locator(".aa-Item mark").count()


@pytest.mark.parametrize("name", ["chapters/01_groups", "labs/1_measure", "compas/models"])
def test_a_notebooks_link_downloads_it_from_disk_and_when_served(name, site, chromium):
    notebook = site / f"{name}.ipynb"
    with served(site) as address, chromium(offline=False) as page:
        for root in [site.as_uri(), address]:
            page.goto(f"{root}/{name}.html")
            with page.expect_download() as started:
                page.click("a[download]")
            assert started.value.suggested_filename == notebook.name
            assert started.value.path().read_bytes() == notebook.read_bytes()
            assert page.url == f"{root}/{name}.html"


def test_no_flag_in_the_manual_is_cut_by_the_end_of_a_line(site, chromium):
    with chromium() as page:
        page.goto((site / "docs/comparable.html").as_uri())
        flags = page.locator("main .flag")
        written = (ROOT / "docs/comparable.md").read_text("utf-8")
        assert flags.all_inner_texts() == re.findall(r"--[a-z][a-z-]+", written)
        for width in range(360, 1300, 80):
            page.set_viewport_size({"width": width, "height": 800})
            n_lines = flags.evaluate_all("all => all.map(flag => flag.getClientRects().length)")
            assert set(n_lines) == {1}, width


@pytest.mark.parametrize("width", [390, 1280])
def test_the_top_bar_hides_no_anchor_and_no_slider(width, site, chromium):
    url = (site / "chapters/19_cutoffs.html").as_uri()
    with chromium(viewport={"width": width, "height": 800}) as page:
        page.goto(url)
        sections = page.locator("main section[id]").evaluate_all("all => all.map(e => e.id)")
        for name in [sections[1], sections[-4], "cb2"]:  # the second lies under the sliders
            page.goto("about:blank")
            page.goto(f"{url}#{name}")
            page.wait_for_selector(".movable input[aria-valuetext]")
            assert 0 <= room_under_bar(page, ":target") < 400, name
            page.evaluate("location.hash = 'quarto-document-content'")
            page.evaluate("scrollTo(0, document.body.scrollHeight)")
            page.evaluate("name => location.hash = name", name)
            assert 0 <= room_under_bar(page, ":target") < 400, name
        # Scrolling up brings the bar back, over a figure whose top has left the screen.
        for past in [300, 20]:
            top = page.locator("div.movable").first.bounding_box()["y"]
            page.evaluate("by => scrollBy(0, by)", top + past)
            room = room_under_bar(page, ".vega-bindings")
        assert abs(room) < 1
        assert page.locator("header.headroom--pinned").count()


@pytest.mark.parametrize("master", masters(), ids=lambda path: path.stem)
def test_a_labs_page_shows_the_given_cells_outputs_and_no_solution(master, site, chromium):
    student = make_copy(master, solutions=False).cells
    with chromium() as page:
        page.goto((site / f"labs/{master.stem}.html").as_uri())
        text = page.text_content("main")
        outputs = page.locator("main :is(pre.printed, .dataframe, img.plot)").count()
    assert outputs >= 3 and "Correct:" not in text and "Rubric" not in text
    given = "\n".join(cell.source for cell in student)
    for part in read_master(master).having("exercise"):
        for _, body in SOLUTION.findall(part.cell.source):
            lines = [line.strip() for line in body.splitlines()]
            assert [
                one for one in lines if len(one) > 16 and one in text and one not in given
            ] == []
    offered = nbformat.read(site / "labs" / master.name, as_version=4).cells
    assert offered == student
    assert tempfile.gettempdir() not in text


def test_a_chapters_page_is_its_notebook_with_drawn_mathematics_and_live_sliders(
    site, chromium
):
    with chromium() as page:
        for chapter in chapters():
            page.goto((site / f"chapters/{chapter.stem}.html").as_uri())
            cells = nbformat.read(site / "chapters" / chapter.name, as_version=4).cells
            code = [cell.source.strip() for cell in cells if cell.cell_type == "code"]
            shown = [one.strip() for one in page.locator("code.python").all_text_contents()]
            assert [one for one in shown if one in code] == code, chapter.stem
            prose = " ".join(page.locator("main p, main li, main td").all_text_contents())
            assert not re.search(r"\$|\\[a-z]{3}|@[Ee]q-|\{#eq", prose), chapter.stem
            if chapter.stem[3:] == "split":
                assert page.locator("details:not([open])", has_text="Parameters").count()
            assert page.locator("math").count() == 0
            if chapter.stem[3:] in ["cutoffs", "policies", "lfr"]:
                page.wait_for_selector(".movable input[aria-valuetext]")


def test_the_index_links_to_every_public_name(site):
    index = (site / "api/index.html").read_text("utf-8")
    assert [one for one in public_objects().values() if f'#{one.__name__}"' not in index] == []


def test_the_check_itself_sees_faults(tmp_path, chromium):
    (tmp_path / "a.html").write_text(
        "<a href='gone.html'>x</a><a href='#nowhere'>y</a><script>console.error('boom')</script>"
        "<img src='data:,' style='display: block; width: 900px'>"
        "<img src='https://outside.invalid/a.png' alt='a'>"
    )
    with chromium() as page:
        found = " ".join(faults(page, tmp_path))
    assert all(word in found for word in ["gone.html", "nowhere", "boom", "too wide", "no alt"])
    assert "outside.invalid" in found
