"""Whom the audit of each sensitive column alone may count, beside that of their intersection.

A *cell* is the people who agree in every sensitive column, known or not. A cell of ten or more
counts in every table. A smaller one would follow from two tables by subtraction. So it counts in
one table at most, and only where the small cells of its row have ten people together. Whatever
can be subtracted from whatever is then a sum of sets of ten people or more.
"""

import numpy as np
import pandas as pd

from .._base.frames import column_names, sensitive_part
from .._base.types import Ints
from ._dataset import Dataset
from ._notes import FEWEST_PEOPLE


def picked(people: Dataset, whole: Dataset) -> Ints:
    """The people's decisions, or else whether they score above the median of the `whole` table.

    That is the median of everyone with a score, whether or not their group or outcome is known.
    """
    if whole.decisions is not None:
        return np.asarray(people.decisions, dtype=np.intp)
    parts = [one for one in (whole._having("scores"), whole._ungrouped) if one is not None]
    scores = np.concatenate([np.asarray(one.scores) for one in parts])
    weights = np.concatenate(
        [np.ones(len(one.X)) if one.weights is None else one.weights for one in parts]
    )
    median = np.quantile(scores, 0.5, weights=weights, method="inverted_cdf")
    return np.asarray(np.asarray(people.scores) > median, dtype=np.intp)


def _audited(people: Dataset, whole: Dataset) -> pd.DataFrame:
    """The sensitive columns under their positions, and what a selection audit needs."""
    table = sensitive_part(people.X, people.sensitive).astype(object)
    parts = {
        "decisions": picked(people, whole),
        "scores": people.scores,
        "weights": people.weights,
    }
    given = {name: np.asarray(part) for name, part in parts.items() if part is not None}
    return table.set_axis(range(table.shape[1]), axis=1).assign(**given)


def margins(data: Dataset) -> tuple[dict[str, pd.DataFrame], dict[str, int]]:
    """For each sensitive column: its people, and the number for whom it is unknown.

    Each person has a ``group``, and ``partial`` if some of that group had to be left out.
    """
    names, everyone = column_names(data.sensitive), data._having(data._audited)
    parts = [_audited(one, data) for one in (everyone, data._ungrouped) if one is not None]
    people = pd.concat(parts, ignore_index=True)
    places = list(range(len(names)))
    codes = [pd.factorize(people[j])[0] for j in places]
    unknown = {str(name): int((one < 0).sum()) for name, one in zip(names, codes, strict=True)}
    if len(names) == 1:
        return {}, unknown
    cell = pd.DataFrame(dict(enumerate(codes))).groupby(places).ngroup().to_numpy()
    free = np.bincount(cell)[cell] < FEWEST_PEOPLE
    counted = [~free & (one >= 0) for one in codes]
    rows = [
        (n, j, code)
        for j, one in enumerate(codes)
        for code, n in enumerate(np.bincount(one[one >= 0]))
    ]
    for _, j, code in sorted(rows):  # a few people matter most to a small row
        if (block := free & (codes[j] == code)).sum() >= FEWEST_PEOPLE:
            counted[j], free = counted[j] | block, free & ~block
    tables = {}
    for j, name in enumerate(names):
        partial = np.isin(codes[j], codes[j][~counted[j]])
        table = people.drop(columns=places).assign(group=people[j], partial=partial)
        tables[str(name)] = table[counted[j]]
    return tables, unknown
