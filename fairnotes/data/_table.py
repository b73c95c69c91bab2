"""From a DataFrame and a few rules to a `Dataset`."""

from collections.abc import Mapping, Sequence

import pandas as pd

from .._words import count, listing, suggest
from ..groups import find_groups, usual_positive
from ._dataset import Dataset
from ._rules import Selection, select


def read_table(
    source: pd.DataFrame,
    *,
    target: str,
    sensitive: str | Sequence[str],
    positive: object = None,
    protected: str | Mapping[str, str] | None = None,
    decisions: str | None = None,
    drop: Sequence[str] = (),
    categorical: Sequence[str] = (),
    name: str | None = None,
) -> Dataset:
    """Make a `Dataset` of your own table.

    A rule is a value (``yes``), a comparison (``>=10``), an inclusive range (``25..65``), or
    ``not`` before any of these. Rows without a target, group or decision are dropped, and
    counted in the notes.

    Parameters
    ----------
    source : DataFrame
        One row per person. It is not changed.
    target : str
        The column that holds the outcome.
    sensitive : str or list of str
        The sensitive column, or several for their intersections.
    positive : str, optional
        A rule for the positive outcome. Not needed for 0/1, -1/1, yes/no or true/false.
    protected : str or mapping, optional
        A rule that cuts the sensitive column in two, or a rule per column. Without one, each
        value is a group.
    decisions : str, optional
        A column with an existing system's decisions, coded like the target or as yes/no or 0/1.
    drop, categorical : list of str
        Columns to leave out, and columns of numbers that are really codes.
    name : str, optional
        What reports call the table.

    Returns
    -------
    Dataset

    Examples
    --------
    >>> import pandas as pd
    >>> loans = pd.DataFrame({"age": [24, 25, 26], "pay": [3, 5, 4], "repaid": [1, 0, 1]})
    >>> read_table(loans, target="repaid", sensitive="age", protected="<=25").X["age"].tolist()
    ['up to 25', 'up to 25', 'over 25']
    """
    if not isinstance(source, pd.DataFrame):
        raise TypeError(
            f"read_table takes a DataFrame, not a {type(source).__name__}. "
            "Read the file with pandas first."
        )
    sensitive, drop, categorical = _names(sensitive), _names(drop), _names(categorical)
    needed = [target, *sensitive, *([decisions] if decisions else [])]
    _check_columns(source, roles=[*needed, *drop], others=categorical)
    notes = [f"Left out {column!r}, as asked." for column in drop]
    table = _drop_incomplete(source.drop(columns=drop), needed, notes)

    if positive is None:
        positive = _obvious_positive(table[target])
    outcome = _cut(table[target], positive)
    notes.append(_note(target, positive, outcome, "Positive outcome"))
    X = table.drop(columns=[target, *([decisions] if decisions else [])])
    X = X.astype(dict.fromkeys(categorical, "category"))
    for column, rule in _group_rules(protected, sensitive).items():
        cut = _cut(table[column], rule)
        X[column] = cut.mask.map({True: cut.inside, False: cut.outside})
        notes.append(_note(column, rule, cut, "Groups"))
    find_groups(X[sensitive], at_least=2)
    return Dataset(
        name=name or "table",
        X=X,
        y=outcome.mask.astype(int),
        sensitive=sensitive[0] if len(sensitive) == 1 else sensitive,
        positive=str(positive),
        notes=tuple(notes),
        decisions=_decisions(table[decisions], table[target], positive) if decisions else None,
        outcome=f"{target}: {outcome.inside}",
    )


def _names(columns: str | Sequence[str]) -> list[str]:
    return [columns] if isinstance(columns, str) else list(columns)


def _check_columns(table: pd.DataFrame, *, roles: list[str], others: list[str]) -> None:
    if table.columns.has_duplicates:
        repeated = table.columns[table.columns.duplicated()].unique()
        raise ValueError(f"These column names occur twice: {listing(repeated)}. Rename them.")
    for column in [*roles, *others]:
        if column not in table.columns:
            raise ValueError(
                f"The table has no column {column!r}.{suggest(column, table.columns)} "
                f"Its columns are {listing(table.columns, most=20)}."
            )
        if roles.count(column) > 1:
            raise ValueError(
                f"Column {column!r} is named twice among target, sensitive, decisions and drop."
            )


def _drop_incomplete(table: pd.DataFrame, needed: list[str], notes: list[str]) -> pd.DataFrame:
    for column in needed:
        missing = table[column].isna()
        if missing.all():
            raise ValueError(f"No row is left that has a value for {column!r}.")
        if missing.any():
            notes.append(f"Dropped {count(missing.sum(), 'row')} with no value for {column!r}.")
            table = table[~missing]
    return table.reset_index(drop=True).infer_objects()


def _obvious_positive(column: pd.Series) -> object:
    values = column.drop_duplicates().tolist()
    positive = usual_positive(values)
    if positive is None:
        shown = sorted(map(str, values))
        raise ValueError(
            f"Target {column.name!r} has {count(len(values), 'value')} ({listing(shown)}). "
            f"Name the positive one, as in positive={shown[0]!r}."
        )
    return positive


def _cut(column: pd.Series, rule: object) -> Selection:
    cut = select(column, rule)
    if cut.mask.all() or not cut.mask.any():
        raise ValueError(
            f"The rule {str(rule)!r} picks {'every' if cut.mask.all() else 'no'} row of column "
            f"{column.name!r}. It has to leave rows on both sides."
        )
    return cut


def _note(column: str, rule: object, cut: Selection, purpose: str) -> str:
    return (
        f"{purpose}: the rule “{rule}” on {column!r} picks {count(cut.mask.sum(), 'row')} "
        f"(“{cut.inside}”) and leaves {(~cut.mask).sum():,} (“{cut.outside}”). {cut.boundary}"
    ).strip()


def _group_rules(
    protected: str | Mapping[str, str] | None, sensitive: list[str]
) -> Mapping[str, str]:
    if protected is None:
        return {}
    if not isinstance(protected, Mapping):
        if len(sensitive) > 1:
            raise ValueError(
                "With several sensitive columns, say which one the rule cuts, as in "
                f"protected={{{sensitive[0]!r}: {protected!r}}}."
            )
        return {sensitive[0]: protected}
    if strays := [column for column in protected if column not in sensitive]:
        raise ValueError(f"protected names {listing(strays)}, which is not a sensitive column.")
    return protected


def _decisions(column: pd.Series, target: pd.Series, positive: object) -> pd.Series:
    values = column.drop_duplicates().tolist()
    if set(values) <= set(target):
        return column.isin(target[select(target, positive).mask].unique()).astype(int)
    usual = usual_positive(values)
    if usual is None:
        raise ValueError(
            f"The decisions in {column.name!r} ({listing(values)}) are coded neither like the "
            f"target {target.name!r} nor as yes/no or 0/1. Recode them as one of these."
        )
    return column.eq(usual).astype(int)
