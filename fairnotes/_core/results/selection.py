"""What `selection_audit` returns."""

from collections.abc import Hashable
from dataclasses import dataclass

import pandas as pd

from ..display import Displayed
from ..words import group_name


@dataclass(frozen=True, eq=False, repr=False)
class SelectionAudit(Displayed):
    """How often each group gets the favourable decision, beside the group that gets it most.

    Attributes
    ----------
    table : DataFrame
        A row per group. ``n`` and ``selected`` count people. ``selection_rate`` is weighted if
        there are weights, and has a ``std_error`` and an interval, ``rate_low`` to ``rate_high``.
        ``impact_ratio`` has the interval ``low`` to ``high``. ``pvalue`` is Fisher's against the
        reference, and ``pvalue_adjusted`` allows for every comparison that could have been made.
        ``detected`` says that the interval excludes 1, which it does only if that test agrees.
        ``under_four_fifths`` marks a ratio under 0.8, and is no verdict.
    reference
        The group by whose rate the others are divided.
    favourable : bool
        If False, to be selected is *not* to get the positive decision.
    confidence : float

    Examples
    --------
    >>> import fairnotes as fn
    >>> result = fn.selection_audit([1, 1, 1, 0], sensitive_features=list("aabb"))
    >>> result.reference
    'a'
    """

    table: pd.DataFrame
    reference: Hashable
    favourable: bool = True
    confidence: float = 0.95

    _figure = "plot_impact"

    def _tables(self) -> dict[str, pd.DataFrame]:
        shown = [
            "n",
            "selected",
            "selection_rate",
            "impact_ratio",
            "low",
            "high",
            "pvalue_adjusted",
        ]
        title = f"Selection rates, and their ratios to that of {group_name(self.reference)}"
        return {title: self.table.sort_values("impact_ratio", kind="stable")[shown]}
