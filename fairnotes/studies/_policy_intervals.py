"""The policies' decisions as tables, with intervals.

Each interval reaches as far as the wider of two: that from the spread of the repeats, and that
from the people alone. The first is blind where a rule is fitted to close the very gap that is
measured, since every repeat then ends at the same gap. So that gap's interval also allows for how
far it moves when one rule is given the scores of another fold's model.
"""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, Self

import numpy as np
import pandas as pd
from scipy import stats

from .._base.frames import with_ends
from .._base.types import Floats
from ..cutoffs import AMONG, contrast_intervals, contrasts, sums_of
from ..inference import fitted_interval, wilson
from ..metrics import AUDIT_LEVEL, CRITERIA, fraction, rate_table, survey_table, within_groups
from ..policies import error_costs, refit_error
from ..selection import ratio_columns
from ._policy_table import POLICIES
from ._policy_task import Task

ERRORS = (
    1.0,
    1.0,
)  # the costs at which a policy's cost is the share of its decisions that are wrong


@dataclass(frozen=True, eq=False)
class Decided:
    """Each policy's chance of a yes for each person, and its table of rates."""

    task: Task
    chances: dict[str, Floats]
    rates: dict[str, pd.DataFrame]
    repeats: list[list["Decided"]]
    refitted: dict[str, list["Decided"]] = field(default_factory=dict)  # a rule on other models

    @classmethod
    def of(cls, task: Task, chances: dict[str, Floats], repeats: Any = ()) -> Self:
        rates = {
            name: rate_table(survey_table(task.y, one, task.groups, task.weights))
            for name, one in chances.items()
        }
        return cls(task, chances, rates, repeats)

    def _interval(
        self,
        measure: Callable[["Decided"], Any],
        counted: Any,
        *policies: str,
        questions: int = 1,
    ) -> tuple[Any, Any]:
        """The interval of a measure of these policies, given that from the people alone."""
        if all(POLICIES[one].kind in ("given", "constant") for one in policies):
            return counted[0], counted[1]  # nothing is fitted
        dealings = [one for one in self.repeats if set(policies) <= one[0].chances.keys()]
        values = np.array([[measure(block) for block in one] for one in dealings], float)
        return fitted_interval(
            measure(self), *refit_error(values), counted, questions=questions
        )

    @property
    def _weights(self) -> Floats:
        given = self.task.weights
        return np.ones(len(self.task.y)) if given is None else given / given.mean()

    def _loss(self, policy: str, costs: Any) -> Floats:
        return error_costs(self.task.y, self.chances[policy], costs)

    def saving(self, one: str, other: str, costs: Any = ERRORS) -> tuple[float, float, float]:
        """What one policy costs less than another, per person, and the ends of its interval.

        By default that is its gain in accuracy.
        """
        if one == other:
            return 0.0, 0.0, 0.0
        each, most = self._loss(other, costs) - self._loss(one, costs), max(costs)
        value, weights = self.task.mean(each), self._weights
        pulls = np.sum((weights * (each - value)) ** 2) + 2 * most**2 * np.mean(weights**2)
        people = stats.norm.isf(0.025) * np.sqrt(pulls) / len(each)
        low, high = self._interval(
            lambda t: t.task.mean(t._loss(other, costs) - t._loss(one, costs)),
            (value - people, value + people),
            one,
            other,
        )
        return value, max(float(low), -most), min(float(high), most)

    def _cost(self, policy: str, costs: Any) -> Floats:
        """As a share of the dearer error, it gets Wilson's interval for as much spread."""
        shares = np.divide(costs, max(costs))
        mean, square = (self.task.mean(self._loss(policy, shares**power)) for power in (1, 2))
        n = len(self._weights) / np.mean(self._weights**2)
        n *= mean * (1 - mean) / (square - mean**2) if square > mean**2 + 1e-12 else 1
        ends = self._interval(
            lambda t: t.task.mean(t._loss(policy, shares)), wilson(mean * n, n), policy
        )
        return np.asarray(max(costs) * np.r_[mean, np.clip(ends, 0, 1)])

    def _worst(
        self, policy: str, measure: Callable[["Decided"], Floats], counted: Any, n_pairs: int
    ) -> Floats:
        """The greatest of a measure's values, which compare groups, and its interval."""
        values = measure(self)
        if others := self.refitted.get(policy):
            moves = np.array([measure(one) for one in others])
            error = np.nan_to_num(moves.std(axis=0, ddof=1)) * np.sqrt(1 + 1 / len(others))
            reach = fitted_interval(0, error, len(others) - 1)[1]
            counted = [
                values + side * np.hypot(end - values, reach)
                for side, end in zip((-1, 1), counted, strict=True)
            ]
        # The lower end has to hold for whichever pair of groups chance has put farthest apart.
        low, _ = self._interval(measure, counted, policy, questions=n_pairs)
        _, high = self._interval(measure, counted, policy)
        return np.array([values.max(), low.max(), high.max()])

    def _gap(self, policy: str) -> Floats:
        if POLICIES[policy].kind == "constant":
            return np.zeros(3)
        criterion = self.task.goal.criterion
        rates = CRITERIA[criterion].rates

        def signed(decided: Decided) -> Floats:
            return contrasts(decided.rates[policy][rates].to_numpy(), criterion)

        parts = [fraction(self.rates[policy], rate) for rate in rates]
        hits, n = (np.column_stack(part) for part in zip(*parts, strict=True))
        as_audited = AUDIT_LEVEL * len(sums_of(criterion))  # so that the audit says the same
        level = as_audited if POLICIES[policy].kind == "given" else 0.05
        counted = contrast_intervals(hits, n, criterion, level)
        return self._worst(policy, signed, counted, counted[0].size // 2).clip(0, len(rates))

    def _favoured(self, policy: str) -> tuple[Floats, Floats]:
        hits, n = (one.astype(float) for one in fraction(self.rates[policy], "selection_rate"))
        return (hits if self.task.goal.favourable else n - hits).clip(0, n), n

    def _ratio(self, policy: str) -> Floats:
        """The lowest impact ratio, with no group set aside; NaN if nobody is favoured."""
        hits, n = self._favoured(policy)
        if hits.sum() < 1e-9 or POLICIES[policy].kind == "constant":
            return np.full(3, np.nan if hits.sum() < 1e-9 else 1.0)
        base = int(np.argmax(hits / n))

        def minus_ratios(decided: Decided) -> Floats:
            rates = np.divide(*decided._favoured(policy))
            return np.asarray(-rates / (rates[base] or np.nan))

        ends = ratio_columns(hits, n, base, 0.95, named=False, aside=n < 0)
        counted, n_pairs = (-ends["high"], -ends["low"]), len(n) * (len(n) - 1) // 2
        return (-self._worst(policy, minus_ratios, counted, n_pairs))[[0, 2, 1]].clip(0, 1)

    def _row(self, policy: str) -> dict[str, float]:
        base, costs, chances = (
            self.task.baseline,
            self.task.costs or ERRORS,
            self.chances[policy],
        )
        drawn = self.task.mean((chances > 0) & (chances < 1))
        return (
            with_ends("accuracy", 1 - self._cost(policy, ERRORS)[[0, 2, 1]])
            | with_ends("gap", self._gap(policy))
            | with_ends("change", self.saving(policy, base))
            | {
                "selection_rate": self.task.mean(chances),
                "share_by_lot": drawn,
            }
            | with_ends("impact_ratio", self._ratio(policy))
            | with_ends("cost", self._cost(policy, costs))
            | with_ends("extra_cost", self.saving(base, policy, costs))
        )

    def summary(self) -> pd.DataFrame:
        rows = {policy: self._row(policy) for policy in self.chances}
        table = pd.DataFrame.from_dict(rows, "index", float)
        rarer = self.task.y == (self.task.mean(self.task.y) < 0.5)
        kinds = [POLICIES[policy] for policy in self.chances]
        return table.rename_axis("policy").assign(
            found=[1 - self.task.mean(self._loss(one, ERRORS), rarer) for one in self.chances],
            needs_group=[one.needs_group for one in kinds],
            new_model=[one.is_model and bool(self.task.system) for one in kinds],
        )

    def _one_policy(self, policy: str) -> pd.DataFrame:
        rates, codes = self.rates[policy], self.task.groups.codes
        table = pd.DataFrame({"policy": policy, "group": rates.index.tolist()})
        table = table.join(
            rates.filter(regex="^(?!(tp|fp|tn|fn)(_|$)|mean_weight)").reset_index(drop=True)
        )
        table["n"] = self.task.groups.sizes
        now, before = self.chances[policy], self.chances[self.task.baseline]
        own = within_groups(self._weights, self.task.groups)[0]
        table["gained"] = np.bincount(codes, own * (now - before).clip(min=0))
        table["lost"] = np.bincount(codes, own * (before - now).clip(min=0))
        counted = np.stack([wilson(*fraction(rates, rate)) for rate in AMONG], axis=-1)
        ends = self._interval(
            lambda t: t.rates[policy][list(AMONG)].to_numpy(), counted, policy
        )
        if POLICIES[policy].kind == "constant":
            ends = (rates[list(AMONG)].to_numpy(),) * 2
        for rate, (low, high) in zip(
            AMONG, np.clip(ends, 0, 1).transpose(2, 0, 1), strict=True
        ):
            table[f"{rate}_low"], table[f"{rate}_high"] = low, high
        return table

    def by_group(self) -> pd.DataFrame:
        return pd.concat(map(self._one_policy, self.chances), ignore_index=True)
