"""What `lfr_study` returns."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy import stats

from .._base.display import Displayed
from .._base.tables import Flat, flat_table
from ..inference import fitted_interval, overlap_error
from ..study import best_candidates

_SCORES = ["accuracy", "discrimination", "delta", "consistency"]
_SCORES += [f"soft_{name}" for name in _SCORES]


@dataclass(frozen=True, eq=False, repr=False)
class Study(Displayed):
    """LFR and its baselines, with every setting tried on every split.

    Attributes
    ----------
    candidates : DataFrame
        A row per ``run``, ``method`` and ``setting``. ``accuracy``, ``discrimination``, ``delta``
        and ``consistency`` are those of the decisions on the test rows, and ``soft_*`` those of
        the scores. ``validation_*`` are what the choice rests on. ``constant`` marks a candidate
        that gave all validation rows one label, and ``converged`` one whose optimiser finished.
    settings : mapping
        The numbers of splits, and of training, validation and test rows.

    Examples
    --------
    >>> import fairnotes as fn
    >>> data = fn.make_example("boundary", random_state=0)
    >>> study = fn.lfr_study(data.X, data.y, sensitive="group", methods=["lr", "fnb"])
    >>> float(study.selected(by="delta").loc["constant", "discrimination"])
    0.0
    """

    candidates: pd.DataFrame
    settings: Mapping[str, Any]

    _figure = "plot_frontier"

    def selected(self, by: str = "delta") -> pd.DataFrame:
        """Each method's test scores, when each split chooses on its own validation rows.

        Parameters
        ----------
        by : {"delta", "discrimination"}
            Choose the greatest accuracy minus discrimination, or the least discrimination.

        Returns
        -------
        DataFrame
            Indexed by method: the mean of each score over the splits; ``constant``, true if any
            split had to choose a constant; and 95% intervals for ``accuracy`` and
            ``discrimination``, as ``*_low`` and ``*_high``.
        """
        return self._means(self.chosen(by), "method")

    def chosen(self, by: str = "delta") -> pd.DataFrame:
        """The rows of `candidates` that `selected` averages: one per method and split."""
        return best_candidates(self.candidates, by, ["method"])

    def sweep(self, by: str = "delta") -> pd.DataFrame:
        """The same for LFR alone, indexed by its number of prototypes."""
        lfr = self.candidates.query("method == 'lfr'").astype({"n_prototypes": int})
        return self._means(
            best_candidates(lfr, by, ["n_prototypes"]), "n_prototypes"
        ).sort_index()

    def _means(self, chosen: pd.DataFrame, key: str) -> pd.DataFrame:
        runs = chosen.groupby(key, sort=False)
        table = runs[_SCORES].mean().assign(constant=runs["constant"].any())
        for name in ["accuracy", "discrimination"]:
            ends = [self._interval(one[name], one[f"{name}_error"].mean()) for _, one in runs]
            table[[f"{name}_low", f"{name}_high"]] = np.clip(ends, 0, 1)
        return table

    def _interval(self, values: pd.Series, sampling_error: float) -> tuple[float, float]:
        """Allow for the sampling of the test rows, and for the spread between the splits."""
        mean, reach, sizes = (
            values.mean(),
            stats.norm.isf(0.025) * sampling_error,
            self.settings,
        )
        counted, freedom = (mean - reach, mean + reach), len(values) - 1
        if not freedom:
            return counted
        error = overlap_error(
            values, sizes["n_test"] / (sizes["n_train"] + sizes["n_validation"])
        )
        if sizes["holdout"]:  # all splits share their test rows, so the two errors add
            error = np.hypot(overlap_error(values, 0), reach / stats.t.isf(0.025, freedom))
        return fitted_interval(mean, error, freedom, counted)

    def _to_tables(self) -> Flat:
        flat = super()._to_tables()
        flat.tables["by_delta"] = flat_table(self.selected("delta"))
        flat.tables["by_discrimination"] = flat_table(self.selected("discrimination"))
        return flat

    def _tables(self) -> dict[str, pd.DataFrame]:
        shown = [*_SCORES[:4], "constant"]
        return {
            "Chosen by greatest delta": self.selected("delta")[shown],
            "Chosen by least discrimination": self.selected("discrimination")[shown],
        }
