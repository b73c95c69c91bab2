"""The shell that LFR and its baselines share: checks, groups, and scores to labels."""

import warnings
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils import Tags
from sklearn.utils.validation import check_array

from ..encoding import TableEncoder
from ..groups import Floats, Groups, Ints, Sensitive, separate
from .arrays import as_bits
from .errors import ConstantModelWarning
from .estimators import checked_table, checked_target, fitted_groups, known_groups, two_classes
from .walk import Walk
from .words import listing

_Rows = NDArray[np.uint64]


class GroupClassifier(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """A classifier of two classes that knows each row's group.

    A subclass supplies `_fit` and `_scores`, which get checked arrays: of bytes if the table has
    only 0 and 1, and else of floats.
    """

    sensitive: Sensitive | None
    _needs_bits = False

    def _fit(self, X: Floats, y: Ints, groups: Groups) -> None:
        raise NotImplementedError

    def _scores(self, X: Floats, codes: Ints) -> Floats:
        raise NotImplementedError

    def fit(self, X: Any, y: Any) -> Self:
        """Learn from a table that holds the features and the sensitive columns."""
        table = checked_table(self, X, reset=True)
        features, chosen = separate(table, self.sensitive)
        self.classes_, labels = two_classes(checked_target(self, X, y))
        groups = fitted_groups(chosen)
        self.groups_, self._encoder = groups.labels, None
        self._names = features.columns.tolist()
        if (
            self._needs_bits
            or (hasattr(X, "columns") or self.sensitive is not None)
            and any(dtype.kind not in "biuf" for dtype in features.dtypes)
        ):
            self._encoder = TableEncoder(numeric="binary" if self._needs_bits else "minmax")
            self._encoder.set_output(transform="default")
            self._names = self._encoder.fit(features).get_feature_names_out().tolist()
        points = self._points(features)
        self._fit(points, labels, groups)
        self._seen_rows = np.unique(row_marks(table))
        decided = self._scores(points, groups.codes) > 0.5
        if decided.all() or not decided.any():
            warnings.warn(
                f"{type(self).__name__} gives every training row the label "
                f"{self.classes_.tolist()[int(decided[0])]!r}. Scale the features, or give "
                "fairness less weight if it has one.",
                ConstantModelWarning,
                stacklevel=2,
            )
        return self

    def _finish(self, found: Walk) -> None:
        self.n_iter_, self._converged = found.steps, not found.problem
        if found.problem:
            message = f"{type(self).__name__} stopped early: {found.problem}"
            warnings.warn(message, ConvergenceWarning, stacklevel=4)

    def _points(self, features: pd.DataFrame) -> Floats:
        if self._encoder is not None:
            features = self._encoder.transform(features)
        if (bits := as_bits(features)) is not None:
            return bits
        if len(gaps := features.columns[features.isna().any()]):
            raise ValueError(
                f"Column {listing(map(repr, gaps))} has missing values (NaN). Put a TableEncoder "
                "before this estimator, which fills and marks them."
            )
        points: Floats = check_array(
            features.to_numpy(), dtype=float, order="C", input_name="X"
        )
        return points

    def _read(self, X: Any) -> tuple[Floats, Ints]:
        features, chosen = separate(checked_table(self, X, reset=False), self.sensitive)
        return self._points(features), known_groups(chosen, self.groups_)

    def predict_proba(self, X: Any) -> Floats:
        """Each row's probabilities, in the order of ``classes_``."""
        scores = self._scores(*self._read(X)).clip(0, 1)
        return np.column_stack([1 - scores, scores])

    def predict(self, X: Any) -> NDArray[Any]:
        """Each row's label: the second class if its score is above one half."""
        second = self.predict_proba(X)[:, 1] > 0.5
        return np.asarray(self.classes_[second.astype(int)])

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_class = False
        tags.input_tags.allow_nan = tags.input_tags.string = self._needs_bits
        return tags


def row_marks(table: pd.DataFrame) -> _Rows:
    """A hash of each row with its index label, by which `certify` knows the training rows."""
    return np.asarray(pd.util.hash_pandas_object(table, index=True), dtype=np.uint64)
