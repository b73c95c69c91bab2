"""Notice outcomes that the decisions selected: a lender never learns who else would have repaid."""

from dataclasses import replace
from typing import Any

import numpy as np

from .._base.types import Ints
from .._base.words import percent
from ..inference import exact_pvalue, gap_interval, verdict_on, wilson
from ._dataset import Dataset
from ._notes import Redactable, warning

_LEVEL = 0.001  # a false alarm costs a table its prices, so it has to be rarer than usual
_NEAREST = 50  # people on each side of a cut-off
_SO = "So the table cannot say how often the decisions are wrong, or what another policy would do."


def _differ(first: Any, second: Any) -> bool:
    """Whether the shares of True differ. Under a twentieth of the larger is negligible."""
    counts = first.sum(), len(first), second.sum(), len(second)
    if not len(first) or not len(second):
        return False
    _, low, high = gap_interval(*counts, 1 - _LEVEL)
    margin, sure = max(first.mean(), second.mean()) / 20, exact_pvalue(*counts) <= _LEVEL
    return verdict_on(low, high, margin=margin, confirmed=sure) == "detected"


def one_sided(y: Ints, decisions: Ints, scores: Any = None) -> str:
    """Why nothing can be priced, if practically nobody on one side of the decision has an outcome.

    A good system also leaves few. So they have to be under 1% both of that side and of the people
    with that outcome, among enough people to be sure; a rare outcome takes more. And a good
    score's outcomes fade out towards the cut-off, where those that were filled in stop dead.
    """
    margin = 0.05 if 0.2 <= y.mean() <= 0.8 else 0.02
    for side, value in [(0, 1), (1, 0), (0, 0), (1, 1)]:
        here, has = decisions == side, y == value
        found, n = (here & has).sum(), min(here.sum(), has.sum())
        low, high = map(float, wilson(found, n))
        if found > 0.01 * n or verdict_on(low, high, margin=margin) != "negligible":
            continue
        if scores is not None:
            order = np.argsort(np.asarray(scores) * (-1 if side else 1), kind="stable")
            inside, outside = has[order[here[order]]], has[order[~here[order]]]
            if np.unique(scores).size > _NEAREST and not _differ(
                inside[-_NEAREST:], outside[:_NEAREST]
            ):
                continue
        signs = ["negative", "positive"]
        return (
            f"Practically nobody with a {signs[side]} decision has the {signs[value]} outcome. It "
            "seems that their outcome was never seen and was filled in, as when people who were "
            f"refused a loan are recorded as not repaying it. {_SO} Use people who were accepted "
            "whatever the system said, such as a random trial. If every outcome really was seen, "
            "leave the decisions out to compare our own models."
        )
    return ""


def _seen_for_some(data: Dataset) -> tuple[str, str]:
    """Why nothing can be priced, if the decision tells whose outcome is known; and the figures."""
    parts = [one for one in (data, *data._incomplete) if one._has([data._audited])]
    known = np.concatenate([np.full(len(one.X), one.y is not None) for one in parts])
    if known.all():
        return "", ""
    audited = data._having(data._audited)
    if data.decisions is None:
        chosen = np.asarray(audited.scores) > data._median_score()
    else:
        chosen = np.asarray(audited.decisions) == 1
    if not _differ(known[chosen], known[~chosen]):
        return "", ""
    what, whom = "decision", "a positive decision"
    if data.decisions is None:
        what, whom = "score", "a score above the median"
    return (
        f"Whether a person's outcome is known depends on their {what}. {_SO} That takes the "
        "outcomes of people who were accepted whatever the system said, such as a random trial: "
        "give those rows as a table of their own.",
        f" The outcome is known for {percent(known[chosen].mean())} of the people with {whom}, "
        f"and for {percent(known[~chosen].mean())} of the others.",
    )


def with_selection_noted(data: Dataset) -> Dataset:
    """The table with `_selected` and a warning, if its decisions selected its outcomes."""
    if data.y is None or not data._has([data._audited]):
        return data
    cause, figures = _seen_for_some(data)
    if not cause and data.decisions is not None:
        both = data._having("y", "decisions")
        cause = one_sided(np.asarray(both.y), np.asarray(both.decisions), both.scores)
    if not cause or (data._selected and not figures):
        return data
    notes = [noted for noted in data.notes if noted.kind != "outcomes_selected"]
    exact = Redactable(figures, "")
    notes.append(warning("outcomes_selected", "{cause}{figures}", cause=cause, figures=exact))
    return replace(data, notes=tuple(notes), _selected=cause)
