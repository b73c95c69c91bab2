"""A template that runs outside a build: its data from its parameters, and a place for results."""

import hashlib
import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from ..data import Dataset
from . import _results
from ._folder import is_report
from ._jobs import Job, job_for
from ._keys import ANALYSIS_KEYS, KEYS, TABLE_KEYS
from ._plan import is_file, job_from_keys


def job_from_parameters(parameters: Mapping[str, Any]) -> Job:
    """papermill's `-p` turns 2024 into a number, and leaves "sex, age" as one text."""
    keys = {
        key: value if isinstance(value, list | Mapping) else KEYS[key].parse(str(value))
        for key in TABLE_KEYS | ANALYSIS_KEYS
        if (value := parameters.get(key)) is not None
    }
    dataset, file = parameters.get("dataset"), parameters.get("file")
    if isinstance(dataset, Dataset):
        return job_for(dataset, None, **{key: keys[key] for key in keys.keys() & ANALYSIS_KEYS})
    if file is None and dataset is None:
        raise ValueError(
            "This notebook names no data, and a report holds no rows. In the cell of parameters, "
            "set dataset to a bundled dataset's name, to a table's path, or to your Dataset."
        )
    if file is None and not is_file(str(dataset), bool(keys.keys() & TABLE_KEYS)):
        return job_from_keys(keys | {"dataset": dataset})
    path = Path(str(dataset if file is None else file)).expanduser()
    moved = [Path(up, path.name) for up in ["..", "../.."] if is_report(Path(".."))]
    return job_from_keys(keys | {"file": next(filter(Path.is_file, [path, *moved]), path)})


def _identity(results: Mapping[str, Any]) -> str:
    """A short hash of all that decides the numbers."""
    keys = [*ANALYSIS_KEYS, "policies", "estimator"]
    settings = {key: results["settings"].get(key) for key in keys}
    told = json.dumps([results["data"], settings, results["seed"]], sort_keys=True)
    return hashlib.sha256(told.encode()).hexdigest()[:8]


def open_results(job: Job, folder: Path = Path()) -> tuple[Path, str]:
    """The folder whose `results.json` belongs to this job, and a note if it needs one.

    Results of other data or settings are never mixed with these, and never lost.
    """
    fresh, note = _results.header(job, job.source(None)), ""
    if (folder / "results.json").exists():
        earlier = _identity(_results.read(folder))
        if earlier == _identity(fresh):
            return folder, ""
        if is_report(folder.resolve().parent):
            note = "These are not the report's data or settings, so the results go into rerun."
            return open_results(job, folder / "rerun")[0], note
        aside = folder / f"earlier-{earlier}"
        while aside.exists():
            aside = aside.with_name(f"{aside.name}_")
        _results.move(folder, aside)
        note = f"Results of other data or settings were here. They are now in {aside.name}."
    folder.mkdir(exist_ok=True)
    _results.write(folder, fresh)
    return folder, note
