"""What `score_audit` returns."""

from collections.abc import Hashable
from dataclasses import dataclass

import pandas as pd

from ...metrics import CRITERIA, chosen_criteria, worst_pair
from ..display import Displayed


@dataclass(frozen=True, eq=False, repr=False)
class ScoreAudit(Displayed):
    """What a system's scores mean in each group, and what each cut-off would do.

    Attributes
    ----------
    table : DataFrame
        A row per group: ``n``, and six measures, each with ``NAME_low`` and ``NAME_high``. They
        are the ``base_rate``; the ``mean_score``; the ``auc``; the ``excess``, which is how much
        more often the group has the outcome than the reference at the same score; and, if the
        scores lie between 0 and 1, the ``brier`` score and the ``calibration_error``. The
        intervals of ``excess`` allow for the number of groups.
    calibration : DataFrame
        A row per ``group`` and band of scores, from ``start`` up to but not including ``stop``:
        its ``n`` people, their ``share`` of the group, their ``mean_score``, and their
        ``outcome_rate`` with ``low`` and ``high``.
    thresholds : DataFrame
        A row per ``threshold`` and ``group``, with the rates of `group_rates` if everyone were
        picked whose score is at least that.
    reference
        The largest group, unless another was named.
    confidence : float

    Examples
    --------
    >>> import fairnotes as fn
    >>> data = fn.load_dataset("compas")
    >>> result = fn.score_audit(data.y, data.scores, sensitive_features=data.X["race"])
    >>> result.gaps().index.tolist()[:3]
    [2.0, 3.0, 4.0]
    """

    table: pd.DataFrame
    calibration: pd.DataFrame
    thresholds: pd.DataFrame
    reference: Hashable
    confidence: float = 0.95

    _figure = "plot_calibration"

    def gaps(self) -> pd.DataFrame:
        """Each criterion's measure, with a row per threshold at which every group has rates."""
        rows = {
            threshold: {
                name: float(worst_pair(rates[CRITERIA[name].rates].to_numpy()))
                for name in chosen_criteria(None)
            }
            for threshold, rates in self.thresholds.groupby("threshold")
            if len(rates) == len(self.table)
        }
        table = pd.DataFrame.from_dict(rows, orient="index", columns=chosen_criteria(None))
        return table.rename_axis("threshold")

    def _tables(self) -> dict[str, pd.DataFrame]:
        shown = self.table.filter(regex="^(?!.*_(low|high)$)|^(auc|excess)")
        return {
            "Scores in each group": shown.dropna(axis=1, how="all"),
            "Gaps at each cut-off": self.gaps(),
        }
