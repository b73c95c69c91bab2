"""Guess the group in such a way that the training rows get no better guesses than new ones."""

from typing import Self

import numpy as np
import pandas as pd

from ..groups import Floats, Ints
from ..learner import DefaultLearner
from .lots import lots

_N_MODELS, _COMMON = 5, 10


class Guesser:
    """Five models. A row's own values say which one guesses for it, and that one never saw it.

    A blind rule magnifies small differences between guesses. With one model that remembered its
    rows, the gap on those rows would be far from the gap on new ones. A row that ten people share
    is learned by all five, since its mix of groups is no accident.
    """

    def __init__(self, seed: int) -> None:
        self._seed = seed

    def _route(self, marks: Floats) -> Ints:
        return np.minimum(marks * _N_MODELS, _N_MODELS - 1).astype(np.intp)

    def fit(self, features: pd.DataFrame, target: Ints, weights: Floats | None) -> Self:
        marks = lots(features, self._seed, by_index=False)
        _, kinds, twins = np.unique(marks, return_inverse=True, return_counts=True)
        self._models, self._width = [], target.max() + 1
        for k in range(_N_MODELS):
            rows = (self._route(marks) != k) | (twins[kinds] >= _COMMON)
            rows |= not rows.any()
            weighed = None if weights is None else weights[rows]
            self._models.append(DefaultLearner().fit(features[rows], target[rows], weighed))
        return self

    def predict_proba(self, features: pd.DataFrame) -> Floats:
        route = self._route(lots(features, self._seed, by_index=False))
        chances = np.zeros((len(features), self._width))
        for k in np.unique(route):
            model, rows = self._models[k], route == k
            chances[np.ix_(rows, model.classes_)] = model.predict_proba(features[rows])
        return chances
