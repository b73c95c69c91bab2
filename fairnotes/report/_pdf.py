"""A dataset's pages as one PDF, through Quarto's Typst."""

import html
import re
import shutil
import tempfile
from pathlib import Path

from . import _quarto
from ._jobs import Job
from ._markdown import front_matter
from ._text import escape_title

_STYLE = """
#show table: set text(size: 8pt, hyphenate: false)
#show table: set par(justify: false)
#show table.cell.where(y: 0): strong
#set table(inset: 4pt, stroke: (x, y) => (bottom: 0.4pt + luma(200)))
#show heading.where(level: 1): set text(size: 17pt)
"""
_FORMAT = {
    "papersize": "a4",
    "margin": {"x": "2.2cm", "y": "2.2cm"},
    "fontsize": "10.5pt",
    "tbl-colwidths": False,
    "shift-heading-level-by": 0,
    "include-before-body": {"text": _STYLE},
}


def _verbatim(found: re.Match[str]) -> str:
    """A command as code, where Typst leaves its dashes alone. Shortcodes would still run there."""
    return f"`{html.unescape(found[1]).translate(str.maketrans('{}`', '❴❵ˋ'))}`"


def _for_print(page: str) -> str:
    """A page without its header, and without what only a browser can use."""
    page = page.split("\n---\n", 1)[1]
    page = re.sub(r"<div class='downloads'>.*?</div>", "", page, flags=re.S)
    page = re.sub(r"\[(!\[\]\(.*?\))\{.*\}\]\(.*?\)", r"\1{width=88%}", page)
    page = re.sub(r"(?<!!)\[([^\]]+)\]\([^)]*\)", r"\1", page)
    page = re.sub(r"<span class='detected'>(.*?)</span>", r"▶ \1", page)
    page = re.sub(r"<code>(.*?)</code>", _verbatim, page)
    return re.sub(r"</?(details|summary|div)\b[^>]*>", "", page)


def write_pdf(job: Job, folder: Path) -> None:
    """Write `report.pdf` into the folder that holds the job's pages."""
    parts = [
        f"# {escape_title(one.title)}\n{_for_print((folder / one.page).read_text('utf-8'))}"
        for one in job.pages
    ]
    header = front_matter(title=escape_title(job.title), format={"typst": _FORMAT})
    with tempfile.TemporaryDirectory() as scratch:
        project = Path(scratch).resolve()
        if (folder / "figures").exists():
            shutil.copytree(folder / "figures", project / "figures")
        body = "\n\n{{< pagebreak >}}\n\n".join([parts[0], "\n\n".join(parts[1:])])
        (project / "report.qmd").write_text(f"{header}\n{body}", encoding="utf-8")
        _quarto.run(project, "report.qmd")
        shutil.copy(project / "report.pdf", folder)
