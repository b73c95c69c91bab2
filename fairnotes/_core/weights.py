"""Survey weights: their checks, and their scale."""

from typing import Any

import numpy as np

from ..groups import Floats, Groups
from .estimators import checked_weights
from .words import group_name, listing


def survey_weights(like: Any, sample_weight: Any, groups: Groups) -> Floats | None:
    """Checked weights with a mean of 1. Equal weights are no weights."""
    weights = checked_weights(like, sample_weight)
    if weights is None or weights.min() == weights.max():
        return None
    totals = np.bincount(groups.codes, weights / weights.max(), len(groups.labels))
    if len(empty := groups.labels[totals == 0]):
        raise ValueError(
            f"Every sample_weight of {listing(repr(group_name(one)) for one in empty)} is zero, "
            "so that group has no rate. Drop its rows."
        )
    return np.asarray(weights / weights.max() * len(weights) / totals.sum())


def within_groups(weights: Floats, groups: Groups) -> tuple[Floats, Floats]:
    """The weights with a mean of 1 in each group, and the means that they had."""
    means = np.bincount(groups.codes, weights, len(groups.labels)) / groups.sizes.clip(min=1)
    return weights / np.where(means > 0, means, 1)[groups.codes], means
