"""The one gate between a table and a report.

No section sees the table itself, but only what `admit` makes of it. So no page, figure, table or
error message can name what fewer than ten people hold, nor count people who are not shown.
"""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from .._base.errors import UnsuitableData
from .._base.frames import is_nominal, sensitive_part
from .._base.words import WARNING
from ..groups import find_groups
from ._dataset import Dataset
from ._doubts import doubts
from ._margins import margins, picked
from ._notes import FEWEST_PEOPLE, Note
from ._outliers import with_outliers_moved
from ._overlap import outcomes_shown, singles_out
from ._selected_outcomes import with_selection_noted

RARE = "(rare)"
_TOO_FEW_OUTCOMES = (
    f"{WARNING}No group has enough people with an outcome beside their decision or score, so the "
    "outcome is not used."
)
_ALONE = (
    f"{WARNING}In some group, one person alone has a decision or an outcome. Its error rates would "
    "tell the other, so that group is left out of the analyses of the outcome."
)


@dataclass(frozen=True, eq=False)
class Admitted:
    """`n_hidden` counts the people in small groups; it is None if they are too few to count."""

    data: Dataset
    n_hidden: int | None
    margins: dict[str, pd.DataFrame]  # for an audit of each sensitive column alone
    unknown: dict[str, int]  # for how many of the audited people each is unknown
    audited: Dataset | None  # everyone with a decision, or else with a score cut at the median
    n_people: int  # who are in any analysis
    set_aside: (
        bool  # whether some outcomes are not used, lest a few people follow by subtraction
    )
    explained: (
        Dataset  # everyone who has the amount, decision, score or outcome whose gap counts
    )


def admit(data: Dataset) -> Admitted:
    """The table without its small groups, and with no name for any rare category."""
    if not any(isinstance(one, Note) for one in data.notes):  # it is not from `read_table`
        more = [one for one in doubts(data) if one not in data.notes]
        data = replace(data, notes=(*data.notes, *more))
    data, is_system = with_selection_noted(data), data._has([data._audited])
    if data.y is None:
        data = data._having(data._audited)
    data = with_outliers_moved(data)
    parts = [data, *data._incomplete]
    chosen = pd.concat(
        [sensitive_part(one.X, one.sensitive) for one in parts], ignore_index=True
    )
    groups, sizes = find_groups(chosen, at_least=2), [len(one.X) for one in parts]
    codes = np.split(groups.codes, np.cumsum(sizes)[:-1])
    # Without a system, everyone stands in for the people of the audit.
    decided = np.repeat([one._has([data._audited]) or not is_system for one in parts], sizes)
    large = np.bincount(groups.codes[decided], minlength=len(groups.labels)) >= FEWEST_PEOPLE
    in_audit, used = decided & large[groups.codes], outcomes_shown(parts, codes)
    if not in_audit.any():
        raise UnsuitableData(
            f"No group has {FEWEST_PEOPLE} people, and a report says nothing about fewer. Merge "
            "some groups, or collect more rows."
            + "".join(f" {one}" for one in data.notes if one.kind == "looks_counted")
        )
    audited, notes = None, list(data.notes)
    notes += [_ALONE] * bool((singles_out(data, codes[0]) & large[codes[0]]).any())
    everyone = data._having(data._audited)
    if is_system:
        X = sensitive_part(everyone.X, data.sensitive)
        cut, names = pd.Series(picked(everyone, data), X.index), X.columns.tolist()
        audited = Dataset("", X, None, names, decisions=cut, weights=everyone.weights)
        audited = audited.take(in_audit[decided])
    if used[0].any():
        some = [one.take(rows) for one, rows in zip(parts, used, strict=True) if rows.any()]
    else:
        used = [np.zeros_like(rows) for rows in used]
        some = [replace(everyone, y=None, _selected="").take(in_audit[decided])]
        notes += [_TOO_FEW_OUTCOMES] * (data.y is not None)
    with_outcome = np.concatenate(used)
    shown, has_outcome = (
        in_audit | with_outcome,
        np.repeat([one._has(["y"]) for one in parts], sizes),
    )
    in_shown_group = np.isin(groups.codes, groups.codes[shown])
    n_hidden = int((~in_shown_group).sum())
    set_aside = bool((has_outcome & ~with_outcome & in_shown_group).any())
    exact = not set_aside and bool(shown.all())
    public = [one.public(counts=exact) if isinstance(one, Note) else one for one in notes]
    first, *rest = _with_rare_unnamed(some)
    safe = replace(first, notes=tuple(public), _incomplete=tuple(rest))
    explained = safe._having(safe._explained)
    if is_system and len(explained.X) < in_audit.sum():  # some of them have no outcome
        explained = everyone.take(in_audit[decided])
    return Admitted(
        safe,
        None if 0 < n_hidden < FEWEST_PEOPLE else n_hidden,
        *(margins(data) if is_system else ({}, {})),
        audited,
        int(shown.sum()),
        set_aside,
        explained,
    )


def _with_rare_unnamed(parts: list[Dataset]) -> list[Dataset]:
    changes: list[dict[str, Any]] = [{} for _ in parts]
    ends = np.cumsum([len(one.X) for one in parts])
    for name, hide in [("X", _without_rare), ("controls", _numbered), ("within", _numbered)]:
        if parts[0]._has([name]):
            table = pd.concat([pd.DataFrame(getattr(one, name)) for one in parts])
            for label, column in table.items():
                if name == "within" or is_nominal(column):
                    table[label] = hide(column)
            whole = table.iloc[:, 0] if name == "within" else table
            for change, one, end in zip(changes, parts, ends, strict=True):
                change[name] = whole.iloc[end - len(one.X) : end]
    return [replace(one, **change) for one, change in zip(parts, changes, strict=True)]


def _numbered(factor: pd.Series) -> pd.Series:
    """Merged categories would make unlike people comparable, so each rare one gets a number."""
    held = factor.value_counts(sort=False)
    places = held.index[held < FEWEST_PEOPLE].get_indexer(pd.Index(factor))
    if places.max() < 0:
        return factor
    return factor.astype(object).where(
        places < 0, np.char.add(f"{RARE} ", (places + 1).astype(str))
    )


def _without_rare(column: pd.Series) -> pd.Series:
    if isinstance(column.dtype, pd.CategoricalDtype):
        column = column.cat.remove_unused_categories()
    held = column.value_counts(sort=False)
    rare = held.index[held < FEWEST_PEOPLE]
    if not len(rare):
        return column
    if getattr(column.dtype, "ordered", False):  # each step of a scale keeps its place
        names = {value: f"{RARE} {place}" for place, value in enumerate(rare, start=1)}
        return column.cat.rename_categories(names)
    plain = column.astype(object).map(str, na_action="ignore")
    return plain.mask(np.asarray(column.isin(rare)), RARE).infer_objects()
