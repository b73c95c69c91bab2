"""Take the edge off the one weight, score or amount that would give its person away."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from .._base.frames import sensitive_part
from .._base.words import WARNING
from ..groups import find_groups
from ._dataset import Dataset
from ._exposure import without_extremes, without_heavy
from ._notes import FEWEST_PEOPLE

_MOVED = (
    WARNING
    + "{one} lies so far from all others of its group that it could be worked out from the "
    "mean. This report counts it as the nearest other one, so the mean and its gap are not the "
    "exact ones. Whoever has the table can get those from {function}."
)
_NOTES = {
    "amount": _MOVED.format(one="An amount", function="amount_audit"),
    "scores": _MOVED.format(one="A score", function="score_audit"),
    "weights": (
        f"{WARNING}One person's weight is so far from all others that a rate of their group would "
        "tell that person's outcome, decision or amount. Those rates are withheld. This report "
        "gives them with the nearest other weight in its place, so check whether it is an error."
    ),
}


def _changes(data: Dataset) -> dict[str, Any]:
    codes = find_groups(sensitive_part(data.X, data.sensitive)).codes
    found, weights = {}, np.ones(len(codes))
    if data.weights is not None:
        halves = [np.asarray(one, int) for one in (data.decisions, data.y) if one is not None]
        found["weights"] = weights = without_heavy(
            codes, halves, np.asarray(data.weights, float)
        )
    shown = np.bincount(codes)[codes] >= FEWEST_PEOPLE
    for name in filter(lambda one: data._has([one]), ["amount", "scores"]):
        found[name] = values = np.array(getattr(data, name), float)
        values[shown] = without_extremes(codes[shown], weights[shown], values[shown])
    return {
        name: pd.Series(values, data.X.index, name=getattr(getattr(data, name), "name", None))
        for name, values in found.items()
        if not np.array_equal(values, getattr(data, name))
    }


def with_outliers_moved(data: Dataset) -> Dataset:
    """Each kind of incomplete rows is judged alone, since subtraction can leave it alone."""
    parts = [data, *data._incomplete]
    changes = [_changes(one) for one in parts]
    if not any(changes):
        return data
    first, *rest = (replace(one, **new) for one, new in zip(parts, changes, strict=True))
    notes = [text for name, text in _NOTES.items() if any(name in one for one in changes)]
    return replace(first, notes=(*data.notes, *notes), _incomplete=tuple(rest))
