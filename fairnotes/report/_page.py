"""What a template notebook uses to get its data, show its results and store them."""

import os
import pickle
from collections.abc import Iterable, Mapping
from dataclasses import asdict
from functools import cached_property
from pathlib import Path
from typing import Any

import pandas as pd
from IPython.display import Markdown, display

from .._words import group_name, joined, quoted
from ..data import Dataset, load_dataset
from ..findings import Finding
from . import _results, _text
from ._settings import PRESETS

TABLE_VARIABLE = "FAIRNOTES_TABLE"
_MOST_ROWS = 60


def write(markdown: str, **values: object) -> None:
    """Show Markdown. The values that fill its `{fields}` stay plain text."""
    display(Markdown(markdown.format(**{k: _text.escape(v) for k, v in values.items()})))


def bullets(items: Iterable[object]) -> None:
    """Show a list. Findings that claim a difference are marked."""
    lines = [
        f"- <span class='detected'>{_text.escape(item)}</span>"
        if isinstance(item, Finding) and item.detected
        else f"- {_text.escape(item)}"
        for item in items
    ]
    display(Markdown("\n".join(lines)))


def show(table: pd.DataFrame, *, markdown_first: bool = False) -> None:
    """Show a table whose cells are ready to read."""
    if len(table):
        shown = table.head(_MOST_ROWS).map(group_name, na_action="ignore")
        display(Markdown(_text.table(shown, markdown_first=markdown_first)))
    if len(table) > _MOST_ROWS:
        write(f"These are the first {_MOST_ROWS} of {len(table):,} rows. The CSV has them all.")


class Page:
    """One section of the report whose folder is the working directory."""

    def __init__(self, section: str, dataset: str | None, preset: str) -> None:
        self._section, self._dataset = section, dataset
        self.preset = PRESETS[preset]
        self.results = _results.read(Path())
        self.attribute = joined([quoted(name) for name in self.results["data"]["sensitive"]])
        self.outcome: str = self.results["data"]["outcome"]
        self._stored: dict[str, Any] = {"findings": [], "tables": {}}
        if preset == "quick":
            write(
                "<div class='notice'>\n\nThis report used the **quick** preset, which has few "
                "splits and small models. Use the standard one before you rely on it.\n\n</div>"
            )

    @cached_property
    def data(self) -> Dataset:
        if self._dataset:
            return load_dataset(self._dataset)
        if TABLE_VARIABLE not in os.environ:
            raise ValueError(
                "This report was built from a Dataset in Python, and holds none of its rows. "
                "To run the notebook again, first set page.data to that Dataset."
            )
        data: Dataset = pickle.loads(Path(os.environ[TABLE_VARIABLE]).read_bytes())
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
        """The findings that an earlier section stored on these topics."""
        stored = self.results["sections"].get(section, {}).get("findings", [])
        return [Finding(**one) for one in stored if one["topic"] in topics]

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
