"""Read the columns of numbers that are not features: scores, amounts and survey weights."""

import re
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd
from pandas.api.types import is_numeric_dtype

from .._base.words import count, listing
from ._dataset import Dataset
from ._decisions import runs_backwards
from ._notes import FEWEST_PEOPLE, Note, Redactable, note, rows_dropped, warning
from ._rules import select
from ._selected_outcomes import with_selection_noted

_WEIGHT_NAME = re.compile(
    r"(?i)^(_?(llcp|per|hh|as[e]?c|final)wt|pwgtp|wt(mec|int|saf|ss|fa)\w*|p?wgt|pweight|pspwght"
    r"|(survey|sampl[a-z]+|design|person|final)[\W_]?(weights?|wt|wgt))$"
)
_OF_THE_DESIGN = re.compile(
    r"(?i)^_?(psu|(sdmv|var|v)?(psu|stra|strat|strata|stratum)|ststr|cluster"
    r"|(psu|strat(a|um)|cluster)[\W_]?id|fpc|rep(licate)?[\W_]?(wt|wgt|weight)p?[\W_]?\d+|pwgtp\d+)$"
)
_LIKE_A_WEIGHT = re.compile(r"(?i)^(wt|wgt|weight)[\W_](?!kg|lb|g$|pound|gain|loss|change)")
_TURN = (
    "Scores have to rise with the positive outcome. If low ones are the good ones, give their "
    "cut-off, as in --scores '{}: <=30'. Or name the other outcome as --positive."
)


def _check_numbers(column: pd.Series, what: str) -> None:
    if not is_numeric_dtype(column):
        shown = listing(map(repr, column.dropna().unique()), most=4)
        advice = f" For labels, pass --decisions {column.name!r} instead." * (what == "scores")
        raise ValueError(
            f"The {what} in {column.name!r} have to be numbers, but are {shown}.{advice}"
        )


def positive_weights(table: pd.DataFrame, name: str, notes: list[Note]) -> pd.DataFrame:
    """The rows that count for something."""
    weights = table[name]
    if missing := int(weights.isna().sum()):
        raise ValueError(
            f"The weight {name!r} is missing in {count(missing, 'row')}. Give them a weight, or 0 "
            "to leave them out."
        )
    _check_numbers(weights, "weights")
    if negative := int((weights < 0).sum()):
        raise ValueError(
            f"The weight {name!r} is negative in {count(negative, 'row')}. A weight is the number "
            "of people for whom a row stands."
        )
    if not weights.any():
        raise ValueError(f"Every weight in {name!r} is zero, so no row counts.")
    if zero := int((weights == 0).sum()):
        reason = "with a weight of 0"
        notes.append(
            rows_dropped("Dropped {rows} {reason}.", n=zero, reason=reason, column=name)
        )
    return table[weights > 0]


def read_amount(column: pd.Series, notes: list[Note]) -> pd.Series:
    _check_numbers(column, "amounts")
    if column.nunique() < 3:
        raise ValueError(
            f"The amount {column.name!r} has only {count(column.nunique(), 'value')}. For a yes or "
            f"no, pass --decisions {column.name!r} or --target {column.name!r}."
        )
    if n := int((column <= 0).sum()):
        text = "{column!r} is zero or negative in {n}. These people count in every figure"
        if (column < 0).any():
            text += (
                ", so the gap among comparable people is in the amount's own unit, and not a "
            )
            text += "percentage"
        text += ". If 0 means unknown, pass --missing '{column}: 0'."
        many = count(n, "row") if n >= FEWEST_PEOPLE else "a few rows"
        rows = Redactable(many, "some rows")
        notes.append(warning("amount_not_positive", text, column=column.name, n=rows))
    return column.astype(float)


def warn_of_weights(names: pd.Index) -> list[Note]:
    text = (
        "{column!r} is named like a survey weight, but was read as a feature. Pass "
        "--weights {column!r}, or drop it."
    )
    return [
        warning("looks_like_weight", text, column=name)
        for name in names
        if _WEIGHT_NAME.search(str(name))
    ]


