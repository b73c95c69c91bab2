"""A table of any columns as the array that boosted trees read."""

from typing import Self

import numpy as np
import pandas as pd

from ..encoding import as_numbers, is_nominal
from ..groups import Floats
from .frames import places

_MOST_LEVELS = 200


class TreeColumns:
    """Numbers stay as they are, and a category becomes its rank by frequency.

    A category that is missing, unseen or beyond the commonest 200 becomes NaN. A column with no
    value in the training rows becomes zeros, because the trees refuse it.
    """

    def fit(self, table: pd.DataFrame) -> Self:
        self._empty = table.isna().all().to_numpy()
        self._levels = [
            _commonest(column) if is_nominal(column) else None for _, column in table.items()
        ]
        return self

    def categories(self) -> list[int] | None:
        """The positions of the columns that hold categories."""
        return [j for j, levels in enumerate(self._levels) if levels is not None] or None

    def transform(self, table: pd.DataFrame) -> Floats:
        points = np.zeros(table.shape)
        for j, (_, column) in enumerate(table.items()):
            if self._empty[j]:
                continue
            if (levels := self._levels[j]) is None:
                points[:, j] = as_numbers(column)
            else:
                codes, values = pd.factorize(column)
                ranks = places(levels, values)
                points[:, j] = np.append(np.where(ranks < 0, np.nan, ranks), np.nan)[codes]
        return points


def _commonest(column: pd.Series) -> pd.Index:
    """Ties go by first appearance, so that what the categories are called cannot matter."""
    codes, values = pd.factorize(column)
    order = np.argsort(-np.bincount(codes[codes >= 0], minlength=len(values)), kind="stable")
    levels: pd.Index = pd.Index(values[order[:_MOST_LEVELS]], dtype=object)
    return levels
