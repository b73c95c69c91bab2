"""The student's and the instructor's copies of each lab, made from its master notebook.

In a master, a solution lies between `# BEGIN SOLUTION` and `# END SOLUTION`, and a cell that
calls `check` is worth a point. Markdown cells may be tagged `question` or `rubric`.
"""

import re
from pathlib import Path
from typing import Any

import nbformat
from nbformat import NotebookNode

from .._core.files import write_new

_SOLUTION = re.compile(r"^( *)# BEGIN SOLUTION\n(.*?)\n *# END SOLUTION", re.M | re.S)
CHECK = re.compile(r'^check\("(\w+)"', re.M)


def masters() -> list[Path]:
    return sorted((Path(__file__).parent / "labs").glob("*.ipynb"))


def _mark(cell: NotebookNode, name: str, **roles: Any) -> None:
    """Give a cell the metadata by which nbgrader knows it."""
    plain = {"grade": False, "solution": False, "locked": False, "task": False}
    cell.metadata["nbgrader"] = {"schema_version": 3, "grade_id": name} | plain | roles


def make_copy(master: Path, *, solutions: bool) -> NotebookNode:
    notebook: NotebookNode = nbformat.read(master, as_version=4)
    cells = []
    for cell in notebook.cells:
        tags = cell.metadata.pop("tags", [])
        if _SOLUTION.search(cell.source):
            blank = r"\1# Your code goes here.\n\1raise NotImplementedError"
            cell.source = _SOLUTION.sub(r"\2" if solutions else blank, cell.source)
            _mark(cell, f"answer-{cell.id}", solution=True)
        elif cell.cell_type == "code" and (checked := CHECK.search(cell.source)):
            _mark(cell, checked[1], grade=True, locked=True, points=1)
        elif cell.cell_type == "code" and "import check" in cell.source:
            _mark(cell, "setup", locked=True)
        if solutions or "rubric" not in tags:
            cells.append(cell)
        if "question" in tags and not solutions:
            cells.append(
                nbformat.v4.new_markdown_cell("*Your answer goes here.*", id=f"{cell.id}a")
            )
    notebook.cells = cells
    return notebook


def write_labs(folder: Path, *, solutions: bool) -> list[str]:
    """Write each lab that is not there yet, and say what was done."""
    texts = {
        f"{master.stem}{'_solutions' * solutions}.ipynb": nbformat.writes(
            make_copy(master, solutions=solutions)
        )
        + "\n"
        for master in masters()
    }
    return write_new(folder, texts)
