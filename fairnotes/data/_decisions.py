"""Read the decisions of an existing system."""

import numpy as np
import pandas as pd

from .._base.labels import usual_positive
from .._base.words import listing
from ._notes import FEWEST_PEOPLE, Note, Redactable, Values, note, warning
from ._rules import rule_text, select, value_key


def is_blank(cells: pd.Series) -> pd.Series:
    """Those that were left empty, as opposed to marked as missing."""
    if cells.dtype.kind != "O":  # only text can be blank without being NaN
        return cells.isna()
    return cells.isna() | cells.isin(
        [one for one in cells.astype(str).unique() if not str(one).strip()]
    )


def with_blanks_as_no(
    column: pd.Series, blank: pd.Series, rule: object, notes: list[Note]
) -> pd.Series:
    """If a rule picks the only value that is written, as in a column of X, the rest are a no."""
    if rule is None or not blank.any() or column.nunique() != 1:
        return column
    if not select(column.dropna(), rule).mask.all():
        return column
    text = (
        "Read {n} of {column!r} as a no, because the rule “{rule}” matches all that are not "
        "empty."
    )
    n = Redactable.count(blank.sum(), "empty cell")
    notes.append(note("blanks_as_no", text, n=n, column=column.name, rule=rule_text(rule)))
    return (
        column.astype(object)
        .map(lambda one: one if isinstance(one, str) else value_key(one), na_action="ignore")
        .mask(blank, "(empty)")
    )


def read_decisions(
    column: pd.Series,
    rule: str | None,
    target: pd.Series | None,
    positive: object,
    notes: list[Note],
) -> pd.Series:
    """Decisions as 0 and 1: by their own rule, or coded like the target, or as yes and no."""
    values, doubt = column.drop_duplicates().tolist(), ""
    outcome, known = None, {}
    if target is not None:
        outcome = select(target, positive).mask
        meaning = outcome.groupby(target, observed=True).first()
        known = {str(value).casefold(): picked for value, picked in meaning.items()}
    alike = all(str(value).casefold() in known for value in values)
    usual = usual_positive(values)
    if rule is not None:
        picked = select(column, rule).mask
    elif alike and (usual is None or len(known) == 2):
        picked = column.astype(str).str.casefold().map(known).astype(bool)
        if usual is not None and (picked != column.eq(usual)).any():
            doubt = "They were read like the target, which may be wrong."
    elif usual is not None:
        picked = column.eq(usual)
    else:
        how = "not" if target is None else f"neither like the target {target.name!r} nor"
        raise ValueError(
            f"The decisions in {column.name!r} ({listing(values)}) are coded {how} as yes/no or "
            f"0/1. Say which decision is positive, as in --decisions '{column.name}: {values[0]}'."
        )
    if outcome is None and picked.nunique() == 1:
        raise ValueError(
            f"{'Everybody' if picked.any() else 'Nobody'} is selected in {column.name!r}, which "
            f"holds {listing(values)}. So there are no rates to compare. If an empty cell is a "
            f"no, write --decisions '{column.name}: {values[0]}'."
        )
    if outcome is not None and runs_backwards(picked, outcome):
        doubt = (
            "They do far worse than a coin at predicting the outcome, so they are probably read "
            "backwards: a positive decision is one that predicts the positive outcome."
        )
    which = f"the rule “{rule}”" if rule else Values.of(column[picked], most=3)
    text = "Existing decisions: {n} of {column!r} count as positive"
    text += " ({which})." if str(which) else "."
    told = {"n": Redactable.count(picked.sum(), "row"), "column": column.name, "which": which}
    if doubt:
        text += " {doubt} To turn them, pass --decisions '{column}: {turned}'."
        turned = _turned(column[~picked], rule)
        notes.append(warning("decisions_backwards", text, doubt=doubt, turned=turned, **told))
    else:
        notes.append(note("decisions_read", text, **told))
    return picked.astype(int)


def runs_backwards(values: pd.Series, outcome: pd.Series) -> bool:
    """Whether higher values go with the negative outcome, clearly and beyond chance."""
    values, outcome = values.align(outcome, join="inner")
    if values.nunique() < 2 or outcome.nunique() < 2:
        return False
    link = np.corrcoef(values.rank(), outcome.astype(float))[0, 1]
    return bool(link < -max(0.1, 3 / np.sqrt(len(values))))


def _turned(others: pd.Series, rule: str | None) -> str:
    """The rule that picks the other rows."""
    if rule:
        return rule[4:] if rule.lower().startswith("not ") else f"not {rule}"
    held = others.value_counts()
    return listing(held.index[held >= FEWEST_PEOPLE]) or "VALUE"
