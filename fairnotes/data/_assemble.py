"""From a clean table and a few rules to a `Dataset`."""

from collections.abc import Mapping, Sequence

import pandas as pd

from .._core.words import WARNING, count, listing, quoted
from ..groups import find_groups, usual_positive
from ._dataset import Dataset
from ._limits import MOST_GROUPS
from ._rules import Selection, select

_YES_OR_NO = [{"yes", "y", "true", "1"}, {"no", "n", "false", "0"}]


def assemble(
    table: pd.DataFrame,
    *,
    target: str,
    sensitive: str | Sequence[str],
    positive: object = None,
    protected: str | Mapping[str, str] | None = None,
    decisions: str | None = None,
    decision_rule: str | None = None,
) -> Dataset:
    """Apply the rules, to columns that are named exactly and typed already."""
    sensitive = [sensitive] if isinstance(sensitive, str) else list(sensitive)
    outcomes, notes = [target, *([decisions] if decisions else [])], list[str]()
    table = _drop_incomplete(table, [*outcomes, *sensitive], notes)
    if positive is None:
        positive = _obvious_positive(table[target])
    outcome = _cut(table[target], positive)
    notes.append(_note(table[target], positive, outcome, "Positive outcome"))
    X = table.drop(columns=outcomes)
    for column, rule in _group_rules(protected, sensitive).items():
        cut = _cut(table[column], rule)
        X[column] = cut.mask.map({True: cut.inside, False: cut.outside})
        notes.append(_note(table[column], rule, cut, "Groups"))
    if (found := len(find_groups(X[sensitive], at_least=2).labels)) > MOST_GROUPS:
        raise ValueError(
            f"{listing(map(repr, sensitive))} would make {found:,} groups, and the limit is "
            f"{MOST_GROUPS}. Merge some values, or cut the column with --protected."
        )
    for column in [target, *sensitive]:
        _check_placeholders(table[column], notes)
    decided = None
    if decisions:
        decided = _decisions(table[decisions], decision_rule, table[target], positive, notes)
    return Dataset(
        name="table",
        X=X,
        y=outcome.mask.astype(int),
        sensitive=sensitive[0] if len(sensitive) == 1 else sensitive,
        positive=str(positive),
        notes=tuple(notes),
        decisions=decided,
        outcome=f"“{target}: {outcome.inside}”",
    )


def _drop_incomplete(table: pd.DataFrame, needed: list[str], notes: list[str]) -> pd.DataFrame:
    for column in needed:
        missing = table[column].isna()
        if missing.all():
            raise ValueError(f"No row is left that has a value for {column!r}.")
        if missing.any():
            many = missing.mean() > 0.1 and missing.sum() >= 10
            note = f"Dropped {count(missing.sum(), 'row')} with no value for {column!r}."
            advice = " If a mark such as NA is a real value, declare the column categorical."
            notes.append(f"{WARNING}{note}{advice}" if many else note)
            table = table[~missing]
    floats = [name for name in needed if table[name].dtype.kind == "f"]  # perhaps only for gaps
    whole = [name for name in floats if (table[name] % 1 == 0).all()]
    return table.astype(dict.fromkeys(whole, "int64")).reset_index(drop=True).infer_objects()


def _obvious_positive(column: pd.Series) -> object:
    values = column.drop_duplicates().tolist()
    positive = usual_positive(values)
    if positive is None:
        shown = sorted(map(str, values))
        raise ValueError(
            f"Target {column.name!r} has {count(len(values), 'value')} ({listing(shown)}). "
            f"Name the positive one, as in --positive {shown[0]!r}, or a rule such as '>=10'."
        )
    return positive


