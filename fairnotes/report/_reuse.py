"""Take a dataset's results from the previous build, if nothing that they depend on has changed."""

import hashlib
import json
import shutil
from functools import cache
from importlib.metadata import version
from pathlib import Path
from typing import Any

from ._folder import untouched
from ._jobs import Job

PACKAGE = Path(__file__).parents[1]
_KEY = ".fairnotes-key"


def source_files(package: Path) -> list[str]:
    """Every file of the package, at any depth, but what Python and editors leave behind."""
    found = (path.relative_to(package) for path in package.rglob("*") if path.is_file())
    return sorted(
        path.as_posix()
        for path in found
        if not any(part.startswith((".", "__pycache__", "_modidx")) for part in path.parts)
    )


@cache
def code_digest() -> str:
    """A hash of the code that computes. In a clone, the version number stays while that changes."""
    digest = hashlib.sha256()
    for name in source_files(PACKAGE):
        content = (PACKAGE / name).read_bytes().replace(b"\r\n", b"\n")
        digest.update(name.encode() + hashlib.sha256(content).digest())
    for library in ["numpy", "pandas", "scipy", "scikit-learn"]:
        digest.update(version(library).encode())
    return digest.hexdigest()


def build_key(header: dict[str, Any], job: Job) -> str:
    """A hash of a new `results.json`, which has the data's hash and the settings, and the rest."""
    types = [repr(dtype) for dtype in job.data.X.dtypes]
    orders = [list(map(str, getattr(dtype, "categories", []))) for dtype in job.data.X.dtypes]
    templates = [hashlib.sha256(page.path.read_bytes()).hexdigest() for page in job.pages]
    told = json.dumps([header, job.data.notes, types, orders, templates, code_digest()])
    return hashlib.sha256(told.encode()).hexdigest()


def mark_complete(folder: Path, key: str) -> None:
    (folder / _KEY).write_text(key, "utf-8")


def reuse(folder: Path, key: str, output: Path) -> bool:
    """Copy in the notebooks and results of an earlier build with this key, finished or not."""
    output = output.resolve()
    for ending in ["", "-partial", "-notebooks"]:
        site = output.with_name(output.name + ending)
        names = untouched(site, f"{folder.name}/", (_KEY, ".ipynb", ".json", ".csv"))
        if f"{folder.name}/{_KEY}" in names and (site / folder.name / _KEY).read_text() == key:
            for name in names:
                (folder.parent / name).parent.mkdir(exist_ok=True)
                shutil.copyfile(site / name, folder.parent / name)
            return True
    return False
