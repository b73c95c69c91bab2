"""Find columns that predict the target too well to have been known beforehand."""

import warnings
from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
from pandas.api.types import is_numeric_dtype
from sklearn import config_context
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.linear_model import LogisticRegression

from .._base.frames import sensitive_part
from .._base.words import flag, joined, percent
from .._base.workers import one_thread
from ..groups import find_groups
from ._dataset import Dataset
from ._doubts import Doubt, Evidence
from ._notes import FEWEST_PEOPLE
from ._repeated_people import has_copied_rows
from ._screen import pool_rare

# The mean of the two outcomes' error rates. The bundled tables' best models have 0.13 or more.
_IMPLAUSIBLE = 0.07
_MOST_ROWS, _MOST_CELLS, _MOST_NAMED = 2000, 300_000, 5


def share_given_away(column: pd.Series, y: pd.Series) -> float:
    """The share that one cut, or a rule per category, gets right; 0 if that is plausible."""
    cells = y.groupby(column, dropna=False, observed=True).agg(["sum", "size"])
    positive, negative = cells["sum"].to_numpy(), (cells["size"] - cells["sum"]).to_numpy()
    rarer = min(positive.sum(), negative.sum())
    by_cut = is_numeric_dtype(column) and len(cells) > 10
    if rarer < 10:  # so few rows can be separated by chance
        return 0.0

    def errors(ones: Any, zeros: Any) -> float:
        if not by_cut:
            return float(np.minimum(ones, zeros).sum())
        last = len(ones) - column.hasnans  # the missing go to whichever side suits them
        cuts = ones[:last].cumsum() + zeros[:last].sum() - zeros[:last].cumsum()
        best = min(cuts.min(), (ones + zeros)[:last].sum() - cuts.max())
        return float(best + np.minimum(ones, zeros)[last:].sum())

    wrong = errors(positive, negative)
    balanced = errors(positive / positive.sum(), negative / negative.sum()) / 2
    too_good = wrong <= min(0.02 * len(y), 0.1 * rarer) or (
        balanced <= _IMPLAUSIBLE and rarer >= max(20, 0 if by_cut else 2 * len(cells))
    )
    return 1 - wrong / len(y) if too_good else 0.0


def follows_from_the_decision(column: pd.Series, decisions: pd.Series) -> bool:
    """Return whether a column restates the decision, as a reason for refusal or a sum granted does.

    A score that the decision follows is another matter, so of numbers only their absence counts.
    """
    if is_numeric_dtype(column) and column.nunique() > 2:
        column = column.isna() | column.eq(0)
    return bool(share_given_away(column.astype(str), decisions))


def _as_numbers(column: pd.Series, y: Any, train: Any) -> Any:
    """A column on a standard scale. A category is its training rows' share of positives."""
    if is_numeric_dtype(column):
        values = column.to_numpy(dtype=float, na_value=np.nan)
        values = np.where(np.isfinite(values), values.clip(-1e100, 1e100), np.nan)
    else:
        codes = pd.factorize(column, use_na_sentinel=False)[0]
        n = np.bincount(codes[train], minlength=codes.max() + 1)
        hits = np.bincount(codes[train], y[train], len(n))
        values = ((hits + 5 * y.mean()) / (n + 5))[codes]
    known = values[~np.isnan(values)]
    return (values - known.mean()) / (known.std() or 1) if len(known) else np.zeros(len(y))