def _cut(column: pd.Series, rule: object) -> Selection:
    cut = select(column, rule)
    if cut.mask.all() or not cut.mask.any():
        raise ValueError(
            f"The rule {str(rule)!r} picks {'every' if cut.mask.all() else 'no'} row of column "
            f"{column.name!r}. It has to leave rows on both sides."
        )
    if column.dtype.kind == "O":
        inside, outside = (
            {str(v).casefold() for v in column[m].unique()} for m in (cut.mask, ~cut.mask)
        )
        words = inside | outside
        for same in _YES_OR_NO:
            if inside & same and outside & same and all(words & side for side in _YES_OR_NO):
                raise ValueError(
                    f"Column {column.name!r} seems to write one answer in several ways "
                    f"({listing(sorted(words & same))}). Spell it in one way."
                )
    return cut


def _note(column: pd.Series, rule: object, cut: Selection, purpose: str) -> str:
    rest = column[~cut.mask].value_counts()
    rest = rest[rest > 0]
    detail = ""
    if not cut.boundary and 1 < len(rest) <= 12:  # so that a misspelt value can be seen
        told = [f"{value} in {n:,}" for value, n in rest[rest >= 10].items()]
        if len(rare := rest[rest < 10]):  # a rare value could describe one person
            told.append(f"{count(len(rare), 'rare value')} in {rare.sum():,}")
        detail = ": " + listing(told, most=12)
    return (
        f"{purpose}: the rule “{rule}” on {column.name!r} picks {count(cut.mask.sum(), 'row')} "
        f"(“{cut.inside}”) and leaves {rest.sum():,} (“{cut.outside}”{detail}). {cut.boundary}"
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
                f"--protected '{sensitive[0]}: {protected}'."
            )
        return {sensitive[0]: protected}
    if strays := [column for column in protected if column not in sensitive]:
        raise ValueError(f"protected names {listing(strays)}, which is not a sensitive column.")
    return protected


def _decisions(
    column: pd.Series, rule: str | None, target: pd.Series, positive: object, notes: list[str]
) -> pd.Series:
    """Decisions as 0 and 1: by their own rule, or coded like the target, or as yes and no."""
    values, doubt = column.drop_duplicates().tolist(), ""
    meaning = select(target, positive).mask.groupby(target, observed=True).first()
    known = {str(value).casefold(): picked for value, picked in meaning.items()}
    alike = all(str(value).casefold() in known for value in values)
    usual = usual_positive(values)
    advice = f"Say which decision is positive, as in --decisions '{column.name}: {values[0]}'."
    if rule is not None:
        picked = select(column, rule).mask
    elif alike and (usual is None or len(known) == 2):
        picked = column.astype(str).str.casefold().map(known).astype(bool)
        if usual is not None and (picked != column.eq(usual)).any():
            doubt = f" They were read like the target. If that is wrong: {advice}"
    elif usual is not None:
        picked = column.eq(usual)
    else:
        raise ValueError(
            f"The decisions in {column.name!r} ({listing(values)}) are coded neither like the "
            f"target {target.name!r} nor as yes/no or 0/1. {advice}"
        )
    which = (
        f"the rule “{rule}”" if rule else listing(map(quoted, column[picked].unique()), most=3)
    )
    notes.append(
        f"{WARNING * bool(doubt)}Existing decisions: {count(picked.sum(), 'row')} of "
        f"{column.name!r} count as positive{f' ({which})' * bool(which)}.{doubt}"
    )
    return picked.astype(int)


def _check_placeholders(column: pd.Series, notes: list[str]) -> None:
    """Warn of a number such as -999, far from the others, which a rule would take at its word."""
    if column.dtype.kind in "if" and column.nunique() > 5:
        real = column[~column.isin([-9999, -999, -99, -9, -1, 999, 9999])]
        odd = column[((column < 0) & (real.min() > 1)) | (column > 2 * abs(real.max()))]
        if len(odd):
            notes.append(
                f"{WARNING}{column.name!r} is {listing(odd.unique())} in {count(len(odd), 'row')}. "
                "If that stands for a missing value, empty these cells."
            )
