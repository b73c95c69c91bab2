"""A report's sections: their templates, their titles, and their pages for Quarto."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import nbformat

from . import _results
from ._jobs import Job
from ._markdown import front_matter, heading, write_page
from ._text import escape, escape_title

TEMPLATES = Path(__file__).parent / "templates"


def sections(job: Job) -> list[str]:
    """A report's templates, in reading order."""
    audit = [] if job.data.decisions is None else ["decisions"]
    return ["summary", "data", *audit, "differences", "models", "hide", "method"]


def page_name(section: str) -> str:
    return "index.qmd" if section == "summary" else f"{section}.qmd"


def section_title(section: str) -> str:
    return heading(nbformat.read(TEMPLATES / f"{section}.ipynb", as_version=4))[0]


def menu(jobs: Sequence[Job]) -> list[dict[str, Any]]:
    """The reports' entries in Quarto's sidebar."""
    return [
        {
            "section": escape_title(job.title),
            "contents": [
                {"text": section_title(name), "href": f"{job.folder}/{page_name(name)}"}
                for name in sections(job)
            ],
        }
        for job in jobs
    ]


def write_pages(job: Job, folder: Path) -> None:
    """A page for each executed notebook, and one that says why for each that could not run."""
    stored = _results.read(folder)["sections"]
    for section in sections(job):
        page = folder / page_name(section)
        title = f"{escape_title(job.title)}: {section_title(section)}"
        if (reason := stored.get(section, {}).get("skipped")) is None:
            write_page(nbformat.read(folder / f"{section}.ipynb", 4), page, title=title)
        else:
            text = f"This section could not run. {escape(reason)}"
            notice = f"<div class='notice'>\n\n{text}\n\n</div>"
            page.write_text(f"{front_matter(title=title)}\n{notice}\n", encoding="utf-8")
