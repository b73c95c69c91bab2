"""The people on whom policies are compared, and the parts from which a policy is built."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.dummy import DummyClassifier

from .._base.checks import as_costs, as_switch
from .._base.frames import quick_to_cut, sensitive_part
from .._base.types import Floats, Ints, Sensitive
from .._base.user_models import free_name
from ..comparison import scoring_model
from ..cutoffs import Goal
from ..data import Dataset
from ..groups import Groups
from ..policies import FewerColumns, SameChance, cost_threshold
from ..thresholds import FairThresholdClassifier
from ._system import System

FEWEST_TO_COMPARE = 20  # people in a group, so that each half of it can be fitted


def goal_of(
    *, threshold: float, costs: Any = None, has_system: bool = False, **limits: Any
) -> Goal:
    """The goal that these arguments of `compare_policies` set. A system has its own cut-off."""
    costs = None if costs is None else as_costs(costs)
    if has_system:
        return Goal(**limits)
    if costs is None:
        return Goal(threshold=threshold, **limits)
    if threshold not in (0.5, cost_threshold(costs)):
        raise ValueError(
            f"The costs set the threshold, to {cost_threshold(costs):.3g}, and you also gave "
            f"{threshold!r}. Give only one of the two."
        )
    return Goal(threshold=cost_threshold(costs), **limits)


def goal_arguments(
    data: Dataset,
    *,
    threshold: float | None,
    min_ratio: Any,
    costs: Any,
    lottery: Any,
    **gap: Any,
) -> dict[str, Any]:
    """The checked arguments of `compare_policies` for a whole analysis of these data.

    A cut-off of scores is in the decisions already. The last three appear only if they are set.
    """
    ours = threshold is not None and data.scores is None
    found: dict[str, Any] = gap | {"threshold": threshold if ours else 0.5}
    found |= {} if min_ratio is None else {"min_ratio": min_ratio}
    found |= {} if costs is None else {"costs": as_costs(costs)}
    if not as_switch("lottery", lottery, "may a lottery decide for some people?"):
        found["lottery"] = False
    goal_of(**found)
    return found


@dataclass(frozen=True, eq=False)
class Task:
    """The checked arguments of `compare_policies`."""

    table: pd.DataFrame
    y: Ints
    labels: Any  # the user's own for 0 and 1
    groups: Groups
    sensitive: Sensitive
    policies: list[str]
    goal: Goal
    threshold: float  # as it was given, which for a system is on the scale of its scores
    estimator: Any
    system: System | None
    seed: int
    weights: Floats | None = None
    shared: Callable[[str], Any] | None = None  # in a fold, gives each learner's stand-in
    costs: tuple[float, float] | None = None  # of a false positive, and of a false negative
    share: float | None = None  # that the baseline picks, once that is known
    places: pd.DataFrame | None = None  # the rows' positions and groups, for shared scores
    draw_by_index: bool = True  # a comparison reads chances, and draws no lottery

    def take(self, rows: Any, seed: int) -> Self:
        """These rows, labelled by their positions, with 0 and 1 as the outcomes."""
        table, system = self.table[rows].reset_index(drop=True), self.system
        system = system and replace(system, table=system.table[rows].reset_index(drop=True))
        parts: dict[str, Any] = {"table": table, "y": self.y[rows], "labels": np.arange(2)}
        parts["weights"] = self.weights_of(rows)
        return replace(self, groups=self.groups.take(rows), system=system, seed=seed, **parts)

    def for_many_fits(self) -> Self:
        """With tables that are quick to cut. A user's estimator reads the table as it came."""
        places = sensitive_part(self.table, self.sensitive)
        places[free_name("nothing", places)] = 0  # a rule refuses a table without a feature
        named = all(isinstance(name, str) for name in places)  # scikit-learn refuses a mixture
        return replace(
            self,
            table=quick_to_cut(self.table) if self.estimator is None else self.table,
            system=self.system and replace(self.system, table=quick_to_cut(self.system.table)),
            places=quick_to_cut(places) if named else None,
        )

    def mean(self, values: Any, rows: Any = slice(None)) -> float:
        """The weighted mean of a value per person, over some of them."""
        return float(np.average(values[rows], weights=self.weights_of(rows)))

    def weights_of(self, rows: Any) -> Floats | None:
        """Return the weights of these rows, or None if people have no weights."""
        return None if self.weights is None else self.weights[rows]

    @property
    def baseline(self) -> str:
        return "existing" if self.system else "ignore"

    @property
    def existing(self) -> Ints | None:
        return self.system.model.predict(self.system.table) if self.system else None

    def holding_share(self, rows: Any = slice(None)) -> Self:
        """The same, with the goal of picking as many as an existing system does in these rows."""
        if (existing := self.existing) is None:
            return self
        return replace(self, goal=replace(self.goal, selection_rate=self.picks(existing, rows)))

    def picks(self, chances: Any, rows: Any = slice(None)) -> float:
        """The share that these decisions pick, as a goal can have it: neither 0 nor 1."""
        return float(np.clip(self.mean(chances, rows), 1e-12, 1 - 1e-12))

    def learner(self, use: str) -> Any:
        """The user's estimator as "blind", "aware" or "split"; or a "blind system" or aware one."""
        if self.shared:
            return self.shared(use)
        if use == "split":
            return scoring_model(self.estimator, self.table, self.sensitive, use)
        return self.system.model if self.system and "system" in use else self.estimator

    def cut(self, model: Any, *, aware: bool, max_gap: float | None = None) -> Any:
        """The model with the goal's cut-off and, given a `max_gap`, brought within that."""
        goal = self.goal.loosened()
        return self._within(
            model, aware, goal if max_gap is None else replace(goal, max_gap=max_gap)
        )

    def _within(self, model: Any, aware: bool, goal: Goal) -> Any:
        return FairThresholdClassifier(model, aware=aware, **self._options, **vars(goal))

    @property
    def _options(self) -> dict[str, Any]:
        positive = self.labels.tolist()[1]
        options = {
            "sensitive": self.sensitive,
            "pos_label": positive,
            "random_state": self.seed,
        }
        return options | {"draw_by_index": self.draw_by_index}

    def rule(self, *, aware: bool) -> Any:
        """The rule that brings the existing system, or else the learner, to the goal."""
        use = ("aware" if aware else "blind") + " system" * bool(self.system)
        return self._within(self.learner(use), aware, self.goal)

    def fewer_columns(self) -> Any:
        """The learner on fewer columns, at the baseline's share. A fold's path is not wanted."""
        goal = replace(self.goal, selection_rate=self.goal.selection_rate or self.share)
        return FewerColumns(self.estimator, goal=goal, trace=not self.shared, **self._options)

    def floor(self) -> Any:
        """No skill at all: a lottery at the share that is to be picked, or else the best answer."""
        if self.goal.selection_rate is not None:
            return SameChance(self.goal.selection_rate, self.labels, self.seed)
        answer = self.labels[[int(self.mean(self.y) > self.goal.threshold)]]
        return DummyClassifier(strategy="constant", constant=answer)
