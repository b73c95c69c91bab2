"""Haeri & Zweig's experiment: a blind, an aware and a split model on the same splits."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from sklearn.ensemble import RandomForestClassifier

from .._base.checks import check_share, check_whole
from .._base.datasets import takes_dataset
from .._base.errors import UnsuitableData
from .._base.frames import as_table
from .._base.seeds import Seed, seeds
from .._base.splits import Split, held_out_clusters
from .._base.types import Floats, Ints, Sensitive
from .._base.user_models import (
    check_classifier,
    check_has_probabilities,
    check_no_threshold,
    knows_groups,
    parts_with_threshold,
    reads_tables,
)
from .._base.weights import cluster_codes, people_who_count
from .._base.words import group_name
from ..comparison import TableModel, held_out
from ..groups import Groups, prepare
from ..learner import DefaultLearner
from ..metrics import (
    CRITERIA,
    chosen_criteria,
    clustered_table,
    measure_table,
    rate_table,
    within_groups,
)
from ._awareness import check_reads_group
from ._comparison import Comparison
from ._cutoff import Cutoff
from ._engine import Entry, Predictions, run_experiment
from ._held_out import HeldOut
from ._level_errors import level_errors
from ._presets import learner_name

_Tables = dict[tuple[int, str], pd.DataFrame]  # one for each run and model


def _entries(
    estimator: Any, own: Mapping[str, Any], X: Any, weights: Floats | None, **options: Any
) -> dict[str, Entry]:
    """One classifier in four roles, and the user's own. `reseed` is added to a split's seed."""
    entry = partial(Entry, X=X, weights=weights)
    role = partial(TableModel, estimator, **options)
    entries = {use: entry(role(use=use), reseed=0) for use in ["blind", "aware", "split"]}
    entries["reseeded"] = entry(role(use="blind"), reseed=1)
    for name, model in own.items():
        if not isinstance(name, str) or name in entries:
            raise ValueError(f"A model of your own needs a text name of its own, not {name!r}.")
        check_classifier(f"The model {name!r}", model)
        whole = knows_groups(model) or reads_tables(model) or options["encode"] is False
        entries[name] = entry(model if whole else TableModel(model, **options))
    return entries


def _changes(
    y: Ints, blind: Ints, decided: Ints, groups: Groups, weights: Floats | None
) -> pd.DataFrame:
    """How many people in each group get another decision than the blind model gave them."""
    changed = decided != blind
    kinds = {
        "n": np.ones(len(y)),
        "changed": changed,
        "to_right": changed & (decided == y),
        "to_wrong": changed & (decided != y),
        "to_positive": changed & (decided == 1),
        "to_negative": changed & (decided == 0),
    }
    size = len(groups.labels)
    own = np.ones(len(y)) if weights is None else within_groups(weights, groups)[0]
    counts = {kind: np.bincount(groups.codes, who * own, size) for kind, who in kinds.items()}
    return pd.DataFrame(counts, index=groups.labels).astype(int if weights is None else float)


def _by_group(tables: _Tables) -> pd.DataFrame:
    """A row per run, model and group."""
    keys = [(*key, group) for key, table in tables.items() for group in table.index.tolist()]
    front = pd.DataFrame(keys, columns=["run", "model", "group"])
    return front.join(pd.concat(tables.values(), ignore_index=True))


def _by_criterion(measures: _Tables, column: str) -> pd.DataFrame:
    """A row per run and model, with a column per criterion."""
    rows = [{"run": run, "model": name, **one[column]} for (run, name), one in measures.items()]
    return pd.DataFrame(rows)


def _predictions(splits: list[Split], runs: list[dict[str, Predictions]]) -> pd.DataFrame:
    names = pd.CategoricalDtype(list(runs[0]))
    tables = [
        pd.DataFrame({"run": np.int32(run), "model": model, "row": np.flatnonzero(split.test)})
        .assign(decision=given.decisions.astype(np.int8), score=given.scores)
        .astype({"model": names})
        for run, (split, found) in enumerate(zip(splits, runs, strict=True))
        for model, given in found.items()
    ]
    return pd.concat(tables, ignore_index=True)


def _inspect(model: Any) -> list[str]:
    """What a reader should know about a fitted model."""
    if not isinstance(model, TableModel):
        return []
    return [
        f"Group {group_name(model.groups_[code])} is too small for a model of its own, or has "
        "only one outcome. The split model gives it the blind model's decisions."
        for code in (model.estimator_.pooled_groups_ if model.use == "split" else [])
    ]


def _notes(measures: _Tables, runs: list[dict[str, Predictions]]) -> tuple[str, ...]:
    notes = list(dict.fromkeys(x for run in runs for one in run.values() for x in one.detail))
    undefined = pd.concat(measures, names=["run", "model"]).reset_index().query("reason != ''")
    for (criterion, reason), rows in undefined.groupby(["criterion", "reason"], sort=False):
        notes.append(
            f"{CRITERIA[str(criterion)].title} is undefined in "
            f"{rows['run'].nunique()} of {len(runs)} splits "
            f"({', '.join(rows['model'].unique())}): among the test rows, {reason}."
        )
    return tuple(notes)


def _test_rows(
    y: Ints, groups: Groups, clusters: Ints | None, share: float, rng: np.random.Generator
) -> Any:
    """Return the mask of one split's test rows. People of one cluster stay together."""
    if clusters is not None:
        return held_out_clusters(clusters, groups, share, rng)
    test = held_out(y, groups.codes, share, rng)
    if not test.any():
        raise UnsuitableData("No rows can be held out: no group has two rows with one outcome.")
    return test


