"""A system that is already in use, as a model from which a rule can start."""

from dataclasses import dataclass
from numbers import Real
from typing import Any, Self

import numpy as np
import pandas as pd
from scipy import stats
from scipy.special import expit
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score

from ..groups import Floats, Ints, binary_labels, check_aligned
from ..learner import DefaultLearner
from .adapters import free_name
from .errors import UnsuitableData
from .scores import as_scores


class SystemScore(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """A score that is above one half just for those whom the system picks.

    It reads the system's columns of the table. Within each side, people stand in the order of the
    system's scores or, without those, of the default learner's.
    """

    _reads_tables = True

    def __init__(
        self, decisions: str | None, scores: str | None, cutoff: float, labels: Any
    ) -> None:
        self.decisions = decisions
        self.scores = scores
        self.cutoff = cutoff
        self.labels = labels  # the decisions that stand for no and for yes

    def picks(self, X: pd.DataFrame) -> Ints:
        if self.decisions is None:
            return (as_scores(X[str(self.scores)]) >= self.cutoff).astype(np.intp)
        column = X[self.decisions]
        no, yes = (
            (column == label).to_numpy(dtype=bool, na_value=False) for label in self.labels
        )
        if not (no | yes).all():
            raise ValueError(
                f"Column {self.decisions!r} holds {column[~(no | yes)].tolist()[0]!r}, but the "
                f"system's decisions were {self.labels[0]!r} and {self.labels[1]!r}."
            )
        return np.asarray(yes, dtype=np.intp)

    def fit(self, X: pd.DataFrame, y: Ints, sample_weight: Any = None) -> Self:
        self.classes_ = np.array([0, 1])
        if self.scores is None:
            self._model = DefaultLearner().fit(X, y, sample_weight)
        else:  # a rising curve from the score's rank to the chance of the outcome
            self._values, n = np.unique(X[self.scores], return_counts=True)
            self._ranks = stats.norm.ppf((n.cumsum() - n / 2) / n.sum())
            self._line = (1.0, 0.0)
            if y.min() < y.max():
                line = LogisticRegression().fit(self._rank(X)[:, None], y, sample_weight)
                self._line = (max(line.coef_[0, 0], 0.01), line.intercept_[0])
        self._middle = np.quantile(self._chance(X), 1 - self.picks(X).mean())
        return self

    def _rank(self, X: pd.DataFrame) -> Floats:
        return np.asarray(np.interp(as_scores(X[str(self.scores)]), self._values, self._ranks))

    def _chance(self, X: pd.DataFrame) -> Floats:
        if self.scores is None:
            return np.asarray(self._model.predict_proba(X) @ self._model.classes_)
        return np.asarray(expit(self._line[0] * self._rank(X) + self._line[1]))

    def predict_proba(self, X: pd.DataFrame) -> Floats:
        """Reversing a decision costs what it is expected to lose, and never less than nothing."""
        side = 2 * self.picks(X) - 1
        expected = side * (self._chance(X) - self._middle)
        cost = 0.02 * np.logaddexp(0, expected / 0.02) + 0.001 * (2 + expected)
        scores = 0.5 + side * cost / 2.01
        return np.column_stack([1 - scores, scores])

    def predict(self, X: pd.DataFrame) -> Ints:
        return self.picks(X)


@dataclass(frozen=True, eq=False)
class System:
    """The table with the system's columns added to it, and the model that reads them."""

    table: pd.DataFrame
    model: SystemScore

    @classmethod
    def of(
        cls,
        table: pd.DataFrame,
        y: Ints,
        decisions: Any,
        scores: Any,
        cutoff: Any,
        positive: Any,
    ) -> Self:
        """`y` is 0 or 1, and `positive` is the label that stood for 1."""
        given = {"decisions": decisions, "scores": scores}
        check_aligned(
            X=table, **{name: part for name, part in given.items() if part is not None}
        )
        names: dict[str, Any] = dict.fromkeys(given)
        labels = None
        if decisions is not None:
            values = np.ravel(np.asarray(decisions))
            flags = values.dtype == bool and not isinstance(positive, bool | np.bool_)
            like_y = (
                not flags and positive in pd.unique(values).tolist()
            )  # else yes or True counts
            (picked,) = binary_labels(
                decisions=decisions, pos_label=positive if like_y else None
            )
            labels = tuple(values[[picked.argmin(), picked.argmax()]].tolist())
            names["decisions"] = free_name("decision", table)
            table = _with_column(table, names["decisions"], values)
        if scores is not None:
            if isinstance(cutoff, bool) or not isinstance(cutoff, Real):
                raise ValueError(f"threshold must be a number, not {cutoff!r}.")
            names["scores"] = free_name("score", table)
            table = _with_column(table, names["scores"], as_scores(scores))
            _check_direction(y, table[names["scores"]])
        system = cls(table, SystemScore(**names, cutoff=cutoff, labels=labels))
        picks = system.model.picks(table) if decisions is None else picked
        if np.ptp(picks) == 0:
            how = f" at threshold={cutoff}. Give the cut-off that it uses" * (decisions is None)
            raise UnsuitableData(
                f"The system picks {'everybody' if picks[0] else 'nobody'}{how}."
            )
        return system


def _with_column(table: pd.DataFrame, name: str, values: Any) -> pd.DataFrame:
    return table.assign(**{name: values})


def _check_direction(y: Ints, scores: pd.Series) -> None:
    if scores.nunique() == 1:
        raise UnsuitableData("The scores are the same for everyone.")
    error = np.sqrt((1 / np.bincount(y)).sum() / 12)
    if (auc := roc_auc_score(y, scores)) < 0.5 - 2 * error:
        raise ValueError(
            f"Higher scores go with the negative outcome (AUC {auc:.2f}). They have to rise with "
            "the positive one: pass -scores and -threshold, or name the other outcome as positive."
        )
