"""Write the chapters and the labs as pages."""

import ast
import re
import sys
import tempfile
from pathlib import Path
from typing import Any

from nbformat import NotebookNode

from fairnotes.course._copies import make_copy, masters
from fairnotes.report._kernel import Runner
from fairnotes.report._markdown import heading, write_page


def execute(chapter: Path, runner: Runner) -> NotebookNode:
    with tempfile.TemporaryDirectory() as scratch:
        return runner.run(chapter, cwd=Path(scratch))


def show_code(source: str) -> str | None:
    """A cell as nbdev's directives ask: `exports` shows it, and `export` hides it."""
    directives = re.findall(r"^#\| (\w+(?:: \w+)?)", source, re.M)
    if {"export", "hide", "default_exp"} & set(directives):
        return None
    if "echo: false" in directives:
        return ""
    code = re.sub(r"^#\|.*\n|  # type: ignore\[.*\]", "", source, flags=re.M)
    block = f"```python\n{_short_docstrings(code)}\n```"
    return f"::: {{.exported}}\n{block}\n:::" if "exports" in directives else block


def _short_docstrings(code: str) -> str:
    """Cut numpydoc docstrings to their first line. The API pages have the rest."""
    for node in ast.walk(ast.parse(code)):
        if isinstance(node, ast.FunctionDef | ast.ClassDef):
            text = ast.get_docstring(node, clean=False) or ""
            if "-----" in text:
                code = code.replace(text, text.partition("\n")[0])
    return code


def write_chapter(chapter: Path, folder: Path, runner: Runner) -> None:
    sys.stderr.write(f"Running chapter {chapter.stem}\n")
    folder.mkdir(exist_ok=True)
    notebook = execute(chapter, runner)
    title, subtitle = heading(notebook)
    number = int(chapter.stem[:2])
    fields: dict[str, Any] = {
        "title": f"{number}\u00a0\u00a0{title}" if number else title,
        "subtitle": subtitle,
    }
    write_page(notebook, folder / f"{chapter.stem}.qmd", show_code=show_code, **fields)


def write_labs(folder: Path) -> None:
    """The students' copies, not executed, so that no solution reaches the site."""
    folder.mkdir()
    for master in masters():
        notebook = make_copy(master, solutions=False)
        title, subtitle = heading(notebook)
        notebook.cells[
            0
        ].source += "\n\nTo work on it, get the notebook with `fairnotes labs DIR`."
        fields: dict[str, Any] = {"title": title, "subtitle": subtitle}
        write_page(notebook, folder / f"{master.stem}.qmd", show_code=show_code, **fields)
