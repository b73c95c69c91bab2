"""Input checks that the estimators share, in the manner that scikit-learn expects."""

from inspect import signature
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.pipeline import Pipeline
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_array, check_is_fitted, column_or_1d, validate_data

from ..groups import (
    Floats,
    Groups,
    Ints,
    as_table,
    binary_labels,
    check_aligned,
    find_groups,
    match_groups,
)
from .errors import UnsuitableData
from .frames import plain_frame
from .words import count, listing


def checked_table(estimator: Any, X: Any, *, reset: bool) -> pd.DataFrame:
    """`X` as a DataFrame. Unless `reset`, it must have the columns that were seen in fitting."""
    if not reset:
        check_is_fitted(estimator)
    table = X = plain_frame(X)
    if isinstance(X, list | tuple):
        table = np.array(X, dtype=object)  # else one text column turns the numbers into text
    if not isinstance(X, pd.DataFrame):
        table = check_array(table, dtype=None, ensure_all_finite=False, estimator=estimator)
        table = pd.DataFrame(table, columns=getattr(X, "columns", None))
    if 0 in table.shape:
        raise ValueError(f"X is empty: its shape is {table.shape}.")
    validate_data(estimator, table, reset=reset, skip_check_array=True)
    return as_table(table)


def checked_target(estimator: Any, X: Any, y: Any) -> NDArray[Any]:
    """`y` as one column of labels, with a row for each row of `X`."""
    if y is None:
        name = type(estimator).__name__
        raise ValueError(f"{name} requires y to be passed, but the target y is None.")
    target: NDArray[Any] = column_or_1d(y, warn=True)
    check_aligned(
        X=X if hasattr(X, "__len__") else np.asarray(X),
        y=y if isinstance(y, pd.Series | pd.DataFrame) else target,
    )
    if pd.isna(target).any():
        binary_labels(y=target)  # raises, with the count
    check_array(target, ensure_2d=False, dtype=None, input_name="y")
    check_classification_targets(target)
    return target


def two_classes(target: NDArray[Any]) -> tuple[NDArray[Any], Ints]:
    """The two labels in sorted order, and each row's place among them."""
    classes, labels = np.unique(target, return_inverse=True)
    if len(classes) == 1:
        raise UnsuitableData("y has only one class, so there is nothing to predict.")
    if len(classes) > 2:
        raise ValueError(
            f"Only binary classification is supported, but y has {len(classes)} values "
            f"({listing(classes)}). Name the positive one, as in y == {classes.tolist()[0]!r}."
        )
    return classes, labels


def checked_weights(X: Any, sample_weight: Any) -> Floats | None:
    """`sample_weight` as a number of 0 or more for each row of `X`, or None."""
    if sample_weight is None:
        return None
    try:
        weights = np.asarray(sample_weight, dtype=float)
    except (TypeError, ValueError):
        raise ValueError(
            "sample_weight must hold a number for each row. Pass the column itself, with no text."
        ) from None
    if weights.ndim != 1:
        raise ValueError(f"sample_weight must be one column, not of shape {weights.shape}.")
    check_aligned(
        X=X if hasattr(X, "__len__") else np.asarray(X),
        sample_weight=sample_weight if isinstance(sample_weight, pd.Series) else weights,
    )
    if bad := int((~np.isfinite(weights) | (weights < 0)).sum()):
        raise ValueError(
            f"sample_weight is negative, missing or infinite in {count(bad, 'row')}."
        )
    if not weights.any():
        raise ValueError("Every sample_weight is zero, so no row counts.")
    return weights


def fitted_groups(chosen: pd.DataFrame) -> Groups:
    """The groups in the sensitive columns. With no such column, everyone is in one group."""
    if chosen.shape[1] == 0:
        return Groups(np.zeros(len(chosen), dtype=np.intp), pd.Index(["all"]))
    return find_groups(chosen)


def known_groups(chosen: pd.DataFrame, labels: pd.Index) -> Ints:
    """Each row's code among the groups that `fitted_groups` found."""
    return match_groups(chosen, labels) if chosen.shape[1] else fitted_groups(chosen).codes


def weight_option(estimator: Any, weights: Any) -> dict[str, Any]:
    """The argument of `fit` by which this estimator, or a pipeline's last step, takes weights."""
    if isinstance(estimator, Pipeline):
        name, last = estimator.steps[-1]
        return {f"{name}__{key}": weights for key in weight_option(last, weights)}
    takes = signature(estimator.fit).parameters.values()
    if not any(one.name == "sample_weight" or one.kind is one.VAR_KEYWORD for one in takes):
        raise ValueError(f"{type(estimator).__name__} cannot be fitted with weights.")
    return {"sample_weight": weights}
