"""The one cut-off at which the blind, aware and split models decide."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from .._base.checks import as_costs
from .._base.types import Floats
from ..data import Dataset
from ._policy_task import goal_of

_CANDIDATES = np.arange(1, 1000) / 1000  # a page shows a cut-off to a tenth of a point


@dataclass(frozen=True)
class Cutoff:
    """A `threshold` on the models' probabilities, and any `costs` from which it follows.

    With a `share`, the threshold is the one at which the blind model selects that share of people.
    If `by_predict`, nobody has chosen a cut-off, and each model decides by its own ``predict``.
    """

    threshold: float = 0.5
    costs: tuple[float, float] | None = None
    share: float | None = None
    by_predict: bool = False

    @classmethod
    def checked(cls, threshold: float, costs: Any) -> Self:
        """Return the cut-off that these arguments of `compare_models` set."""
        threshold = float(goal_of(threshold=threshold, costs=costs).threshold)
        if costs is None:
            return cls(threshold, by_predict=threshold == 0.5)
        return cls(threshold, as_costs(costs))

    @classmethod
    def of_analysis(cls, goal: Mapping[str, Any], data: Dataset) -> Self:
        """Return the user's cut-off; or else that of any existing decisions; or else one half."""
        asked = cls.checked(goal["threshold"], goal.get("costs"))
        if not asked.by_predict:
            return asked
        if data.decisions is None or data._selected:
            return cls()
        share = float(np.average(np.asarray(data.decisions), weights=data.weights))
        return cls(share=share) if 0 < share < 1 else cls()

    @property
    def is_the_users(self) -> bool:
        """Whether the user has set a cut-off other than one half."""
        return self.threshold != 0.5

    def threshold_for(self, blind_scores: Floats, weights: Floats) -> float:
        """Return the threshold, given the scores of the blind model on held-out people."""
        if self.share is None:
            return self.threshold
        order = np.argsort(blind_scores)
        share_below = np.r_[0, np.cumsum(weights[order])] / weights.sum()
        n_refused = np.searchsorted(blind_scores[order], _CANDIDATES, side="right")
        distance = np.abs(1 - share_below[n_refused] - self.share)
        nearest = _CANDIDATES[distance == distance.min()]
        return float(nearest[len(nearest) // 2])
