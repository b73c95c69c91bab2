"""What may be published of the gap among comparable people."""

from collections.abc import Hashable, Iterator
from dataclasses import dataclass, field, replace

import numpy as np

from .._base.errors import UnsuitableData
from .._base.types import Ints
from ..amounts import OUTLIER_SHARE
from ..controls import GapExplanation
from ..decomposition import Estimate, estimates
from ..studies._comparable import Question
from ._clearance import BITS_FOR_EXACT, Clearance, Ledgers, bits
from ._gaps import Published, all_withheld, among, blanked, members, people_of, withheld
from ._ledger import Sum
from ._rates import clear_totals
from ._strata import has_outlier, mean_alone, published_strata

_BITS_IN_AN_ESTIMATE = 25  # a value and the width of its interval, to four digits each
_RAW = ["mean", "reference_mean", "raw", "raw_low", "raw_high"]
_INTERVALS = ["raw_low", "raw_high", "low", "high", "pvalue", "pvalue_adjusted"]


@dataclass(eq=False)
class ComparableGate:
    """Clears the answer to a `question` in two rounds: what remains, and later the finer parts."""

    question: Question
    ledgers: Ledgers
    _remainders: dict[Hashable, Sum] = field(default_factory=dict)
    _parts: dict[Hashable, list[Sum]] = field(default_factory=dict)
    _lopsided: dict[Hashable, Clearance] = field(default_factory=dict)

    @property
    def _secret(self) -> str:
        return self.question.data._explained

    def _noted(self) -> Iterator[Estimate]:
        """Yield the estimates, and keep the sum that each of them is."""
        people = self.question.people
        labels = people.groups.labels.tolist()
        for estimate in estimates(people):
            yield estimate
            if np.isnan(estimate.value):
                continue
            label = labels[estimate.code]
            rows = people.rows(estimate.code)
            # A Poisson fit weights each person by what it expects of them. This undoes that.
            says = estimate.says * people.weights[rows] / estimate.fit.weights
            total = Sum(self._secret, people_of(self.question.data)[rows], says)
            if estimate.kind == "gap" and estimate.factor == people.factors.columns[-1]:
                self._remainders[label] = total
            else:
                self._parts.setdefault(label, []).append(total)
            squares = estimate.pulls**2
            if not people.binary and squares.max() > OUTLIER_SHARE * squares.sum() > 1e-18:
                self._lopsided[label] = Clearance("outlier", self._secret)

    def _clear(self, sums: list[Sum], n_estimates: int) -> Clearance:
        """Return the clearance of one group's sums, with which it has so many estimates in all."""
        if sums and self.ledgers.by_secret[self._secret].is_yes_or_no:
            values = self.ledgers.values(self._secret, sums[0].people)
            if bits(values) < max(BITS_FOR_EXACT, _BITS_IN_AN_ESTIMATE * n_estimates):
                return Clearance("search", self._secret)
        [clearance] = self.ledgers.clear([sums])
        return clearance

    def _group_alone(self, people: Ints) -> Clearance:
        clearance = self.ledgers.alone([Sum(self._secret, people)])
        return (
            mean_alone(self._secret, people, self.ledgers) if clearance.is_exact else clearance
        )

    def remainders(self) -> Published:
        """Return the explanation with only the gaps, and of those only what may be given."""
        whole = self.question.answer(self._noted())
        if whole is None:
            return Published(None)
        cells = members(self.question.data)
        reference = whole.settings["reference"]
        alone = {label: self._group_alone(people) for label, people in cells.items()}
        if not alone[reference].is_exact:
            return Published(UnsuitableData(all_withheld(alone[reference])))
        safe = {label: people for label, people in cells.items() if alone[label].is_exact}
        raw = clear_totals(self._secret, safe, self.ledgers, exact_only=True)

        given = {}
        for row in whole._ranked():
            label = row["group"]
            given[label] = alone[label]
            if alone[label].is_exact and not np.isnan(row["remaining"]):
                given[label] = self._clear([self._remainders[label]], n_estimates=1)
        kept = [label for label, clearance in given.items() if clearance.is_exact]
        if not kept:
            return Published(UnsuitableData(all_withheld(next(iter(given.values())))))

        for label in kept:
            if any(
                has_outlier(self._secret, cells[g], self.ledgers) for g in (label, reference)
            ):
                self._lopsided[label] = Clearance("outlier", self._secret)
        lopsided = {label: self._lopsided[label] for label in kept if label in self._lopsided}
        table = whole.table[among(whole.table.index, kept)]
        table = blanked(table, among(table.index, list(lopsided)), _INTERVALS)
        no_raw = [
            not (raw[label].is_exact and raw[reference].is_exact) for label in table.index
        ]
        table = blanked(table, no_raw, _RAW)
        notes = [
            *withheld("The gaps among comparable people", given),
            *withheld("The gaps among all people, and each factor's part,", raw),
            *withheld("The intervals among comparable people", lopsided),
        ]
        return Published(replace(whole, table=table), notes)

    def with_parts(self, published: Published) -> Published:
        """Return what `remainders` gave, with only those parts, steps and strata that may be."""
        result: GapExplanation = published.result
        with_raw = [row["group"] for row in result._ranked() if not np.isnan(row["raw"])]
        clearances = {}
        for label in with_raw:
            sums = self._parts.get(label, [])
            clearances[label] = self._clear(sums, n_estimates=len(sums))
        kept = [label for label in with_raw if clearances[label].is_exact]
        notes = withheld("The parts of the single factors, and the steps,", clearances)

        finer = {}
        for name in ["factors", "steps"]:
            table = getattr(result, name)
            table = table[among(table["group"], kept)]
            finer[name] = blanked(
                table, among(table["group"], list(self._lopsided)), _INTERVALS
            )
        finer["strata"] = result.strata[among(result.strata["group"], with_raw)]
        if result.settings["within"] is not None:
            reference = result.settings["reference"]
            data = self.question.data
            strata = published_strata(
                finer["strata"], data, reference, self._secret, self.ledgers
            )
            finer["strata"] = strata.result
            notes += strata.notes
            tests = result.strata_tests
            finer["strata_tests"] = tests[among(tests.index, kept)]
        return Published(replace(result, **finer), published.notes + notes)  # type: ignore[arg-type]
