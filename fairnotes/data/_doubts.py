"""Warnings about what a table seems to say, each from how its columns behave."""

import re
from collections.abc import Iterable, Iterator

import numpy as np
import pandas as pd

from .._base.frames import separate
from .._base.words import joined, percent
from ..groups import find_groups
from ._dataset import Dataset
from ._leaks import leaking_together, share_given_away
from ._notes import FEWEST_PEOPLE, Note, Redactable, Values, warning

_UNKNOWN = re.compile(
    r"(?i)unknown|undisclosed|unspecified|decline.*|(prefer )?not (to \w+|\w+ed|given|known)"
)


def doubts(data: Dataset, *, counted: bool = False) -> list[Note]:
    """Whatever would make an answer from this table wrong, with no sign of it in the answer.

    If it was `counted`, we made the copies of its rows ourselves.
    """
    data = data._having(data._audited if data.y is None else "y")
    features, chosen = separate(data.X, data.sensitive)
    if data.y is None:
        return list(_unknown_groups(chosen))
    y = pd.Series(np.asarray(data.y, dtype=int), features.index)
    if np.bincount(y, minlength=2).min() < FEWEST_PEOPLE:
        few = Redactable(f"Fewer than ten of the {len(y):,} people", "Very few of the people")
        text = (
            "{few} have the rarer outcome. That is too few to tell how the groups differ, or "
            "what a model would do."
        )
        if len(y) < 100:
            return []
        return [warning("rare_outcome", text, few=few)]
    copies = list(_copies(pd.DataFrame(data.X), y))
    groups = pd.Series(find_groups(chosen).codes.astype(str), features.index)
    found = [*copies * (not counted), *_leaks(features, y, alone=bool(copies))]
    if share := share_given_away(groups, y):
        text = (
            "The group gives the target away in {share} of the rows. Check that {names} "
            "is not a copy of the target."
        )
        names = _names(chosen.columns)
        found.append(warning("group_leaks", text, share=_share(share), names=names))
    return found


def _unknown_groups(chosen: pd.DataFrame) -> Iterator[Note]:
    """In an audit of selection, such a group could be the one that all others are held to."""
    for name, column in chosen.items():
        counts = column.value_counts().items()
        if held := {one: n for one, n in counts if _UNKNOWN.fullmatch(str(one))}:
            text = (
                "{values} of {column!r} counts as a group of its own. To count these people as "
                "unknown instead, declare it with --missing."
            )
            yield warning("unknown_as_group", text, values=Values(held), column=name)


def _share(share: float) -> Redactable:
    return Redactable(percent(share), "nearly all")


def _names(columns: Iterable[object]) -> str:
    return joined([repr(name) for name in columns])


def _leaks(features: pd.DataFrame, y: pd.Series, *, alone: bool) -> Iterator[Note]:
    """With `alone`, no model is tried: it would find the copies of people, and blame a column."""
    shares = {name: share_given_away(column, y) for name, column in features.items()}
    named = [name for name, share in shares.items() if share]
    for name in named:
        text = (
            "{column!r} alone gives the target away in {share} of the rows. If it copies the "
            "target or is known only afterwards, drop it."
        )
        yield warning("column_leaks", text, column=name, share=_share(shares[name]))
    if not alone and (found := leaking_together(features.drop(columns=named), y)):
        names, share = found
        yield warning(
            "columns_leak",
            "From {names}, a model gets the target right in {share} of the rows, which "
            "is rare for an outcome that is not yet known. If the target was worked out from "
            "{these}, or {one} is known only afterwards, drop {it}.",
            names=_names(names),
            share=Redactable(f"{share:.0%}", "nearly all"),
            these="these columns" if len(names) > 1 else "this column",
            one="one of them" if len(names) > 1 else "it",
            it="one" if len(names) > 1 else "it",
        )


def _copies(X: pd.DataFrame, y: pd.Series) -> Iterator[Note]:
    """Different people may match in every column. But then their outcomes often differ."""
    marks = pd.util.hash_pandas_object(X, index=False).to_numpy()
    n_alike = int(pd.Series(marks).duplicated().sum())
    if n_alike < max(10, 0.02 * len(y)):
        return
    n_same = int(pd.DataFrame({"X": marks, "y": y.to_numpy()}).duplicated().sum())
    shares = (column.value_counts(normalize=True, dropna=False) for _, column in X.items())
    by_chance = len(y) ** 2 / 2 * np.prod([(one**2).sum() for one in shares])
    sizes = pd.Series(marks).value_counts()
    mixed = n_alike - n_same  # the sets of matching rows that hold both outcomes
    expected = (1 - y.mean() ** sizes - (1 - y.mean()) ** sizes).sum()
    twice_the_pairs = (sizes * (sizes - 1)).sum()
    if expected >= 4 and mixed <= 0.03 * expected and twice_the_pairs > 20 * by_chance:
        yield warning(
            "copied_rows",
            "The table holds exact copies of other rows, in {n}. If people appear "
            "several times, models look too accurate and chance looks like a difference. Remove "
            "the copies, or name each person's id with --id.",
            n=Redactable.count(n_same, "row"),
        )
