"""Coverage, false alarms and power of `calibration` and `benefit`: `python make.py benefit`.

The truth is what the very models of a comparison do for new people of the same world, whose
chances are known. It is the mean over the comparison's splits.
"""

import argparse
from dataclasses import dataclass

import numpy as np
import pandas as pd
from joblib import Parallel, delayed
from scipy import special
from sklearn.linear_model import LogisticRegression

import fairnotes as fn
from fairnotes._base.fitting import fit_copy
from fairnotes.comparison import TableModel
from fairnotes.learner import DefaultLearner

NEW_PEOPLE = 20_000


@dataclass(frozen=True)
class World:
    """Patients of groups a and b, whose risk rises with their age and their blood pressure."""

    n: int = 3000
    share: float = 0.3  # of group b
    effect: float = 0.0  # of being in it, on the log odds
    base: float = -2.9
    threshold: float = 0.075
    proxy: float = 0.0  # how far apart the groups lie in a third column, in standard deviations
    weighted: bool = False
    n_clusters: int = 0
    trees: bool = False

    def draw(self, n, n_clusters, rng):
        """Return a table, and each person's true chance and cluster."""
        clusters = rng.integers(max(n_clusters, 1), size=n)
        shares = np.full(n, self.share)
        local = np.zeros(n)
        if n_clusters:  # hospitals differ in their patients' groups, and in their risk
            shares = rng.beta(3, 7, n_clusters)[clusters]
            local = rng.normal(0, 0.5, n_clusters)[clusters]
        is_b = rng.random(n) < shares
        age, pressure, noise = rng.normal(size=(3, n))
        X = pd.DataFrame(
            {"age": age, "pressure": pressure, "district": noise + self.proxy * is_b}
        )
        X["group"] = np.where(is_b, "b", "a")
        chances = special.expit(
            self.base + 0.6 * age + 0.4 * pressure + self.effect * is_b + local
        )
        return X, chances, clusters

    def sample(self, rng):
        """Return a table, its outcomes, and any weights and clusters as arguments."""
        X, chances, clusters = self.draw(self.n * (1 + self.weighted), self.n_clusters, rng)
        y = (rng.random(len(X)) < chances).astype(int)
        if not self.weighted:
            return X, y, {"clusters": clusters} if self.n_clusters else {}
        chance_of_being_asked = np.where(X["age"] > 0, 0.8, 0.2)
        asked = rng.random(len(X)) < chance_of_being_asked
        weights = 1 / chance_of_being_asked[asked]
        return X[asked].reset_index(drop=True), y[asked], {"sample_weight": weights}


WORLDS = {
    "no effect": World(),
    "no effect, trees": World(trees=True),
    "no effect, a common outcome": World(base=-0.5, threshold=0.4),
    "an effect": World(effect=1),
    "an effect, trees": World(effect=1, trees=True),
    "an effect, 12,000 people": World(n=12_000, effect=1),
    "a proxy carries it": World(effect=1, proxy=5),
    "rare, no effect": World(base=-4.6, threshold=0.015),
    "rare, an effect": World(base=-4.6, threshold=0.015, effect=1),
    "small group, no effect": World(share=0.03),
    "small group, an effect": World(share=0.03, effect=1),
    "weights, an effect": World(effect=1, weighted=True),
    "30 clusters, no effect": World(n_clusters=30),
    "8 clusters, no effect": World(n_clusters=8),
    "30 clusters, an effect": World(n_clusters=30, effect=1),
}


def truths(world, result, estimator, X, y, weights, rng):
    """Return the blind model's excess and the aware one's gain: for everyone, for a and for b."""
    new, chances, _ = world.draw(NEW_PEOPLE, NEW_PEOPLE * bool(world.n_clusters), rng)
    weight = world.threshold / (1 - world.threshold)
    worth_of_a_yes = chances - weight * (1 - chances)
    runs = []
    for _, tested in result.predictions.query("model == 'blind'").groupby("run"):
        train = ~np.isin(np.arange(len(y)), tested["row"])
        own = None if weights is None else weights[train] / weights.mean()
        scores = {}
        for use in ["blind", "aware"]:
            model = TableModel(estimator, sensitive="group", use=use)
            scores[use] = fit_copy(model, X[train], y[train], own, 0).predict_proba(new)[:, 1]
        change = 1.0 * (scores["aware"] > world.threshold) - (scores["blind"] > world.threshold)
        each = pd.DataFrame(
            {"excess": chances - scores["blind"], "gain": change * worth_of_a_yes}
        )
        runs.append(np.vstack([each.mean(), each.groupby(new["group"]).mean()]))
    return np.mean(runs, axis=0).T


def one_run(world, seed, n_repeats=10):
    """Return a row for each figure of one table, with its truth, its interval and its verdict."""
    rng = np.random.default_rng(seed)
    X, y, design = world.sample(rng)
    estimator = DefaultLearner() if world.trees else LogisticRegression()
    result = fn.compare_models(
        X,
        y,
        sensitive="group",
        estimator=estimator,
        threshold=world.threshold,
        n_repeats=n_repeats,
        random_state=seed,
        **design,
    )
    excess, gain = truths(world, result, estimator, X, y, design.get("sample_weight"), rng)
    calibration = result.calibration().query("model == 'blind'")
    benefit = result.benefit().query("model == 'aware'")
    figures = pd.concat(
        [
            calibration.assign(kind="excess", truth=excess),
            benefit.assign(kind="gain", truth=gain),
        ]
    )
    changes = result.differences()["conclusion"]
    return figures.assign(
        run=seed,
        group=figures["group"].fillna("everyone"),
        covers=figures["truth"].between(figures["low"], figures["high"]),
        detected=figures["verdict"] == "detected",
        any_change=changes.isin(["narrower", "wider", "lower", "higher"]).any(),
    )


def summarised(runs):
    """Return the worst coverage of each kind, and how often each kind is claimed."""
    row = {}
    for kind, rows in runs.groupby("kind"):
        of_b = rows[rows["group"] == "b"]
        row[f"{kind} of b"] = 1000 * of_b["truth"].mean()
        row[f"{kind} covered"] = 100 * rows.groupby("group")["covers"].mean().min()
        row[f"{kind} found in b"] = 100 * of_b["detected"].mean()
    row["any claim"] = 100 * runs.groupby("run")["detected"].any().mean()
    row["any change in differences()"] = 100 * runs["any_change"].mean()
    return row


def main():
    parser = argparse.ArgumentParser(prog="python make.py benefit", description=__doc__)
    parser.add_argument("worlds", nargs="*", default=list(WORLDS), help=", ".join(WORLDS))
    parser.add_argument("--runs", type=int, default=60)
    args = parser.parse_args()
    for name in args.worlds:
        tasks = (delayed(one_run)(WORLDS[name], seed) for seed in range(args.runs))
        row = summarised(pd.concat(Parallel(n_jobs=-1)(tasks)))
        print(name, {key: round(float(value), 1) for key, value in row.items()}, flush=True)


if __name__ == "__main__":
    main()
