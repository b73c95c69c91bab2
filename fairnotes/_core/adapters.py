"""Let any scikit-learn classifier read a table of people: blind to the group, aware, or split."""

import re
from collections.abc import Iterable, Iterator
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.base import (
    BaseEstimator,
    ClassifierMixin,
    MetaEstimatorMixin,
    clone,
    is_classifier,
)
from sklearn.compose import ColumnTransformer, make_column_selector
from sklearn.pipeline import Pipeline
from sklearn.utils.metaestimators import available_if

from ..encoding import TableEncoder
from ..groups import Floats, Sensitive, column_names, separate
from ..split import GroupSplitClassifier
from .estimators import checked_table, fitted_groups, known_groups, weight_option
from .frames import plain_frame
from .words import group_name, listing


def check_classifier(name: str, estimator: Any) -> None:
    known = hasattr(estimator, "__sklearn_tags__") and not isinstance(estimator, type)
    if not known or not is_classifier(estimator):
        raise ValueError(f"{name} must be a scikit-learn classifier, not {estimator!r}.")


def parts(estimator: Any) -> list[Any]:
    """The estimator and every one inside it, in the order in which data reach them."""
    inner = estimator.get_params().values()
    return [estimator, *(part for part in inner if isinstance(part, BaseEstimator))]


def _selections(part: Any) -> Iterator[Any]:
    """The text names and the selectors by which one step picks its columns."""
    if isinstance(part, ColumnTransformer):
        asked = [columns for _, _, columns in part.transformers]
    else:
        asked = [getattr(part, "categorical_features", None)]
    for columns in asked:
        listed = isinstance(columns, list | tuple | pd.Index | np.ndarray)
        for one in columns if listed else [getattr(columns, "start", columns)]:
            if isinstance(one, make_column_selector | str) and one not in (
                "from_dtype",
                "warn",
            ):
                yield one


def reads_tables(estimator: Any) -> bool:
    """Whether it wants the user's columns as they are, and not encoded as numbers."""
    return any(
        getattr(part, "_reads_tables", False) or any(True for _ in _selections(part))
        for part in parts(estimator)
    )


def picked_columns(estimator: Any) -> set[Any]:
    """The names and selectors by which any part of it picks its columns."""
    return {one for part in parts(estimator) for one in _selections(part)}


def knows_groups(estimator: Any) -> bool:
    """Whether some part of it has been told a sensitive column, which it then has to be given."""
    return any(getattr(part, "sensitive", None) is not None for part in parts(estimator))


def plain_names(names: Iterable[Any]) -> list[str]:
    """Names without the few characters that XGBoost and LightGBM refuse, and still distinct."""
    taken: dict[str, None] = {}
    for name in names:
        taken[free_name(re.sub(r'[][{}<",:]', "_", str(name)), taken)] = None
    return list(taken)


def free_name(name: str, taken: Any) -> str:
    while name in taken:
        name += "_"
    return name


def _passing(estimator: Any, names: list[str]) -> Any:
    """A copy in which each step that picks columns by name lets these through as well."""
    copy = clone(estimator)
    chains = [part for part in parts(copy) if isinstance(part, Pipeline)]
    pickers = [part for part in parts(copy) if isinstance(part, ColumnTransformer)]
    for picker in pickers:  # later ones in a chain see other columns than the table's
        inside = any(picker in parts(other)[1:] for other in pickers)
        later = any(
            picker in parts(step) and any(p in pickers for p in parts(chain[:place]))
            for chain in chains
            for place, (_, step) in enumerate(chain.steps)
            if place and isinstance(step, BaseEstimator)
        )
        if not inside and not later and picker.remainder == "drop":
            picker.transformers = [*picker.transformers, ("sensitive", "passthrough", names)]
    return copy


