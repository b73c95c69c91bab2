"""The audit of a system's scores."""

from collections.abc import Hashable
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from .._base.checks import as_scores, check_aligned, check_choice, check_share, check_whole
from .._base.display import Displayed
from .._base.errors import UnsuitableData
from .._base.tables import Flat, flat_table, records
from .._base.types import Floats, Ints
from .._base.weights import people_who_count
from ..groups import Groups, binary_labels, find_groups
from ..inference import wilson
from ..metrics import CRITERIA, chosen_criteria, fraction, rate_table, survey_table, worst_pair
from ..scores import (
    are_probabilities,
    auc_interval,
    band_starts,
    calibration_table,
    error_interval,
    group_excesses,
    mean_interval,
    merge_bands,
    merge_further,
    widest_excesses,
)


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
        intervals of ``excess`` allow for the number of groups. Excesses at low and at high scores
        can cancel, so there is also the ``widest_excess`` in any of a few bands, with its interval
        and that band's mean score, ``widest_at``.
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
    _indexes = {"table": "group"}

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

    def _to_tables(self) -> Flat:
        flat = super()._to_tables()
        flat.tables["gaps"] = flat_table(self.gaps())
        return flat

    def _tables(self) -> dict[str, pd.DataFrame]:
        shown = self.table.filter(regex="^(?!.*_(low|high)$)|^(auc|excess)")
        return {
            "Scores in each group": shown.dropna(axis=1, how="all"),
            "Gaps at each cut-off": self.gaps(),
        }


def _counts(y: Ints, picked: Ints, weights: Floats) -> pd.DataFrame:
    """The count table of one group."""
    return survey_table(y, picked, Groups(0 * y, pd.Index([0])), weights)


def _measures(
    y: Ints, scores: Floats, weights: Floats, everyone: Floats, confidence: float
) -> dict[str, Floats]:
    """One group's measures that need no bands, each with the two ends of its interval."""
    hits, n = fraction(_counts(y, y, weights), "base_rate")
    found = {"base_rate": np.ravel([hits / n, *wilson(hits, n, confidence)])}
    low, span = 0.0, 1.0
    if not are_probabilities(everyone):  # its ends would give away the least and greatest score
        low, span = np.average(scores, weights=weights) - 3 * everyone.std(), 6 * everyone.std()
    found["mean_score"] = low + span * mean_interval((scores - low) / span, weights, confidence)
    found |= dict.fromkeys(["auc", "brier", "calibration_error"], np.full(3, np.nan))
    if 0 < y.sum() < len(y):
        found["auc"] = auc_interval(y, scores, weights, confidence)
    if are_probabilities(everyone):
        found["brier"] = mean_interval((scores - y) ** 2, weights, confidence)
    return found


def _rates_at(
    cuts: Floats, label: Hashable, y: Ints, scores: Floats, weights: Floats
) -> list[dict[str, Any]]:
    """Return one group's rates at each cut-off, if everyone were selected who reaches it."""
    if len(cuts) == 0:
        return []
    counts = pd.concat([_counts(y, (scores >= cut).astype(np.intp), weights) for cut in cuts])
    rates = rate_table(counts).loc[:, "selection_rate":"false_omission_rate"]
    return [
        {"threshold": cut, "group": label, **row}
        for cut, row in zip(cuts, records(rates), strict=True)
    ]


class Bands(NamedTuple):
    """One group's bands of scores: each person's, and the group's rows of a `ScoreAudit`."""

    codes: Ints
    runs: pd.DataFrame  # from `calibration_table`
    calibration: pd.DataFrame
    thresholds: list[dict[str, Any]]


def bands_of(
    label: Hashable,
    y: Ints,
    scores: Floats,
    weights: Floats,
    decisions: Ints,
    starts: Floats,
    min_count: int,
    confidence: float,
) -> Bands:
    """Return one group's bands, which are merged until each has `min_count` people."""
    bands = np.searchsorted(starts, scores, "right")
    first = merge_bands(bands, len(starts) + 1, min_count)
    if min_count > 1:
        first = merge_further(first, bands, weights, decisions, min_count)
    runs = calibration_table(y, scores, weights, first[bands], confidence)
    bounds = np.r_[-np.inf, starts, np.inf]
    edges = pd.DataFrame({"group": [label] * len(runs)})
    edges["start"] = bounds[runs.index]
    edges["stop"] = bounds[np.searchsorted(first, runs.index, "right")]
    calibration = edges.join(runs.drop(columns="worth").reset_index(drop=True))
    thresholds = _rates_at(starts[np.diff(first) > 0], label, y, scores, weights)
    return Bands(first[bands], runs, calibration, thresholds)


