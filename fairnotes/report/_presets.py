"""How much work a report does."""

from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class Preset:
    n_repeats: int
    n_trees: int
    study_repeats: int
    study_grids: dict[str, Any] | None  # None is the paper's


def _grids(rlr: list[float], lfr: list[float]) -> dict[str, Any]:
    weights = {"rlr": {"fairness_weight": rlr}, "lfr": {"fairness_weight": lfr}}
    return {"lr": None, "fnb": None, **weights}


PRESETS = {
    "quick": Preset(5, 30, study_repeats=2, study_grids=_grids([3], [0, 1])),
    "standard": Preset(
        10, 100, study_repeats=3, study_grids=_grids([0, 1, 3], [0, 0.1, 0.5, 1, 5])
    ),
    "paper": Preset(30, 100, study_repeats=5, study_grids=None),
}
