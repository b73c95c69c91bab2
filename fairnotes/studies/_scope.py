"""Which groups and rows of a table a report analyses."""

from collections.abc import Hashable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from .._base.datasets import SEEN_FOR_SOME
from .._base.errors import UnsuitableData
from .._base.frames import sensitive_part
from .._base.seeds import generator
from .._base.types import Ints
from .._base.weights import survey_weights
from .._base.words import in_a_sentence, joined, listing, named
from ..cutoffs import too_small
from ..data import Dataset
from ..data._gate import Admitted
from ..data._notes import FEWEST_PEOPLE
from ..data._wide import with_fewer_columns
from ..groups import Groups, find_groups
from ..inference import wilson
from ..metrics import fraction, survey_table
from ._policy_task import FEWEST_TO_COMPARE

MOST_GROUPS = 60
MOST_SLOW_GROUPS = 12  # for analyses that fit many models for each group
MOST_ROWS = 50_000
_KEPT_WHOLE = 200
_PARTS = {"y": "the outcome", "decisions": "the decision", "scores": "the score"}
NO_WEIGHTS = (
    "cannot use the survey weights, and so describe the people in the sample, not the "
    "population."
)


def groups_of(data: Dataset) -> Groups:
    return find_groups(sensitive_part(data.X, data.sensitive))


def _reasons(groups: Groups) -> pd.Series:
    """For each group, why it is not analysed; or an empty string."""
    sizes = pd.Series(groups.sizes)
    reasons = pd.Series("", index=sizes.index)
    reasons[sizes.rank(ascending=False, method="first") > MOST_GROUPS] = (
        f"not among the {MOST_GROUPS} largest groups"
    )
    reasons[sizes < FEWEST_PEOPLE] = f"fewer than {FEWEST_PEOPLE} people"
    return reasons


def _with_outcome(data: Dataset) -> Dataset:
    return data if data.y is None else data._having("y")


def nameable_groups(admitted: Admitted) -> list[Hashable]:
    """The groups that can be the reference, the largest first."""
    groups = groups_of(admitted.audited or admitted.data)
    order = np.argsort(-groups.sizes, kind="stable")
    return list(groups.labels[order[(_reasons(groups) == "").to_numpy()[order]]].tolist())


def having(admitted: Admitted, needs: Sequence[str], notes: list[str]) -> Dataset:
    """Everyone who has these parts. If that is not everyone, `notes` is told who they are."""
    data = admitted.data._having(*needs)
    if len(data.X) < admitted.n_people:
        what = joined([word for part, word in _PARTS.items() if part in needs])
        text = f"What needs {what} covers {len(data.X):,} of the {admitted.n_people:,} people"
        text += f". It leaves out those who lack {'one of these' if len(needs) > 1 else 'it'}"
        text += (
            ", and a few more, so that nobody can be singled out by subtraction"
            * admitted.set_aside
        )
        here = set(groups_of(data).labels.tolist())
        absent = [named(one) for one in nameable_groups(admitted) if one not in here]
        notes.append(f"{text}." + f" Too few are left of {listing(absent)}." * bool(absent))
    notes += [SEEN_FOR_SOME] * bool(data._selected and "y" in needs)
    return replace(data, _selected="") if data._selected else data


def coverage(admitted: Admitted) -> list[str]:
    """Whom the audit of selection and the analyses of the outcome cover, if these differ."""
    data, audited, notes = admitted.data, admitted.audited, list[str]()
    if audited is None or len(data.X) == admitted.n_people:
        return []
    what = "score" if data.decisions is None else "decision"
    notes.append(
        f"The audit of selection covers {len(audited.X):,} people who have a {what}, whether or "
        "not their outcome is known."
    )
    if len(having(admitted, ["y"], notes).X) > len(data.X):
        having(admitted, [one for one in _PARTS if data._has([one])], notes)
    return [one for one in notes if one != SEEN_FOR_SOME]


def left_out(admitted: Admitted) -> pd.DataFrame:
    """The groups that are not analysed. Those that the gate kept back share a row, and no name."""
    groups = groups_of(_with_outcome(admitted.data))
    rows = zip(groups.labels.tolist(), groups.sizes, _reasons(groups), strict=True)
    hidden = ("(small groups)", admitted.n_hidden, f"fewer than {FEWEST_PEOPLE} people")
    listed = [row for row in rows if row[2]] + [hidden] * (admitted.n_hidden != 0)
    return pd.DataFrame(listed, columns=["group", "n", "reason"]).astype({"n": "Int64"})


