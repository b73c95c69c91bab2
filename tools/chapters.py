"""Write the chapters and the labs as pages."""

import inspect
import shutil
import sys
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import nbformat
from nbformat import NotebookNode

from fairnotes.course._book import PARTS, chapters, number, readers_copy
from fairnotes.course._book._code import long_docstrings
from fairnotes.course._copies import make_copy, masters
from fairnotes.course._masters import read_master
from fairnotes.report._kernel import Kernel, Runner
from fairnotes.report._markdown import heading, write_page
from fairnotes.report._scratch import scratch
from fairnotes.report._text import box, verbatim

from . import maths

Outputs = dict[str, list[NotebookNode]]  # those of some cells, by each cell's id

_CONTENTS = {
    "toc": True,
    "toc-location": "body",
    "toc-depth": 2,
    "toc-title": "In this chapter",
}


def show_code(cell: NotebookNode) -> str:
    block, tags = f"```python\n{cell.source}\n```", cell.metadata.get("tags", [])
    if "folded" in tags:
        return f"<details><summary>Show this figure's code</summary>\n\n{block}\n\n</details>"
    blocks = [f"::: {{.exported}}\n{block}\n:::" if "library" in tags else block]
    for name, text in cell.metadata.get("docstrings", {}).items():
        summary = f"<summary>Show the whole docstring of <code>{name}</code></summary>"
        blocks.append(f"<details>{summary}\n\n{verbatim(inspect.cleandoc(text))}\n\n</details>")
    return "\n\n".join(blocks)


def attach_docstrings(notebook: NotebookNode, chapter: Path) -> None:
    """Give each cell of a reader's copy the docstrings that were cut short there, for its page."""
    whole = {cell.id: cell.source for cell in nbformat.read(chapter, as_version=4).cells}
    for cell in notebook.cells:
        if cell.cell_type == "code":
            cell.metadata["docstrings"] = long_docstrings(whole[cell.id])


def _write(
    notebook: NotebookNode, page: Path, offer: str, prefix: str = "", **fields: Any
) -> None:
    title, subtitle = heading(notebook)
    notebook.cells.insert(1, nbformat.v4.new_markdown_cell(box("downloads top", offer)))
    for cell in notebook.cells:
        if cell.cell_type == "markdown":
            cell.source = maths.drawn(cell.source)
    write_page(
        notebook, page, show_code=show_code, title=prefix + title, subtitle=subtitle, **fields
    )


def write_chapter(chapter: Path, folder: Path, kernel: Kernel) -> None:
    """The page is the reader's copy, run from top to bottom. That copy lies beside it."""
    sys.stderr.write(f"Running chapter {chapter.stem}\n")
    folder.mkdir(exist_ok=True)
    nbformat.write(readers_copy(chapter), copy := folder / chapter.name)
    notebook = kernel.run(copy)
    attach_docstrings(notebook, chapter)
    offer = (
        f"<a href='{chapter.name}' download>Download this page as a notebook</a>, or get all "
        "chapters with `fairnotes book DIR`."
    )
    prefix = ""
    if number(chapter):
        prefix = f"{number(chapter)}\u00a0\u00a0"
    _write(notebook, copy.with_suffix(".qmd"), offer, prefix, **_CONTENTS)


def book_menu() -> dict[str, Any]:
    """The sidebar: the tour, and then the parts."""
    contents: list[Any] = []
    pages = contents
    for chapter in chapters():
        if part := PARTS.get(chapter.stem[3:]):
            contents.append({"section": part, "contents": (pages := [])})
        pages.append(f"chapters/{chapter.stem}.qmd")
    return {"title": "Chapters", "style": "docked", "contents": contents}


def _empty(folder: Path) -> None:
    for left in folder.iterdir():
        if left.is_dir():
            shutil.rmtree(left)
        else:
            left.unlink()


def run_lab(master: Path, kernel: Kernel) -> Outputs:
    """Run the solved lab. Return the outputs of its given cells."""
    sys.stderr.write(f"Running lab {master.stem}\n")
    given = {part.cell.id for part in read_master(master).having("setup", "plain")}
    with scratch() as folder:
        solved = folder / master.name
        nbformat.write(make_copy(master, solutions=True), solved)
        notebook = kernel.run(solved)
    return {
        cell.id: cell.outputs
        for cell in notebook.cells
        if cell.id in given and "outputs" in cell
    }


def run_notebooks(waiting: Iterator[Path], folder: Path, runner: Runner) -> dict[Path, Outputs]:
    """Take labs and chapters until none is left, and write the chapters' pages to the folder.

    Return each lab's outputs. The notebooks share a kernel's imports, but no variable or file.
    """
    outputs = {}
    with scratch() as cwd, runner.kernel(cwd, FAIRNOTES_PHONE_FIGURES="1") as kernel:
        for notebook in waiting:
            if notebook in masters():
                outputs[notebook] = run_lab(notebook, kernel)
            else:
                write_chapter(notebook, folder, kernel)
            _empty(cwd)
    return outputs


def write_labs(folder: Path, outputs: Mapping[Path, Outputs] | None = None) -> None:
    """The students' copies, whose pages show what `run_lab` returned for each master."""
    folder.mkdir()
    for master in masters():
        notebook = make_copy(master, solutions=False)
        nbformat.write(notebook, copy := folder / master.name)
        for cell in notebook.cells:
            if shown := (outputs or {}).get(master, {}).get(cell.id):
                cell.outputs = shown
        offer = (
            f"<a href='{master.name}' download>Download this lab as a notebook</a>, or get all "
            "labs with `fairnotes labs DIR`. This page shows what the given cells print once the "
            "exercises are solved."
        )
        _write(notebook, copy.with_suffix(".qmd"), offer)
