"""Rules pick rows by one column: `yes`, `>=10`, `25..65`, or `not` before any of these."""

import operator
import re
from dataclasses import dataclass

import pandas as pd
from pandas.api.types import is_bool_dtype, is_numeric_dtype

from .._core.words import listing, suggest
from ._header import clean_text

_NUMBER = r"[-+]?(?:\d+(?:\.\d+)?|\.\d+)(?:[eE][-+]?\d+)?"
_COMPARISON = re.compile(rf"(<=|>=|<|>)\s*({_NUMBER})")
_RANGE = re.compile(rf"({_NUMBER})\s*\.\.\s*({_NUMBER})")
_OPERATORS = {
    "<=": (operator.le, "up to {}", "over {}"),
    ">": (operator.gt, "over {}", "up to {}"),
    "<": (operator.lt, "under {}", "{} and over"),
    ">=": (operator.ge, "{} and over", "under {}"),
}


@dataclass(frozen=True, eq=False)
class Selection:
    """The rows that a rule picks, with a name for them and one for the rest."""

    mask: pd.Series
    inside: str
    outside: str
    boundary: str = ""


def select(column: pd.Series, rule: object) -> Selection:
    """Apply a rule to a column that has no missing values. Nothing is evaluated as code."""
    text = str(rule).strip()
    found = _by_value(column, text) or _by_number(column, text)
    if found:
        return found
    if text.lower().startswith("not "):
        opposite = select(column, text[4:])
        return Selection(~opposite.mask, opposite.outside, opposite.inside, opposite.boundary)
    values = sorted(column.astype(str).unique())
    raise ValueError(
        f"Column {column.name!r} has no value {text!r}.{suggest(text, values)} Its values are "
        f"{listing(values)}. A rule is a value, a comparison (>=10) or a range (25..65)."
    )


def _holds_numbers(column: pd.Series) -> bool:
    return is_numeric_dtype(column) and not is_bool_dtype(column)


def _by_value(column: pd.Series, text: str) -> Selection | None:
    if _holds_numbers(column) and re.fullmatch(_NUMBER, text):
        mask = column == float(text)
    else:
        mask = column.astype(str) == text
        if not mask.any():
            mask = column.astype(str).str.casefold() == clean_text(text).casefold()
    if not mask.any():
        return None
    text = str(column[mask].iloc[0])
    rest = column[~mask].astype(str).unique()
    other = f"not {text}" if text == "other" else "other"
    return Selection(mask, text, str(rest[0]) if len(rest) == 1 else other)


def _by_number(column: pd.Series, text: str) -> Selection | None:
    text = text.replace("≤", "<=").replace("≥", ">=")
    comparison, span = _COMPARISON.fullmatch(text), _RANGE.fullmatch(text)
    if (comparison or span) and not _holds_numbers(column):
        raise ValueError(
            f"The rule {text!r} compares numbers, but column {column.name!r} holds "
            f"{listing(sorted(column.astype(str).unique()))}. Name one of these values."
        )
    if comparison:
        sign, number = comparison.groups()
        compare, inside, outside = _OPERATORS[sign]
        inside, outside = inside.format(number), outside.format(number)
        boundary = f"Exactly {number} counts as “{inside if '=' in sign else outside}”."
        return Selection(compare(column, float(number)), inside, outside, boundary)
    if span:
        low, high = span.groups()
        if float(low) > float(high):
            raise ValueError(f"The range {text!r} runs backwards. Write {high}..{low}.")
        mask = column.between(float(low), float(high))
        return Selection(mask, f"{low} to {high}", "other", "The range includes both ends.")
    return None