def score_audit(
    y_true: Any,
    scores: Any,
    *,
    sensitive_features: Any,
    sample_weight: Any = None,
    reference: Hashable = None,
    pos_label: Any = None,
    n_bins: int = 10,
    strategy: str | None = None,
    min_count: int = 1,
    decisions: Any = None,
    confidence: float = 0.95,
) -> ScoreAudit:
    """Each group's scores, how well they rank and come true, and what each cut-off would do.

    Parameters
    ----------
    y_true : array-like
        The outcomes, in any coding with two values.
    scores : array-like
        On any scale that rises with the positive outcome. If all lie between 0 and 1, they are
        also judged as probabilities.
    sensitive_features, sample_weight, pos_label, confidence
        As in `audit`. People of weight 0 are left out.
    reference : optional
        The group from which ``excess`` is measured. By default, the largest.
    n_bins : int
        The most bands of scores. The edges between them are the cut-offs that are tried.
    strategy : {"uniform", "quantile"}, optional
        Bands of equal width, or with about equally many people. By default, the first for
        probabilities and the second for other scores, but few different scores get a band each.
    min_count : int
        A group's bands are merged until each has this many people, and no cut-off is tried for
        that group inside a merged band. Above 1, they are also merged while one person's weight
        carries a band. Reports use 10.
    decisions : array-like, optional
        Decisions whose audit is published too. No cut-off is then tried that differs from them by
        fewer than `min_count` people of a group.

    Returns
    -------
    ScoreAudit

    Examples
    --------
    >>> import fairnotes as fn
    >>> data = fn.load_dataset("compas")
    >>> result = fn.score_audit(data.y, data.scores, sensitive_features=data.X["race"])
    >>> result.table["auc"].round(2).to_dict()
    {'African-American': 0.7, 'other': 0.69}
    """
    check_share("confidence", confidence)
    check_whole("n_bins", n_bins, least=2)
    check_whole("min_count", min_count, least=1)
    if strategy is not None:
        check_choice("strategy", strategy, ["uniform", "quantile"])
    groups, values = find_groups(sensitive_features, at_least=2), as_scores(scores)
    (y,) = binary_labels(y_true=y_true, pos_label=pos_label)
    check_aligned(y_true=y_true, scores=scores, sensitive_features=sensitive_features)
    picked = 0 * y
    if decisions is not None:
        check_aligned(y_true=y_true, decisions=decisions)
        picked = (pd.factorize(np.ravel(decisions))[0] > 0).astype(np.intp)  # either way round
    given, groups, y, values, picked = people_who_count(
        y_true, sample_weight, groups, y, values, picked
    )
    weights = np.ones(len(y)) if given is None else given
    if np.ptp(values) == 0 or np.ptp(y) == 0:
        what = "outcome" if np.ptp(values) else "score"
        raise UnsuitableData(f"Everyone has the same {what}, so there is nothing to audit.")
    starts = band_starts(values, n_bins, strategy)
    base = groups.reference(reference)
    excesses = group_excesses(y, values, groups, weights, base, confidence)
    rows, calibration, thresholds = [], [], []
    for code, label in enumerate(groups.labels.tolist()):
        own = groups.codes == code
        people = y[own], values[own], weights[own]
        bands = bands_of(label, *people, picked[own], starts, min_count, confidence)
        measures = _measures(*people, values, confidence) | {"excess": excesses[code]}
        if are_probabilities(values):
            measures["calibration_error"] = error_interval(bands.runs, confidence)
        rows.append(np.concatenate(list(measures.values())))
        calibration.append(bands.calibration)
        thresholds += bands.thresholds
    columns = [name + end for name in measures for end in ["", "_low", "_high"]]
    table = pd.DataFrame(rows, index=groups.labels, columns=columns)
    table.insert(0, "n", groups.sizes)
    widest = ["widest_excess", "widest_excess_low", "widest_excess_high", "widest_at"]
    table[widest] = widest_excesses(y, values, groups, weights, base, confidence)
    cutoffs = pd.DataFrame(thresholds, columns=None if thresholds else ["threshold", "group"])
    return ScoreAudit(
        table,
        pd.concat(calibration, ignore_index=True),
        cutoffs.sort_values("threshold", kind="stable", ignore_index=True),
        groups.labels.tolist()[base],
        confidence,
    )
