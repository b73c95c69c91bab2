"""Which reports to build. The command line and `settings.ini` share their keys."""

import configparser
import csv
import shlex
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from .._words import listing, suggest
from ..data._delimited import decode
from ..data._header import names_found
from ._jobs import Job, job_for, job_for_file

DEFAULT_DATASETS = ["compas", "adult", "bank", "german"]
_LISTS = ["sensitive", "drop", "categorical"]
TABLE_KEYS = ["target", "positive", *_LISTS, "protected", "decisions", "sheet", "decimal"]
_KEYS = ["dataset", "file", *TABLE_KEYS, "preset", "seed"]


@dataclass
class Plan:
    """The reports to build, and why the others could not be read."""

    jobs: list[Job] = field(default_factory=list)
    unread: dict[str, str] = field(default_factory=dict)

    def add(self, label: str, keys: Mapping[str, Any], *, section: str | None = None) -> None:
        try:
            self.jobs.append(_job(dict(keys), section))
        except (ValueError, OSError) as error:
            self.unread[label] = f"section [{section}]: {error}" if section else str(error)


def _job(keys: dict[str, Any], name: str | None) -> Job:
    run = {key: keys[key] for key in ("preset", "seed") if key in keys}
    options = {key: keys[key] for key in TABLE_KEYS if key in keys}
    if ("dataset" in keys) == ("file" in keys):
        raise ValueError("Say which data to use: either dataset = compas, or file = table.csv.")
    if "dataset" in keys:
        if options:
            raise ValueError(
                f"{listing(options)} cannot be set for the bundled dataset {keys['dataset']!r}, "
                "only for a file of your own."
            )
        return job_for(keys["dataset"], name, **run)
    for key, meaning in [("target", "the outcome"), ("sensitive", "the groups")]:
        if key not in options:
            how = f"{key} = COLUMN" if name else f"--{key} COLUMN"
            raise ValueError(f"Name the column that holds {meaning}, with {how}.")
    if "protected" in options:
        options["protected"] = _rules(options["protected"], options["sensitive"])
    return job_for_file(Path(keys["file"]), options, name, **run)


def _rules(lines: list[str], sensitive: list[str]) -> str | dict[str, str]:
    """One bare rule, or lines such as `age: <=25`."""
    rules = {}
    for line in lines:
        cuts = [i for i, char in enumerate(line) if char == ":"]
        cut = next((i for i in cuts if names_found([line[:i]], sensitive)), None)
        if cut is None and len(lines) == 1:
            return line
        if cut is None or line[:cut].strip() in rules:
            raise ValueError(
                f"The rule {line!r} needs a sensitive column of its own, as in "
                f"'{sensitive[0]}: <=25'."
            )
        rules[line[:cut].strip()] = line[cut + 1 :].strip()
    return rules


def read_settings(path: Path, **overrides: Any) -> Plan:
    """A report for each section of a settings file. `overrides` win over the file."""
    # DEFAULT is read as a section like any other, so that we can tell which keys come from it.
    parser = configparser.ConfigParser(interpolation=None, default_section="\0")
    try:
        parser.read_string(decode(path.read_bytes(), []), source=path.name)
    except (configparser.Error, ValueError) as error:
        raise ValueError(f"{path.name} cannot be read: {error}") from None
    sections = {name: _parse(name, parser[name], path) for name in parser.sections()}
    defaults, plan = sections.pop("DEFAULT", {}), Plan()
    if not sections:
        raise ValueError(f"{path.name} names no report. Add [compas] with dataset = compas.")
    for name, keys in sections.items():
        unused = ["file", *TABLE_KEYS] if "dataset" in keys else ["dataset"] * ("file" in keys)
        inherited = {key: value for key, value in defaults.items() if key not in unused}
        merged = {
            key: value for key, value in (inherited | keys).items() if value not in ("", [])
        }
        plan.add(name, merged | overrides, section=name)
    return plan


def _parse(name: str, section: Mapping[str, str], path: Path) -> dict[str, Any]:
    keys: dict[str, Any] = {}
    for key, text in section.items():
        lines = [_unquote(line) for line in text.splitlines() if line.strip()]
        if key not in _KEYS:
            raise ValueError(
                f"{path.name}, section [{name}]: There is no key {key!r}.{suggest(key, _KEYS)} "
                f"The keys are {listing(_KEYS, most=20)}."
            )
        if key in _LISTS and "\n" not in text:
            keys[key] = [one.strip() for one in next(csv.reader([text], skipinitialspace=True))]
        elif key in (*_LISTS, "protected"):
            keys[key] = lines
        elif key == "file" and text:
            keys[key] = path.parent / Path(_unquote(text)).expanduser()
        else:
            keys[key] = int(text) if key == "seed" and text.isdecimal() else _unquote(text)
    return keys


def _unquote(text: str) -> str:
    text = text.strip()
    return text[1:-1] if len(text) > 1 and text[0] == text[-1] and text[0] in "\"'" else text


def command(source: str | Mapping[str, Any], preset: str, seed: int) -> str:
    """The command that builds a report again, from the folder that holds its file."""
    words = [source] if isinstance(source, str) else [Path(source["file"]).name]
    for key, value in ({} if isinstance(source, str) else source).items():
        if isinstance(value, Mapping):
            value = [f"{column}: {rule}" for column, rule in value.items()]
        for one in [] if key == "file" else value if isinstance(value, list) else [value]:
            words += [f"--{key}={one}"] if one.startswith("-") else [f"--{key}", one]
    return shlex.join(["fairnotes", "report", *words, "--preset", preset, "--seed", str(seed)])
