"""A report's executed notebooks as pages and menu entries for Quarto."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import nbformat

from . import _results, _text
from ._jobs import Job
from ._markdown import front_matter, write_page
from ._sections import SUMMARY
from ._text import escape_title


def menu(jobs: Sequence[Job]) -> list[dict[str, Any]]:
    """The reports' entries in Quarto's sidebar."""
    return [
        {
            "section": escape_title(job.title),
            "contents": [
                {"text": escape_title(section.title), "href": f"{job.folder}/{section.page}"}
                for section in job.pages
            ],
        }
        for job in jobs
    ]


def write_pages(job: Job, folder: Path, *, pdf: bool) -> None:
    """A page for each executed notebook, and one that says why for each that could not run."""
    stored = _results.read(folder)["sections"]
    links = {section.name: section.page for section in job.pages}
    for section in job.pages:
        page, title = folder / section.page, escape_title(f"{job.title}: {section.title}")
        if (reason := stored.get(section.name, {}).get("skipped")) is None:
            notebook = nbformat.read(folder / f"{section.name}.ipynb", 4)
            if pdf and section.name == SUMMARY:
                link = _text.box(
                    "downloads top", "<a href='report.pdf'>The whole report as a PDF</a>"
                )
                notebook.cells.insert(1, nbformat.v4.new_markdown_cell(link))
            write_page(notebook, page, links=links, title=title)
        else:
            notice = _text.box("notice", f"This section could not run. {_text.escape(reason)}")
            page.write_text(f"{front_matter(title=title)}\n{notice}\n", encoding="utf-8")
