"""Sentences about one set of decisions."""

from collections.abc import Iterator

from .._core.words import percent, points, quoted
from ..metrics import CRITERIA, Audit
from ._finding import Finding

_AMONG = {
    "selection_rate": "The decisions predict {outcome} for {a} and {b}",
    "false_positive_rate": "Of people without {outcome}, the decisions wrongly pick {a} and {b}",
    "recall": "Of people with {outcome}, the decisions rightly pick {a} and {b}",
    "precision": "A positive decision is borne out for {a} and {b}",
    "false_omission_rate": "A negative decision turns out wrong for {a} and {b}",
    "accuracy": "The decision is right for {a} and {b}",
}


def describe_audit(result: Audit, outcome: str) -> Iterator[Finding]:
    gaps = result.widest_gaps().to_dict("index")
    for rate in (rate for rate in _AMONG if rate in gaps):
        row = gaps[rate]
        a = f"{percent(row['value'])} of {quoted(row['group'])}"
        b = f"{percent(row['other_value'])} of {quoted(row['other'])}"
        gap, low, high = (points(row[end], signed=True) for end in ["gap", "low", "high"])
        size = f"a gap of {gap} points, interval {low} to {high}"
        if not row["detected"]:
            size = f"of {row['n']:,} and {row['other_n']:,} people; chance can explain the gap"
        sentence = _AMONG[rate].format(outcome=outcome, a=a, b=b)
        yield Finding(rate, f"{sentence} ({size}).", row["detected"])
    for criterion, reason in result.measures["reason"].items():
        if reason:
            yield Finding("limits", f"{CRITERIA[str(criterion)].title} is undefined: {reason}.")
