"""Rules pick rows by one column: `yes`, `>=10`, `25..65`, a list of these, or `not` before any."""

import csv
import operator
import re
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd
from pandas.api.types import is_bool_dtype, is_numeric_dtype

from .._base.words import listing, suggest
from ._header import clean_text

_NUMBER = r"[-+]?(?:\d+(?:\.\d+)?|\.\d+)(?:[eE][-+]?\d+)?"
COMPARISON = re.compile(r"(<=|>=|<|>)\s*([^=<>\s].*)")
RANGE = re.compile(r"(.+?)\s*\.\.\s*(.+)")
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


def value_key(value: object) -> str:
    """-999, -999.0 and “-999,00” are one value, and so are “Exempt” and “exempt”."""
    if isinstance(value, Real) and not isinstance(value, bool):
        return f"{float(value):.15g}"
    return re.sub(r"^(-?\d+)[.,](0|00|0000+)$", r"\1", clean_text(value).casefold())


class Coded(str):
    """A rule for a column whose codes have `names`. It may speak of either."""

    names: Mapping[str, str]


def coded(rule: object, names: Mapping[str, str] | None) -> Any:
    if rule is None or not names:
        return rule
    made = Coded(rule_text(rule))
    uses = Counter(map(value_key, names.values()))  # a shared label would pick other codes too
    made.names = {code: one for code, one in names.items() if uses[value_key(one)] == 1}
    return made


def _codes(names: Mapping[str, str]) -> dict[str, str]:
    return {value_key(label): code for code, label in names.items()}


def parts_of(text: str) -> list[str]:
    """The rules in a list. One such as `>=1,5` is no list."""
    if re.fullmatch(r"[<>=≤≥ ]+[-\d.]+,\d+", text):
        return [text]
    return list(
        filter(None, next(csv.reader([text.replace("\n", ",")], skipinitialspace=True), []))
    )


def rule_text(rule: object) -> str:
    """A rule as one types it. A list of rules gets commas."""
    if not isinstance(rule, list | tuple | set):
        return str(rule).strip()
    parts = sorted(map(str, rule)) if isinstance(rule, set) else map(str, rule)
    return ", ".join(
        '"{}"'.format(one.replace('"', '""')) if "," in one else one for one in parts
    )


def rule_for(values: Iterable[object]) -> str:
    """Return the rule that picks these values of a column, as one would type it."""
    return rule_text(
        [f"{value:.15g}" if isinstance(value, float) else value for value in values]
    )


def sides(column: pd.Series, rule: object) -> list[Selection]:
    """The groups of a rule such as `Black vs White`; none for a rule of any other kind."""
    text, names = rule_text(rule), getattr(rule, "names", {})
    parts = re.split(r"(?i)\s+vs\.?\s+", text)
    if len(parts) < 2 or _by_value(column, text):
        return []
    picks = [select(column, coded(one, names)) for one in parts]
    counted = sum(one.mask.to_numpy(dtype=int) for one in picks)
    if np.max(counted) > 1 or not all(one.mask.any() for one in picks):
        raise ValueError(
            f"Each side of the rule {text!r} has to pick rows of {column.name!r}, and no row may "
            "be on two sides."
        )
    return picks


def select(column: pd.Series, rule: object) -> Selection:
    """Apply a rule to a column that has no missing values. Nothing is evaluated as code."""
    text, names = rule_text(rule), getattr(rule, "names", {})
    key = value_key(text)
    other = names.get(key) or _codes(names).get(key) or text  # a code's label, or the reverse
    if (
        found := _by_value(column, text)
        or _by_value(column, other)
        or _by_number(column, text, names)
    ):
        return found
    parts = parts_of(text)
    leads = len(parts) > 1 and _by_value(column, parts[0])  # as "Not satisfied" may
    if text.lower().startswith("not ") and not leads:
        opposite = select(column, coded(text[4:], names))
        return Selection(~opposite.mask, opposite.outside, opposite.inside, opposite.boundary)
    if parts and parts != [text]:
        picks = [select(column, coded(one, names)) for one in parts]
        mask = pd.concat([one.mask for one in picks], axis=1).any(axis=1)
        inside = " or ".join(dict.fromkeys(one.inside for one in picks))
        return Selection(mask, inside, _name_of_rest(column, mask, inside))
    values = sorted(column.astype(str).unique())
    raise ValueError(
        f"Column {column.name!r} has no value {text!r}.{suggest(text, values)} Its values are "
        f"{listing(values)}. A rule is a value, a comparison (>=10), a range (25..65), or "
        "several of these with commas between them."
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
    return Selection(mask, text, _name_of_rest(column, mask, text))


def _name_of_rest(column: pd.Series, mask: pd.Series, inside: str) -> str:
    rest = column[~mask].astype(str).unique()
    if len(rest) == 1:
        return str(rest[0])
    return f"not {inside}" if "other" in inside.casefold().split(" or ") else "other"


def _in_order(
    column: pd.Series, text: str, ends: list[str], names: Mapping[str, str]
) -> tuple[pd.Series, list[float]] | None:
    """The column and a rule's ends as numbers: values, codes, or places in an ordered category."""
    codes = _codes(names)
    if getattr(column.dtype, "ordered", False) and not codes:
        places = {value_key(one): place for place, one in enumerate(column.cat.categories)}
        if all(value_key(end) in places for end in ends):
            return column.cat.codes, [places[value_key(end)] for end in ends]
    limits = [codes.get(value_key(end), end) for end in ends]
    if not all(re.fullmatch(_NUMBER, limit) for limit in limits):
        if len(parts_of(text)) > 1 or not all(_by_value(column, end) for end in ends):
            return None
        raise ValueError(
            f"The rule {text!r} needs an order, and the values of {column.name!r} have none. List "
            "those that it should pick, with commas between them."
        )
    numbers = column
    if not _holds_numbers(column):
        known = {one: codes.get(value_key(one), str(one)) for one in column.unique()}
        numbers = pd.to_numeric(column.astype(object).map(known), errors="coerce")
    if numbers.isna().any():
        raise ValueError(
            f"The rule {text!r} compares numbers, but column {column.name!r} holds "
            f"{listing(sorted(column.astype(str).unique()))}. Name one of these values."
        )
    return numbers, [float(limit) for limit in limits]


def _by_number(column: pd.Series, text: str, names: Mapping[str, str]) -> Selection | None:
    text = text.replace("≤", "<=").replace("≥", ">=")
    if (comparison := COMPARISON.fullmatch(text)) and (
        found := _in_order(column, text, [comparison[2]], names)
    ):
        (values, [limit]), (sign, end) = found, comparison.groups()
        compare, inside, outside = _OPERATORS[sign]
        inside, outside = inside.format(end), outside.format(end)
        boundary = f"Exactly {end} counts as “{inside if '=' in sign else outside}”."
        return Selection(compare(values, limit), inside, outside, boundary)
    span = None if text.lower().startswith("not ") else RANGE.fullmatch(text)
    if span and (found := _in_order(column, text, [*span.groups()], names)):
        (values, limits), (low, high) = found, span.groups()
        if limits[0] > limits[1]:
            raise ValueError(f"The range {text!r} runs backwards. Write {high}..{low}.")
        mask = values.between(limits[0], limits[1])
        return Selection(mask, f"{low} to {high}", "other", "The range includes both ends.")
    return None
