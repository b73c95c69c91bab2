"""Run the chapters, and write them as pages."""

import ast
import re
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from joblib import cpu_count
from nbformat import NotebookNode

from fairnotes.report._kernel import Runner
from fairnotes.report._markdown import heading, write_page

from .export import chapters


def execute(chapter: Path, runner: Runner) -> NotebookNode:
    with tempfile.TemporaryDirectory() as scratch:
        return runner.run(chapter, cwd=Path(scratch), environment={"OMP_NUM_THREADS": "1"})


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


def write_chapters(folder: Path) -> None:
    folder.mkdir()
    runner = Runner()

    def write(chapter: Path) -> None:
        sys.stderr.write(f"Running chapter {chapter.stem}\n")
        notebook = execute(chapter, runner)
        title, subtitle = heading(notebook)
        fields = {"title": f"{int(chapter.stem[:2])}\u00a0\u00a0{title}", "subtitle": subtitle}
        write_page(notebook, folder / f"{chapter.stem}.qmd", show_code=show_code, **fields)

    with ThreadPoolExecutor(min(4, cpu_count())) as pool:
        try:
            list(pool.map(write, chapters()))
        finally:
            runner.stop()
