"""The sums that a report has published of one secret column, and what follows from them.

A count, a rate or a mean is a sum of the people's values. We suppose a reader who knows every
other column, and who adds and subtracts the published sums at will. A new sum is refused if that
reader could then

- narrow some sum down to very few people;
- find a sum in which one person has nearly all the say; or
- tell a yes or a no because nothing else fits the counts, as when a remainder of four is 0.
"""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.optimize import linprog

from .._base.seeds import generator
from .._base.types import Floats, Ints
from ..data._notes import FEWEST_PEOPLE
from ..decomposition import invert, leverage
from ..scores import MOST_EXPOSURE


@dataclass(frozen=True, eq=False)
class Sum:
    """A sum of the column `secret` over some `people`, who are given by their numbers.

    Without `says` it is a *cell*, in which everyone counts by their weight. With them, each
    person's value is multiplied by their say.
    """

    secret: str
    people: Ints
    says: Floats | None = None

    @cached_property
    def key(self) -> str:
        """A hash that two sums share if they tell the same."""
        order = np.argsort(self.people, kind="stable")
        digest = hashlib.sha256(self.people[order].astype(np.int64).tobytes())
        if self.says is not None:
            says = self.says[order] / (self.says[order][np.abs(self.says[order]).argmax()] or 1)
            digest.update((says.round(9) + 0.0).tobytes())
        return digest.hexdigest()


def _as_columns(sums: Sequence[Sum], weights: Floats) -> Any:
    """Return a sparse matrix with a row for each person, and the says of each sum as a column."""
    says = [weights[total.people] if total.says is None else total.says for total in sums]
    people = np.concatenate([total.people for total in sums])
    starts = np.cumsum([0, *map(len, says)])
    return sparse.csc_array((np.concatenate(says), people, starts), (len(weights), len(sums)))


@dataclass(frozen=True, eq=False)
class _Kinds:
    """People who have the same say in every sum are of one kind: no figure tells them apart."""

    codes: Ints  # each person's kind
    sizes: Ints
    says: Any  # a row for each kind, and a column for each sum

    @classmethod
    def of(cls, columns: Any) -> "_Kinds":
        marks = columns @ generator(0).random(columns.shape[1])  # equal only for equal rows
        codes, distinct = pd.factorize(marks)
        examples = np.zeros(len(distinct), dtype=np.intp)
        examples[codes] = np.arange(len(codes))
        return cls(codes, np.bincount(codes), columns[examples].tocsr())

    def greatest_exposure(self) -> float:
        """Return the largest share that anyone has of the squared says, in any mix of the sums."""
        gram = (self.says.T @ (self.says * self.sizes[:, None])).toarray()
        inverse, _ = invert(gram)
        return float(leverage(self.says, inverse).max())


def greatest_exposure(columns: Any) -> float:
    """Return 1 if someone's value can be solved for, and 0.1 if the best is a mean of ten."""
    return _Kinds.of(sparse.csc_array(columns)).greatest_exposure()


def _anyone_is_pinned(kinds: _Kinds, values: Floats) -> bool:
    """Return whether the counts of yeses leave someone only one possible value.

    Where a kind has both a yes and a no, the two could swap. For the other kinds, a linear program
    looks for a way to turn them that leaves every count as it is. What ten people or more have in
    common is a fact about their group, as when none of 200 is hired, and may be told.
    """
    yeses = np.bincount(kinds.codes, np.nan_to_num(values))
    all_no = yeses == 0
    all_yes = yeses == kinds.sizes
    cell_sizes = kinds.says.T @ kinds.sizes
    cell_yeses = kinds.says.T @ yeses
    unanimous = ((cell_yeses == 0) | (cell_yeses == cell_sizes)) & (cell_sizes >= FEWEST_PEOPLE)
    shared = (kinds.sizes >= FEWEST_PEOPLE) | (kinds.says @ unanimous.astype(float) > 0)
    at_risk = np.flatnonzero((all_no | all_yes) & ~shared)
    if not len(at_risk):
        return False

    # Each kind's number of yeses may move. A kind at risk must move by 1 at least.
    lowest = np.where(all_no, 0, -np.inf)
    highest = np.where(all_yes, 0, np.inf)
    lowest[at_risk] += 1
    highest[at_risk] -= 1
    moves = linprog(
        np.zeros(len(yeses)),
        A_eq=kinds.says.T,
        b_eq=np.zeros(len(cell_sizes)),
        bounds=np.column_stack([lowest, highest]),
    )
    return not moves.success


@dataclass(eq=False)
class Ledger:
    """`values` and `weights` are everyone's. No sum may be narrowed to under `fewest` people."""

    values: Floats
    weights: Floats
    is_yes_or_no: bool
    fewest: int
    sums: dict[str, Sum] = field(default_factory=dict)

    @cached_property
    def is_weighted(self) -> bool:
        return bool(np.ptp(self.weights) > 0)

    def allows(self, more: Sequence[Sum]) -> bool:
        """Return whether nobody is exposed if these sums are published too."""
        together = self.sums | {total.key: total for total in more}
        if len(together) == len(self.sums):
            return True
        sums = list(together.values())
        cells = [total for total in sums if total.says is None]
        if cells:
            kinds = _Kinds.of(_as_columns(cells, np.ones(len(self.values))))
            if kinds.greatest_exposure() > 1 / self.fewest + 1e-9:
                return False
            if self.is_yes_or_no and _anyone_is_pinned(kinds, self.values):
                return False
        if self.is_weighted or len(cells) < len(sums):
            return greatest_exposure(_as_columns(sums, self.weights)) <= MOST_EXPOSURE
        return True

    def enter(self, more: Sequence[Sum]) -> None:
        self.sums.update({total.key: total for total in more})
