"""Sentences about one set of decisions."""

from collections.abc import Iterator
from itertools import combinations

import numpy as np
from scipy import stats

from .._core.words import percent, points, quoted
from ..inference import gap_interval
from ..metrics import Audit, fraction
from ._finding import Finding

_AMONG = {
    "selection_rate": "The decisions predict {outcome} for {a} and {b}",
    "false_positive_rate": "Of people without {outcome}, the decisions wrongly pick {a} and {b}",
    "recall": "Of people with {outcome}, the decisions rightly pick {a} and {b}",
    "precision": "A positive decision is borne out for {a} and {b}",
    "false_omission_rate": "A negative decision turns out wrong for {a} and {b}",
    "accuracy": "The decision is right for {a} and {b}",
}


def _widest(
    result: Audit, rate: str
) -> tuple[bool, int, int, tuple[float, float, float]] | None:
    """The widest detected gap between any two groups, or else the widest of all."""
    labels, (hits, n) = result.counts.index.tolist(), fraction(result.counts, rate)
    reference = labels.index(result.gaps["reference"].iloc[0])
    pairs = list(combinations(sorted(np.flatnonzero(n), key=lambda one: one == reference), 2))
    level, found = (1 - result.confidence) / len(_AMONG) / max(1, len(pairs)), []
    for a, b in pairs:
        gap, low, high = gap_interval(hits[a], n[a], hits[b], n[b], 1 - level)
        # Among a handful of people the interval is too short, so an exact test has to agree.
        table = [[hits[a], n[a] - hits[a]], [hits[b], n[b] - hits[b]]]
        detected = low * high > 0 and stats.fisher_exact(table).pvalue <= level
        found.append((bool(detected), int(a), int(b), (gap, low, high)))
    return max(found, key=lambda one: (one[0], abs(one[3][0])), default=None)


def describe_audit(result: Audit, outcome: str) -> Iterator[Finding]:
    for rate, words in _AMONG.items():
        if (found := _widest(result, rate)) is None:
            continue
        detected, first, second, interval = found
        pair = result.counts[rate].iloc[[first, second]]
        a, b = (f"{percent(value)} of {quoted(group)}" for group, value in pair.items())
        gap, low, high = (points(value, signed=True) for value in interval)
        size = f"a gap of {gap} points, interval {low} to {high}"
        if not detected:
            people = fraction(result.counts, rate)[1]
            size = f"of {people[first]:,} and {people[second]:,} people; chance can explain the gap"
        yield Finding(rate, f"{words.format(outcome=outcome, a=a, b=b)} ({size}).", detected)
    for criterion, reason in result.measures["reason"].items():
        if reason:
            name = str(criterion).replace("_", " ").capitalize()
            yield Finding("limits", f"{name} is undefined: {reason}.")
