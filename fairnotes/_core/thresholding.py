"""The shell of `FairThresholdClassifier`: checks, honest scores, and chances to labels."""

from dataclasses import replace
from numbers import Integral
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.base import BaseEstimator, ClassifierMixin, MetaEstimatorMixin, clone
from sklearn.frozen import FrozenEstimator
from sklearn.model_selection import check_cv
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted

from ..groups import Floats, Groups, Ints, Sensitive, separate
from ..learner import DefaultLearner, folds, out_of_fold
from ..metrics import CRITERIA
from .adapters import without_groups
from .engine import Entry, Split
from .estimators import (
    checked_table,
    checked_target,
    checked_weights,
    fitted_groups,
    known_groups,
    two_classes,
    weight_option,
)
from .goals import Goal, People, check_sizes, gaps_of
from .lots import lots, twins_matter
from .routed import Routed
from .runtime import Seed, check_whole, seeds
from .scoring import Prefit, guess_target, per_cell, scoring_model
from .splits import seeded
from .words import listing, percent, points


class ThresholdShell(ClassifierMixin, MetaEstimatorMixin, BaseEstimator):  # type: ignore[misc]
    """A subclass stores the parameters, and supplies `_choose`."""

    estimator: Any
    sensitive: Sensitive | None
    criterion: str
    max_gap: float
    aware: bool
    threshold: float
    cv: Any
    selection_rate: float | None
    pos_label: Any
    random_state: Seed
    n_jobs: int | None

    def _choose(self, people: People, goal: Goal) -> Any:
        raise NotImplementedError

    @property
    def _prefit(self) -> bool:
        told = isinstance(self.cv, str) and self.cv == "prefit"
        return told or isinstance(self.estimator, FrozenEstimator)

    def __sklearn_clone__(self) -> Self:
        """A model that came fitted stays so, in a grid search too."""
        copy: Self = super().__sklearn_clone__()
        if self._prefit:
            copy.estimator = self.estimator
        return copy

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """Learn from a table that holds the features and the sensitive columns."""
        goal = Goal(self.criterion, self.max_gap, self.threshold, self.selection_rate)
        if not isinstance(self.aware, bool | np.bool_):
            raise ValueError(f"aware must be True or False, not {self.aware!r}.")
        table, target = checked_table(self, X, reset=True), checked_target(self, X, y)
        weights = checked_weights(X, sample_weight)
        if weights is not None:
            counted = weights > 0
            table, target, weights = table[counted], target[counted], weights[counted]
        labels = self._labels(target)
        features, chosen = separate(table, self.sensitive)
        if features.shape[1] == 0:
            raise ValueError("X has no column besides the sensitive attribute.")
        groups = fitted_groups(chosen)
        if chosen.shape[1]:
            check_sizes(groups, labels, self.criterion)
        self.groups_, self._features, self._chosen = (
            groups.labels,
            features.columns,
            chosen.columns,
        )
        seed, self._seed = seeds(self.random_state, 2)

        own, people = self._learn(table, labels, groups, weights, seed)
        known = ~np.isnan(people.scores)  # a splitter of the user's may not hold out everyone
        people = people.take(known)
        self._rule = self._choose(people, goal)
        chances = self._rule.chances(people)
        drawn = (chances > 0) & (chances < 1)
        self.gap_ = float(gaps_of(people, self.criterion, chances @ people.cells))
        self.share_by_lot_ = float(people.weights @ drawn)
        seen = (table if self.aware else features)[known]
        self._by_index = bool(drawn.any()) and twins_matter(seen, chances, people.codes)
        self.thresholds_ = self._rule.table(self.groups_) if self.aware else None
        self.notes_ = self._notes(
            gaps_of(own, self.criterion, self._rule.chances(own) @ own.cells)
        )
        return self

    def _labels(self, target: NDArray[Any]) -> Ints:
        self.classes_, labels = two_classes(target)
        classes = self.classes_.tolist()
        if self.pos_label is not None and self.pos_label not in classes:
            raise ValueError(
                f"pos_label={self.pos_label!r} is not one of the labels, "
                f"{listing(map(repr, classes))}."
            )
        flipped = self.pos_label is not None and self.pos_label == classes[0]
        self._no_and_yes = self.classes_[::-1] if flipped else self.classes_
        return 1 - labels if flipped else labels

    def _learn(
        self, table: pd.DataFrame, y: Ints, groups: Groups, weights: Floats | None, seed: int
    ) -> tuple[People, People]:
        """Fit the models. Return these people with the final scores, and with unbiased ones."""
        features, chosen = separate(table, self.sensitive)
        if self._prefit:
            model = self.estimator
            self.estimator_ = model.estimator if isinstance(model, FrozenEstimator) else model
            labels = self._no_and_yes.tolist()
            self._scorer = Prefit(self.estimator_, table, chosen.columns, labels, self.aware)
        else:
            use = "aware" if self.aware else "blind"
            model = scoring_model(self.estimator, table, self.sensitive, use)
            model = seeded(model, seed, overwrite=False)
            options = {} if weights is None else weight_option(model, weights)
            self.estimator_ = self._scorer = clone(model).fit(table, y, **options)
        self._guesser = None
        if not self.aware and len(groups.labels) > 1:
            target = guess_target(groups.codes, y, CRITERIA[self.criterion].rates)
            # The rule magnifies small differences between guesses, so they must not remember.
            self._guesser = Routed(DefaultLearner(), seed, common=0.02).fit(
                features, target, weights, self.n_jobs
            )
        own = replace(
            self._people(table if self.aware else features, groups.codes),
            y=y,
            sample_weight=weights,
        )
        if self._prefit or (len(groups.labels) == 1 and self.selection_rate is None):
            return own, own
        entries = {"scores": Entry(model, table, weights=weights)}
        unseen = out_of_fold(entries, y, self._splits(table, own, seed), self.n_jobs)["scores"][
            :, 1
        ]
        return own, own if _coarse_and_honest(own, unseen) else replace(own, scores=unseen)

    def _people(self, table: pd.DataFrame, codes: Ints | None) -> People:
        guesses = None
        if self._guesser is not None:
            rates = CRITERIA[self.criterion].rates
            guesses = per_cell(self._guesser.predict_proba(table), len(self.groups_), rates)
        return People(self._scorer.predict_proba(table)[:, 1], codes, None, guesses)

    def _splits(self, table: pd.DataFrame, people: People, seed: int) -> list[Split]:
        cells, cv = 2 * people.codes + people.y, self.cv
        if isinstance(cv, str | float):
            raise ValueError(
                f"cv must be a number of folds, a splitter or 'prefit', not {cv!r}."
            )
        if isinstance(cv, Integral):
            check_whole("cv", cv, least=2)
            return folds(cells, min(int(cv), len(cells)), seed)
        rows = np.arange(len(cells))
        return [
            Split(np.isin(rows, train), np.isin(rows, test), seed)
            for train, test in check_cv(cv).split(table, cells)
        ]

    def _notes(self, own_gap: Floats) -> tuple[str, ...]:
        notes = []
        if self.gap_ > self.max_gap + 1e-6:
            notes.append(
                f"The model was left alone. Its gap of {points(self.gap_)} points is not shown to "
                "exceed max_gap by more than chance, and closing it blindly would cost accuracy."
            )
        if own_gap > self.gap_ + 0.05:
            notes.append(
                f"On its own training rows the gap is {points(float(own_gap))} points, because the "
                "estimator remembers them. The rule is set for new people, so judge it on those."
            )
        if self.share_by_lot_:
            notes.append(
                f"A seeded lottery decides for {percent(self.share_by_lot_)} of people."
            )
        if self._by_index:
            notes.append(
                "Many rows are identical, so the lottery also depends on a row's index label. Give "
                "each person a label of their own, also when you predict for one at a time."
            )
        return tuple(notes)

    def _read(self, X: Any) -> tuple[pd.DataFrame, Floats]:
        """The columns that the rule may see, and each row's chance of a positive decision."""
        check_is_fitted(self)
        if self.aware:
            table = checked_table(self, X, reset=False)
            codes = known_groups(separate(table, self.sensitive)[1], self.groups_)
        else:
            table, codes = without_groups(self, X, self._features, self._chosen), None
        return table, self._rule.chances(self._people(table, codes))

    def chance_of_positive(self, X: Any) -> Floats:
        """Each row's chance of the positive *decision*. It is 0 or 1, unless a lottery decides."""
        return self._read(X)[1]

    def predict(self, X: Any) -> NDArray[Any]:
        """Each row's label. Any lottery is drawn from the row, so asking again changes nothing."""
        table, chances = self._read(X)
        if ((chances > 0) & (chances < 1)).any():
            chances = np.asarray(
                chances > lots(table, self._seed, by_index=self._by_index), float
            )
        return np.asarray(self._no_and_yes[chances.astype(int)])

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_class = False
        tags.input_tags.allow_nan = tags.input_tags.string = True
        return tags


def _coarse_and_honest(people: People, unseen: Floats) -> bool:
    """Whether the final model's scores of its own training rows are the better guide.

    A shallow tree gives a few values, and each fold's tree gives others. Cut-offs between those
    would not fit the final one. But its own scores will do only if it has not learned by heart.
    """
    own, new = (np.nanmean((people.y - scores) ** 2) for scores in (people.scores, unseen))
    commonest = np.unique(people.scores, return_counts=True)[1].max() / len(people.y)
    return bool(commonest > 0.05 and own > 0.85 * new)
