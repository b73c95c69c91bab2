"""Predict in such a way that the training rows get no better predictions than new ones."""

from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import clone

from ..groups import Floats, Ints
from .estimators import weight_option
from .lots import lots
from .runtime import run_all
from .splits import seeded

_N_MODELS, _COMMON = 5, 10


def _fitted(model: Any, table: pd.DataFrame, target: Ints, weights: Floats | None) -> Any:
    return model.fit(
        table, target, **({} if weights is None else weight_option(model, weights))
    )


class Routed:
    """Five copies of a model. A row's own values say which predicts it, and that one never saw it.

    So whatever is balanced on the training rows is balanced on new ones, and the other way round.
    A row that ten people share, and at least the `common` share of all, is learned by all five:
    without it, a table with few kinds of row would teach them nothing.
    """

    def __init__(self, model: Any, seed: int, common: float = 0.0) -> None:
        self._common = common
        self._model, self._seed = seeded(model, seed, overwrite=False), seed

    def _route(self, marks: Floats) -> Ints:
        return np.minimum(marks * _N_MODELS, _N_MODELS - 1).astype(np.intp)

    def fit(
        self,
        table: pd.DataFrame,
        target: Ints,
        weights: Floats | None = None,
        n_jobs: int | None = None,
        groups: Ints | None = None,
    ) -> Self:
        """A label or one of the `groups` that a copy would never see is shown to it after all."""
        marks, tasks = lots(table, self._seed, by_index=False), []
        _, kinds, twins = np.unique(marks, return_inverse=True, return_counts=True)
        for k in range(_N_MODELS):
            rows = (self._route(marks) != k) | (
                twins[kinds] >= max(_COMMON, self._common * len(table))
            )
            for needed in [target] if groups is None else [target, groups]:
                rows |= ~np.isin(needed, needed[rows])
            weighed = None if weights is None else weights[rows]
            tasks.append((clone(self._model), table[rows], target[rows], weighed))
        self._models = run_all(_fitted, tasks, n_jobs=n_jobs, label="Folds")
        self._width = target.max() + 1
        return self

    def predict_proba(self, table: pd.DataFrame) -> Floats:
        route = self._route(lots(table, self._seed, by_index=False))
        chances = np.zeros((len(table), self._width))
        for k in np.unique(route):
            model, rows = self._models[k], route == k
            chances[np.ix_(rows, model.classes_)] = model.predict_proba(table[rows])
        return chances
