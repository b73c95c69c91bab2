"""What a template notebook uses to get its data, show its results and store them."""

import os
import pickle
from collections.abc import Iterable, Mapping
from dataclasses import asdict, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import pandas as pd
from IPython.display import Markdown, display

from .._core.words import group_name, joined, quoted
from ..data import Dataset, load_dataset, read_table
from ..findings import Finding
from . import _results, _scope, _text
from ._cluster import SCHEDULER_VARIABLE, use_cluster
from ._presets import PRESETS

TABLE_VARIABLE = "FAIRNOTES_TABLE"
_MOST_ROWS = 60


def write(markdown: str, **values: object) -> None:
    """Show Markdown. The values that fill its `{fields}` stay plain text."""
    display(Markdown(markdown.format(**{k: _text.escape(v) for k, v in values.items()})))


def notice(markdown: str, **values: object) -> None:
    write(f"<div class='notice'>\n\n{markdown}\n\n</div>", **values)


def bullets(items: Iterable[object]) -> None:
    """Show a list. Findings that claim a difference are marked."""
    lines = [
        f"- <span class='detected'>{_text.escape(item)}</span>"
        if isinstance(item, Finding) and item.detected
        else f"- {_text.escape(item)}"
        for item in items
    ]
    if lines:
        display(Markdown("\n".join(lines)))


def show(table: pd.DataFrame, *, markdown_first: bool = False) -> None:
    """Show a table whose cells are ready to read."""
    if len(table):
        shown = table.head(_MOST_ROWS).map(group_name, na_action="ignore")
        display(Markdown(_text.table(shown, markdown_first=markdown_first)))
    if len(table) > _MOST_ROWS:
        write(f"These are the first {_MOST_ROWS} of {len(table):,} rows. The CSV has them all.")


def _read_again(dataset: str | Mapping[str, Any]) -> Dataset:
    if isinstance(dataset, str):
        return load_dataset(dataset)
    options, file = dict(dataset), Path(dataset["file"])
    del options["file"]
    for path in [file, Path("..", file.name), Path("../..", file.name)]:
        if path.is_file():
            return read_table(path, **options)
    raise ValueError(
        f"The report holds no rows, and {file.name} was not found. Put it beside the report's "
        "folder, or give its path in the cell of parameters."
    )


class Page:
    """One section of the report whose folder is the working directory."""

    def __init__(
        self, section: str, dataset: str | Mapping[str, Any] | None, preset: str, seed: int
    ) -> None:
        self._section, self._dataset, self._seed = section, dataset, seed
        self.preset = PRESETS[preset]
        self.results = _results.read(Path())
        self.attribute = joined([quoted(name) for name in self.results["data"]["sensitive"]])
        self.outcome: str = self.results["data"]["outcome"]
        self._stored: dict[str, Any] = {"findings": [], "tables": {}}
        if address := os.environ.get(SCHEDULER_VARIABLE):
            use_cluster(address)
        if preset == "quick":
            notice(
                "This report used the **quick** preset, which has few splits and small models. "
                "Use the standard one before you rely on it."
            )

    @cached_property
    def table(self) -> Dataset:
        """Every row: handed over by the build, or read again when the notebook is run by hand."""
        if TABLE_VARIABLE in os.environ:
            handed: Dataset = pickle.loads(Path(os.environ[TABLE_VARIABLE]).read_bytes())
            return handed
        if self._dataset is None:
            raise ValueError(
                "This report was built from a Dataset in Python, and holds none of its rows. "
                "To run the notebook again, first set page.table to that Dataset."
            )
        data = _read_again(self._dataset)
        if _results.fingerprint(data) != self.results["data"]["sha256"]:
            raise ValueError(
                "The table has changed since this report was built. Build a new one."
            )
        return data

    def groups(self) -> Dataset:
        """All rows of the groups that are large enough to compare."""
        return _scope.comparable(self.table)

    def sample(self) -> Dataset:
        """The same, cut down for the slow analyses if need be. The page then says so."""
        whole = self.groups()
        data = _scope.sample(whole, self._seed)
        if len(data.X) < len(whole.X):
            self._stored["sampled_rows"] = len(data.X)
            notice(
                "This analysis uses a random sample of {some} of the {all} rows.",
                some=f"{len(data.X):,}",
                all=f"{len(whole.X):,}",
            )
        return data

    def keep(self, settings: Mapping[str, Any] | None = None, **tables: pd.DataFrame) -> None:
        """Store tables as CSV files and in `results.json`."""
        for name, table in tables.items():
            path = Path("tables") / f"{self._section}-{name}.csv"
            self._stored["tables"][name] = _results.store_table(path, table)
        if settings:
            self._stored["settings"] = dict(settings)
        self._save()

    def report(self, findings: Iterable[Finding], *topics: str) -> None:
        """Show and store the findings on these topics, or all of them."""
        chosen = [one for one in findings if not topics or one.topic in topics]
        self._stored["findings"] += map(asdict, chosen)
        self._save()
        bullets(chosen)

    def recall(self, section: str, *topics: str) -> list[Finding]:
        """The findings that an earlier section stored on these topics, in their brief form."""
        stored = self.results["sections"].get(section, {}).get("findings", [])
        found = [Finding(**one) for one in stored if one["topic"] in topics]
        return [replace(one, text=one.brief or one.text) for one in found]

    def downloads(self) -> None:
        """Link to this section's tables and notebook."""
        links = [
            f"[{name.replace('_', ' ')}](tables/{self._section}-{name}.csv)"
            for name in self._stored["tables"]
        ]
        tables = f"Tables as CSV: {', '.join(links)}. " if links else ""
        notebook = f"<a href='{self._section}.ipynb' download>executed notebook</a>"
        write(f"<div class='downloads'>\n\n{tables}The {notebook} holds the code.\n\n</div>")

    def _save(self) -> None:
        self.results["sections"][self._section] = self._stored
        _results.write(Path(), self.results)
