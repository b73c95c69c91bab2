"""Sentences about the search for a model on fewer columns."""

import math

from .._base.words import count, joined, quoted
from ..studies._policy_results import Policies, row_of, standing
from ._terms import Terms

_VERDICTS = {
    "met": "That reaches the goal.",
    "missed": "On new people, that falls short of the goal.",
}


def none_reaches(result: Policies) -> bool:
    """Whether every step that counts is shown to miss the goal."""
    assert result.path is not None
    return not result.path["goal"].isin(["met", "too few to tell"]).any()


def dropping(result: Policies) -> str:
    """Which columns go, what that gives by the table of choices, and whether it is enough."""
    if result.path is None:
        return ""
    terms, path, table = Terms(result.settings), result.path, result.summary
    row = row_of(result, "drop")
    gone = path["column"].iloc[1 : path["chosen"].argmax() + 1]
    names = [quoted(one) for one in gone]
    if len(names) > 4:
        names[3:] = [count(len(names) - 3, "more column")]
    which = f"The search on all rows drops {joined(names) or 'none'}."
    size = terms.size(row[terms.measure])
    size = f"an impact ratio of {size}" if terms.min_ratio else f"a gap of {size} points"
    paid = (
        f"costs {terms.paid(row)} a person"
        if terms.costs
        else f"is right for {terms.paid(row)}"
    )
    text = "Dropping columns gives figures that are withheld"
    if not math.isnan(row[terms.measure]):
        text = f"Dropping columns gives {size} ({terms.span(row)})"
    if not math.isnan(row[terms.loss]):
        text += f", and {paid}"
    if "constant" in table.index and row["cost_high"] >= table["cost"]["constant"]:
        text += ", which is not shown to beat deciding without looking at anyone"
    word, steps = standing(table, result.settings, "drop"), count(len(path) - 1, "step")
    verdict = _VERDICTS.get(
        word, "There are too few people to tell whether that meets the goal."
    )
    if word != "met" and none_reaches(result):
        verdict = f"No step reaches the goal, of the {steps} tried."
    elif word != "met" and row["falls_short"]:
        verdict = "The search found no step that reaches the goal."
    return f"{text}. {verdict} {which}"
