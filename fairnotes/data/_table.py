"""`read_table`: open, name, type, apply the rules, and screen the columns."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

import pandas as pd

from .._core.runtime import check_choice
from .._core.words import listing
from ._assemble import assemble
from ._dataset import Dataset, yes_or_no
from ._files import read_file
from ._header import find_column, name_columns, names_found
from ._limits import check_shape
from ._screen import screen
from ._values import type_columns

_DECIMALS = {"point": ".", "comma": ",", ".": ".", ",": ","}


def read_table(
    source: str | os.PathLike[str] | pd.DataFrame,
    *,
    target: str,
    sensitive: str | Sequence[str],
    positive: object = None,
    protected: str | Mapping[str, str] | None = None,
    decisions: str | None = None,
    drop: str | Sequence[str] = (),
    categorical: str | Sequence[str] = (),
    sheet: str | int | None = None,
    decimal: str | None = None,
    favourable: bool | str | None = None,
    name: str | None = None,
) -> Dataset:
    """Make a `Dataset` of your own table.

    A rule is a value (``yes``), a comparison (``>=10``), an inclusive range (``25..65``), or
    ``not`` before any of these. Every row that is dropped, column that is left out and value
    that is recoded is counted in the dataset's ``notes``. Read them.

    Parameters
    ----------
    source : path or DataFrame
        One row per person: CSV or TSV (also as gz, bz2, xz or zip), xlsx, xls, ods, Stata, or
        Parquet if pyarrow is installed. It is not changed.
    target : str
        The column that holds the outcome. Case and spacing do not matter in any column's name.
    sensitive : str or list of str
        The sensitive column, or several for their intersections.
    positive : str, optional
        A rule for the positive outcome. Not needed for 0/1, -1/1, yes/no or true/false.
    protected : str or mapping, optional
        A rule that cuts the sensitive column in two, or a rule per column. Without one, each
        value is a group.
    decisions : str, optional
        A column with an existing system's decisions, coded like the target or as yes/no or 0/1.
        ``"COLUMN: RULE"`` says which of its values are positive.
    drop, categorical : str or list of str
        Columns to leave out, and columns of numbers that are really codes.
    sheet : str or int, optional
        A workbook's sheet, by name or by position from 0. By default, the one with the columns.
    decimal : {"point", "comma"}, optional
        How to read a number such as 1,234, where the table itself does not settle that.
    favourable : bool, "yes" or "no", optional
        Whether a positive decision helps the person. It decides who is called disadvantaged.
    name : str, optional
        What reports call the table. By default, the file's name.

    Returns
    -------
    Dataset

    Raises
    ------
    ValueError
        If the table is ambiguous or unusable. The message names the cause, and what to change.

    Examples
    --------
    >>> import pandas as pd
    >>> loans = pd.DataFrame({"age": [24, 25, 26], "pay": [3, 5, 4], "repaid": [1, 0, 1]})
    >>> read_table(loans, target="repaid", sensitive="age", protected="<=25").X["age"].tolist()
    ['up to 25', 'up to 25', 'over 25']
    """
    helps = yes_or_no(favourable)
    if decimal is not None:
        check_choice("decimal", decimal, _DECIMALS)
    column, colon, rule = str(decisions).rpartition(":")
    needed = [target, *_names(sensitive), *_names(decisions)]
    notes: list[str] = []
    if isinstance(source, pd.DataFrame):
        table, separator = source, ""
    else:
        table, separator = read_file(Path(source).expanduser(), sheet, needed, notes)
        name = name or _stem(Path(source))
    check_shape(*table.shape)
    if len(table) == 0:
        raise ValueError("The table has a header, but no rows.")
    table = name_columns(table, needed, notes)

    has_rule = bool(colon) and not names_found(table.columns.tolist(), needed[-1:])
    if has_rule:
        needed[-1] = column

    def find(names: str | Sequence[str] | None) -> list[str]:
        return [find_column(one, table.columns.tolist()) for one in _names(names)]

    needed, groups, dropped, codes = map(find, (needed, sensitive, drop, categorical))
    if not groups:
        raise ValueError("Name the sensitive column, as in --sensitive sex.")
    if twice := [one for one in needed if [*needed, *dropped].count(one) > 1]:
        raise ValueError(
            f"Column {twice[0]!r} is named twice among target, sensitive, decisions and drop."
        )
    if isinstance(protected, Mapping):
        protected = {find(one)[0]: cut for one, cut in protected.items()}
    if dropped:
        notes.append(f"Left out {listing(map(repr, dropped), most=50)}, as asked.")
    table = type_columns(
        table.drop(columns=dropped), codes, _DECIMALS.get(decimal or ""), separator, notes
    )
    if dates := [one for one in needed if table[one].dtype.kind in "mM"]:
        raise ValueError(f"Column {dates[0]!r} holds dates. Use a column of labels or numbers.")
    data = assemble(
        table,
        target=needed[0],
        sensitive=groups,
        positive=positive,
        protected=protected,
        decisions=needed[-1] if decisions is not None else None,
        decision_rule=rule.strip() if has_rule else None,
    )
    notes += data.notes
    features = screen(data.X.drop(columns=groups), data.y, codes, notes)
    if features.shape[1] == 0:
        left_out = " ".join(note for note in notes if "Left out" in note)
        raise ValueError(f"No column is left for a model to learn from. {left_out}".strip())
    X = features.join(data.X[groups])
    X = X[[one for one in data.X if one in X]]
    return replace(data, name=name or "table", X=X, notes=tuple(notes), favourable=helps)


def _names(columns: object) -> list[str]:
    if columns is None:
        return []
    return (
        list(map(str, columns))
        if isinstance(columns, list | tuple | pd.Index)
        else [str(columns)]
    )


def _stem(path: Path) -> str:
    packed = path.suffix.lower() in (".gz", ".bz2", ".xz", ".zip")
    return Path(path.stem).stem if packed else path.stem
