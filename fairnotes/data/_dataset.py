"""The container that every loader returns."""

from dataclasses import dataclass

import pandas as pd

from ..groups import check_aligned, column_positions


@dataclass(frozen=True, eq=False, repr=False)
class Dataset:
    """A table of people, with an outcome and a sensitive attribute.

    Attributes
    ----------
    name : str
        What reports call the table.
    X : DataFrame
        The features and the sensitive columns, which hold each person's group.
    y : Series
        The outcome: 1 for positive, else 0.
    sensitive : str or list of str
        The sensitive column, or several for their intersections.
    positive : str
        The rule on the original target that gave ``y == 1``.
    notes : tuple of str
        What was dropped or recoded, and why.
    holdout : Series of bool, or None
        True for the publisher's test rows.
    decisions : Series or None
        The 0/1 decisions of an existing system.
    outcome : str
        A positive outcome in words, such as "good credit".

    Examples
    --------
    >>> from fairnotes import load_dataset
    >>> load_dataset("german")
    Dataset('german': 1,000 rows, 20 columns, sensitive='age', outcome='good credit')
    """

    name: str
    X: pd.DataFrame
    y: pd.Series
    sensitive: str | list[str]
    positive: str = "1"
    notes: tuple[str, ...] = ()
    holdout: pd.Series | None = None
    decisions: pd.Series | None = None
    outcome: str = "a positive outcome"

    def __post_init__(self) -> None:
        column_positions(self.X, self.sensitive)
        parts = {"y": self.y, "holdout": self.holdout, "decisions": self.decisions}
        given = {name: part for name, part in parts.items() if part is not None}
        check_aligned(X=self.X, **given)
        for name, part in given.items():
            if not set(pd.Series(part).unique()) <= {0, 1}:
                raise ValueError(
                    f"A Dataset's {name} may hold only 0 and 1. "
                    "read_table converts other codings."
                )

    def __repr__(self) -> str:
        rows, columns = self.X.shape
        return (
            f"Dataset({self.name!r}: {rows:,} rows, {columns} columns, "
            f"sensitive={self.sensitive!r}, outcome={self.outcome!r})"
        )
