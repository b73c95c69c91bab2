"""What `analyse` returns."""

from collections.abc import Mapping
from dataclasses import dataclass
from html import escape
from importlib import import_module
from textwrap import fill
from typing import Any

import pandas as pd

from ...data import Dataset
from ...groups import column_names
from ...inference import GroupTestResult
from ...metrics import Audit
from ..errors import UnsuitableData
from ..words import WARNING, joined, quoted
from .comparison import Comparison
from .effect import Effect
from .policies import Policies
from .scores import ScoreAudit
from .selection import SelectionAudit


@dataclass(frozen=True, eq=False, repr=False)
class Analysis:
    """Every result on one table. A part that does not suit the data is None, with a note.

    Attributes
    ----------
    data : Dataset
        As a report sees it: without groups of fewer than ten people, or names of rare categories.
    groups : DataFrame
        Each ``group`` with its size ``n`` and its ``base_rate``.
    proxies : DataFrame
        From `find_proxies`.
    audit : Audit
        Of the existing decisions, if there are any.
    selection : mapping
        A `SelectionAudit` of them for each sensitive column, and for all together.
    scores : ScoreAudit
        Of the existing scores, if there are any.
    tests : mapping
        The four tests of whether the groups differ, by their functions' names. They share one 5%.
    effect : Effect
    models : Comparison
    policies : Policies
    notes : tuple of str
        Which groups, rows or parts were left out.
    answer : str
        Who is disadvantaged, by how much, and what closing the gap costs, in at most 90 words.

    Examples
    --------
    >>> import fairnotes as fn
    >>> result = fn.analyse(fn.make_example("boundary", random_state=0), preset="quick")
    >>> "“minority”" in result.answer
    True
    """

    data: Dataset
    groups: pd.DataFrame
    proxies: pd.DataFrame | None = None
    audit: Audit | None = None
    tests: Mapping[str, GroupTestResult] | None = None
    effect: Effect | None = None
    models: Comparison | None = None
    policies: Policies | None = None
    notes: tuple[str, ...] = ()
    selection: Mapping[str, SelectionAudit] | None = None
    scores: ScoreAudit | None = None

    def _summary(self) -> Any:
        findings, data = import_module("fairnotes.findings"), self.data
        attribute = joined([quoted(name) for name in column_names(data.sensitive)])
        summary, others = (
            import_module("fairnotes.findings._summary"),
            [self.audit, self.scores],
        )
        audited = summary.audit_lines(
            findings.describe(*(self.selection or {}).values()),
            findings.describe(*filter(None, others), outcome=data.outcome),
        )
        return summary.Summary(
            attribute, data.outcome, data.favourable, self.groups, self.policies, audited
        )

    @property
    def answer(self) -> str:
        return str(self._summary().answer())

    def plot(self) -> Any:
        """The summary's figure: whom each policy picks, and how often it is right."""
        if self.policies is None and self.selection:
            return list(self.selection.values())[-1].plot()
        if self.policies is None:
            raise UnsuitableData(f"There is nothing to draw. {self.notes[-1]}")
        plots = import_module("fairnotes.plots")
        return plots.plot_policies(self.policies, **self._summary().figure_options())

    def _warnings(self) -> list[str]:
        return [*(one for one in self.data.notes if one.startswith(WARNING)), *self.notes]

    def __repr__(self) -> str:
        summary = self._summary()
        parts = [fill(summary.answer(), 88)]
        if self.policies is not None:
            parts += [summary.choices().to_string(index=False), fill(summary.caption(), 88)]
        return "\n\n".join([*parts, *(fill(one, 88) for one in self._warnings())])

    def _repr_html_(self) -> str:
        summary = self._summary()
        question = f"Does {summary.attribute} matter in the table {quoted(self.data.name)}?"
        parts = [f"<p><strong>{escape(question)}</strong> {escape(summary.answer())}</p>"]
        if self.policies is not None:
            image, about = (part["image/png"] for part in self.plot()._repr_mimebundle_())
            parts += [
                summary.choices().to_html(index=False, border=0),
                f"<p><small>{escape(summary.caption())}</small></p>",
                f'<img src="data:image/png;base64,{image}" alt="{escape(about["alt"])}" '
                f'style="width: {about["width"]}px; max-width: 100%">',
            ]
        return "".join([*parts, *(f"<p>{escape(one)}</p>" for one in self._warnings())])
