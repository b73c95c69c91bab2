"""The group with which the others are compared, from the way in which a user names it."""

import re
from collections.abc import Hashable, Mapping
from dataclasses import dataclass
from itertools import permutations
from typing import Any

from .._base.frames import column_names
from .._base.words import flag, group_name, in_a_sentence, joined, listing, named, suggest
from ..data._admission import Admitted
from ..data._amounts import unclear_reference
from ..data._doubts import DoubtfulTable
from ..data._notes import FEWEST_PEOPLE
from ..data._rules import value_key
from . import _scope as scope

_BETWEEN = re.compile(r"(?i)\s*[&,;]\s*|\s+and\s+")


@dataclass(frozen=True)
class Reference:
    """`values` has what was named of each sensitive column; `group` is the largest with those."""

    group: Hashable = None
    values: tuple[tuple[str, Any], ...] = ()

    def in_table(self, name: str, admitted: Admitted) -> Hashable:
        """Return the group that was named for the table of impact ratios with this name, if any."""
        if name in admitted.by_column:
            value: Hashable = dict(self.values).get(name)
            return value
        return self.group

    def notes(self) -> list[str]:
        """Which intersection is the reference, if only a part of it was named."""
        if not isinstance(self.group, tuple) or len(self.values) == len(self.group):
            return []
        given = joined([in_a_sentence(value) for _, value in self.values])
        return [
            f"Where the sensitive columns are taken together, the reference is "
            f"{named(self.group)}, the largest of those with the label {given}."
        ]


def as_typed(reference: object) -> str:
    """A group's label, or a value for each column, as it is written on the command line."""
    if isinstance(reference, Mapping):
        reference = [f"{column}: {value}" for column, value in reference.items()]
    return group_name(tuple(reference) if isinstance(reference, list) else reference)


def find_reference(admitted: Admitted, reference: object) -> Reference:
    """A group that is too small gets the same answer as one that is not there."""
    if reference is None:
        if doubts := list(unclear_reference(admitted.data)):
            raise DoubtfulTable(doubts)
        return Reference()
    data, text = admitted.data, as_typed(reference).strip()
    names = list(map(str, column_names(data.sensitive)))
    groups = {
        group: group if isinstance(group, tuple) else (group,)
        for group in scope.nameable_groups(admitted)
    }
    held = [list(dict.fromkeys(column)) for column in zip(*groups.values(), strict=True)]

    def meant(word: str, place: int) -> list[Any]:
        """The column's values that a word stands for: exactly, in any case, or as a code."""
        bare = re.sub(rf"(?i)^{re.escape(names[place])}\s*[:=]\s*", "", word)
        label = (data._aliases or {}).get(names[place], {}).get(value_key(bare))
        return (
            [one for one in held[place] if str(one) in (word, bare)]
            or [one for one in held[place] if value_key(one) == value_key(bare)]
            or [one for one in held[place] if one == label]
        )

    readings: list[dict[int, Any]] = []
    for words in _splits(text, len(names)):
        for places in permutations(range(len(names)), len(words)):
            found = [meant(word, place) for word, place in zip(words, places, strict=True)]
            if all(len(one) == 1 for one in found):
                readings.append({j: one[0] for j, one in zip(places, found, strict=True)})
    # As the report prints a group, its values are in the order of the columns.
    in_order = [one for one in readings if list(one) == list(range(len(names)))]
    readings = in_order[:1] or readings
    if any(one != readings[0] for one in readings):
        place = min(readings[0])
        raise ValueError(
            f"The reference {text!r} fits more than one of {listing(map(repr, names))}. Say which, "
            f"as in {flag('reference', f'{names[place]}: {readings[0][place]}')}."
        )
    for group, values in groups.items() if readings else []:
        if all(values[place] == value for place, value in readings[0].items()):
            return Reference(group, tuple((names[j], one) for j, one in readings[0].items()))
    choices = list(map(group_name, groups))
    raise ValueError(
        f"The reference {text!r} is not a group of {listing(map(repr, names))} that is large "
        f"enough to compare, which takes {FEWEST_PEOPLE} people.{suggest(text, choices)} Name one "
        f"of {listing(map(repr, choices), most=scope.MOST_GROUPS)}."
    )


def _splits(text: str, most: int) -> list[list[str]]:
    """Each way to cut the text into at most so many values. A value may itself hold a comma."""
    found = [[text]]
    for cut in list(_BETWEEN.finditer(text))[:12] if most > 1 else []:
        found += [[text[: cut.start()], *rest] for rest in _splits(text[cut.end() :], most - 1)]
    return found
