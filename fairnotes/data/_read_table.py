"""`read_table`: open, name, type, apply the rules, and screen the columns."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from .._base.checks import check_choice
from .._base.files import fingerprint
from .._base.frames import column_names, plain_frame
from ._assemble import assemble
from ._column_types import type_columns
from ._counts import expanded, read_counts, warn_of_counts
from ._dataset import Dataset, yes_or_no
from ._decisions import is_blank, with_blanks_as_no
from ._doubts import doubts
from ._factors import as_factor, check_factors
from ._files import read_file
from ._header import find_column, name_columns, names_found, split_at_column
from ._labelled import Codebook
from ._labels import apply_codebooks, apply_labels, read_labels, with_codebooks
from ._limits import check_shape
from ._missing import Missing
from ._notes import Note, columns_left_out, note
from ._repeated_people import as_ids
from ._rules import coded
from ._scores_and_weights import of_the_design, warn_of_weights
from ._screen import check_finite, screen
from ._selected_outcomes import with_selection_noted

_DECIMALS = {"point": ".", "comma": ",", ".": ".", ",": ","}
# The kinds of note that say why a column is no feature.
_LEFT_OUT = {"column_left_out", "columns_left_out", "column_repeated", "copies_target"}


def read_table(
    source: str | os.PathLike[str] | pd.DataFrame,
    *,
    target: str | None = None,
    sensitive: str | Sequence[str],
    positive: object = None,
    protected: str | Mapping[str, str] | None = None,
    decisions: str | None = None,
    scores: str | None = None,
    weights: str | None = None,
    counts: str | None = None,
    amount: str | None = None,
    controls: str | Sequence[str] = (),
    within: str | None = None,
    drop: str | Sequence[str] = (),
    categorical: str | Sequence[str] = (),
    sheet: str | int | None = None,
    decimal: str | None = None,
    missing: object = (),
    id: str | None = None,
    labels: str | Sequence[str] | Mapping[str, Mapping[Any, str]] | None = None,
    favourable: bool | str | None = None,
    people: str | None = None,
    action: str | None = None,
    name: str | None = None,
) -> Dataset:
    """Make a `Dataset` of your own table.

    A rule is a value (``yes``), a comparison (``>=10``), an inclusive range (``25..65``), several
    of these with commas or in a list, or ``not`` before any of them. It may speak of codes or of
    their labels, and compare the steps of an ordered category. Every row that is dropped,
    column that is left out and value that is recoded is counted in the dataset's ``notes``, and
    so is every doubt about the table. Read them.

    Parameters
    ----------
    source : path or DataFrame
        One row per person, or else see `counts`: CSV and its relatives, a workbook, Stata, SPSS,
        SAS, ARFF, JSON lines, or Parquet if pyarrow is installed; also as gz, bz2, xz or zip. Or
        a frame of pandas or Polars. It is not changed.
    target : str, optional
        The column that holds the outcome. It may be left out where there are `decisions` or
        `scores`, and so may the features. Case and spacing do not matter in any column's name.
    sensitive : str or list of str
        The sensitive column, or several for their intersections.
    positive : str, optional
        A rule for the positive outcome. Not needed for 0/1, -1/1, yes/no or true/false.
    protected : str or mapping, optional
        A rule that cuts the sensitive column in two, or a rule per column. Without one, each
        value is a group. ``"A vs B"`` keeps those two groups, and drops everyone else.
    decisions : str, optional
        A column with an existing system's decisions, coded like the target or as yes/no or 0/1.
        ``"COLUMN: RULE"`` says which of its values are positive.
    scores : str, optional
        A column with a system's scores, which rise with the positive outcome.
        ``"COLUMN: >=620"`` also gives the cut-off from which it picks people. With
        ``"COLUMN: <=30"``, low scores are picked, and the Dataset has them turned round.
    weights : str, optional
        A column of survey weights. It is never a feature, nor are other weights and strata.
    counts : str, optional
        A column that says for how many people each row stands. The result is that of the table
        in which each row is repeated so often. With `weights`, each of them has the row's weight.
    amount : str, optional
        A column with an outcome that is an amount, such as pay. It takes the place of `target`,
        `decisions` and `scores`.
    controls : str or list of str
        Columns in which people have to be alike to count as comparable. See `explain_gap`.
    within : str, optional
        A column of strata, such as departments, within which people are compared.
    drop, categorical : str or list of str
        Columns to leave out, and columns of numbers that are really codes.
    sheet : str or int, optional
        A workbook's sheet, by name or by position from 0. By default, the one with the columns.
    decimal : {"point", "comma"}, optional
        How to read a number such as 1,234, where the table itself does not settle that.
    missing : value, rule or list of these
        More marks for a missing value, such as -999. ``"COLUMN: RULE"`` is for one column, as in
        ``"age: >=98"``.
    id : str, optional
        The column that tells people apart. Of each person's rows, one is kept.
    labels : str, list of str or mapping, optional
        Names for codes, as in ``"sex: 1=men, 2=women"`` or ``{"sex": {1: "men", 2: "women"}}``.
    people, action : str, optional
        Who the rows are and what a positive decision does, such as "applicants" and "approved".
        Sentences and figures use these words. The action defaults to what its column is called.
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
    >>> from fairnotes import read_table
    >>> loans = pd.DataFrame({"age": [24, 25, 26], "pay": [3, 5, 4], "repaid": [1, 0, 1]})
    >>> read_table(loans, target="repaid", sensitive="age", protected="<=25").X["age"].tolist()
    ['up to 25', 'up to 25', 'over 25']
    """
    helps = yes_or_no(favourable)
    if decimal is not None:
        check_choice("decimal", decimal, _DECIMALS)
    binary = any(one is not None for one in (target, decisions, scores))
    if not binary and amount is None:
        raise ValueError(
            "Name the column that holds the outcome, with --target COLUMN. To audit a system "
            "without one, name its --decisions or --scores. For pay, name the --amount."
        )
    if amount is not None and (binary or positive is not None):
        raise ValueError(
            f"With --amount {amount!r}, that is the outcome, so there can be no --target, "
            "--positive, --decisions or --scores. Make a report on each alone."
        )
    if target is None and positive is not None:
        raise ValueError(
            "--positive is a rule for the target, and there is none. For decisions, write "
            f"--decisions 'COLUMN: {positive}'."
        )
    if counts is not None and id is not None:
        raise ValueError(
            f"With --counts {counts!r} a row stands for several people, so it cannot have one "
            f"person's --id {id!r}. Give only one of the two, and --drop the other column."
        )
    roles = (
        target,
        sensitive,
        decisions,
        scores,
        weights,
        counts,
        id,
        amount,
        controls,
        within,
    )
    needed = [one for role in roles for one in _names(role)]
    notes: list[Note] = []
    table, separator, books = _open(source, sheet, needed, notes)
    columns = table.columns.tolist()

    def find(names: str | Sequence[str] | None) -> list[str]:
        return [find_column(one, columns) for one in _names(names)]

    decisions, rule = _with_rule(decisions, columns)
    scores, cutoff = _with_rule(scores, columns)
    if decisions and cutoff:
        raise ValueError("Give either --decisions or a cut-off for the scores, and not both.")
    target, weights, counts, amount, within = (
        None if one is None else find(one)[0]
        for one in (target, weights, counts, amount, within)
    )
    controls = [one for one in dict.fromkeys(find(controls)) if one != within]
    groups, ids, dropped, codes = map(find, (sensitive, id, drop, categorical))
    needed = [one for one in (target, *groups, decisions, scores, weights, amount) if one]
    if not groups:
        raise ValueError("Name the sensitive column, as in --sensitive sex.")
    once = [*needed, *find(counts)]
    if twice := [one for one in once if [*once, *ids, *dropped].count(one) > 1]:
        raise ValueError(
            f"Column {twice[0]!r} is named twice among target, sensitive, decisions, scores, "
            "weights, counts, amount, id and drop."
        )
    factors = [*find(within), *controls]
    check_factors(
        factors,
        groups,
        amount or decisions or scores or target,
        [*find(counts), *ids, *dropped],
    )
    if dropped := [one for one in dropped if one not in ids]:
        notes.append(columns_left_out(dropped, ", as asked"))
    asked = read_labels(labels, columns)
    if weights is not None:
        free = [one for one in columns if one not in [*once, *ids, *dropped, *factors, *codes]]
        if design := of_the_design(free, weights):
            why = ": by name, these describe the survey's design. To keep one, rename it"
            notes.append(columns_left_out(design, why))
            dropped += design
    gone = [*dropped, *ids, *find(counts)]
    books = {key: one for key, one in books.items() if key in columns and key not in gone}
    known = {key: one.names for key, one in books.items()}  # every name that a rule may use
    names = {
        key: one for key, one in with_codebooks(asked, books).items() if key not in dropped
    }
    known |= names
    mark, aside, table = (
        _DECIMALS.get(decimal or ""),
        table[dropped],
        table.drop(columns=dropped),
    )
    if counts is not None:
        sizes = read_counts(table.pop(counts), mark, separator)
        table = expanded(table, sizes, notes)
    # Where a file names several answers, an empty cell may be one that it has declared missing.
    ticked = [one for one in (decisions, target) if one is not None]
    blank = {
        one: is_blank(table[one]) & (one not in books or len(books[one].names) < 2)
        for one in ticked
    }
    numbers = [one for one in (scores, weights, amount) if one is not None]
    table = table.astype({one: object for one in numbers if table[one].dtype == "category"})
    declared = Missing(_names(missing), table, known)
    table = declared.blank(table, notes, typed=False)
    own = {key: one for key, one in books.items() if key not in names}
    written = table = apply_codebooks(table, own, codes, numbers, notes)
    table = type_columns(table.drop(columns=ids), needed, codes, mark, separator, notes)
    table = table.assign(**{one: as_ids(written[one]) for one in ids})[written.columns]
    typed, table = table, declared.blank(table, notes, typed=True)
    written = written.mask(table.isna() & typed.notna()) if _names(missing) else written
    notes += declared.doubts()
    for column in factors:
        table[column] = as_factor(
            table[column], written[column], notes, strata=column == within
        )
    table = apply_labels(table, names, notes)
    if counts is None and not ids:
        described = [one for one in needed if one not in (weights, amount)]
        free = [one for one in table.columns if one not in [*described, *factors, amount]]
        notes += warn_of_counts(table.join(aside.astype(str)), described, free)
    for column in needed:
        check_finite(table[column])
        if table[column].dtype.kind in "mM":
            raise ValueError(
                f"Column {column!r} holds dates. Use a column of labels or numbers."
            )

    def on(column: str | None, text: Any) -> Any:
        return coded(text, known.get(column or ""))

    if isinstance(protected, Mapping):
        protected = {find(one)[0]: on(find(one)[0], cut) for one, cut in protected.items()}
    else:
        protected = on(groups[0], protected)
    positive, rule, cutoff = on(target, positive), on(decisions, rule), on(scores, cutoff)
    for one, text in {decisions: rule, target: positive}.items():
        if one is not None:
            table[one] = with_blanks_as_no(table[one], blank[one], text, notes)
    data = assemble(
        table,
        target=target,
        sensitive=groups,
        positive=positive,
        protected=protected,
        decisions=decisions,
        decision_rule=rule,
        id=ids[0] if ids else None,
        scores=scores,
        score_rule=cutoff,
        weights=weights,
        amount=amount,
        controls=controls,
        within=within,
    )
    notes += data.notes
    data = _screened(data, [*codes, *names], notes, find_repeats=not ids and counts is None)
    notes += _notes_on_factors(factors, notes)
    if data.features is None and not (decisions or scores or amount or factors):
        causes = [noted for noted in notes if noted.kind in {*_LEFT_OUT, "looks_counted"}]
        raise ValueError(" ".join(["No column is left for a model to learn from.", *causes]))
    if weights is None:
        notes += warn_of_weights(data.X.columns.drop(groups))
    path = Path(source).expanduser() if isinstance(source, str | os.PathLike) else None
    name = name or (_stem(path) if path else "table")
    data = replace(data, people=people, _file=fingerprint(path) if path else None)
    data = data if action is None else replace(data, action=action)
    notes += doubts(data, counted=counts is not None)
    aliases = {
        one: known.get(one, {}) | dict((data._aliases or {}).get(one, {})) for one in groups
    }
    return with_selection_noted(
        replace(data, name=name, notes=tuple(notes), favourable=helps, _aliases=aliases)
    )


def _notes_on_factors(factors: list[str], notes: list[Note]) -> list[Note]:
    """Return a note for each factor that the `notes` leave out or pool as a feature."""
    kinds = {"column_left_out", "copies_target", "categories_pooled"}
    changed = {noted.values["column"] for noted in notes if noted.kind in kinds}
    template = "As a factor, {column!r} is used whole, whatever the notes above say of it."
    return [note("factor_whole", template, column=name) for name in factors if name in changed]


def _screened(
    data: Dataset, codes: list[str], notes: list[Note], *, find_repeats: bool
) -> Dataset:
    """With only the columns that are worth keeping, judged on everyone whom a model would see."""
    need, groups = data._explained if data.y is None else "y", column_names(data.sensitive)
    known = data._having(need)
    features, chosen = known.X.drop(columns=groups), known.X[groups]
    X = screen(features, known.y, chosen, codes, notes, find_repeats=find_repeats).join(chosen)
    kept = X = X[[one for one in data.X if one in X]]
    parts = []
    for part in (data, *data._incomplete):
        if part._has([need]):
            own, X = X.iloc[: len(part.X)], X.iloc[len(part.X) :]
        else:
            own = pd.DataFrame(
                {name: _like(part.X[name], known.X[name], kept[name]) for name in X}
            )
        parts.append(replace(part, X=own.reset_index(drop=True)))
    return replace(parts[0], _incomplete=tuple(parts[1:]))


def _like(column: pd.Series, before: pd.Series, after: pd.Series) -> pd.Series:
    """Other people's values, recoded as `screen` has recoded `before`."""
    if before.equals(after):
        return column
    recoded = column.map(dict(zip(before, after, strict=True)))
    return recoded.astype(object).mask(recoded.isna() & column.notna(), "(rare)")


