"""Take a dataset's results from the previous build, if nothing that they depend on has changed."""

import hashlib
import json
import os
import re
import shutil
from collections.abc import Sequence
from functools import cache
from importlib.metadata import version
from pathlib import Path
from typing import Any

from .._base.files import cache_folder
from . import _results
from ._folder import copy_files, digests, files_in, locked, made_files, untouched
from ._jobs import Job, Options
from ._plan import Plan
from ._sections import Section

PACKAGE = Path(__file__).parents[1]
_KEY, _SEAL = ".fairnotes-key", ".fairnotes-seal"
PAGE_KEYS = ".fairnotes-pages.json"
STORED = (_KEY, ".ipynb", ".json", ".csv")  # the files from which a report's pages are made


def source_files(package: Path) -> list[str]:
    """Every file of the package, at any depth, but what Python and editors leave behind."""
    left_behind = re.compile(r"(^|/)(\.|__pycache__|_modidx)")
    return [name for name in files_in(package) if not left_behind.search(name)]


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


def build_key(header: dict[str, Any], job: Job, pages: Sequence[Section] | None = None) -> str:
    """A hash of a new `results.json`, which has the data's hash and the settings, and the rest."""
    pages = job.pages if pages is None else pages
    types = [repr(dtype) for dtype in job.data.X.dtypes]
    orders = [list(map(str, getattr(dtype, "categories", []))) for dtype in job.data.X.dtypes]
    templates = [hashlib.sha256(page.path.read_bytes()).hexdigest() for page in pages]
    told = [header, job.admitted.data.notes, types, orders, templates, code_digest()]
    return hashlib.sha256(json.dumps(told).encode()).hexdigest()


def mark_complete(folder: Path, key: str, page_keys: dict[str, str]) -> None:
    (folder / PAGE_KEYS).write_text(json.dumps(page_keys), "utf-8")
    (folder / _KEY).write_text(key, "utf-8")


def key_of(folder: Path) -> str:
    """The key of a complete report; empty for any other folder."""
    return (folder / _KEY).read_text("utf-8") if (folder / _KEY).is_file() else ""


def _summed(files: dict[str, str]) -> str:
    listed = sorted((name, digest) for name, digest in files.items() if name != _SEAL)
    return hashlib.sha256(json.dumps(listed).encode()).hexdigest()


def seal(site: Path, folders: list[str]) -> None:
    """Record that these very files were rendered together, from these reports in this order."""
    (site / _SEAL).write_text(json.dumps([folders, _summed(digests(site))]), "utf-8")


def is_current(plan: Plan, output: Path, how: Options) -> bool:
    """Whether the folder holds, untouched, just what this build would put there."""
    if plan.unread or not how.render or not (output / _SEAL).is_file():
        return False
    with locked(output):
        if _SEAL not in untouched(output, "", ("",)):
            return False
        made, ours = made_files(output), [job.folder for job in plan.jobs]
        folders, summed = json.loads((output / _SEAL).read_text("utf-8"))
        reordered = folders != ours and set(folders) == set(ours)
        return (
            summed == _summed(made)
            and not reordered
            and all(f"{folder}/report.pdf" in made for folder in ours if how.pdf)
            and all(
                key_of(output / job.folder)
                == build_key(_results.header(job, job.source(output)), job)
                for job in plan.jobs
            )
        )


def places_aside(output: Path, kind: str) -> list[Path]:
    """Where unfinished work may go: beside the folder, unless that is another disk; or inside."""
    output = output.resolve()
    beside = [output.with_name(f"{output.name}-{kind}")] if output.name else []
    return [*([] if os.path.ismount(output) else beside), output / f"_{kind}"]


def mark_of(place: Path) -> str:
    return hashlib.sha256(bytes(place.resolve())).hexdigest()[:16]


def stash_of(output: Path) -> Path:
    """Where complete reports wait that could not be put into this folder."""
    return cache_folder() / "unfinished" / mark_of(output)


def stash(project: Path, output: Path) -> list[str]:
    """Move the complete reports to where the next build finds them, and name them."""
    saved, place = [], stash_of(output)
    for folder in sorted(one for one in project.iterdir() if key_of(one)):
        try:
            place.mkdir(mode=0o700, parents=True, exist_ok=True)
            shutil.rmtree(place / folder.name, ignore_errors=True)
            shutil.move(folder, place / folder.name)
            saved.append(folder.name)
        except OSError:
            shutil.rmtree(place / folder.name, ignore_errors=True)
    return saved


def reuse(folder: Path, key: str, output: Path) -> bool:
    """Copy in the notebooks and results of an earlier build with this key, finished or not."""
    sites = [output, *places_aside(output, "partial"), *places_aside(output, "notebooks")]
    for site in [*sites, stash_of(output)]:
        if key_of(site / folder.name) != key:
            continue
        start = f"{folder.name}/"
        stored = [start + one for one in files_in(site / start) if one.endswith(STORED)]
        if names := untouched(site, start, STORED) if site in sites else stored:
            copy_files(names, site, folder.parent)
            return True
    return False
