"""Grade a folder of submissions with nbgrader, which restores the checks and runs each notebook."""

import os
import subprocess
import sys
import sysconfig
import tempfile
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import nbformat
import pandas as pd
from tqdm import tqdm

from ..report._results import not_a_formula
from ._copies import make_copy, masters

_CONFIG = """
c.ExecutePreprocessor.timeout = c.Execute.timeout = 600
c.ClearSolutions.enforce_metadata = False
"""


def _grade_id(cell: Any) -> str | None:
    mark = cell.metadata.get("nbgrader")
    return str(mark.get("grade_id")) if isinstance(mark, dict) else None


def _exercises(notebook: Any) -> list[str]:
    marks = [cell.metadata.get("nbgrader") for cell in notebook.cells]
    return [
        str(one.get("grade_id")) for one in marks if isinstance(one, dict) and one.get("grade")
    ]


def _tidy(notebook: Any, lab: Any) -> list[str]:
    """Leave each of the lab's marks on one cell, and no other mark. Name any added check.

    Of a cell's copies, the last keeps the mark. All of them still run.
    """
    ours = {_grade_id(cell): cell for cell in lab.cells if _grade_id(cell)}
    added = [name for name in dict.fromkeys(_exercises(notebook)) if name not in ours]
    for place, cell in reversed(list(enumerate(notebook.cells))):
        original = ours.pop(_grade_id(cell), None)
        cell.metadata = original.metadata if original else {}
        if "id" in cell:
            cell.id = f"cell-{place}"
    return added


def _passed(graded: Path) -> set[str | None]:
    """The checks that told the student "Correct". nbgrader would also fail one for a warning."""
    return {
        _grade_id(cell)
        for cell in nbformat.read(graded, as_version=4).cells
        if cell.get("execution_count")
        and not any(output.output_type == "error" for output in cell.outputs)
        and any("Correct: " in output.get("text", "") for output in cell.outputs)
    }


def _nbgrader(course: Path, *arguments: str) -> str:
    """Run one command. Return its last words if it fails, and else nothing."""
    env = {**os.environ, "JUPYTER_PREFER_ENV_PATH": "1", "TQDM_DISABLE": "1"}
    scripts = sysconfig.get_path("scripts")  # nbgrader runs alembic from the PATH
    env["PATH"] = os.pathsep.join([scripts, *os.get_exec_path()])
    command = [sys.executable, "-P", "-m", "nbgrader", *arguments]
    done = subprocess.run(command, cwd=course, env=env, capture_output=True)
    lines = done.stderr.decode(errors="replace").strip().splitlines()
    return " ".join(lines[-2:]) if done.returncode else ""


def _put(notebook: Any, folder: Path) -> None:
    folder.mkdir(parents=True)
    notebook.metadata["kernelspec"] = {"name": "python3", "display_name": "Python 3"}
    nbformat.write(notebook, folder / "lab.ipynb")


def _grade(path: Path, student: str, labs: dict[str, Any], course: Path) -> dict[str, Any]:
    try:
        notebook = nbformat.read(path, as_version=4)
    except (ValueError, OSError, AttributeError, nbformat.ValidationError):
        return {"note": "This file is not a notebook that can be opened."}
    found = set(_exercises(notebook))
    lab = max(labs, key=lambda name: len(found & set(_exercises(labs[name]))))
    if not found & set(_exercises(labs[lab])):
        return {"note": "This is not one of the labs, or all its checks were deleted."}
    if not (course / "source" / lab).exists():
        _put(labs[lab], course / "source" / lab)
        if problem := _nbgrader(course, "generate_assignment", lab):
            raise OSError(f"nbgrader could not prepare {lab}: {problem}")
    added = _tidy(notebook, labs[lab])
    _put(notebook, course / "submitted" / student / lab)
    if problem := _nbgrader(course, "autograde", lab, "--student", student):
        return {"lab": lab, "note": f"nbgrader could not run it: {problem}"}
    passed = _passed(course / "autograded" / student / lab / "lab.ipynb")
    missed = [name for name in _exercises(labs[lab]) if name not in passed]
    deleted = [name for name in missed if name not in found]
    notes = [f"The check of {', '.join(deleted)} was deleted."] * bool(deleted)
    notes += [
        f"The graded cell {', '.join(added)} is not the lab's, and earns nothing."
    ] * bool(added)
    total = len(_exercises(labs[lab]))
    return {
        "lab": lab,
        "points": total - len(missed),
        "out_of": total,
        "missed": " ".join(missed),
        "note": " ".join(notes),
    }


def grade(folder: Path, output: Path) -> pd.DataFrame:
    """Write a row for each notebook at any depth of the folder. The notebooks are not changed."""
    if not find_spec("nbgrader"):
        raise ValueError("Grading needs nbgrader. Install it with `pip install nbgrader`.")
    paths = sorted(
        path for path in folder.rglob("*.ipynb") if ".ipynb_checkpoints" not in path.parts
    )
    if not paths:
        raise ValueError(f"There is no notebook in {folder}.")
    if output.exists() or not output.parent.is_dir():
        raise ValueError(
            f"{output} exists already, or its folder does not. Name another with -o."
        )
    labs = {master.stem: make_copy(master, solutions=False) for master in masters()}
    with tempfile.TemporaryDirectory() as scratch:
        course = Path(scratch).resolve()
        (course / "nbgrader_config.py").write_text(_CONFIG)
        rows = [
            {"file": path.relative_to(folder).as_posix()} | _grade(path, f"s{i}", labs, course)
            for i, path in enumerate(tqdm(paths, desc="Grading"))
        ]
    table = pd.DataFrame(
        rows, columns=["file", "lab", "points", "out_of", "missed", "note"], dtype=object
    )
    table.map(not_a_formula).to_csv(output, index=False)
    return table
