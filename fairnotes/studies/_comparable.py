"""The gap among comparable people, and the audit of an amount, for a whole table."""

from collections.abc import Hashable, Iterable, Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from .._base.errors import UnsuitableData
from .._base.factors import can_multiply
from .._base.frames import is_nominal
from .._base.words import in_a_sentence, listing
from ..amounts import AmountAudit, audit_amounts
from ..controls import GapExplanation, explanation, people_to_compare, telling_column
from ..data import Dataset
from ..data._wide import with_fewer_columns
from ..decomposition import Compared, Estimate, estimates
from . import _scope as scope

_MOST_LEVELS = 200  # of a column that is tried unasked


def _people(data: Dataset, reference: Hashable, **factors: Any) -> Compared:
    """Return them with their reference. Of two groups, that is the one that fares better.

    An amount has the reference that `amount_audit` gives it.
    """
    given = data._gap_arguments() | factors
    people = people_to_compare(**given, amount=data._explained in ("amount", "scores"))
    labels = people.groups.labels.tolist()
    if reference in labels:
        return replace(people, base=labels.index(reference))
    if data.amount is not None:
        return people
    if len(labels) > 2:
        return replace(people, base=people.groups.reference(None))
    codes = people.groups.codes
    means = np.bincount(codes, people.weights * people.y) / np.bincount(codes, people.weights)
    best = means.argmin() if data.favourable is False else means.argmax()
    return replace(people, base=int(best))


def _largest_groups(data: Dataset, reference: Hashable) -> tuple[Dataset, list[str]]:
    data = scope.comparable(data)
    groups = scope.groups_of(data)
    left = scope.too_many(groups, reference)
    if not len(left):
        return data, []
    names = listing(map(in_a_sentence, groups.labels[left]), most=3)
    return data.take(~np.isin(groups.codes, left)), [
        f"The smallest groups are left out: {names}."
    ]


def _without_guesses(found: GapExplanation) -> GapExplanation:
    """Return it with only the raw gap, where too few people are comparable."""
    table = found.table.copy()
    too_few = table["verdict"] == "too few comparable"
    table.loc[too_few, ["remaining", "low", "high", "pvalue", "pvalue_adjusted"]] = np.nan
    factors = found.factors[~found.factors["group"].isin(table.index[too_few])]
    steps = found.steps[~found.steps["group"].isin(table.index[too_few])]
    return replace(found, table=table, factors=factors, steps=steps)


@dataclass(frozen=True, eq=False)
class Question:
    """Who is to be compared, and by which factors. `people` has the rows of `data`, in order.

    If nobody named a factor, `unasked` is the group whose gap a column of our choice may explain.
    """

    data: Dataset
    people: Compared
    notes: list[str]
    unasked: Hashable = None

    def answer(self, found: Iterable[Estimate]) -> GapExplanation | None:
        """Return the explanation; or None, if our own choice of a column changes little."""
        data = self.data
        result = explanation(self.people, found, within=data.within is not None)
        settings = dict(result.settings)
        settings["outcome"] = "score" if data._explained == "scores" else data.nouns.outcome
        if data._explained == "decisions":
            settings["action"] = data.nouns.action
        if data.within is not None:
            settings["n_strata"] = int(result.strata["stratum"].nunique())
        if self.unasked is not None:
            settings["unasked"] = self.unasked
        notes = (*self.notes, *result.notes)
        result = _without_guesses(replace(result, settings=settings, notes=notes, _people=None))
        if self.unasked is None:
            return result
        row = result._ranked()[0]  # in all the rows, and not only in the sample
        return result if row["remaining"] / row["raw"] < 0.5 else None


def _telling_column(
    data: Dataset, reference: Hashable, seed: int
) -> tuple[Any, Hashable] | None:
    some = with_fewer_columns(scope.sample(data, seed), seed, [])
    columns = [] if some.features is None else some.features.items()
    names = [
        name
        for name, column in columns
        if not is_nominal(column) or column.nunique() <= _MOST_LEVELS
    ]
    return telling_column(_people(some, reference, controls=names))


def question_of(data: Dataset, reference: Hashable, seed: int) -> Question | None:
    """Return that of the table's factors; or of a column that alone changes the picture, if any."""
    data, notes = _largest_groups(data, reference)
    unasked = None
    if not data._has(["controls or within"]):
        telling = _telling_column(data, reference, seed)
        if telling is None:
            return None
        column, unasked = telling
        data = replace(data, controls=data.X[[column]])
    people = _people(data, reference)
    if data.amount is not None and can_multiply(people.y, people.groups.codes):
        people = replace(people, unit="share")
    return Question(data, people, notes, unasked)


def among_comparable(data: Dataset, reference: Hashable, seed: int) -> GapExplanation | None:
    """Return the answer to the table's `question_of`, if it has one."""
    try:
        question = question_of(data, reference, seed)
        return question.answer(estimates(question.people)) if question else None
    except UnsuitableData:
        if data._has(["controls or within"]):
            raise
        return None  # nobody asked, so nothing has failed


def amounts_audited(data: Dataset, reference: Hashable) -> AmountAudit:
    """Return the audit of the table's amount, with the strata of `among_comparable`."""
    data = scope.comparable(data)
    people = _people(data, reference)
    within = None if data.within is None else people.factors.iloc[:, 0]
    return audit_amounts(people.y, people.weights, people.groups, people.base, within)


def with_action_apart(settings: Mapping[str, Any]) -> Mapping[str, Any]:
    """Migrate the settings of 0.3.0, whose ``outcome`` for decisions was "being" and the action."""
    outcome = settings.get("outcome", "")
    if "action" in settings or not outcome.startswith("being "):
        return settings
    return {**settings, "action": outcome.removeprefix("being ")}