def leaking_together(features: pd.DataFrame, y: pd.Series) -> tuple[list[Any], float] | None:
    """The columns on which a too accurate model leans, and the share that it gets right."""
    rng, outcome = np.random.default_rng(0), y.to_numpy()
    each = min(_MOST_ROWS, _MOST_CELLS // max(1, features.shape[1])) // 2
    parts = [rng.permutation(np.flatnonzero(outcome == one))[:each] for one in (0, 1)]
    if features.shape[1] == 0 or min(map(len, parts)) < 25:
        return None
    rows = np.concatenate(parts)
    test = np.concatenate([np.arange(len(part)) % 3 == 0 for part in parts])
    labels, sample = outcome[rows], features.iloc[rows]
    points = np.column_stack(
        [_as_numbers(column, labels, ~test) for _, column in sample.items()]
    )

    def errors(model: Any, table: Any) -> Any:
        wrong = model.predict(table) != labels[test]
        return np.bincount(labels[test], wrong) / np.bincount(labels[test])

    trees = HistGradientBoostingClassifier(
        learning_rate=0.3, max_iter=30, max_leaf_nodes=8, min_samples_leaf=5, random_state=0
    )
    tries = [(LogisticRegression(C=100), np.nan_to_num(points)), (trees, points)]
    with one_thread(), config_context(transform_output="default"), warnings.catch_warnings():
        warnings.simplefilter("ignore")  # a leak keeps a regression from converging
        for model, table in tries:
            model.set_params(class_weight="balanced").fit(table[~test], labels[~test])
            if (rates := errors(model, table[test])).mean() > _IMPLAUSIBLE:
                continue
            harm = np.zeros(table.shape[1])
            for j in range(table.shape[1]):
                shuffled = table[test]
                shuffled[:, j] = rng.permutation(shuffled[:, j])
                harm[j] = errors(model, shuffled).mean() - rates.mean()
            order = np.argsort(-harm, kind="stable")[:_MOST_NAMED]
            names = features.columns[order[harm[order] >= harm.max() / 4]].tolist()
            return names, float(1 - rates @ np.bincount(outcome) / len(outcome))
    return None


def _with_outcomes(evidence: Evidence) -> tuple[Dataset, pd.Series] | None:
    """Return the people whom models would see, and their outcomes; None if either is too rare."""
    if evidence.data is None or evidence.data.y is None:
        return None
    data = evidence.data._having("y")
    y = pd.Series(np.asarray(data.y, dtype=int), data.X.index)
    if np.bincount(y, minlength=2).min() < FEWEST_PEOPLE:
        return None
    return data, y


def _leak(names: list[str], seen: str) -> Doubt:
    drops = " ".join(flag("drop", name) for name in names)
    what = (
        "it copies the target or is" if len(names) == 1 else "they make up the target, or are"
    )
    return Doubt(
        "leak",
        names[0],
        seen=seen,
        remedy=f"If {what} known only afterwards, pass {drops}.",
        suspicion="it gives the outcome away, which makes the models look too accurate",
        otherwise="If a model may use it",
        also=tuple(names[1:]),
    )


def leaking_columns(evidence: Evidence) -> Iterator[Doubt]:
    """A model that is nearly always right has no price to speak of, and nobody could use it."""
    if (found := _with_outcomes(evidence)) is None or not evidence.features:
        return
    data, y = found
    columns = data.X.rename(columns=str)
    features = pd.DataFrame(
        {name: pool_rare(columns[name], []) for name in evidence.features}, index=y.index
    )
    innocent = []
    for name in map(str, features):
        if share := share_given_away(features[name], y):
            seen = f"{name!r} alone gives the target away in {percent(share)} of the rows."
            yield _leak([name], seen)
        else:
            innocent.append(name)
    if has_copied_rows(columns[[*evidence.roles.sensitive, *evidence.features]], y):
        return  # a model would find the copies of people, and blame a column
    if together := leaking_together(features[innocent], y):
        names, share = together
        seen = (
            f"From {joined([repr(name) for name in names])}, a model gets the target right in "
            f"{share:.0%} of the rows, which is rare for an outcome that is not yet known."
        )
        yield _leak(names, seen)


def leaking_group(evidence: Evidence) -> Iterator[Doubt]:
    if (found := _with_outcomes(evidence)) is None:
        return
    data, y = found
    groups = find_groups(sensitive_part(data.X, data.sensitive)).codes
    if share := share_given_away(pd.Series(groups.astype(str), y.index), y):
        names = evidence.roles.sensitive
        yield Doubt(
            "group_leaks",
            names[0],
            seen=f"The group gives the target away in {percent(share)} of the rows, as if "
            f"{joined([repr(name) for name in names])} were a copy of it.",
            remedy="Check the columns that --sensitive and --target name.",
            suspicion="it gives the outcome away",
            otherwise="If the groups really differ so much",
            also=tuple(names[1:]),
        )
