"""What `attribute_effect` returns."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from ..display import Displayed
from ..words import named

_COLUMNS = ["group", "reference", "raw_difference", "difference", "low", "high", "overlap"]
_PVALUES = ["pvalue", "pvalue_cancelling"]


@dataclass(frozen=True, eq=False, repr=False)
class Effect(Displayed):
    """What the group tells about the outcome, beyond the other columns.

    Attributes
    ----------
    table : DataFrame
        A row for each ``group`` but the ``reference``. ``raw_difference`` is the group's base
        rate minus the reference's. ``difference`` is the same among people who are alike in the
        other columns, with its 95% interval (``low``, ``high``) and its ``pvalue``.
        ``pvalue_cancelling`` is for differences that change sign from one kind of person to the
        next. ``overlap`` is 1 if the other columns say nothing of the group, and 0 if they give
        it away. Below 0.02 nothing can be told, and the row has NaN.
    pvalue : float
        For any effect at all: the least of the table's p-values, times their number.
    notes : tuple of str
        Why a row has NaN.

    Examples
    --------
    >>> import fairnotes as fn
    >>> data = fn.make_example("boundary", random_state=0)
    >>> fn.attribute_effect(data, random_state=0).table["group"].tolist()
    ['minority']
    """

    table: pd.DataFrame
    pvalue: float
    notes: tuple[str, ...] = ()

    _figure = "plot_effect"

    @classmethod
    def _of(cls, rows: list[dict[str, Any]]) -> "Effect":
        """The result that has these rows in its table."""
        table = pd.DataFrame(rows, columns=[*_COLUMNS, *_PVALUES])
        pvalues = table[_PVALUES].dropna().to_numpy()
        notes = [
            f"Nothing can be told about {named(row.group)}: "
            + (
                f"together with {named(row.reference)} it has under five people with one outcome."
                if pd.isna(row.overlap)
                else f"too few of its people resemble anyone in {named(row.reference)}."
            )
            for row in table[table["pvalue"].isna()].itertuples()
        ]
        pvalue = min(1.0, pvalues.size * pvalues.min()) if pvalues.size else np.nan
        return cls(table, float(pvalue), tuple(notes))

    def _tables(self) -> dict[str, pd.DataFrame]:
        title = f"Differences in the outcome; for any effect, p = {self.pvalue:.3g}"
        notes = {"Notes": pd.DataFrame({"note": self.notes})} if self.notes else {}
        return {title: self.table.sort_values("pvalue", kind="stable")} | notes
