"""Sentences about one set of decisions."""

from collections.abc import Iterator, Mapping
from typing import Any

from .._base.nouns import Nouns
from .._base.words import capital, percent, points
from ..inference import rate_margin, verdict_on
from ..metrics import CRITERIA, Audit
from ._finding import Finding

_AMONG = {
    "selection_rate": "{a} and {b} are {action}",
    "false_positive_rate": "Among those without {outcome}, {a} and {b} are {action}",
    "recall": "Among those with {outcome}, {a} and {b} are {action}",
    "precision": "Among those who are {action}, {a} and {b} have {outcome}",
    "false_omission_rate": "Among those who are not {action}, {a} and {b} have {outcome}",
    "accuracy": "The decision is right for {a} and {b}",
}


def gap_verdict(row: Mapping[Any, Any]) -> str:
    """Return the verdict on a row of `Audit.widest_gaps`."""
    margin = rate_margin(row["value"], row["other_value"])
    return verdict_on(row["low"], row["high"], margin=margin, confirmed=row["detected"])


def describe_audit(result: Audit, nouns: Nouns) -> Iterator[Finding]:
    gaps = result.widest_gaps().to_dict("index")  # of the groups whose counts are given
    for rate in (rate for rate in _AMONG if rate in gaps):
        row = gaps[rate]
        sides = [
            (row["value"], row["group"], row["n"]),
            (row["other_value"], row["other"], row["other_n"]),
        ]
        ends = [row["low"], row["high"]]
        if row["gap"] < 0:  # the higher rate comes first, so that every gap is positive
            sides, ends = sides[::-1], [-row["high"], -row["low"]]
        a, b = (f"{percent(value)} of {nouns.group(group)}" for value, group, _ in sides)
        interval = f"{points(ends[0])} to {points(ends[1])}"
        size = f"a gap of {points(abs(row['gap']))} points, interval {interval}"
        word = gap_verdict(row)
        if word != "detected":
            verdict = "any gap is negligible" if word == "negligible" else word
            of = "worth about" if "mean_weight" in result.counts else "of"
            size = f"{of} {sides[0][2]:,.0f} and {sides[1][2]:,.0f} {nouns.people}: {verdict}"
            size += f", as the gap's interval is {interval}"
        sentence = _AMONG[rate].format(outcome=nouns.outcome, action=nouns.action, a=a, b=b)
        yield Finding(rate, f"{capital(sentence)} ({size}).", word == "detected")
    for criterion, reason in result.measures["reason"].items():
        if reason:
            yield Finding("limits", f"{CRITERIA[str(criterion)].title} is undefined: {reason}.")
