"""Who is in an analysis, and under which names.

A group of fewer than ten people is not analysed, and a category that so few hold loses its name.
Nobody's values are changed. What a report may then publish is decided at its exit, by the gate.
"""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from .._base.errors import UnsuitableData
from .._base.frames import column_names, is_nominal, sensitive_part, texts_as_categories
from ..groups import find_groups
from ._checks import checked
from ._dataset import Dataset
from ._notes import FEWEST_PEOPLE, RARE, Note, warning
from ._selected_outcomes import with_rarity_noted, with_selection_noted

_TOO_FEW_OUTCOMES = (
    "No group has enough people with an outcome beside their decision or score, so the outcome is "
    "not used."
)


@dataclass(frozen=True, eq=False)
class Admitted:
    """A table, ready for the steps of an analysis. Each person has a number, in `_person`.

    Attributes
    ----------
    data : Dataset
        The people of the groups that are large enough.
    audited : Dataset or None
        Those of them who have a decision, or else a score, which is then cut at the median.
    by_column : dict of Dataset
        The same for each of several sensitive columns alone. It has everyone whose value in that
        column is known and common enough, whatever the other columns say.
    people : DataFrame
        A row for every person, by number: their ``weights``, and any ``y``, ``decisions``,
        ``scores``, ``amount``, ``clusters`` and ``within``.
    is_known : DataFrame
        A row for every person, which says of each sensitive column whether it is known.
    n_read : int
        The people in the file, with those whom no analysis can use.
    n_hidden : int
        The people in groups that are too small.
    vague_notes : tuple of Note
        The data's notes, without any count of the whole table's yeses.
    """

    data: Dataset
    audited: Dataset | None
    by_column: dict[str, Dataset]
    people: pd.DataFrame
    is_known: pd.DataFrame
    n_read: int
    n_hidden: int
    vague_notes: tuple[Note, ...]

    @property
    def n_people(self) -> int:
        """The number of people in the groups that are large enough."""
        return self.data._n_held

    @property
    def explained(self) -> Dataset:
        """Everyone who has the amount, decision, score or outcome whose gap is explained."""
        return self.data._having(self.data._explained)

    @property
    def unknown(self) -> dict[str, int]:
        """For each sensitive column, the number of audited people for whom it is unknown."""
        if self.audited is None:
            return {}
        return {str(name): int((~known).sum()) for name, known in self.is_known.items()}


def _with_numbers(parts: list[Dataset]) -> list[Dataset]:
    """Return the parts with a number for each person, counted on from one part to the next."""
    numbered = []
    start = 0
    for part in parts:
        numbers = pd.Series(start + np.arange(len(part.X)), index=part.X.index)
        numbered.append(replace(part, _person=numbers, _incomplete=(), _ungrouped=None))
        start += len(part.X)
    return numbered


def _has_strata_of(part: Dataset, strata: Any) -> bool:
    """Return whether a part's strata come from the same column as these `strata`.

    After `dataclasses.replace`, the people who are held apart may have another column's.
    """
    same_name = getattr(part.within, "name", None) == getattr(strata, "name", None)
    return part.within is not None and same_name


def _everyone(parts: list[Dataset]) -> pd.DataFrame:
    """Return the table of `Admitted.people`."""
    tables = []
    strata = parts[0].within
    for part in parts:
        names = [name for name in ["y", "decisions", "scores", "amount"] if part._has([name])]
        table = pd.DataFrame({name: np.asarray(getattr(part, name), float) for name in names})
        table["weights"] = 1.0 if part.weights is None else np.asarray(part.weights, float)
        if part.clusters is not None:
            table["clusters"] = np.asarray(part.clusters, dtype=object)
        if strata is not None and _has_strata_of(part, strata):
            table["within"] = np.asarray(part.within, dtype=object)
        tables.append(table)
    return pd.concat(tables, ignore_index=True)


def in_large_groups(groups: pd.DataFrame) -> np.ndarray:
    """Return who is in a group of at least ten. Someone whose group is unknown is in none."""
    known = groups.notna().all(axis=1).to_numpy()
    large = np.zeros(len(groups), dtype=bool)
    if known.any():
        found = find_groups(groups[known])
        large[known] = np.asarray(found.sizes)[found.codes] >= FEWEST_PEOPLE
    return large


def _audited(groups: pd.DataFrame, people: pd.DataFrame, *, weighted: bool) -> Dataset | None:
    """Return everyone who has a decision and is in a large group of such people, if anyone is."""
    groups = groups.loc[people["decisions"].notna()[groups.index]]
    groups = groups[in_large_groups(groups)]
    if groups.empty:
        return None
    audited = people.loc[groups.index]
    return Dataset(
        "",
        groups,
        None,
        groups.columns.tolist(),
        decisions=audited["decisions"].astype(int),
        weights=audited["weights"] if weighted else None,
        clusters=audited.get("clusters"),
        _person=pd.Series(groups.index, index=groups.index),
    )


