"""A system's scores: their checks, and the bands into which an audit cuts them."""

from typing import Any

import numpy as np

from ..groups import Floats, Ints
from .runtime import check_choice
from .words import count


def as_scores(scores: Any) -> Floats:
    try:
        values = np.asarray(scores, dtype=float)
    except (TypeError, ValueError):
        raise ValueError("scores must be numbers. For yes and no, pass decisions.") from None
    if values.ndim != 1:
        raise ValueError(
            f"scores must be one column, not of shape {values.shape}. Of predict_proba, pass "
            "the positive label's column, as in [:, 1]."
        )
    if bad := int((~np.isfinite(values)).sum()):
        raise ValueError(
            f"scores are missing or infinite in {count(bad, 'row')}. Drop these rows."
        )
    return values


def are_probabilities(scores: Floats) -> bool:
    return bool(scores.min() >= 0 and scores.max() <= 1)


def band_starts(scores: Floats, n_bins: int, strategy: str | None) -> Floats:
    """The least score of each band but the first. Few different scores get a band each."""
    if strategy is not None:
        check_choice("strategy", strategy, ["uniform", "quantile"])
    distinct, chances = np.unique(scores), are_probabilities(scores)
    if strategy is None and len(distinct) <= n_bins:
        return distinct[1:]
    if strategy == "uniform" or (strategy is None and chances):
        least, most = (0, 1) if chances else distinct[[0, -1]]
        starts = np.linspace(least, most, n_bins + 1)[1:-1].round(12)
    elif len(distinct) <= n_bins:
        starts = distinct[1:]
    else:
        found = np.quantile(scores, np.linspace(0, 1, n_bins + 1)[1:-1], method="higher")
        found = np.unique(np.r_[distinct[0], found, distinct[-1]])
        steps = np.minimum(np.diff(found)[:-1], np.diff(found)[1:])  # round ones read better
        starts = np.array(
            [
                round(one, int(np.ceil(-np.log10(step / 2))))
                for one, step in zip(found[1:-1], steps, strict=True)
            ]
        )
        starts = starts if len(starts) else distinct[[len(distinct) // 2]]
    return np.unique(starts[(starts > distinct[0]) & (starts <= distinct[-1])])


def merged(bands: Ints, n_bands: int, least: int) -> Ints:
    """For each band, the first of the run that it joins so that each run has `least` people."""
    sizes, first, start, held = np.bincount(bands, minlength=n_bands), np.arange(n_bands), 0, 0
    for band in range(n_bands):
        if held == 0 or (held >= least and not 0 < sizes[band:].sum() < least):
            start, held = band, 0
        first[band], held = start, held + sizes[band]
    return first
