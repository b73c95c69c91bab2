"""Lots that are drawn from a person's own row, so that asking again gives the same answer."""

import numpy as np
import pandas as pd

from ..encoding import as_numbers, is_nominal
from ..groups import Floats, Ints


def lots(table: pd.DataFrame, seed: int, *, by_index: bool) -> Floats:
    """A number from 0 to 1 for each row. It depends on the values, and not on their types."""
    plain = {
        place: column.astype(object).where(column.notna(), "").astype(str).to_numpy()
        if is_nominal(column)
        else np.nan_to_num(as_numbers(column), nan=np.inf) + 0.0
        for place, (_, column) in enumerate(table.items())
    }
    marks = pd.util.hash_pandas_object(pd.DataFrame(plain, index=table.index), index=by_index)
    return np.asarray(pd.util.hash_array(marks.to_numpy() ^ np.uint64(seed)) / 2.0**64)


def twins_matter(table: pd.DataFrame, chances: Floats, codes: Ints) -> bool:
    """Whether one lottery for all identical rows would move some group's rate by half a point."""
    rows = pd.DataFrame({"lot": lots(table, 0, by_index=False), "group": codes})
    sets = rows.assign(spread=chances * (1 - chances)).groupby(["group", "lot"])["spread"]
    extra = (sets.sum() * (sets.size() - 1)).groupby("group").sum()
    return bool((np.sqrt(extra.to_numpy()) / np.bincount(codes)).max() > 0.005)
