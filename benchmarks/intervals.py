"""How often the intervals of `compare_policies` hold the truth, and how wide they are.

python make.py intervals [--runs N] [--first-seed N] [CASE or WORLD...]

In a case, the truth is what each policy's fitted estimator achieves on many new people. In a world
of `benchmarks/worlds.py`, it is the price between the best rules that know people's true chances.
"""

import argparse
import warnings
from dataclasses import dataclass, field
from unittest.mock import patch

import numpy as np
import pandas as pd
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression

import fairnotes as fn
from benchmarks import worlds
from benchmarks.policies import judged, world
from fairnotes._base.errors import GoalWarning
from fairnotes._base.workers import run_all

N_NEW_PEOPLE = 30_000  # or four times the table, if that is more


@dataclass(frozen=True)
class Case:
    rows: int = 1000
    n_groups: int = 2
    has_weights: bool = False
    asked: dict = field(default_factory=dict)  # arguments of `compare_policies`


CASES = {
    "all policies": Case(asked={"policies": ["use", "split", "hide"]}),
    "equalized odds": Case(asked={"criterion": "equalized_odds"}),
    "ratio, costs and drop": Case(
        asked={"min_ratio": 0.8, "costs": (2, 1), "policies": ["drop"]}
    ),
    "no lottery": Case(asked={"lottery": False}),
    "survey": Case(has_weights=True),
    "logistic": Case(asked={"estimator": LogisticRegression()}),
    "forest": Case(asked={"estimator": RandomForestClassifier(20, min_samples_leaf=3)}),
    "five groups": Case(2500, n_groups=5),
    "large": Case(15_000),
}
WORLDS = [name for name, found in worlds.WORLDS.items() if found.shift and name != "refused"]


def compared(*data, **asked):
    """Return a comparison without its frontier, which takes time and has no interval."""
    with patch("fairnotes.studies._policies._frontier"):
        return fn.compare_policies(*data, **{"policies": []} | asked)


def held(name, policy, truth, low, high):
    return {
        (name, policy, "held"): low <= truth <= high,
        (name, policy, "reach"): (high - low) / 2,
    }


def survey(case, seed):
    """Return a sample that reaches some people far more often, and the weights that undo it."""
    X, y, _ = world(3 * case.rows, seed, pull=1.5)
    reached = (0.15 + 0.25 * y) * np.where(X["d"] > 0, 2, 0.6)
    taken = np.random.default_rng([seed, 1]).uniform(size=len(y)) < reached
    rounded = X[taken].round(1)  # with weights, trees are slow to bin many distinct values
    return rounded, y[taken], 1 / reached[taken]


def case_run(name, seed):
    case = CASES[name]
    if case.has_weights:
        X, y, weights = survey(case, seed)
    else:
        X, y, _ = world(case.rows, seed, pull=1.5, n_groups=case.n_groups)
        weights = None
    n_new = max(N_NEW_PEOPLE, 4 * case.rows)
    new, _, chance = world(n_new, 10**6 + seed, pull=1.5, n_groups=case.n_groups)
    result = compared(
        X, y, sensitive="s", sample_weight=weights, random_state=seed, **case.asked
    )
    false_positive, false_negative = case.asked.get("costs", (1, 1))
    found = {}
    costs = {}
    for policy, row in result.summary.iterrows():
        with warnings.catch_warnings(action="ignore", category=GoalWarning):
            decided = result.fit(policy).predict(new)
        errors = (
            false_positive * decided * (1 - chance) + false_negative * (1 - decided) * chance
        )
        costs[policy] = errors.mean()
        rates = pd.Series(decided).groupby(new["s"]).mean()
        truths = {
            "cost": costs[policy],
            "gap": judged(chance, decided, new["s"], result.settings["criterion"])[1],
        }
        if rates.max() > 0:  # else there is no ratio
            truths["impact_ratio"] = rates.min() / rates.max()
        if policy != "ignore":
            truths["extra_cost"] = costs[policy] - costs["ignore"]
        for column, truth in truths.items():
            found |= held(column, policy, truth, row[f"{column}_low"], row[f"{column}_high"])
        first = result.by_group.set_index(["policy", "group"]).loc[policy, 0]
        ends = first["selection_rate_low"], first["selection_rate_high"]
        found |= held("selection_rate", policy, rates[0], *ends)
    price = costs["fair_blind"] - costs["fair_aware"]
    return found | held("price", "both rules", price, result.price.low, result.price.high)


def world_run(name, seed):
    made_up = worlds.WORLDS[name]
    options = {} if made_up.system else {"decisions": None}
    price = compared(made_up.draw(seed), random_state=seed, **options).price
    return {
        ("price", "both rules", "held"): worlds.is_covered(price, worlds.truth(made_up)),
        ("price", "both rules", "reach"): (price.high - price.low) / 2,
    }


def runs_of(name, seeds, n_jobs=-1):
    """Return a row for each seed, and a column for each interval's "held" and "reach"."""
    run = case_run if name in CASES else world_run
    rows = run_all(run, [(name, seed) for seed in seeds], n_jobs=n_jobs, label=name)
    table = pd.DataFrame(rows).astype(float)
    return table.set_axis(pd.MultiIndex.from_tuples(table.columns), axis=1)


def main():
    parser = argparse.ArgumentParser(prog="python make.py intervals", description=__doc__)
    parser.add_argument("names", nargs="*", default=[*WORLDS, *CASES])
    parser.add_argument("--runs", type=int, default=100)
    parser.add_argument("--first-seed", type=int, default=4000)
    asked = parser.parse_args()
    for name in asked.names:
        seeds = range(asked.first_seed, asked.first_seed + asked.runs)
        means = 100 * runs_of(name, seeds).mean().unstack(2).unstack(1)
        print(f"{name}, {asked.runs} runs: the share held, and the half-width in points")
        print(means.round(1).to_string(na_rep=""), flush=True)


if __name__ == "__main__":
    from benchmarks import intervals  # so that the workers can import the functions

    intervals.main()