def _too_few() -> UnsuitableData:
    return UnsuitableData(
        f"No group has {FEWEST_PEOPLE} people, and a report says nothing about fewer. Merge some "
        "groups, or collect more rows."
    )


def _groups_in(parts: list[Dataset], *, as_objects: bool = False) -> pd.DataFrame:
    """Return the sensitive columns of these parts' people, by their numbers."""
    tables = [sensitive_part(part.X, part.sensitive) for part in parts]
    if as_objects:  # by way of categories, so that all who have a text share one copy of it
        tables = [texts_as_categories(table).astype(object) for table in tables]
    return pd.concat(tables, ignore_index=True)


def _audited_by_column(
    groups: pd.DataFrame, people: pd.DataFrame, *, weighted: bool
) -> dict[str, Dataset]:
    """Return the people to audit by each sensitive column alone, where there are any."""
    by_column = {}
    for name in groups:
        audited = _audited(groups[[name]], people, weighted=weighted)
        if audited is not None:
            by_column[str(name)] = audited
    return by_column


def admit(data: Dataset) -> Admitted:
    """Return the table without its small groups, and with no name for any rare category."""
    data = with_selection_noted(with_rarity_noted(checked(data)))
    ungrouped = [] if data._ungrouped is None else [data._ungrouped]
    everyone = _with_numbers([data, *data._incomplete, *ungrouped])
    parts = everyone[: 1 + len(data._incomplete)]
    people = _everyone(everyone)
    if data.decisions is None and data.scores is not None:
        above_the_median = people["scores"].dropna() > data._median_score()
        people["decisions"] = above_the_median.astype(float)
    groups = _groups_in(parts)
    find_groups(groups, at_least=2)  # to refuse a table with one group
    large = in_large_groups(groups)
    all_groups = _groups_in(everyone, as_objects=True)

    audited = None
    by_column = {}
    if "decisions" in people:
        weighted = data.weights is not None
        audited = _audited(groups, people, weighted=weighted)
        if len(column_names(data.sensitive)) > 1:
            by_column = _audited_by_column(all_groups, people, weighted=weighted)
    if not large.any() or ("decisions" in people and audited is None):
        raise _too_few()

    notes = list(data.notes)
    if not in_large_groups(groups[: len(data.X)]).any():  # too few rows are complete
        if audited is None:
            raise _too_few()
        whole = replace(parts[0], _incomplete=tuple(parts[1:]))._having(data._audited)
        parts = [replace(whole, y=None, _selected="", _is_filled_in=False)]
        if data.y is not None:
            notes.append(warning("too_few_outcomes", _TOO_FEW_OUTCOMES))
    masks = [large[np.asarray(part._person)] for part in parts]
    kept = [part.take(mask) for part, mask in zip(parts, masks, strict=True) if mask.any()]
    first, *rest = _with_rare_unnamed(kept)

    all_are_analysed = sum(len(part.X) for part in kept) == len(people)
    public = tuple(note.public(counts=all_are_analysed) for note in notes)
    return Admitted(
        data=replace(first, notes=public, _incomplete=tuple(rest)),
        audited=audited,
        by_column=by_column,
        people=people,
        is_known=all_groups.notna(),
        n_read=data._n_read or len(people),
        n_hidden=int((~large).sum()),
        vague_notes=tuple(note.public(counts=False) for note in notes),
    )


def _with_rare_unnamed(parts: list[Dataset]) -> list[Dataset]:
    """Return the parts with no name for a category that is rare in all of them together."""
    changes: list[dict[str, Any]] = [{} for _ in parts]
    ends = np.cumsum([len(part.X) for part in parts])
    for name, hide in [("X", _without_rare), ("controls", _numbered), ("within", _numbered)]:
        if parts[0]._has([name]):
            table = pd.concat([pd.DataFrame(getattr(part, name)) for part in parts])
            for label, column in table.items():
                if name == "within" or is_nominal(column):
                    table[label] = hide(column)
            whole = table.iloc[:, 0] if name == "within" else table
            for change, part, end in zip(changes, parts, ends, strict=True):
                change[name] = whole.iloc[end - len(part.X) : end]
    return [replace(part, **change) for part, change in zip(parts, changes, strict=True)]


def _numbered(factor: pd.Series) -> pd.Series:
    """Return a factor in which each rare category has a number for a name.

    Merged categories would make unlike people comparable, so each rare one gets a number.
    """
    held = factor.value_counts(sort=False)
    places = held.index[held < FEWEST_PEOPLE].get_indexer(pd.Index(factor))
    if places.max() < 0:
        return factor
    names = np.char.add(f"{RARE} ", (places + 1).astype(str))
    return factor.astype(object).where(places < 0, names)


def _without_rare(column: pd.Series) -> pd.Series:
    """Return a feature in which the rare categories are called "(rare)"."""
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