def _fitted_runs(
    estimator: Any, entries: dict[str, Entry], y: Ints, splits: list[Split], n_jobs: int | None
) -> list[dict[str, Predictions]]:
    """Return, for each split, what each entry predicts for the test rows."""
    table = entries["blind"].X
    reads_every_column = type(estimator) in (RandomForestClassifier, DefaultLearner)
    if not reads_every_column:
        check_reads_group(entries["aware"].estimator, table, y)
    to_fit = dict(entries)
    if type(estimator) is DefaultLearner and len(table) <= 200_000:
        del to_fit["reseeded"]  # the same as blind: its trees draw lots only on larger tables
    runs = run_experiment(to_fit, y, splits, inspect=_inspect, n_jobs=n_jobs)
    return [{name: run.get(name, run["blind"]) for name in entries} for run in runs]


def _has_fixed_decisions(model: Any) -> bool:
    """Return whether a model has a cut-off of its own, or no probabilities to cut."""
    return bool(parts_with_threshold(model)) or not hasattr(model, "predict_proba")


def _cut_at(
    threshold: float, run: dict[str, Predictions], fixed: list[str]
) -> dict[str, Predictions]:
    """Return a split's predictions, with a yes for whoever scores above the threshold."""
    cut = dict(run)
    for name, given in run.items():
        if name not in fixed:
            cut[name] = replace(given, decisions=(given.scores > threshold).astype(np.intp))
    return cut


