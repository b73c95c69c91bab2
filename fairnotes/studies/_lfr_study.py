"""Zemel et al.'s experiment: LFR and its baselines, with every setting on every split."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import clone
from sklearn.model_selection import ParameterGrid

from .._base.checks import check_choice, check_whole
from .._base.datasets import takes_dataset
from .._base.frames import as_table
from .._base.seeds import Seed, generator, seeds
from .._base.splits import Split, check_present, publishers_rows
from .._base.types import Ints, Sensitive
from .._base.user_models import (
    check_classifier,
    check_label_is_settled,
    free_name,
    knows_groups,
    plain_names,
    reads_tables,
)
from ..encoding import TableEncoder
from ..groups import Groups, prepare
from ..neighbours import Neighbours
from ..study import METHODS, sampling_errors, three_measures, three_way_split
from ._engine import Entry, Predictions, run_experiment
from ._lfr_results import Study


def _about(model: Any) -> dict[str, Any]:
    """What a fitted candidate says of itself."""
    last = model[-1] if hasattr(model, "steps") else model
    # Boosting also has a `max_iter`, but it is meant to reach it.
    limit = getattr(last, "max_iter", None)
    if limit is None or limit < 0 or hasattr(last, "staged_predict"):
        limit = np.inf
    in_time = np.all(np.asarray(getattr(last, "n_iter_", 0)) < limit)
    return {
        "n_prototypes": getattr(model, "n_prototypes", np.nan),
        "converged": bool(getattr(last, "_converged", in_time)),
    }


def _row(
    given: Predictions, y: Ints, groups: Groups, roles: list[Any], neighbours: Neighbours
) -> dict[str, Any]:
    """One candidate's scores on the validation and the test rows."""
    (_, validation, test), decided = roles, given.decisions
    row = {"n_prototypes": given.detail["n_prototypes"]}
    row |= {"constant": bool(np.ptp(decided[validation]) == 0), **given.detail}
    checked = three_measures(y[validation], decided[validation], groups.take(validation))
    row |= {f"validation_{name}": value for name, value in checked.items()}
    readings: dict[str, Any] = {"": decided, "soft_": given.scores}
    for prefix, values in readings.items():
        tested = three_measures(y[test], values[test], groups.take(test))
        tested["consistency"] = neighbours.consistency(values)
        row |= {prefix + name: value for name, value in tested.items()}
    return row | sampling_errors(y[test], decided[test], groups.codes[test])


def _method(name: Any, asked: Any) -> tuple[Any, Any]:
    """The estimator and the grid that one item of `methods` stands for."""
    own = asked if isinstance(asked, tuple) and hasattr(asked[0], "fit") else (asked, {})
    if not hasattr(own[0], "fit"):
        check_choice("methods", name, METHODS)
        return METHODS[name].estimator, METHODS[name].grid if asked is None else asked
    if not isinstance(name, str) or name in METHODS:
        raise ValueError(f"A method of your own needs a text name of its own, not {name!r}.")
    check_classifier(f"The method {name!r}", own[0])
    return own[0], own[1]


def _candidates(methods: Any, n_prototypes: Any) -> list[tuple[str, str, Any]]:
    """Each method in each setting: its name, the setting in words, and the estimator."""
    if not isinstance(methods, Mapping):
        names = (
            METHODS if methods is None else [methods] if isinstance(methods, str) else methods
        )
        if any(hasattr(name, "fit") for name in names):
            raise ValueError("Give your estimators names, as in methods={'mine': estimator}.")
        methods = dict.fromkeys(names)
    found = []
    for name, asked in {"constant": None, **methods}.items():
        estimator, grid = _method(name, asked)
        sweep = name == "lfr" and n_prototypes is not None
        sizes = [{"n_prototypes": k} for k in np.ravel(n_prototypes).tolist()] if sweep else []
        for params in (one | size for one in ParameterGrid(grid) for size in sizes or [{}]):
            setting = ", ".join(f"{key}={value}" for key, value in params.items())
            found.append((name, setting, clone(estimator).set_params(**params)))
    return found


