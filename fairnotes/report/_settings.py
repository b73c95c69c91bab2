"""Which reports to build and how: presets, and `settings.ini`."""

import configparser
import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from .._runtime import check_choice, check_whole
from .._words import listing, suggest
from ..data import Dataset, load_dataset
from ..data._bundled import title

DEFAULT_DATASETS = ["compas", "adult", "bank", "german"]
_KEYS = ["dataset", "preset", "seed"]
_RESERVED = {"index", "figures", "site-libs", "chapters", "docs", "api", "fairnotes"}


@dataclass(frozen=True)
class Preset:
    """How much work a report does."""

    n_repeats: int
    n_trees: int
    study_repeats: int
    study_grids: dict[str, Any] | None  # None is the paper's


def _grids(rlr: list[float], lfr: list[float]) -> dict[str, Any]:
    weights = {"rlr": {"fairness_weight": rlr}, "lfr": {"fairness_weight": lfr}}
    return {"lr": None, "fnb": None, **weights}


PRESETS = {
    "quick": Preset(5, 30, study_repeats=2, study_grids=_grids([3], [0, 1])),
    "standard": Preset(
        10, 100, study_repeats=3, study_grids=_grids([0, 1, 3], [0, 0.1, 0.5, 1, 5])
    ),
    "paper": Preset(30, 100, study_repeats=5, study_grids=None),
}


@dataclass(frozen=True, eq=False)
class Job:
    """One dataset's report. `bundled` is the dataset's name, if fairnotes knows it by one."""

    name: str
    data: Dataset
    bundled: str | None
    preset: str
    seed: int

    def __post_init__(self) -> None:
        check_choice("preset", self.preset, PRESETS)
        check_whole("seed", self.seed, least=0)

    @property
    def title(self) -> str:
        return title(self.name) if self.name == self.bundled else self.name

    @property
    def folder(self) -> str:
        """The name, in a form that is safe as a folder and in a link."""
        letters = unicodedata.normalize("NFKD", self.name).encode("ascii", "ignore").decode()
        slug = "-".join(re.findall("[a-z0-9]+", letters.lower()))[:60] or "table"
        return f"{slug}-report" if slug in _RESERVED else slug


def make_job(
    source: str | Dataset, name: str | None = None, *, preset: str = "standard", seed: int = 0
) -> Job:
    if isinstance(source, Dataset):
        return Job(name or source.name, source, None, preset, seed)
    if not isinstance(source, str):
        raise TypeError(
            f"A report needs a dataset's name or a Dataset, not a {type(source).__name__}. "
            "read_table makes a Dataset of your own table."
        )
    return Job(name or source, load_dataset(source), source, preset, seed)


def check_jobs(jobs: Sequence[Job]) -> None:
    if not jobs:
        raise ValueError("There is nothing to report on. Name at least one dataset.")
    taken: dict[str, str] = {}
    for job in jobs:
        if job.folder in taken:
            raise ValueError(
                f"The reports {taken[job.folder]!r} and {job.name!r} would share the folder "
                f"{job.folder!r}. Give them different names."
            )
        taken[job.folder] = job.name


def read_settings(path: Path, **overrides: Any) -> list[Job]:
    """A job for each section of a settings file. `overrides` win over the file."""
    parser = configparser.ConfigParser(interpolation=None)
    try:
        parser.read_string(path.read_text(encoding="utf-8-sig"), source=path.name)
    except (configparser.Error, UnicodeDecodeError) as error:
        raise ValueError(f"{path.name} cannot be read: {error}") from None
    if not parser.sections():
        raise ValueError(f"{path.name} names no report. Add [compas] with dataset = compas.")
    jobs = []
    for name in parser.sections():
        try:
            jobs.append(_job(name, dict(parser[name]), overrides))
        except ValueError as error:
            raise ValueError(f"{path.name}, section [{name}]: {error}") from None
    return jobs


def _job(name: str, keys: dict[str, Any], overrides: dict[str, Any]) -> Job:
    for key in keys:
        if key not in _KEYS:
            raise ValueError(
                f"There is no key {key!r}.{suggest(key, _KEYS)} The keys are {listing(_KEYS)}."
            )
    if "dataset" not in keys:
        raise ValueError("Say which data to use, as in dataset = compas.")
    if keys.get("seed", "").isdecimal():
        keys["seed"] = int(keys["seed"])
    return make_job(keys.pop("dataset"), name, **(keys | overrides))
