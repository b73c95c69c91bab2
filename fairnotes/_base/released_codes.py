"""Get what a model releases. Refuse an unchosen release, and a certificate that would not hold."""

from typing import Any

import numpy as np
import pandas as pd
from sklearn.pipeline import Pipeline

from .errors import UnsuitableData
from .frames import as_table, column_names, sensitive_part
from .seeds import order_of_groups, row_hashes, row_kinds
from .types import Floats
from .words import group_name, listing

_NOT_A_CODE = (
    "Only a discrete representation can be certified: one code per person. Soft "
    "memberships can reveal the group. Use BalancedCodes, or LFR with discrete=True."
)


def check_release_is_chosen(model: Any) -> None:
    """Refuse to hand out LFR's memberships unless the user has said which kind they want."""
    if model.discrete is None and column_names(model.sensitive):
        raise ValueError(
            "Say what LFRClassifier should release, and fit it again. With discrete=True it gives "
            "each person one code, and certify can bound what that reveals about the group. With "
            "discrete=False it gives the paper's soft memberships, which can reveal the group "
            "better than the raw columns do. predict needs neither."
        )


def released_codes(
    fitted: Any, X: Any, sensitive: Any, groups: pd.Index, fitted_on: Any, new_rows: bool
) -> Floats:
    """The one-hot code of each row. The rows must be new to the model, and have all its groups."""
    steps = [step for _, step in fitted.steps] if isinstance(fitted, Pipeline) else [fitted]
    model, rows = steps[-1], fitted[:-1].transform(X) if len(steps) > 1 else X
    if not getattr(model, "discrete", True):
        raise ValueError(_NOT_A_CODE)
    codes = model.transform(rows)
    codes = np.asarray(codes.toarray() if hasattr(codes, "toarray") else codes, float)
    one_hot = np.isin(codes, [0, 1]).all() and (codes.sum(axis=1) == 1).all()
    if not one_hot:
        raise ValueError(_NOT_A_CODE)
    are_known_to_be_new = False
    if fitted_on is not None:
        table = as_table(X)
        known = as_table(fitted_on)
        if set(known) != set(table):
            raise ValueError(
                "fitted_on must be the training table, with the same columns as X."
            )
        known = known[table.columns]
        _check_fresh(row_hashes(known), row_kinds(known), table)
        are_known_to_be_new = _order(known, sensitive) != _order(table, sensitive)
    if hasattr(model, "_seen_rows"):
        table = as_table(rows)
        _check_fresh(model._seen_rows, getattr(model, "_seen_kinds", None), table)
        in_training_order = getattr(model, "_seen_order", None) == _order(
            table, model.sensitive
        )
        are_known_to_be_new = not in_training_order
    if not are_known_to_be_new and new_rows is not True:
        raise ValueError(
            "The bound holds only on rows that were used neither to fit the model nor to choose "
            "it, and is too low on any others. Nothing shows that these rows are new: the model "
            "keeps no record of its own, or their groups come in the same order as those did. If "
            "all these people are new, pass new_rows=True."
        )
    _check_complete(getattr(model, "groups_", groups).tolist(), groups.tolist())
    return np.asarray(codes)


def _order(table: pd.DataFrame, sensitive: Any) -> bytes:
    return order_of_groups(sensitive_part(table, sensitive))


def _reused(seen: Any, table: pd.DataFrame, *, exact: bool) -> int:
    """How many rows are training rows by their content, if that is more than chance explains.

    By Good and Turing's rule, a new person is as likely to match a row that was seen once as a
    training row is to have exactly one twin. A table with no lone row is known only as a whole.
    """
    old, held = seen
    new, counts = row_kinds(table, exact=exact)
    if np.array_equal(old, new) and np.array_equal(held, counts) and len(old) > 4:
        return len(table)
    share = len(table) / held.sum()
    chance = share * 2 * (np.sum(held == 2) + 1)
    matches = counts[np.isin(new, old[held == 1])].sum()
    return int(matches) if matches > chance + 5 * np.sqrt(chance * (1 + 2 * share)) else 0


def _check_fresh(labelled: Any, kinds: Any, table: pd.DataFrame) -> None:
    """Refuse training rows, known by their content and index labels, or by their content alone.

    Different people can match by chance, so we compare with the matches of a shifted index.
    """
    shifted = table.set_axis(table.index[np.roll(np.arange(len(table)), 1)])
    matches, chance = (np.isin(row_hashes(rows), labelled).sum() for rows in (table, shifted))
    if matches <= chance + 5 * np.sqrt(chance + 1):
        matches = 0
        if kinds is not None:  # a pickle may hold the hashes of the exact numbers
            matches = max(_reused(kinds, table, exact=exact) for exact in (False, True))
    if matches:
        raise ValueError(
            f"{matches:,} of these {len(table):,} rows were used in fitting, which would make the "
            "bound too low. Certify on rows that were held out."
        )


def _check_complete(fitted: list[Any], found: list[Any]) -> None:
    absent = [label for label in fitted if label not in found]
    if absent and len(absent) < len(fitted):  # else another attribute is being certified
        raise UnsuitableData(
            f"Group {listing(map(group_name, absent))} has no rows here, so no bound can cover it."
        )
