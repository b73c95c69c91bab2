"""The rules of the tree: layers, light imports, chapters and examples that run."""

import ast
import doctest
import importlib.util
import shutil
import subprocess
import sys

import pytest

from fairnotes.report._kernel import Runner
from tools import api, export
from tools.chapters import execute

LAYERS = [
    {"_words", "_arrays", "_runtime", "_display", "_walk", "_cache", "__version__"},
    {"groups", "inference", "_estimators"},
    {"data", "examples", "encoding", "metrics", "neighbours"},
    {"distributions", "complexity", "split", "prototypes", "lfr", "_binary"},
    {"baselines", "comparison", "proxies", "probes", "certificate"},
    {"study"},
    {"plots", "lfr_plots", "findings", "_canvas", "_sketches"},
    {"report", "course", "cli", "__init__", "__main__"},
]
LAYER = {name: level for level, names in enumerate(LAYERS) for name in names}


def imported(path):
    """The top-level parts of fairnotes that a file imports."""
    package = ".".join(path.relative_to(export.ROOT).parts[:-1])
    for node in ast.walk(ast.parse(path.read_text("utf-8"))):
        if isinstance(node, ast.ImportFrom):
            module = importlib.util.resolve_name(
                "." * node.level + (node.module or ""), package
            )
            names = [f"{module}.{alias.name}" for alias in node.names]
        else:
            names = [alias.name for alias in node.names] if isinstance(node, ast.Import) else []
        yield from (name.split(".")[1] for name in names if name.startswith("fairnotes."))


def test_imports_never_go_up_a_layer():
    package = export.ROOT / "fairnotes"
    for path in set(package.rglob("*.py")) - {package / "_modidx.py"}:
        own = path.relative_to(package).parts[0].removesuffix(".py")
        assert [name for name in imported(path) if LAYER[name] > LAYER[own]] == [], path


def test_importing_the_package_is_light():
    code = "import sys, fairnotes; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"matplotlib", "papermill", "IPython", "nbdev", "fastcore"} & set(loaded)


def test_the_templates_do_not_pay_for_the_builders_imports():
    code = "import sys, fairnotes.report._page; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"papermill", "nbformat", "distributed"} & set(loaded)


@pytest.mark.parametrize("chapter", export.chapters(), ids=lambda path: path.stem)
def test_each_chapter_runs(chapter):
    cells = execute(chapter, Runner()).cells
    assert all(cell.execution_count for cell in cells if cell.cell_type == "code")
    assert cells[-1].source.startswith("## Exercises")


@pytest.mark.parametrize("name", api.public_objects())
def test_each_public_object_is_documented_and_its_example_runs(name):
    thing = api.public_objects()[name]
    assert thing.__doc__
    for example in doctest.DocTestFinder().find(thing):
        assert doctest.DocTestRunner().run(example).failed == 0


def test_the_sync_check_sees_edits_and_orphans(tmp_path):
    for folder in ("nbs", "fairnotes"):
        shutil.copytree(export.ROOT / folder, tmp_path / folder)
    shutil.copy(export.ROOT / "pyproject.toml", tmp_path)
    module = tmp_path / "fairnotes" / "split.py"
    shutil.copy(module, module.with_name("orphan.py"))
    module.write_text(module.read_text("utf-8") + "# an edit\n", "utf-8")
    orphan, edited = export.problems(tmp_path)
    assert "orphan.py has no chapter" in orphan
    assert "split.py differs" in edited