@takes_dataset
def compare_models(
    X: Any,
    y: Any,
    *,
    sensitive: Sensitive,
    estimator: Any = None,
    models: Mapping[str, Any] | None = None,
    criteria: Sequence[str] | None = None,
    encode: bool | None = None,
    n_repeats: int = 30,
    test_size: float = 0.3,
    threshold: Any = 0.5,
    costs: tuple[float, float] | None = None,
    pos_label: Any = None,
    sample_weight: Any = None,
    clusters: Any = None,
    random_state: Seed = None,
    n_jobs: int | None = None,
) -> Comparison:
    """Compare a model that ignores the group, one that uses it, and one for each group.

    These are M1, M2 and M3 of Haeri & Zweig, section V.C. All get the same splits, stratified
    by group and class, and a `TableEncoder` that is fitted inside each split. In the split
    model, a group with under 10 training rows or only one outcome gets the blind model.

    Parameters
    ----------
    X : DataFrame, array or Dataset
        The features and the sensitive columns. A Dataset also supplies `y` and `sensitive`.
    y : array-like
        The outcome, with two values.
    sensitive : str, int or list
        The sensitive column of `X`, or several for their intersections.
    estimator : classifier, optional
        A random forest of 100 trees by default. It gets a DataFrame of the features, under their
        own names, and a new seed in each split. It must not ask for the sensitive column.
        One that never reads the columns that are added for the group is refused.
    models : mapping, optional
        Further classifiers by name, to set against the blind model. One that has a ``sensitive``
        parameter, or picks columns by name, gets all of `X` as it is. Any other is blind.
    criteria : list of str, optional
        The measures to compare, as in `audit`.
    encode : bool, optional
        Whether the features are first made numbers, with a column ``NAME=VALUE`` per category.
        By default they are, unless a ``ColumnTransformer`` in the estimator picks them by name.
    n_repeats : int
        The number of splits.
    test_size : float
        The share of rows that each split holds out.
    threshold : float
        A model says yes to whoever has a probability above this. At one half its own ``predict``
        decides. So it always does for one of your `models` that has a cut-off of its own, or no
        probabilities.
    costs : pair of float, optional
        What a false positive costs, and a false negative, in any unit. They set the `threshold`,
        and `Comparison.benefit` then also gives the saving in that unit.
    pos_label : optional
        The positive label. Not needed for 0/1, -1/1, yes/no or true/false.
    sample_weight : array-like, optional
        Survey weights, with which the models are fitted and scored. A Dataset supplies its own.
    clusters : array-like, optional
        The cluster in which each person was sampled, such as a hospital. A Dataset supplies its
        own. The splits then hold out whole clusters, and the intervals allow for them.
    random_state : int, optional
        Seeds the splits and the models.
    n_jobs : int, optional
        Processes to use. It does not change the result.

    Returns
    -------
    Comparison

    Examples
    --------
    >>> import fairnotes as fn
    >>> data = fn.make_example("distribution", random_state=0)
    >>> result = fn.compare_models(data.X, data.y, sensitive="group", n_repeats=10, random_state=0)
    >>> result.differences().query("measure == 'accuracy_equality'")["verdict"].tolist()
    ['narrower', 'narrower']
    """
    check_whole("n_repeats", n_repeats, least=2)
    check_share("test_size", test_size)
    # An analysis hands over its own `Cutoff`, which may follow from existing decisions.
    cutoff = threshold if isinstance(threshold, Cutoff) else Cutoff.checked(threshold, costs)
    estimator = RandomForestClassifier() if estimator is None else estimator
    check_classifier("estimator", estimator)
    if not cutoff.by_predict:
        check_has_probabilities(estimator)
        check_no_threshold(estimator)
    criteria = chosen_criteria(criteria)
    _, labels, groups = prepare(X, y, sensitive, pos_label)
    everyone = (labels, as_table(X), np.arange(len(labels)), cluster_codes(X, clusters))
    counted = people_who_count(X, sample_weight, groups, *everyone)
    weights, groups, labels, table, rows, clusters = counted
    if labels.min() == labels.max():
        raise UnsuitableData("y has only one value, so there is nothing to predict.")
    people = pd.DataFrame({"y": labels, "group": groups.codes}, index=rows)
    people["weight"] = 1.0 if weights is None else weights
    if clusters is not None:
        people["cluster"] = clusters

    drawn = seeds(random_state, n_repeats)
    rngs = [np.random.default_rng(seed) for seed in drawn]
    tests = [_test_rows(labels, groups, clusters, test_size, rng) for rng in rngs]
    splits = [Split(~test, test, seed) for test, seed in zip(tests, drawn, strict=True)]
    order = groups.labels[pd.unique(groups.codes)].tolist()  # so that names cannot matter
    options = {"sensitive": sensitive, "encode": encode, "order": order}
    entries = _entries(estimator, models or {}, table, weights, **options)
    runs = _fitted_runs(estimator, entries, labels, splits, n_jobs)

    fixed = [name for name, entry in entries.items() if _has_fixed_decisions(entry.estimator)]
    blind_scores = np.concatenate([run["blind"].scores for run in runs])
    tested_weights = np.concatenate([people["weight"][test] for test in tests])
    threshold = cutoff.threshold_for(blind_scores, tested_weights)
    if not cutoff.by_predict:
        runs = [_cut_at(threshold, run, fixed) for run in runs]

    rates: _Tables = {}
    measures: _Tables = {}
    changes: _Tables = {}
    for run, (test, found) in enumerate(zip(tests, runs, strict=True)):
        truth = labels[test]
        tested = groups.take(test)
        own_weights = None if weights is None else weights[test]
        own_clusters = None if clusters is None else clusters[test]
        blind = found["blind"].decisions
        for name, given in found.items():
            if name != "reseeded":
                counts = clustered_table(
                    truth, given.decisions, tested, own_weights, own_clusters
                )
                rates[run, name] = rate_table(counts)
                measures[run, name] = measure_table(counts, criteria, 0.95, 500, rngs[run])
            if name != "blind":
                changes[run, name] = _changes(
                    truth, blind, given.decisions, tested, own_weights
                )
    n_test = round(np.mean([test.sum() for test in tests]))  # clusters differ in size
    settings = {
        "estimator": type(estimator).__name__,
        "learner": learner_name(estimator),
        "n_repeats": n_repeats,
        "test_size": test_size,
        "n_train": len(labels) - n_test,
        "n_test": n_test,
        "threshold": threshold,
        "costs": cutoff.costs,
        "matches_decisions": cutoff.share is not None,
    }
    predictions = _predictions(splits, runs).assign(row=lambda found: rows[found["row"]])
    tested_people = HeldOut(predictions, people, groups.labels.tolist(), fixed, settings)
    # The paper's own experiment, a forest at one half, raises few false alarms without them.
    is_the_papers = cutoff.by_predict and type(estimator) is RandomForestClassifier
    needs_level_errors = not is_the_papers and "blind" not in fixed
    return Comparison(
        rates=_by_group(rates),
        discrimination=_by_criterion(measures, "value"),
        noise_floors=_by_criterion(measures, "noise_floor"),
        changes=_by_group(changes),
        notes=_notes(measures, runs),
        settings=settings,
        predictions=predictions,
        level_errors=level_errors(tested_people, criteria) if needs_level_errors else None,
        _held_out=tested_people,
    )