def left_out_words(table: pd.DataFrame) -> list[str]:
    """A sentence on what `left_out` returned, if that is anything."""
    known, few = int(table["n"].fillna(0).sum()), table["n"].isna().any()
    how_many = f"{'a few more than ' * bool(few)}{known:,}" if known else "fewer than ten"
    return [f"Small groups, with {how_many} people in all, are left out."] * (len(table) > 0)


def base_rates(data: Dataset, *, every: bool = False) -> pd.DataFrame:
    """The size and any base rate of each group that is analysed, or else of `every` group."""
    data = _with_outcome(data)
    groups = groups_of(data)
    table = pd.DataFrame({"group": groups.labels.tolist(), "n": groups.sizes})
    if data.y is not None:
        y = np.asarray(data.y, dtype=np.intp)
        counts = survey_table(y, y, groups, survey_weights(data.X, data.weights, groups))
        hits, n = fraction(counts, "base_rate")
        low, high = wilson(hits, n)
        table["positives"] = np.bincount(groups.codes, y).astype(int)
        table = table.assign(base_rate=hits / n, low=low, high=high)
        table = table if data.weights is None else table.assign(effective_n=n)
    return table if every else table[_reasons(groups) == ""]


def comparable(data: Dataset) -> Dataset:
    """The rows of the groups that are analysed."""
    groups = groups_of(data)
    kept = (_reasons(groups) == "").to_numpy()
    if kept.sum() < 2:
        raise UnsuitableData(
            f"A comparison needs two groups of at least {FEWEST_PEOPLE} people, and this table has "
            f"{kept.sum()}. Merge some groups, or collect more rows."
        )
    return data.take(kept[groups.codes])


def sample(data: Dataset, seed: int) -> Dataset:
    """About `MOST_ROWS` random rows: the same share of each group, but all of a small one."""
    if len(data.X) <= MOST_ROWS:
        return data
    groups, mask, rng = groups_of(data), np.zeros(len(data.X), dtype=bool), generator(seed)
    for code, size in enumerate(groups.sizes):
        rows = rng.permutation(np.flatnonzero(groups.codes == code))
        mask[rows[: max(_KEPT_WHOLE, round(size * MOST_ROWS / len(mask)))]] = True
    return data.take(mask)


def too_many(groups: Groups, reference: Hashable, kept: Any = True) -> Ints:
    """The codes of the groups for which a slow analysis has no room, beside the `reference`."""
    first = np.array([one == reference for one in groups.labels.tolist()])
    sizes = groups.sizes + len(groups.codes) * first
    return np.argsort(-sizes * kept, kind="stable")[MOST_SLOW_GROUPS:]


def narrowed(
    data: Dataset,
    seed: int,
    notes: list[str],
    *,
    slow: bool = False,
    criterion: str | None = None,
    unweighted: str = "",
    reference: Hashable = None,
) -> Dataset:
    """The rows for one analysis. What is left out beyond `left_out` is added to `notes`.

    If `slow`, only the `reference` and the largest groups stay; with a `criterion`, only those that
    a rule for it can be fitted to. `unweighted` names an analysis that cannot use survey weights.
    """
    data = comparable(data)
    groups = groups_of(data)
    kept = np.ones(len(groups.labels), dtype=bool)
    if criterion is not None:
        y = np.asarray(data.y, dtype=np.intp)
        kept = (too_small(groups, y, criterion, FEWEST_TO_COMPARE) == "").to_numpy(copy=True)
    if slow:
        kept[too_many(groups, reference, kept)] = False
    if 2 <= kept.sum() < len(kept):  # with fewer, the analysis itself says which is too small
        what = (
            "The comparison of choices" if criterion else "The test of the attribute's effect"
        )
        names = listing(map(in_a_sentence, groups.labels[~kept]), most=3)
        notes.append(f"{what} leaves out the smallest groups: {names}.")
        data = data.take(kept[groups.codes])
    some = sample(data, seed)
    if len(some.X) < len(data.X):
        notes.append(
            f"Models use a random sample of {len(some.X):,} of the {len(data.X):,} rows."
        )
    some = with_fewer_columns(some, seed, notes)
    if unweighted and some.weights is not None:
        notes.append(f"{unweighted} {NO_WEIGHTS}")
    return replace(some, weights=None) if unweighted else some
