"""The rules of the tree: layers, light imports, and modules that match their chapters."""

import ast
import importlib.util
import shutil
import subprocess
import sys
import tomllib

import nbformat
import pytest

from tools import export

LAYERS = [
    {"_words", "_arrays", "_runtime", "_display", "_walk", "_cache", "__version__"},
    {"groups", "inference", "_estimators", "_splits"},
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
def test_each_chapter_ends_in_exercises(chapter):  # building the site runs them
    assert nbformat.read(chapter, as_version=4).cells[-1].source.startswith("## Exercises")


def test_the_oldest_versions_that_we_test_are_those_that_we_declare():
    project = tomllib.loads((export.ROOT / "pyproject.toml").read_text("utf-8"))["project"]
    extras = [
        one
        for name, some in project["optional-dependencies"].items()
        for one in some
        if name != "dev"
    ]
    pinned = (export.ROOT / "constraints-oldest.txt").read_text("utf-8").splitlines()[1:]
    assert set(pinned) == {one.replace(">=", "==") for one in project["dependencies"] + extras}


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
