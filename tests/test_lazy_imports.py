"""The package loads its names on first use. What must hold at the start needs a new interpreter."""

import ast
import inspect
import subprocess
import sys
from pathlib import Path

import pytest
import sklearn
from packaging.version import Version

import fairnotes as fn
from fairnotes import report
from tools.export import ROOT

HEAVY = {"sklearn", "scipy", "pandas", "numpy"}


def in_a_new_interpreter(code, *arguments):
    return subprocess.check_output([sys.executable, "-c", code, *arguments], text=True)


@pytest.mark.parametrize("words", ["--help", "--version", "report --help", "audit --help"])
def test_help_imports_no_scientific_library(words):
    code = """
import contextlib, sys
from fairnotes.cli import main
with contextlib.suppress(SystemExit):
    main(sys.argv[1:])
print(*sys.modules)
"""
    *printed, modules = in_a_new_interpreter(code, *words.split()).splitlines()
    assert "fairnotes" in printed[0]
    assert not HEAVY & set(modules.split())


@pytest.mark.parametrize("package", [fn, report])
def test_type_checkers_see_the_names_that_programs_get(package):
    [block] = [
        node for node in ast.parse(inspect.getsource(package)).body if isinstance(node, ast.If)
    ]
    imported = {line.module: [alias.name for alias in line.names] for line in block.body}
    assert imported == package._HOMES
    assert {name for names in imported.values() for name in names} <= set(package.__all__)
    assert all(getattr(package, name).__name__ == name for name in package.__all__)


def test_names_are_listed_before_they_are_loaded():
    code = """
import sys, fairnotes as fn
assert {*fn.__all__, "metrics", "plots"} <= set(dir(fn))
assert not hasattr(fn, "nothing") and not hasattr(fn, "__main__")
assert "numpy" not in sys.modules
"""
    in_a_new_interpreter(code)


@pytest.mark.slow
def test_submodules_and_a_star_import_work_at_once():
    code = """
import inspect, fairnotes as fn
assert fn.metrics.audit is fn.audit
assert "def " in inspect.getsource(fn.study) and fn.study.METHODS  # an old name hides no module
assert fn.study.Study is fn.Study
from fairnotes import *
assert analyse is fn.analyse
"""
    in_a_new_interpreter(code)


@pytest.mark.slow
@pytest.mark.parametrize("release", [".", "v0_2", "v0_3"])
def test_a_released_pickle_can_be_the_first_to_import_the_package(release):
    archives = {
        Version(path.stem.split("-")[-1]): path
        for path in Path(ROOT, "tests", "released", release).glob("pickles-*.zip")
    }
    made_with = max(version for version in archives if version <= Version(sklearn.__version__))
    code = """
import pickle, sys, warnings, zipfile
warnings.simplefilter("ignore")
archive = zipfile.ZipFile(sys.argv[1])
names = [name for name in archive.namelist() if name.endswith(".pickle")]
assert "fairnotes" not in sys.modules
print(len([pickle.loads(archive.read(name)) for name in names]))
"""
    assert int(in_a_new_interpreter(code, str(archives[made_with]))) > 5


@pytest.mark.slow
def test_every_old_name_is_found_as_a_pickle_asks_for_it():
    code = """
import pickle
from fairnotes._base.aliases import ALIASES
for old, new, names in ALIASES:
    for name in names.split():
        found = pickle.loads(f"cfairnotes.{old}\\n{name.split('=')[0]}\\n.".encode())
        assert found.__name__ == name.split("=")[-1]
"""
    in_a_new_interpreter(code)