def of_the_design(names: Sequence[str], weights: str) -> list[str]:
    """The columns that say how a survey drew its people: other weights, clusters and strata."""
    alike = bool(_LIKE_A_WEIGHT.search(weights))
    return [
        name
        for name in names
        if _WEIGHT_NAME.search(name)
        or _OF_THE_DESIGN.search(name)
        or (alike and _LIKE_A_WEIGHT.search(name))
    ]


def rising(scores: pd.Series, picked: pd.Series, notes: list[Note]) -> pd.Series:
    """The scores, turned round if it is the low ones that are picked."""
    if scores[picked == 1].min() > scores[picked == 0].max():
        return scores
    chances = scores.between(0, 1).all()
    how = f"1 minus {scores.name!r}" if chances else f"{scores.name!r} with a minus sign"
    text = (
        "A low score counts as positive, so the scores are turned round: every score in this "
        "report is {how}."
    )
    notes.append(note("scores_turned", text, column=scores.name, how=how))
    return (1 - scores).round(15) if chances else 0 - scores


def check_scores(scores: pd.Series, outcome: pd.Series | None, *, turned: bool = False) -> None:
    _check_numbers(scores, "scores")
    if scores.nunique() < 2:
        raise ValueError(f"The scores in {scores.name!r} are the same for everyone.")
    if outcome is not None and turned and runs_backwards(scores, outcome):
        raise ValueError(
            f"The rule picks the low scores in {scores.name!r}, but those go with the negative "
            "outcome. Write it for the high ones, or name the other outcome as --positive."
        )
    if outcome is not None and runs_backwards(scores, outcome):
        raise ValueError(
            f"Higher scores in {scores.name!r} go with the negative outcome. "
            + _TURN.format(scores.name)
        )


def picked_by(scores: pd.Series, rule: str, notes: list[Note]) -> pd.Series:
    """The decisions that a rule such as `>=620` makes of the scores."""
    picked = select(scores, rule).mask
    if picked.all() or not picked.any():
        raise ValueError(
            f"The cut-off {rule!r} picks {'everybody' if picked.any() else 'nobody'}: the scores "
            f"in {scores.name!r} run from {scores.min():g} to {scores.max():g}."
        )
    inside, outside = scores[picked], scores[~picked]
    if inside.min() < outside.max() and inside.max() > outside.min():
        raise ValueError(
            f"The rule {rule!r} has to pick either the high or the low scores of {scores.name!r}, "
            f"as '>=10' and '<=10' do. For any other, pass it as --decisions."
        )
    text = "Existing decisions: a {column!r} of {rule} counts as positive, in {n}."
    n = Redactable.count(picked.sum(), "row")
    notes.append(note("scores_cut", text, column=scores.name, rule=rule, n=n))
    return picked.astype(int)


def with_cutoff(data: Dataset, threshold: float | None) -> Dataset:
    """Where there are scores and no decisions, those with a score from `threshold` are picked."""
    if threshold is None or data.scores is None or data.decisions is not None:
        return data
    if isinstance(threshold, bool | str) or not np.isfinite(threshold):
        raise ValueError(f"threshold must be a number, not {threshold!r}.")
    notes, everyone = list(data.notes), data._having("scores")
    name = getattr(data.scores, "name", None) or "score"
    rule = f">={float(threshold)!r}".removesuffix(".0")
    picked_by(pd.Series(everyone.scores).rename(name), rule, notes)

    def cut(part: Dataset) -> Dataset:
        if part.scores is None:
            return part
        scores = pd.Series(part.scores, part.X.index).rename(name)
        return replace(part, decisions=(scores >= threshold).astype(int))

    decided = replace(
        cut(data),
        notes=tuple(notes),
        _ungrouped=data._ungrouped and cut(data._ungrouped),
        _incomplete=tuple(map(cut, data._incomplete)),
        _n_read=data._n_read,
    )
    return with_selection_noted(decided)
