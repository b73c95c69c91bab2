"""After some settings have changed, keep the pages and the steps that do not depend on them."""

import json
import shutil
import time
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

import nbformat
from papermill.translators import translate_parameters

from .._base.files import cache_folder
from . import _results
from ._folder import copy_files, untouched
from ._jobs import Job
from ._reuse import PAGE_KEYS, STORED, build_key, code_digest, mark_of
from ._sections import Section

_GOAL = {"criterion", "max_gap", "min_ratio", "costs", "lottery", "threshold", "policies"}
_CHOICE = {"sections", "template"}
# For each of our pages that can be kept, the settings that it never reads. A cut-off of scores
# changes the decisions, and so the data's hash.
UNREAD = {
    "data": _CHOICE | _GOAL,
    "selection": _CHOICE | _GOAL | {"about"},
    "decisions": _CHOICE | _GOAL | {"about"},
    "scores": _CHOICE | _GOAL | {"about"},
    "amounts": _CHOICE | _GOAL | {"about"},
    "comparable": _CHOICE | _GOAL | {"about"},
    "differences": _CHOICE | _GOAL | {"about"},
    "models": _CHOICE | _GOAL | {"about"},
    "costs": _CHOICE | {"about"},
    "hide": _CHOICE | {"about"},
}
_LONGEST = (
    30 * 24 * 3600
)  # seconds for which the steps of a report are kept after its last build


def page_keys(header: dict[str, Any], job: Job) -> dict[str, str]:
    """A hash of all that each page depends on. A user's template may depend on anything."""

    def key(page: Section) -> str:
        settings = header["settings"]
        read = {name: settings[name] for name in settings if name not in UNREAD[page.name]}
        return build_key(
            header | {"settings": read, "pages": None}, job, [page, *sources(page)]
        )

    def sources(page: Section) -> list[Section]:
        return [one for one in job.pages if one.name in (page.after or [])]

    return {
        page.name: key(page)
        for page in job.pages
        if page.name in UNREAD and all(one.is_ours for one in [page, *sources(page)])
    }


def reuse_pages(
    folder: Path, keys: dict[str, str], output: Path, parameters: Mapping[str, Any]
) -> list[str]:
    """Copy in the notebooks, tables and results of the pages whose keys are as before."""
    earlier = output / folder.name
    if f"{folder.name}/{PAGE_KEYS}" not in untouched(output, f"{folder.name}/", STORED):
        return []
    before = json.loads((earlier / PAGE_KEYS).read_text("utf-8"))
    kept = [name for name, key in keys.items() if before.get(name) == key]
    results, stored = _results.read(folder), _results.read(earlier)["sections"]
    for name in kept:
        if name in stored:
            results["sections"][name] = stored[name]
            tables = [_results.table_file(name, one) for one in stored[name]["tables"]]
            copy_files(tables, earlier, folder)
        if "skipped" not in stored.get(name, {}):
            notebook = nbformat.read(earlier / f"{name}.ipynb", as_version=4)
            _set_parameters(notebook, parameters)
            nbformat.write(notebook, folder / f"{name}.ipynb")
    _results.write(folder, results)
    return kept


def _set_parameters(notebook: nbformat.NotebookNode, parameters: Mapping[str, Any]) -> None:
    """So that, run by hand, it has the settings of the report in which it now lies."""
    given = notebook.metadata.setdefault("papermill", {}).get("parameters", {})
    now = {
        **parameters,
        **{name: given[name] for name in ["n_jobs", "section"] if name in given},
    }
    notebook.metadata["papermill"] = {"parameters": now}
    for cell in notebook.cells:
        if "injected-parameters" in cell.metadata.get("tags", []):
            cell.source = translate_parameters("python3", "python", now, "Parameters")


def steps_folder(output: Path, name: str) -> Path | None:
    """Where this report's steps are kept: not in the report, as loading them can run code.

    It starts empty for a new report, and with new software. None if the cache is read-only.
    """
    root, mark = cache_folder() / "steps", mark_of(output / name)
    folder = root / f"{mark}-{code_digest()[:16]}"
    for one in root.glob("*"):
        with suppress(OSError):  # another build has just removed it
            outdated = one != folder or not (output / name).exists()
            forgotten = one.stat().st_mtime < time.time() - _LONGEST
            if forgotten or (one.name.startswith(mark) and outdated):
                shutil.rmtree(one)
    try:
        root.mkdir(mode=0o700, parents=True, exist_ok=True)
        folder.mkdir(exist_ok=True)
        folder.touch()
    except OSError:
        return None
    return folder
