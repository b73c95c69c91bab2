"""What the library raises and warns of, besides Python's own kinds."""

import warnings
from typing import Any


class UnsuitableData(ValueError):
    """The call is right, but these data do not suit this analysis: a group is too small, say.

    It is the only error for which a report skips a section and goes on. Raise it in a template
    of your own to the same effect. The report prints its message.

    Examples
    --------
    >>> import fairnotes as fn
    >>> data = fn.make_example("boundary", random_state=0)
    >>> try:
    ...     fn.compare_models(data.X, data.y * 0, sensitive="group")
    ... except fn.UnsuitableData as error:
    ...     print(error)
    y has only one value, so there is nothing to predict.
    """


class ConstantModelWarning(UserWarning):
    """A fitted model gives everyone one label."""


class GoalWarning(UserWarning):
    """A rule was fitted, but does not meet the goal that it was given."""


class LeftAloneWarning(GoalWarning):
    """A blind rule has not closed a gap that may be chance."""


def warn_if_constant(estimator: Any, decided: Any) -> None:
    if decided.all() or not decided.any():
        warnings.warn(
            f"{type(estimator).__name__} gives every training row the label "
            f"{estimator.classes_.tolist()[int(decided[0])]!r}, since no score lies on the other "
            "side of one half. Use predict_proba, or give fairness less weight if it has one.",
            ConstantModelWarning,
            stacklevel=3,
        )
