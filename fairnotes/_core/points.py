"""The rows of a table as points, of which only those that are asked for are encoded."""

import numpy as np
import pandas as pd

from ..encoding import TableEncoder
from ..groups import Floats, Ints


class Points:
    """`Points(features)[rows]` is `encode(features)[rows]`, in far less memory."""

    def __init__(self, features: pd.DataFrame) -> None:
        self._features, self._encoder = features, TableEncoder().fit(features)
        self._all = self._encoded(features) if len(features) <= 10_000 else None

    def _encoded(self, features: pd.DataFrame) -> Floats:
        return np.ascontiguousarray(self._encoder.transform(features), dtype=float)

    def __getitem__(self, rows: Ints) -> Floats:
        return (
            self._encoded(self._features.iloc[rows]) if self._all is None else self._all[rows]
        )