def _entries(
    candidates: list[tuple[str, str, Any]], X: pd.DataFrame, bits: pd.DataFrame, groups: Groups
) -> dict[int, Entry]:
    """Each candidate with the table that it reads."""
    column, entries = free_name("group", bits), {}
    numbers, grouped = bits.astype(float), bits.assign(**{column: pd.Categorical(groups.codes)})
    for place, (_, _, model) in enumerate(candidates):
        if knows_groups(model) or reads_tables(model):
            entries[place] = Entry(model, X)
        elif "sensitive" in model.get_params():
            entries[place] = Entry(clone(model).set_params(sensitive=column), grouped)
        else:
            entries[place] = Entry(model, numbers)
    return entries


@takes_dataset
def lfr_study(
    X: Any,
    y: Any,
    *,
    sensitive: Sensitive,
    methods: Sequence[str] | Mapping[str, Any] | None = None,
    holdout: Any = None,
    n_repeats: int = 5,
    n_prototypes: int | Sequence[int] | None = None,
    random_state: Seed = None,
    n_jobs: int | None = None,
) -> Study:
    """Compare LFR with its baselines, by the protocol of Zemel et al., section 4.

    Parameters
    ----------
    X, y, sensitive, random_state, n_jobs
        As in `compare_models`. No score here depends on which label is positive.
    methods : list or mapping, optional
        Any of "lr", "fnb", "rlr" and "lfr"; all by default. "constant" is always included. A
        mapping gives each method a grid of its estimator's parameters, as ``GridSearchCV`` takes
        them, or None for the paper's grid. Under any other name it takes a classifier of your
        own, or a pair of one and its grid. That gets the same bits as the others, with the group
        if it has a ``sensitive`` parameter. If you set that parameter, or it picks columns by
        name, it gets all of `X` as it is. Its decisions are those of its ``predict``.
    holdout : array-like of bool, optional
        The publisher's test rows. Without them, each split draws its own.
    n_repeats : int
        The number of splits.
    n_prototypes : int or list of int, optional
        Try LFR's grid with each of these, for `Study.sweep`. The paper tries 10, 20 and 30.

    Returns
    -------
    Study

    Examples
    --------
    >>> import fairnotes as fn
    >>> german = fn.load_dataset("german")
    >>> study = fn.lfr_study(german.X, german.y, sensitive="age", methods=["fnb"], random_state=0)
    >>> study.selected().index.tolist()
    ['constant', 'fnb']
    """
    check_whole("n_repeats", n_repeats, least=1)
    features, labels, groups = prepare(X, y, sensitive, symmetric=True)
    holdout, candidates = publishers_rows(X, holdout), _candidates(methods, n_prototypes)
    for _, _, estimator in candidates:
        check_label_is_settled(estimator, y)
    rows = []
    for run, seed in enumerate(seeds(random_state, n_repeats)):
        roles = three_way_split(labels, groups.codes, holdout, generator(seed))
        for role, mask in zip(["training", "validation", "test"], roles, strict=True):
            check_present(groups, mask, role)
        encoder = TableEncoder(numeric="binary").set_output(transform="default")
        bits = encoder.fit(features[roles[0]]).transform(features)
        bits = bits.astype(np.uint8).set_axis(plain_names(bits.columns.tolist()), axis=1)
        neighbours = Neighbours.find(bits.to_numpy(), 5, np.flatnonzero(roles[2]))
        everyone = np.ones(
            len(labels), dtype=bool
        )  # consistency needs the neighbours' decisions
        [found] = run_experiment(
            _entries(candidates, as_table(X), bits, groups),
            labels,
            [Split(roles[0], everyone, seed)],
            inspect=_about,
            quiet=True,
            n_jobs=n_jobs,
            label=f"Split {run + 1} of {n_repeats}",
        )
        for (method, setting, _), given in zip(candidates, found.values(), strict=True):
            row = {"run": run, "method": method, "setting": setting}
            rows.append(row | _row(given, labels, groups, roles, neighbours))
    sizes = dict(
        zip(["n_train", "n_validation", "n_test"], map(int, map(np.sum, roles)), strict=True)
    )
    return Study(
        pd.DataFrame(rows), {"n_repeats": n_repeats, "holdout": holdout is not None, **sizes}
    )
