"""Cut a wide table down to its telling columns, without flattering what is measured on them.

Columns that were picked for going with the outcome would seem to predict it, and those picked
for going with the group would seem to differ. So the rows that pick them are used for nothing else.
"""

from dataclasses import replace

import numpy as np
import pandas as pd

from .._base.frames import is_nominal, separate
from .._base.seeds import generator
from .._base.types import Ints
from ..groups import find_groups
from ._dataset import Dataset
from ._notes import Note, note

MOST_COLUMNS, MOST_LEVELS = 100, 1500  # a number counts as one level
_KEPT_COLUMNS, _KEPT_LEVELS = 50, 600
_FEWEST_TO_SPARE = 40  # a smaller group keeps all its people


def _evidence(bands: Ints, labels: Ints) -> float:
    """Pearson's chi-squared, in standard deviations above what chance gives."""
    seen = np.zeros((bands.max() + 1, labels.max() + 1))
    np.add.at(seen, (bands, labels), 1)
    expected = np.outer(seen.sum(axis=1), seen.sum(axis=0)) / len(bands)
    freedom = (seen.shape[0] - 1) * (seen.shape[1] - 1)
    statistic = np.sum((seen - expected) ** 2 / expected)
    return float((statistic - freedom) / np.sqrt(2 * freedom + 1))


def _bands(column: pd.Series) -> Ints:
    """A category's code, or a number's quarter. Being missing is a band too."""
    if not is_nominal(column) and column.nunique() > 4:
        column = np.ceil(4 * column.rank(pct=True))  # type: ignore[assignment]
    return np.asarray(pd.factorize(column, use_na_sentinel=False)[0])


def with_fewer_columns(data: Dataset, seed: int, notes: list[Note]) -> Dataset:
    """The table as it is if it is narrow, or too short to spare any rows."""
    features, chosen = separate(data.X, data.sensitive)
    levels = np.array([one.nunique() if is_nominal(one) else 1 for _, one in features.items()])
    if len(levels) <= MOST_COLUMNS and (levels.sum() <= MOST_LEVELS or len(levels) <= 20):
        return data
    groups, spared, rng = find_groups(chosen), np.zeros(len(features), bool), generator(seed)
    for code in np.flatnonzero(groups.sizes >= _FEWEST_TO_SPARE):
        rows = rng.permutation(np.flatnonzero(groups.codes == code))
        spared[rows[: len(rows) // 4]] = True
    if spared.sum() < 50:
        return data
    asked = [groups.codes] + ([] if data.y is None else [np.asarray(data.y)])
    targets = [pd.factorize(one[spared])[0] for one in asked]
    evidence = [
        max(_evidence(bands, target) for target in targets)
        for bands in (_bands(column) for _, column in features[spared].items())
    ]
    best = np.argsort(np.negative(evidence), kind="stable")[:_KEPT_COLUMNS]
    best = best[: max(10, np.searchsorted(levels[best].cumsum(), _KEPT_LEVELS, "right"))]
    template = (
        "The table is wide, so tests and models use only the {n_kept} of its {n_columns:,} "
        "columns that go most with the outcome or the group. {n_rows:,} random rows chose these, "
        "and are then left out. The other columns may say more."
    )
    sizes = {"n_kept": len(best), "n_columns": len(levels), "n_rows": int(spared.sum())}
    notes.append(note("wide_table", template, **sizes))
    some = data.take(~spared)
    return replace(some, X=some.X.drop(columns=features.columns.delete(best)))