class TableModel(ClassifierMixin, MetaEstimatorMixin, BaseEstimator):  # type: ignore[misc]
    """A classifier that takes the whole table, and treats its sensitive columns in one way.

    `use` is "blind" (they are dropped, and need not be there to predict), "aware" (they become
    0/1 columns, in the `order` of their labels if that is given) or "split" (a model per group).
    The features go through a `TableEncoder` if `encode`; by default, unless `reads_tables`.
    """

    def __init__(
        self,
        estimator: Any,
        *,
        sensitive: Sensitive | None = None,
        use: str = "blind",
        order: list[Any] | None = None,
        encode: bool | None = None,
    ) -> None:
        self.estimator = estimator
        self.sensitive = sensitive
        self.use = use
        self.order = order
        self.encode = encode

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        features, chosen = separate(checked_table(self, X, reset=True), self.sensitive)
        self._features, self._chosen = features.columns, chosen.columns
        if named := picked_columns(self.estimator).intersection(chosen):
            raise ValueError(
                f"The estimator picks the sensitive column {listing(map(repr, named))}, so it "
                "cannot be made blind. Take that column out of it: the group is added for you."
            )
        encode = not reads_tables(self.estimator) if self.encode is None else self.encode
        encoder = TableEncoder().set_output(transform="default")
        self.encoder_ = encoder.fit(features) if encode else None
        names = features.columns.tolist()
        if self.encoder_ is not None:
            names = plain_names(self.encoder_.get_feature_names_out())
        self._names, model = names, clone(self.estimator)
        if self.use != "blind":
            self.groups_ = fitted_groups(chosen).labels
        if self.use == "aware":
            labels, attribute = self.groups_.tolist(), group_name(tuple(chosen))
            order = [label for label in self.order or labels if label in labels]
            self._marked = [labels.index(label) for label in order[len(order) <= 2 :]]
            marks = [f"{attribute}={group_name(labels[code])}" for code in self._marked]
            self._added = [free_name(mark, names) for mark in plain_names(marks)]
            model = _passing(model, self._added)
        elif self.use == "split":
            self._added = [free_name("group", names)]
            model = GroupSplitClassifier(model, sensitive=self._added, on_small_group="pool")
        options = {} if sample_weight is None else weight_option(model, sample_weight)
        self.estimator_ = model.fit(self.inputs(X), y, **options)
        self.classes_ = np.unique(y)
        return self

    def inputs(self, X: Any) -> pd.DataFrame:
        """The table as the inner estimator gets it."""
        if self.use == "blind":
            features = without_groups(self, X, self._features, self._chosen)
        else:
            features, chosen = separate(checked_table(self, X, reset=False), self.sensitive)
        if self.encoder_ is not None:
            features = self.encoder_.transform(features).set_axis(self._names, axis=1)
        if self.use == "blind":
            return features
        codes = known_groups(chosen, self.groups_)
        if self.use == "split":
            added: list[Any] = [pd.Categorical(codes)]
        else:
            added = [(codes == code).astype(float) for code in self._marked]
        if not all(isinstance(name, str) for name in features):
            features = features.rename(columns=str)
        more = pd.DataFrame(dict(zip(self._added, added, strict=True)), index=features.index)
        return pd.concat([features, more], axis=1)

    def drops_group(self, X: Any) -> bool:
        """Whether an aware pipeline's last step gets the same rows whatever their group."""
        if self.use != "aware" or not isinstance(self.estimator_, Pipeline):
            return False
        if len(self.estimator_) < 2:
            return False
        rows = self.inputs(X[:20])
        one, other = (
            self.estimator_[:-1].transform(rows.assign(**dict.fromkeys(self._added, value)))
            for value in (0.0, 1.0)
        )
        if hasattr(one, "toarray"):
            one, other = one.toarray(), other.toarray()
        return pd.DataFrame(one).equals(pd.DataFrame(other))

    def predict(self, X: Any) -> NDArray[Any]:
        rows = self.inputs(X)
        return np.asarray(self.estimator_.predict(rows))

    @available_if(lambda self: hasattr(self.estimator, "predict_proba"))  # type: ignore[untyped-decorator]
    def predict_proba(self, X: Any) -> Floats:
        rows = self.inputs(X)
        return np.asarray(self.estimator_.predict_proba(rows))


def without_groups(
    estimator: Any, X: Any, features: pd.Index, chosen: pd.Index
) -> pd.DataFrame:
    """The features of a table that may have the fitted sensitive columns, or may lack them."""
    X = plain_frame(X)
    if isinstance(X, pd.DataFrame) and len(chosen) and hasattr(estimator, "feature_names_in_"):
        if len(missing := features.difference(X.columns, sort=False)):
            raise ValueError(f"X lacks the fitted column {listing(map(repr, missing))}.")
        return separate(X[features], None)[0]
    if len(chosen) and np.ndim(X) == 2 and np.shape(X)[1] == len(features):
        return separate(X, None)[0].set_axis(features, axis=1)
    return separate(
        checked_table(estimator, X, reset=False), column_names(estimator.sensitive)
    )[0]
