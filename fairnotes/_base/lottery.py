"""A lottery that is drawn from a person's own row, where many people have the same row."""

import numpy as np
import pandas as pd

from .errors import UnsuitableData
from .seeds import draws_from, row_marks, seeds
from .types import Floats

BY_INDEX = (
    "Many rows are identical, so the lottery also depends on a row's index label. Give each person "
    "a label of their own, also when you predict for one at a time."
)
_MOST_TRIES = 500


def even_seed(
    table: pd.DataFrame,
    shares: Floats,
    counted: Floats,
    tolerance: float,
    seed: int,
    remedy: str,
) -> int:
    """Return a seed with which one draw for all identical rows still gives the rates it should.

    `shares` has each row's chance of each result. `counted` has a column for each rate, with each
    row's part in it. If no seed will do, the error names `draw_by_index`, and then the `remedy`.
    """
    drawn = shares.max(axis=1) < 1 - 1e-9
    marks = row_marks(table[drawn], by_index=False)
    shares = shares[drawn]
    counted = counted[drawn]
    ends = shares.cumsum(axis=1)[:, :-1]
    expected = counted.T @ shares
    for candidate in [seed, *seeds(seed, _MOST_TRIES)]:
        results = (ends < draws_from(marks, candidate)[:, None]).sum(axis=1)
        reached = counted.T @ np.eye(shares.shape[1])[results]
        if np.abs(reached - expected).sum(axis=1).max() / 2 <= tolerance:
            return candidate
    raise UnsuitableData(
        "So many rows are identical that a lottery has to part them, and a row alone does not say "
        "who it is. Pass draw_by_index=True, and give each person an index label of their own, "
        f"also when you predict for one at a time. {remedy}"
    )
