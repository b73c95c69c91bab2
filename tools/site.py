"""Build the whole website: reports, chapters, slides, manual and API.

Reports that are in the output folder already stay on the site. To publish only those that
settings.ini names, build into a new folder.
"""

import argparse
import re
import shutil
import sys
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import yaml
from joblib import cpu_count

from fairnotes.course._book import chapters
from fairnotes.course._copies import masters
from fairnotes.course._slides import DECKS, write_slides
from fairnotes.data._bundled import LOADERS, card
from fairnotes.report import ReportError
from fairnotes.report._build import build
from fairnotes.report._jobs import Options
from fairnotes.report._kernel import Runner
from fairnotes.report._layout import Report, menu
from fairnotes.report._markdown import front_matter
from fairnotes.report._scratch import scratch
from fairnotes.report._settings import read_settings
from fairnotes.studies._presets import PRESETS

from .api import WITH_CONTENTS, write_api
from .chapters import Outputs, book_menu, run_notebooks, write_labs
from .export import ROOT
from .reproduce import PAPERS, write_check

_WELCOME = """
fairnotes teaches fair classification, and reports on it. The reports below put one question to
real data. The [chapters](chapters/00_tutorial.qmd) start with a ten-minute tour, and build each
method from the beginning. Eight [labs](docs/teaching.md) make a course of them, and the
[manual](docs/own-data.md) shows how to report on a table of your own.
"""


def with_site_links(manual: str) -> str:
    """Return a page of the manual whose links to notebooks and decks lead to the site's pages."""
    manual = re.sub(r"\.\./fairnotes/course/slides/(\w+)\.qmd", r"../slides/\1.html", manual)
    manual = re.sub(r"\.\./nbs/(\w+)\.ipynb", r"../chapters/\1.qmd", manual)
    return re.sub(r"\.\./fairnotes/course/labs/(\w+)\.ipynb", r"../labs/\1.qmd", manual)


def configure(project: Path, reports: Sequence[Report]) -> None:
    """Add everything but the reports, which are there already."""
    shutil.copy(ROOT / "tools/site.yml", project / "_quarto.yml")
    contents = [{"text": "Overview", "href": "index.qmd"}, *menu(reports)]
    sidebar = {"title": "Reports", "style": "docked", "collapse-level": 1, "contents": contents}
    menus = {"website": {"sidebar": [sidebar, book_menu()]}}
    (project / "_menus.yml").write_text(yaml.safe_dump(menus))
    shutil.copy(ROOT / "tools/search.html", project / "_search.html")

    home = project / "index.qmd"
    page = home.read_text("utf-8").replace("title: Reports", "title: fairnotes", 1)
    home.write_text(page.replace("\n---\n", f"\n---\n{_WELCOME}", 1), "utf-8")

    shutil.copytree(ROOT / "docs", project / "docs")
    for path in (project / "docs").glob("*.md"):
        path.write_text(with_site_links(path.read_text("utf-8")), "utf-8")
    cards = [front_matter(title="Data cards", **WITH_CONTENTS), *map(card, LOADERS)]
    (project / "docs" / "data.qmd").write_text("\n".join(cards), "utf-8")
    write_api(project / "api")
    _write_notebooks(project)


def _write_notebooks(project: Path) -> None:
    """Run the labs, the chapters and the papers' checks side by side, and write their pages."""
    runner = Runner()
    n_lanes = min(4, cpu_count())
    waiting = iter([*masters(), *chapters()])
    outputs: dict[Path, Outputs] = {}
    with ThreadPoolExecutor(n_lanes) as pool:
        try:
            checks = [
                pool.submit(write_check, paper, project / "papers", runner) for paper in PAPERS
            ]
            lanes = [
                pool.submit(run_notebooks, waiting, project / "chapters", runner)
                for _ in range(n_lanes)
            ]
            for check in checks:
                check.result()
            for lane in lanes:
                outputs |= lane.result()
        finally:
            runner.stop()
    write_labs(project / "labs", outputs)


def add_slides(site: Path) -> None:
    """Add the decks to the finished site, so that they get none of its pages' menus or scripts."""
    (site / "slides").mkdir(exist_ok=True)
    with scratch() as folder:
        write_slides(folder)
        for deck in DECKS:
            shutil.copy(folder / f"{deck}.html", site / "slides")


def main() -> None:
    parser = argparse.ArgumentParser(prog="python make.py site", description=__doc__)
    parser.add_argument("--preset", choices=list(PRESETS), help="default: as in settings.ini")
    parser.add_argument("-o", "--output", type=Path, default=Path("_site"))
    args = parser.parse_args()
    overrides = {"preset": args.preset} if args.preset else {}
    try:
        plan = read_settings(ROOT / "settings.ini", **overrides)
        build(plan, args.output, Options(), configure)
        add_slides(args.output)
    except (ReportError, ValueError) as error:
        sys.exit(str(error))
    print(f"Open {args.output / 'index.html'}")


if __name__ == "__main__":
    main()
