"""What a search for a rule is given: the people, the goal, and the criterion as linear levels."""

from dataclasses import dataclass, replace
from functools import cached_property
from itertools import product
from numbers import Real
from typing import Any, Self

import numpy as np
import pandas as pd

from ..groups import Floats, Groups, Ints
from ..inference import wilson
from ..metrics import CRITERIA
from .errors import UnsuitableData
from .runtime import check_choice, check_share
from .words import count, group_name, listing

# The rates that count positive decisions among people whom the decisions do not choose.
AMONG = {"selection_rate": [1, 1], "recall": [0, 1], "false_positive_rate": [1, 0]}
FEWEST_PEOPLE, FEWEST_OF_AN_OUTCOME = 10, 5


def reachable() -> list[str]:
    """The criteria that cut-offs can meet."""
    return [name for name, one in CRITERIA.items() if set(one.rates) <= AMONG.keys()]


@dataclass(frozen=True)
class Goal:
    """The gap to keep, the score from which a yes pays, and perhaps a share of yeses to hold."""

    criterion: str = "independence"
    max_gap: float = 0.02
    threshold: float = 0.5
    selection_rate: float | None = None

    def __post_init__(self) -> None:
        check_gap(self.criterion, self.max_gap)
        check_share("threshold", self.threshold)
        if self.selection_rate is not None:
            check_share("selection_rate", self.selection_rate)


def check_gap(criterion: str, max_gap: float) -> None:
    if isinstance(criterion, str) and criterion in CRITERIA.keys() - reachable():
        raise ValueError(
            f"Thresholds cannot bring a model within a gap in {criterion}. They can for "
            f"{listing(reachable())}. `audit` measures the other criteria."
        )
    check_choice("criterion", criterion, reachable())
    top = len(CRITERIA[criterion].rates)
    if isinstance(max_gap, bool) or not isinstance(max_gap, Real) or not 0 <= max_gap <= top:
        raise ValueError(
            f"max_gap must be a number from 0 to {top}, not {max_gap!r}. For a gap of 2 "
            "percentage points, write 0.02."
        )


@dataclass(frozen=True, eq=False)
class People:
    """Each person's score and, as far as they are known, their group, outcome and weight.

    `guesses` has the probability of each cell, which is ``2 * group + outcome``.
    """

    scores: Floats
    codes: Any = None
    y: Any = None
    guesses: Any = None
    sample_weight: Any = None

    @cached_property
    def n_groups(self) -> int:
        return int(self.codes.max()) + 1

    @cached_property
    def weights(self) -> Floats:
        """They add up to 1."""
        given = np.ones(len(self.scores)) if self.sample_weight is None else self.sample_weight
        return np.asarray(given / given.sum())

    @cached_property
    def cells(self) -> Floats:
        """A row per person, with their weight in the column of their cell."""
        return np.asarray(
            np.eye(2 * self.n_groups)[2 * self.codes + self.y] * self.weights[:, None]
        )

    @cached_property
    def sizes(self) -> Floats:
        """The share of all people in each cell."""
        return np.asarray(
            np.bincount(2 * self.codes + self.y, self.weights, 2 * self.n_groups), float
        )

    def take(self, rows: Any) -> Self:
        known = ["scores", "codes", "y", "guesses", "sample_weight"]
        parts = {name: getattr(self, name) for name in known}
        return replace(
            self, **{name: part[rows] for name, part in parts.items() if part is not None}
        )


def signs_of(criterion: str) -> Floats:
    """A sum of absolute gaps is the largest of the sums with these signs, or of their negatives."""
    more = len(CRITERIA[criterion].rates) - 1
    return np.array([(1.0, *rest) for rest in product([1.0, -1.0], repeat=more)])


def _among(criterion: str) -> Floats:
    return np.array([AMONG[rate] for rate in CRITERIA[criterion].rates], dtype=float)


def levels_of(people: People, criterion: str) -> tuple[Floats, Ints]:
    """The matrix from the shares picked in each cell to levels, and each level's window.

    A level is a group's rate, or a signed sum of its rates. The measure is within a gap just when
    the levels of each window are. A group with a rate among nobody has no level.
    """
    among, signs = _among(criterion), signs_of(criterion)
    totals = people.sizes.reshape(-1, 2) @ among.T
    defined = np.flatnonzero((totals > 0).all(axis=1))
    matrix = np.zeros((people.n_groups, 2, len(defined), len(signs)))
    for place, group in enumerate(defined):
        matrix[group, :, place] = (signs @ (among / totals[group, :, None])).T
    return matrix.reshape(2 * people.n_groups, -1), np.tile(np.arange(len(signs)), len(defined))


