"""Empty the cells that the user has declared missing, by the rules that pick rows elsewhere."""

import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from .._base.words import listing
from ._column_types import emptied, read_as_missing
from ._header import split_at_column
from ._labels import Labels
from ._notes import Note, note
from ._rules import COMPARISON, RANGE, coded, parts_of, select, value_key


@dataclass(frozen=True)
class _Mark:
    """One value, or else one rule that compares or starts with "not"."""

    column: str | None  # None stands for every column
    text: str
    is_value: bool = True


def _by_column(word: str, columns: list[str]) -> list[tuple[str | None, str]]:
    """In `age: 98, 99, pay: -1`, each column has the values up to the next one's name."""
    pieces, found = re.split(r"(\s*,\s*)", word), list[tuple[str | None, str]]()
    for comma, piece in zip(["", *pieces[1::2]], pieces[::2], strict=True):
        only, rest = split_at_column(piece, columns)
        if only or not found:
            found.append((only, rest))
        else:
            found[-1] = found[-1][0], found[-1][1] + comma + piece
    whole = split_at_column(word, columns)  # a column's own name may hold a comma
    return [whole] if whole[0] and not found[0][0] else found


def _marks(column: str | None, text: str, held: Collection[str]) -> Iterator[_Mark]:
    """What is `held` in a cell is a value, as "<5" and "No, refused" may be. So is 1,000."""
    parts = [one.strip() for one in parts_of(text)]
    if value_key(text) in held or re.fullmatch(r"-?\d+,0\d*", text):
        yield _Mark(column, text)
    elif (
        column and parts and text.lower().startswith("not ") and value_key(parts[0]) not in held
    ):
        yield _Mark(column, text, is_value=False)
    else:
        for part in parts:
            compares = COMPARISON.fullmatch(part) or RANGE.fullmatch(part) or part[:1] in "≤≥"
            yield _Mark(column, part, not (column and compares) or value_key(part) in held)


def _distinct(column: pd.Series) -> tuple[Any, pd.Series]:
    cells = column.map(str, na_action="ignore") if column.dtype == object else column
    codes, values = pd.factorize(cells)
    return codes, pd.Series(values, name=column.name)


class Missing:
    """Words have to go before a column gets its type, and numbers can be compared only after.

    So `blank` is called twice. `names` has the labels of the columns that hold codes.
    """

    def __init__(self, words: Sequence[str], table: pd.DataFrame, names: Labels) -> None:
        self._names, self._marks, self._held = names, list[_Mark](), dict[str, set[str]]()
        self._found, self._done = set[_Mark](), set[str]()
        for name, column in table.items() if words else []:
            keys, own = set(map(value_key, _distinct(column)[1])), names.get(str(name), {})
            self._held[str(name)] = keys | {value_key(label) for label in own.values()}
        anywhere = set[str]().union(*self._held.values())
        for word in words:
            for only, text in _by_column(word.strip(), [*self._held]):
                self._marks += _marks(only, text, self._held[only] if only else anywhere)

    def blank(self, table: pd.DataFrame, notes: list[Note], *, typed: bool) -> pd.DataFrame:
        changed = {}
        for name in [str(one) for one in table if one not in self._done]:
            column, is_number = table[name], table[name].dtype.kind in "iuf"
            self._done |= {name} if is_number else set()
            marks = [
                one
                for one in self._marks
                if one.column in (None, name) and (is_number or one.is_value != typed)
            ]
            if not marks:
                continue
            codes, values = _distinct(column)
            picks = {one: self._picks(values, one) for one in marks}
            if used := [one for one in marks if picks[one].any()]:
                rows = np.append(np.any([picks[one] for one in used], axis=0), False)[codes]
                notes.append(read_as_missing(name, [one.text for one in used], int(rows.sum())))
                changed[name], self._found = emptied(column, rows), self._found | {*used}
        return table.assign(**changed)

    def _picks(self, values: pd.Series, mark: _Mark) -> Any:
        names = self._names.get(str(values.name), {})
        if not mark.is_value and len(values):
            return select(values, coded(mark.text, names)).mask.to_numpy()
        keys, wanted = map(value_key, values), value_key(mark.text)
        return np.array([wanted in (key, value_key(names.get(key, key))) for key in keys], bool)

    def notes(self) -> Iterator[Note]:
        """Yield a note on each mark that picked nothing, or may be meant for every column."""
        for before, one in zip([None, *self._marks], self._marks, strict=False):
            key = value_key(one.text)
            if one not in self._found:
                yield _note_on_unused(one)
            follows = one.column and before and before.column == one.column
            others = [
                name for name, held in self._held.items() if key in held and name != one.column
            ]
            if follows and others and re.search(r"[^\W\d]", key):
                yield note(
                    "missing_mark_elsewhere",
                    "“{mark}” was declared missing only in {column!r}, and also stands in "
                    "{others}. For every column, put it first.",
                    mark=one.text,
                    column=one.column,
                    columns=tuple(others),
                    others=listing(map(repr, others)),
                )


def _note_on_unused(mark: _Mark) -> Note:
    """Return the note that a mark has emptied no cell."""
    if mark.column:
        template = "No cell holds “{column}: {mark}”, which was declared missing."
        return note("missing_mark_unused", template, column=mark.column, mark=mark.text)
    template = "No cell holds “{mark}”, which was declared missing."
    key = value_key(mark.text)
    if COMPARISON.fullmatch(key) or RANGE.fullmatch(key):
        template += ' A comparison needs the name of a column, as in --missing "age: >=98".'
    return note("missing_mark_unused", template, mark=mark.text)
