"""Find codes such as -999, which stand for a missing value and would be taken at their word."""

import re

import numpy as np
import pandas as pd

from ._notes import Note, Redactable, Values, warning

_CODE = re.compile(r"-?(9+[5-9]|9|7{2,}|8{2,})(\.9+)?|-[1-8]")


def _is_apart(value: float, rest: np.ndarray, n: int) -> bool:
    """Whether a column's least or greatest value lies too far from the rest to be one of them."""
    low, high = float(rest[0]), float(rest[-1])
    gap, coded = max(low - value, value - high), bool(_CODE.fullmatch(f"{value:.15g}"))
    if coded and value < 0 <= low:  # -1 may well be a step of a scale, or mean "never"
        return value <= -7 or low > 1
    if coded:
        return gap > 2 * (high - low)
    return n >= 5 and len(rest) > 10 and gap > 20 * (high - low) and value != 0


def placeholders(column: pd.Series) -> list[object]:
    """The values of a column that behave like codes for "unknown"."""
    held = column.value_counts().sort_index()
    if column.dtype.kind not in "if":
        nines = [one for one in held.index if re.fullmatch(r"-9+|9{3,}", str(one))]
        return nines[: len(held) - 1]
    values, counts = held.index.to_numpy(dtype=float), held.to_numpy()
    found: list[float] = []
    for side in (slice(None), slice(None, None, -1)):  # surveys use runs, such as 97, 98 and 99
        ordered, n = values[side], counts[side]
        for k in range(min(4, len(ordered) - 2), 0, -1):
            rest = np.sort(ordered[k:][~np.isin(ordered[k:], found)])
            if len(rest) > 1 and all(map(_is_apart, ordered[:k], [rest] * k, n[:k])):
                found += ordered[:k].tolist()
                break
    return [int(one) if one == int(one) else one for one in found]


def _is_zero_apart(column: pd.Series) -> bool:
    """Whether 0 lies below a scale that starts far above it, as one from 300 to 850 does."""
    if column.dtype.kind not in "if" or not (column == 0).any():
        return False
    rest = column[(column != 0) & ~column.isin(placeholders(column))]
    return bool(rest.nunique() > 10 and rest.min() > (rest.max() - rest.min()) / 2)


def warn_of_placeholders(column: pd.Series, *, or_zero: bool = False) -> list[Note]:
    """In most columns a lone 0 is real, as for those who earn nothing. In scores it is not."""
    found = [*placeholders(column), *[0] * (or_zero and _is_zero_apart(column))]
    held = {one: int((column == one).sum()) for one in found}
    text = (
        "{column!r} is {values} in {n}, far from its other values. If that stands for a missing "
        "value, declare it with --missing."
    )
    n = Redactable.count(sum(held.values()), "row")
    if not held:
        return []
    return [warning("placeholder", text, column=column.name, values=Values(held), n=n)]