def _with_rule(text: str | None, columns: list[str]) -> tuple[str | None, str | None]:
    """The column, and any rule, of `COLUMN` or `COLUMN: RULE`."""
    if text is None:
        return None, None
    if ":" not in str(text) or names_found(columns, [text]):
        return find_column(text, columns), None
    found, rule = split_at_column(text, columns)
    return found or find_column(text.rpartition(":")[0], columns), rule


def _open(
    source: Any, sheet: str | int | None, wanted: list[str], notes: list[Note]
) -> tuple[pd.DataFrame, str, dict[str, Codebook]]:
    """The cells as they stand, under clean names; and any separator and labels of the file."""
    books = {}
    if isinstance(source, str | os.PathLike):
        table, separator = read_file(Path(source).expanduser(), sheet, wanted, notes)
        books = table.attrs.pop("codebooks", {})
    elif isinstance(table := plain_frame(source), pd.DataFrame):
        levels = [
            one for one in table.index.names if one not in table and names_found([one], wanted)
        ]
        table, separator = table.reset_index(levels) if levels else table, ""
    else:
        raise TypeError(
            f"read_table needs a path or a data frame, not a {type(source).__name__}."
        )
    check_shape(*table.shape)
    table = _without_empty_rows(table)
    if len(table) == 0:
        raise ValueError("The table has a header, but no rows.")
    return name_columns(table, wanted, notes), separator, books


def _without_empty_rows(table: pd.DataFrame) -> pd.DataFrame:
    """Return the rows with anything in them. An empty one is nobody, in any kind of source."""
    empty = np.ones(len(table), dtype=bool)
    for _, column in table.items():
        empty[empty] = is_blank(column[empty])
        if not empty.any():
            return table
    return table[~empty]


def _names(columns: object) -> list[str]:
    if isinstance(columns, list | tuple | set | pd.Index):
        return list(map(str, columns))
    return [] if columns is None else [str(columns)]


def _stem(path: Path) -> str:
    packed = path.suffix.lower() in (".gz", ".bz2", ".xz", ".zip")
    return Path(path.stem).stem if packed else path.stem
