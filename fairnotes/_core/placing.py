"""The shell of `BalancedCodes`: checks, each person's place, and shares in codes to one code."""

from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.special import expit, logit
from sklearn.base import BaseEstimator, ClassifierMixin, TransformerMixin
from sklearn.decomposition import PCA
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted

from ..encoding import TableEncoder
from ..groups import Floats, Ints, Sensitive, separate
from .binary import row_marks
from .estimators import checked_table, checked_target, fitted_groups, known_groups, two_classes
from .lots import lots
from .routed import Routed
from .runtime import Seed, check_weight, check_whole, one_thread, seeds
from .scoring import scoring_model

_COMPONENTS, _MOST_CODES = 16, 256
_BLEND = 1.4  # the features' spread beside the score's; chosen on part of Adult's training rows


class Places:
    """A person's score and, with a `weight`, what other tasks may want to know about them.

    That is the score's log-odds, and the main directions in which people of one group differ.
    The score itself is then pushed towards 0 and 1, so that few codes are spent on its decision.
    """

    def __init__(self, model: Routed, sensitive: Sensitive | None, weight: float) -> None:
        self._model, self._sensitive, self._weight = model, sensitive, weight

    def fit_transform(
        self, table: pd.DataFrame, y: Ints, codes: Ints, n_jobs: int | None
    ) -> Floats:
        self._model.fit(table, y, n_jobs=n_jobs, groups=codes)
        spread = 0.0
        if self._weight:
            features = separate(table, self._sensitive)[0]
            self._encoder = TableEncoder().set_output(transform="default").fit(features)
            points = self._encoder.transform(features)
            within = (points - points.groupby(codes).transform("mean")).to_numpy()
            with np.errstate(invalid="ignore"):  # features that never vary
                pca = PCA(min(_COMPONENTS, *within.shape), random_state=0).fit(within)
            # Each direction counts by its variance, so that those of a single column count little.
            self._directions = pca.components_.T * np.sqrt(pca.explained_variance_)
            spread = float(np.linalg.norm(pca.explained_variance_))
        self._units = np.ones(1)
        places = self.transform(table)
        spreads = np.resize(spread, places.shape[1])
        spreads[:2] = places[:, :2].std(axis=0)
        weights = np.r_[1, self._weight / 2, np.repeat(_BLEND * self._weight, _COMPONENTS)][
            : len(spreads)
        ]
        self._units = weights / np.where(spreads > 1e-9, spreads, np.inf)
        return np.asarray(places * self._units)

    def transform(self, table: pd.DataFrame) -> Floats:
        parts = [scores := self._model.predict_proba(table)[:, 1:]]
        if self._weight:
            odds = logit(scores.clip(1e-3, 1 - 1e-3))
            points = self._encoder.transform(separate(table, self._sensitive)[0]).to_numpy()
            parts = [
                expit((1 + 3 * min(self._weight, 1)) * odds),
                odds,
                points @ self._directions,
            ]
        return np.asarray(np.hstack(parts) * self._units)


class CodeShell(ClassifierMixin, TransformerMixin, BaseEstimator):  # type: ignore[misc]
    """A subclass stores the parameters, and supplies `_balance` and `_shares`."""

    sensitive: Sensitive | None
    n_codes: int
    feature_weight: float
    estimator: Any
    random_state: Seed
    n_jobs: int | None

    def _balance(self, places: Floats, codes: Ints, seed: int) -> tuple[Floats, Floats]:
        raise NotImplementedError

    def _shares(self, places: Floats, codes: Ints) -> Floats:
        raise NotImplementedError

    def fit(self, X: Any, y: Any) -> Self:
        """Learn from a table that holds the features and the sensitive columns."""
        check_whole("n_codes", self.n_codes, least=2)
        if self.n_codes > _MOST_CODES:
            raise ValueError(f"n_codes is {self.n_codes:,}, and the limit is {_MOST_CODES}.")
        check_weight("feature_weight", self.feature_weight)
        table = checked_table(self, X, reset=True)
        self.classes_, labels = two_classes(checked_target(self, X, y))
        features, chosen = separate(table, self.sensitive)
        if features.shape[1] == 0:
            raise ValueError("X has no column besides the sensitive attribute.")
        groups = fitted_groups(chosen)
        self.groups_, self._seen_rows = groups.labels, np.unique(row_marks(table))
        seed, self._seed = seeds(self.random_state, 2)

        marks = lots(table, self._seed, by_index=False)
        order = np.lexsort([labels, marks])  # from here on, the order of the rows cannot matter
        table, labels, codes = table.iloc[order], labels[order], groups.codes[order]
        model = Routed(scoring_model(self.estimator, table, self.sensitive, "aware"), seed)
        self._places = Places(model, self.sensitive, self.feature_weight)
        with one_thread():
            places = self._places.fit_transform(table, labels, codes, self.n_jobs)
            self.prototypes_, offsets = self._balance(places, codes, seed)
            self.offsets_ = pd.DataFrame(offsets, groups.labels)
            shares = self._shares(places, codes)
        self.code_shares_ = shares.mean(axis=0)
        self.code_scores_ = (labels @ shares + 1e-9 * labels.mean()) / (
            shares.sum(axis=0) + 1e-9
        )
        self._by_index = _twins_unbalance(shares, marks[order], codes)
        self.notes_ = (
            "Many rows are identical, and have to be parted to balance the codes. A row's code "
            "then also depends on its index label, so give each person a label of their own.",
        ) * self._by_index
        return self

    def _code(self, X: Any) -> Ints:
        table = checked_table(self, X, reset=False)
        codes = known_groups(separate(table, self.sensitive)[1], self.groups_)
        with one_thread():
            shares = self._shares(self._places.transform(table), codes)
        return draw_codes(shares, lots(table, self._seed, by_index=self._by_index))

    def transform(self, X: Any) -> Floats:
        """Each person's code, as a row with a single 1. It needs the group, and no labels."""
        code = self._code(X)
        return np.asarray(np.eye(self.n_codes)[code])

    def predict_proba(self, X: Any) -> Floats:
        """Each row's probabilities, in the order of ``classes_``, from its code alone."""
        code = self._code(X)
        return np.column_stack([1 - self.code_scores_[code], self.code_scores_[code]])

    def predict(self, X: Any) -> NDArray[Any]:
        """Each row's label: the second class if most people with its code have that."""
        second = self.predict_proba(X)[:, 1] > 0.5
        return np.asarray(self.classes_[second.astype(int)])

    def get_feature_names_out(self, input_features: Any = None) -> NDArray[np.object_]:
        """The columns that `transform` returns."""
        check_is_fitted(self)
        return np.array([f"code{k}" for k in range(self.n_codes)], dtype=object)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_class = False
        tags.input_tags.allow_nan = tags.input_tags.string = True
        return tags


def draw_codes(shares: Floats, draws: Floats) -> Ints:
    return np.asarray((shares.cumsum(axis=1)[:, :-1] < draws[:, None]).sum(axis=1))


def _twins_unbalance(shares: Floats, marks: Floats, codes: Ints) -> bool:
    """Whether one draw for all identical rows is expected to move a group's codes by 2 points."""
    _, first, twins = np.unique(marks, return_index=True, return_counts=True)
    extra = (twins * (twins - 1))[:, None] * (shares[first] * (1 - shares[first])).clip(min=0)
    moved = [
        np.sqrt(extra[codes[first] == g].sum(axis=0)).sum() / 2 / size
        for g, size in enumerate(np.bincount(codes))
    ]
    return len(moved) > 1 and bool(max(moved) > 0.02)
