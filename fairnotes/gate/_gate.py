"""Take a report's figures in order of importance, and publish each unless it exposes someone.

Everything is computed on everyone. A figure is then published as it is, or rounded, or withheld,
and is never changed. The steps that fit no model are all cleared at once, whichever pages the
report has, so that the pages agree and can run in any order.
"""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np

from .._base.errors import UnsuitableData
from ..data import Dataset
from ..data._notes import Note
from ..findings._selection import in_order_of_interest
from ..studies import _scope as scope
from ..studies._comparable import question_of
from ..studies._steps import STEPS, Inquiry
from ._amounts import published_amounts, with_categories
from ._clearance import Ledgers
from ._comparable import ComparableGate
from ._gaps import Published, largest_first, members
from ._ledger import Sum
from ._rates import error_sums, published_audit, published_base_rates
from ._scores import published_scores
from ._selection import published_selection


class Gate:
    """What a report may publish of the steps that fit no model, and the sums that it has told.

    Attributes
    ----------
    published : dict
        A `Published` for each such step that suits the table.
    ledgers : Ledgers
        What those steps tell. A fitted step is checked against them.
    admitted : Admitted
        The table, with notes that count nothing which is withheld.
    """

    def __init__(self, inquiry: Inquiry) -> None:
        self.admitted = inquiry.admitted
        self.published: dict[str, Published] = {}
        self.ledgers = Ledgers.of(self.admitted.people)
        data = self.admitted.data
        if data.decisions is None and data.scores is not None:
            # Scores with no cut-off are cut at the median, so the total is known to be a half.
            everyone = np.flatnonzero(self.admitted.people["decisions"].notna())
            self.ledgers.clear([[Sum("decisions", everyone)]])

        # The answer, and the table for each single attribute.
        audits = self._tables_by_single_columns(inquiry)
        self._reserve_for_the_choices(inquiry)
        self._table_by_all_columns(inquiry, audits)
        self._step(inquiry, "groups", self._base_rates)
        self._step(inquiry, "amounts", partial(published_amounts, ledgers=self.ledgers))
        comparable = self._remainders(inquiry)

        # The error rates and the scores, and last the finest figures.
        audit_of = partial(inquiry.run, "audit")
        self._step(
            inquiry, "audit", partial(published_audit, ledgers=self.ledgers, audit_of=audit_of)
        )
        self._step(inquiry, "scores", partial(published_scores, ledgers=self.ledgers))
        if data.within is not None and self._has("amounts"):
            whole = inquiry.result("amounts")
            self.published["amounts"] = with_categories(
                self.published["amounts"], whole, scope.comparable(data), self.ledgers
            )
        if comparable is not None and self._has("comparable"):
            self.published["comparable"] = comparable.with_parts(self.published["comparable"])

        if self._a_total_is_withheld():
            vague = replace(data, notes=self.admitted.vague_notes)
            self.admitted = replace(self.admitted, data=vague)

    def _has(self, name: str) -> bool:
        result = self.published.get(name, Published(None)).result
        return result is not None and not isinstance(result, UnsuitableData)

    def _a_total_is_withheld(self) -> bool:
        """Return whether a note that counts the whole table's yeses would tell what is withheld."""
        names = self.published.keys() & {"selection", "groups"}
        notes = [note for name in names for note in self.published[name].notes]
        return any(note.kind == "withheld" for note in notes) or not all(map(self._has, names))

    def _step(self, inquiry: Inquiry, name: str, publish: Callable[..., Published]) -> None:
        """Run a step that suits the table, and keep what `publish` leaves of its result."""
        if not self.admitted.data._has(STEPS[name].needs):
            return
        notes: list[Note] = []
        try:
            result = inquiry.result(name, notes.extend)
            data = inquiry.rows(name, [])
            found = publish(result, data if name == "groups" else scope.comparable(data))
        except UnsuitableData as error:
            found = Published(error)
        self.published[name] = Published(found.result, notes + found.notes)

    def _base_rates(self, result: object, data: Dataset) -> Published:
        if data.y is None or data._is_filled_in:
            return Published(result)
        return published_base_rates(result, data._having("y"), self.ledgers)  # type: ignore[arg-type]

    def _table(self, inquiry: Inquiry, name: str, people: Dataset) -> Published:
        audit = inquiry.result("selection")[name]
        named = inquiry.reference.in_table(name, self.admitted) is not None
        return published_selection(name, audit, people, self.ledgers, named=named)

    def _tables_by_single_columns(self, inquiry: Inquiry) -> dict[str, Published] | None:
        """Return the tables of impact ratios by each of several columns; None if there are none."""
        if self.admitted.audited is None:
            return None
        try:
            audits = inquiry.result("selection")
        except UnsuitableData as error:
            self.published["selection"] = Published(error)
            return None
        by_column = self.admitted.by_column
        names = [
            name for name in in_order_of_interest(audits, list(by_column)) if name in by_column
        ]
        return {name: self._table(inquiry, name, by_column[name]) for name in names}

    def _table_by_all_columns(
        self, inquiry: Inquiry, tables: dict[str, Published] | None
    ) -> None:
        if tables is None or self.admitted.audited is None:
            return
        names = list(inquiry.result("selection"))
        if names[-1] not in tables:
            tables[names[-1]] = self._table(inquiry, names[-1], self.admitted.audited)
        audits = {name: tables[name].result for name in names}
        notes = [note for name in names for note in tables[name].notes]
        self.published["selection"] = Published(audits, notes)

    def _reserve_for_the_choices(self, inquiry: Inquiry) -> None:
        """Enter the totals of the people on whom choices are compared, as the answer needs them.

        A table of everyone may differ from these by one person who lacks an outcome. It loses only
        its counts if it gives way, whereas the choices would be lost altogether.
        """
        data = self.admitted.data
        if (
            not data._has(STEPS["policies"].needs)
            or data._selected
            or data.clusters is not None
        ):
            return
        cells = members(inquiry.rows("policies", []))
        figures = [
            totals_for_policies(cells[label], data, self.ledgers)
            for label in largest_first(cells)
        ]
        self.ledgers.clear(figures, exact_only=True)

    def _remainders(self, inquiry: Inquiry) -> ComparableGate | None:
        try:
            question = question_of(
                self.admitted.explained, inquiry.reference.group, inquiry.seed
            )
            gate = ComparableGate(question, self.ledgers) if question else None
            found = gate.remainders() if gate else Published(None)
        except UnsuitableData as error:
            gate = None
            found = Published(error)
        was_asked = self.admitted.data._has(["controls or within"])
        if isinstance(found.result, UnsuitableData) and not was_asked:
            found = Published(None)
        self.published["comparable"] = found
        return gate


def totals_for_policies(people: np.ndarray, data: Dataset, ledgers: Ledgers) -> list[Sum]:
    """Return what any comparison of choices tells of a group, before the choices' own figures."""
    if data.decisions is None:
        return [Sum("y", people)]
    return [Sum("y", people), Sum("decisions", people), *error_sums(people, ledgers)]