def gaps_of(people: People, criterion: str, picked: Floats) -> Floats:
    """The criterion's measure for each row of shares picked."""
    matrix, window = levels_of(people, criterion)
    levels = picked @ matrix
    spreads = [np.ptp(levels[..., window == one], axis=-1) for one in np.unique(window)]
    return np.asarray(np.max(spreads or [np.zeros(picked.shape[:-1])], axis=0))


def sums_of(criterion: str) -> Floats:
    """The signed sums, and each of several rates alone: one clear gap shows the measure too."""
    signs = signs_of(criterion)
    return signs if len(signs) == 1 else np.vstack([signs, np.eye(signs.shape[1])])


def contrasts(rates: Floats, criterion: str) -> Floats:
    """The signed gaps of every ordered pair of groups. The largest is the criterion's measure."""
    levels = rates @ sums_of(criterion).T
    return np.asarray(levels[:, None] - levels[None, :])[~np.eye(len(rates), dtype=bool)]


def contrast_margins(
    hits: Floats, n: Floats, criterion: str, level: float
) -> tuple[Floats, Floats]:
    """How far below and above each contrast its interval reaches, by Newcombe's method.

    `hits` and `n` have a row per group and a column per rate. The contrasts share the `level`.
    """
    signs, rates = sums_of(criterion), hits / n
    low, high = wilson(hits, n, 1 - level / n_contrasts(len(n), criterion))
    down, up = (rates - low) ** 2, (high - rates) ** 2
    falls = down @ (signs > 0).T + up @ (signs < 0).T
    rises = up @ (signs > 0).T + down @ (signs < 0).T
    pairs = ~np.eye(len(n), dtype=bool)
    below, above = (
        np.sqrt(a[:, None] + b[None, :])[pairs] for a, b in [(falls, rises), (rises, falls)]
    )
    return below, above


def n_contrasts(n_groups: int, criterion: str) -> int:
    return n_groups * (n_groups - 1) // 2 * len(sums_of(criterion))


def shown_to_exceed(people: People, chances: Floats, goal: Goal) -> bool:
    """Whether the 95% interval for the gap of these decisions lies wholly above the allowed gap."""
    among, cells = _among(goal.criterion), people.cells
    totals, squares, picked = (
        part.reshape(-1, 2) @ among.T
        for part in (people.sizes, (cells**2).sum(axis=0), chances @ cells)
    )
    defined = (totals > 0).all(axis=1)
    rates = (picked[defined] / totals[defined]).clip(0, 1)
    n = totals[defined] ** 2 / squares[defined]  # Kish's effective size
    if len(n) < 2:
        return False
    below, _ = contrast_margins(rates * n, n, goal.criterion, 0.05)
    return bool((contrasts(rates, goal.criterion) - below).max() > goal.max_gap)


def too_small(
    groups: Groups, y: Ints, criterion: str, fewest: int = FEWEST_PEOPLE
) -> pd.Series:
    """For each group, why no rule can be fitted to it; or an empty string."""
    sizes = np.bincount(2 * groups.codes + y, minlength=2 * len(groups.labels)).reshape(-1, 2)
    reasons = pd.Series("", index=groups.labels)
    for outcome, word in enumerate(["negative", "positive"]):
        if np.eye(2)[outcome].tolist() in _among(criterion).tolist():
            for code in np.flatnonzero(sizes[:, outcome] < FEWEST_OF_AN_OUTCOME):
                reasons.iloc[int(code)] = (
                    f"has {count(sizes[code, outcome], 'row')} with a {word} outcome, and "
                    f"{criterion.replace('_', ' ')} needs {FEWEST_OF_AN_OUTCOME}"
                )
    for code in np.flatnonzero(sizes.sum(axis=1) < fewest):
        reasons.iloc[int(code)] = (
            f"has {count(sizes[code].sum(), 'row')}, and this needs {fewest}"
        )
    return reasons


def check_sizes(groups: Groups, y: Ints, criterion: str, fewest: int = FEWEST_PEOPLE) -> None:
    if len(groups.labels) < 2:
        raise UnsuitableData(
            f"A gap needs two groups, but everyone is in {group_name(groups.labels[0])!r}."
        )
    if y.min() == y.max():
        raise UnsuitableData("y has only one value, so there is nothing to predict.")
    for label, reason in too_small(groups, y, criterion, fewest).items():
        if reason:
            raise UnsuitableData(
                f"Group {group_name(label)!r} is too small: it {reason}. Merge it with another "
                "group, or leave it out."
            )
