"""Intervals for the measures of a score. Each function returns the value and its two ends."""

import numpy as np
import pandas as pd
from scipy import stats

from ..groups import Floats
from ..inference import wilson


def _kish(weights: Floats) -> float:
    return float(weights.sum() ** 2 / (weights @ weights))


def _variance(values: Floats, weights: Floats) -> float:
    """Of a weighted mean: by each person's pull on it or by Kish's size, whichever is larger."""
    shares = weights / weights.sum()
    squares = (values - shares @ values) ** 2
    return float(max(shares**2 @ squares, shares @ squares / _kish(weights)))


def mean_interval(values: Floats, weights: Floats, confidence: float) -> Floats:
    """For values from 0 to 1. A few people may all have missed the rare large ones."""
    mean, n = float(np.average(values, weights=weights)), _kish(weights)
    half = stats.t.isf((1 - confidence) / 2, max(n - 1, 1)) * np.sqrt(
        _variance(values, weights) * n / max(n - 1, 0.01)
    )
    below, above = np.hypot(half, np.array([mean, 1 - mean]) / (n + 1))
    return np.array([mean, mean - below, mean + above]).clip(0, 1)


def auc_interval(
    wins: Floats, weights: Floats, losses: Floats, other_weights: Floats, confidence: float
) -> Floats:
    """From each positive's and each negative's share of pairs that are in the right order.

    It reaches as far as DeLong's interval or Newcombe's, which still works near an AUC of 1.
    """
    auc, z = float(np.average(wins, weights=weights)), stats.norm.isf((1 - confidence) / 2)
    half = z * np.sqrt(_variance(wins, weights) + _variance(losses, other_weights))
    m, n, tried = _kish(weights), _kish(other_weights), np.linspace(0, 1, 2001)
    shared = ((m + n) / 2 - 1) * ((1 - tried) / (2 - tried) + tried / (1 + tried))
    fits = tried[
        np.abs(tried - auc) <= z * np.sqrt(tried * (1 - tried) * (1 + shared) / (m * n))
    ]
    return np.array([auc, fits.min(initial=auc - half), fits.max(initial=auc + half)]).clip(
        0, 1
    )


def error_interval(bands: pd.DataFrame, confidence: float) -> Floats:
    """For the calibration error. Noise in each band adds to it, so the lower end is far."""
    share, said, seen, n = bands[["share", "mean_score", "outcome_rate", "worth"]].to_numpy().T
    error, z = share @ np.abs(seen - said), stats.norm.isf((1 - confidence) / 2)
    middle = np.mean(wilson(seen * n, n), axis=0)
    spreads = share * np.sqrt(np.maximum(middle * (1 - middle), said * (1 - said)) / n)
    total = np.linalg.norm(spreads)
    noise = np.sqrt(2 / np.pi) * spreads.sum() + z * np.sqrt(1 - 2 / np.pi) * total
    return np.array([error, error - noise, error + z * total]).clip(0, 1)
