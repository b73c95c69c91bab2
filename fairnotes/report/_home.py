"""The home page: the reports side by side."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import nbformat

from .. import plots
from . import _results, _text
from ._markdown import write_page
from ._overview import side_by_side
from ._sheet import Sheet


class _Home(Sheet):
    """Collects what a notebook would display, because this page is not worth a kernel."""

    def __init__(self) -> None:
        self.outputs: list[Any] = []

    def _add(self, data: Mapping[str, str], about: Mapping[str, Any]) -> None:
        self.outputs.append(nbformat.v4.new_output("display_data", data, metadata=about))

    def _markdown(self, text: str) -> None:
        self._add({"text/markdown": text}, {})

    def show(self, thing: Any) -> None:
        self._add(*thing._repr_mimebundle_())


def write_home(project: Path, folders: Sequence[str], failed: Sequence[str], pdf: bool) -> None:
    reports, page = {folder: _results.read(project / folder) for folder in folders}, _Home()
    for title in failed:
        page.notice("The report on {title} could not be built.", title=title)
    if any(results["settings"]["preset"] == "quick" for results in reports.values()):
        page.notice("The **quick** preset was used here. It detects less.")
    page._markdown(_text.table(side_by_side(reports, pdf=pdf), markdown_first=True))
    if compared := [one for one in reports.values() if _results.ran(one, "models")]:
        comparisons = {one["title"]: _results.stored_comparison(one) for one in compared}
        page.show(plots.plot_discrimination(comparisons))
    write_page(
        nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(outputs=page.outputs)]),
        project / "index.qmd",
        title="Reports",
        subtitle="Does a sensitive attribute matter in these tables, and what does it cost each "
        "group to ignore it, to use it or to hide it?",
    )
