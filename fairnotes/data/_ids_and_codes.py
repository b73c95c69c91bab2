"""Tell ids, names, dates and codes from amounts: by their values first, and by their names."""

import re

import numpy as np
import pandas as pd
from pandas.api.types import is_numeric_dtype

from ._notes import FEWEST_PEOPLE

ID_NAME = re.compile(
    r"(?i:(^|[\W_])(u?u?id|key|unnamed|ssn|phone)($|[\W_])|^(index|row|row[\W_]?(names?|number|no))$"
    r"|(account|case|client|customer|employee|patient|person|student|user)[\W_]?(id|no|nr|number)$)"
    r"|[a-z]I[Dd]$"
)
_CODE_NAME = re.compile(r"(?i:(^|[\W_])(code|fips|id)$)|[a-z](I[Dd]|Code)$")
_PERSON_NAME = re.compile(
    r"(?i)^((full|first|last|sur|given|family|client|customer|patient|student|employee|applicant)"
    r"[\W_]?)?(name|e-?mail|address)$"
)
_DATE_NAME = re.compile(r"(?i)^(date|dob|timestamp)($|[\W_])|(?<!to)[\W_]date$")
_DAYS = (36_526, 47_483)  # 2000 to 2030, as a spreadsheet counts them
_SECONDS = (946_684_800, 1_893_456_000)  # the same, as Unix does


def whole_numbers(column: pd.Series) -> pd.Series | None:
    known = column.dropna()
    is_whole = known.dtype.kind in "iuf" and len(known) > 0 and bool((known % 1 == 0).all())
    return known.astype(float) if is_whole else None


def _is_rounded(values: pd.Series) -> bool:
    """People round amounts, and neither dates nor codes come out that way."""
    return bool((values % 5 == 0).mean() > 0.6)


def holds_dates(column: pd.Series) -> bool:
    if column.dtype.kind in "mM":
        return True
    if column.dtype.kind not in "iuf" or not column.count():
        return False
    low, high = float(column.min()), float(column.max())
    if _DATE_NAME.search(str(column.name)) and low > 10_000:  # a smaller one may count days
        return True
    known = column.dropna()
    if not low > _DAYS[0] or known.nunique() < 20 or _is_rounded(known):
        return False
    return (
        (high < _DAYS[1] and high - low < 3700)
        or (_SECONDS[0] < low and high < _SECONDS[1] and high < 1.25 * low)
        or (
            19_000_000 < low < high < 21_000_000
            and bool(((known % 100).between(1, 31) & (known // 100 % 100).between(1, 12)).all())
        )
    )


def looks_like_id(column: pd.Series, y: pd.Series) -> str:
    """What a column seems to be, if it tells people apart and says nothing else of them."""
    name, known = str(column.name), column.dropna()
    distinct, named = known.nunique(), bool(ID_NAME.search(name))
    if not is_numeric_dtype(column):
        held = known.value_counts()
        scattered = held[held < FEWEST_PEOPLE].sum() > len(known) / 3
        many = distinct >= 20 and (scattered or named or bool(_PERSON_NAME.search(name)))
        own = many or (named and distinct > len(known) / 2)
        return "an id, a name or free text" if own else ""
    if (values := whole_numbers(column)) is None or distinct <= 2:
        return ""
    if named and distinct > min(len(known) / 2, max(20, len(known) / 20)):
        return "an id"
    if distinct < 20 or distinct < 0.7 * len(known):
        return ""
    span = values.max() - values.min()
    if span < (1.5 if distinct == len(known) else 1.1) * distinct:
        return "a row number"
    serial = distinct == len(known) and _is_serial(values, y[column.notna()])
    return "a serial number" if serial else ""


def _is_serial(values: pd.Series, y: pd.Series) -> bool:
    """Amounts that lie this close would share a value somewhere. A serial number never does."""
    steps = np.diff(np.sort(values))
    if (steps == 1).sum() >= 15 or (steps <= 3).sum() >= 40:
        return True
    spread = (np.sort(values) - values.min()) / steps.sum()
    even = np.abs(spread - np.linspace(0, 1, len(values))).max() < 1.7 / np.sqrt(len(values))
    unrelated = y.nunique() < 2 or abs(np.corrcoef(values, y)[0, 1]) < 3 / np.sqrt(len(values))
    return bool(values.is_monotonic_increasing and even and unrelated)


def is_named_as_code(column: pd.Series) -> bool:
    named = bool(_CODE_NAME.search(str(column.name)))
    return named and whole_numbers(column) is not None and column.nunique() > 2


def may_be_code(column: pd.Series) -> bool:
    """A few large, scattered and unrounded numbers, each of which many people share."""
    if (values := whole_numbers(column)) is None or values.min() < 100:
        return False
    distinct = values.drop_duplicates()
    scattered = distinct.max() - distinct.min() > 3 * len(distinct)
    return bool(
        2 < len(distinct) <= len(values) / 5 and scattered and not _is_rounded(distinct)
    )
