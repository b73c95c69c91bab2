"""The rules that close a gap, beside Fairlearn's; and the attribute's effect, in known worlds.

python make.py policies [peers] [ratio] [drop] [effect] [random]
"""

import sys
import time
import warnings

import numpy as np
import pandas as pd
from fairlearn.postprocessing import ThresholdOptimizer
from fairlearn.reductions import DemographicParity, ExponentiatedGradient
from scipy.special import expit, softmax
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import train_test_split

import fairnotes as fn
from fairnotes._base.workers import run_all
from fairnotes.groups import find_groups
from fairnotes.learner import DefaultLearner, small_trees
from fairnotes.metrics import accuracy_of, count_table, measure

LEARNERS = {
    "boosting": small_trees,
    "logistic": lambda n, seed: LogisticRegression(max_iter=1000),
    "forest": lambda n, seed: RandomForestClassifier(50, min_samples_leaf=3, random_state=seed),
}


def judged(y, chances, s, criterion="independence"):
    """Accuracy and gap. Both `y` and `chances` may be probabilities."""
    y, chances, groups = np.asarray(y, float), np.asarray(chances, float), find_groups(s)
    ones = np.ones(len(y), dtype=np.intp)
    counts = count_table(ones, chances, groups, y) + count_table(
        0 * ones, chances, groups, 1 - y
    )
    return accuracy_of(counts), measure(counts, criterion)


def encoded(name):
    data = fn.load_dataset(name)
    X = fn.TableEncoder(sensitive=data.sensitive).fit_transform(data.X)
    X = X.set_axis(
        ["s" if one == data.sensitive else f"x{j}" for j, one in enumerate(X)], axis=1
    )
    return X.assign(s=pd.factorize(X["s"])[0]), data.y


def aware_run(name, learner, criterion, seed):
    """One model's scores, cut by both on a second part of the rows, and judged on a third."""
    X, y = encoded(name)
    rest, test = train_test_split(X.index, test_size=0.3, random_state=seed)
    train, tune = train_test_split(rest, test_size=0.4, random_state=seed)
    model = LEARNERS[learner](len(train), seed).fit(X.loc[train], y[train])
    constraint = {"independence": "demographic_parity"}.get(criterion, criterion)
    theirs = ThresholdOptimizer(
        estimator=model, constraints=constraint, prefit=True, predict_method="predict_proba"
    ).fit(X.loc[tune], y[tune], sensitive_features=X["s"][tune])
    decided = {
        "Fairlearn": theirs.predict(
            X.loc[test], sensitive_features=X["s"][test], random_state=seed
        )
    }
    for gap in (0.0, 0.02):
        options = {"criterion": criterion, "max_gap": gap, "cv": "prefit", "random_state": seed}
        ours = fn.FairThresholdClassifier(model, sensitive="s", **options)
        decided[f"ours at {gap:g}"] = ours.fit(X.loc[tune], y[tune]).predict(X.loc[test])
    return _scores(y[test], decided, X["s"][test], criterion)


def blind_run(name, learner, seed):
    """Fairlearn's reduction, and our rule held to the gap that the reduction ends at."""
    X, y = encoded(name)
    train, test = train_test_split(X.index, test_size=0.3, random_state=seed)
    features, model = X.drop(columns="s"), LEARNERS[learner](len(train), seed)
    theirs = ExponentiatedGradient(model, DemographicParity(difference_bound=0.01))
    theirs.fit(features.loc[train], y[train], sensitive_features=X["s"][train])
    decided = {"Fairlearn": theirs.predict(features.loc[test], random_state=seed)}
    reached = judged(y[test], decided["Fairlearn"], X["s"][test])[1]
    for label, gap in [("ours at 0.02", 0.02), ("ours at its gap", reached), ("ours at 0", 0)]:
        options = {"aware": False, "max_gap": gap, "random_state": seed}
        ours = fn.FairThresholdClassifier(model, sensitive="s", **options)
        decided[label] = ours.fit(X.loc[train], y[train]).predict(features.loc[test])
    decided["constant"] = np.full(len(test), y[train].mean() > 0.5)
    return _scores(y[test], decided, X["s"][test], "independence")


def ratio_run(name, learner, seed):
    """Fairlearn's reduction with a bound on the ratio, and our blind rule at the ratio it gets.

    Fairlearn bounds each group's rate against everyone's, so its ratio between groups is not the
    one that it was given. The label 1 is the favourable decision for both.
    """
    X, y = encoded(name)
    y = y if fn.load_dataset(name).favourable else 1 - y
    train, test = train_test_split(X.index, test_size=0.3, random_state=seed)
    features, model, found = X.drop(columns="s"), LEARNERS[learner](len(train), seed), {}

    def note(who, chances, start):
        rates = pd.Series(chances).groupby(X["s"][test].to_numpy()).mean()
        found[who, "seconds"] = time.process_time() - start
        found[who, "accuracy"] = judged(y[test], chances, X["s"][test])[0]
        found[who, "ratio"] = rates.min() / rates.max()

    start, bound = (
        time.process_time(),
        DemographicParity(ratio_bound=0.9, ratio_bound_slack=0.0),
    )
    theirs = ExponentiatedGradient(model, bound)
    theirs.fit(features.loc[train], y[train], sensitive_features=X["s"][train])
    note("Fairlearn", theirs.predict(features.loc[test], random_state=seed), start)
    start, options = (
        time.process_time(),
        {"sensitive": "s", "aware": False, "random_state": seed},
    )
    ours = fn.FairThresholdClassifier(model, min_ratio=found["Fairlearn", "ratio"], **options)
    note("ours", ours.fit(X.loc[train], y[train]).predict(features.loc[test]), start)
    return found


def drop_run(name, seed):
    """The seconds that a comparison takes without the policy "drop", and with it."""
    data, found = fn.load_dataset(name), {}
    others = ["use", "split", "hide", "constant"]
    for label, names in {"without": others, "with": [*others, "drop"]}.items():
        start = time.process_time()
        fn.compare_policies(data, min_ratio=0.8, policies=names, random_state=seed)
        found[label] = time.process_time() - start
    return found


def _scores(y, decided, s, criterion):
    return {
        (who, what): value
        for who, given in decided.items()
        for what, value in zip(["accuracy", "gap"], judged(y, given, s, criterion), strict=True)
    }


def world(n, seed, *, n_groups=2, pull=1.0, bent=False, effect=0.0):
    """Made-up people, and each one's true chance of the outcome.

    Two columns drive both the outcome and the group: the latter with the strength `pull`. The
    last group's chance is higher by `effect`, whatever its columns.
    """
    rng = np.random.default_rng(seed)
    x = rng.normal(size=(n, 5))
    both = x[:, 0] + 0.6 * x[:, 1]
    if bent:
        both = 1.5 * np.sin(2 * x[:, 0]) + x[:, 1] * (x[:, 2] > 0)
    leaning = np.outer(pull * both, np.arange(n_groups) / (n_groups - 1))
    shares = softmax(leaning + np.linspace(0.7, 0, n_groups), axis=1)
    s = (rng.uniform(size=(n, 1)) > shares.cumsum(axis=1)).sum(axis=1)
    chance = 0.05 + 0.8 * expit(1.5 * both + x[:, 3]) + effect * (s == n_groups - 1)
    X = pd.DataFrame(x, columns=list("abcde")).assign(s=s)
    return X, (rng.uniform(size=n) < chance).astype(int), chance


WORLDS = {
    "1,000 rows, the columns nearly give the group away": (1000, {"pull": 4}),
    "The same, along curves": (1000, {"pull": 4, "bent": True}),
    "The same, with 10,000 rows": (10_000, {"pull": 4, "bent": True}),
    "2,500 rows, five groups": (2500, {"n_groups": 5, "pull": 2}),
    "30,000 rows": (30_000, {"pull": 2}),
}


def effect_run(case, seed):
    """Whether an effect is claimed where there is none, and whether one of 10 points is covered."""
    n, options = WORLDS[case]
    null, real = (
        fn.attribute_effect(
            *world(n, seed, effect=effect, **options)[:2],
            sensitive="s",
            reference=0,
            random_state=seed,
        )
        for effect in (0, 0.1)
    )
    last = real.table.iloc[-1]
    return {"false alarm": null.pvalue <= 0.05, "covered": last["low"] <= 0.1 <= last["high"]}


def blind_outcomes_run(name, seed):
    """A real table's columns and groups, with outcomes that a blind model deals out."""
    data, rng = fn.load_dataset(name), np.random.default_rng(seed)
    features = data.X.drop(columns=data.sensitive)
    chance = DefaultLearner().fit(features, data.y).predict_proba(features)[:, 1]
    rows = rng.permutation(len(chance))[:8000]
    y = rng.uniform(size=len(rows)) < chance[rows]
    found = fn.attribute_effect(
        data.X.iloc[rows], y, sensitive=data.sensitive, random_state=seed
    )
    return {"false alarm": found.pvalue <= 0.05}


def random_run(name, n, seed):
    """A real table whose groups are dealt at random."""
    data, rng = fn.load_dataset(name), np.random.default_rng(seed)
    data = data.take(rng.permutation(len(data.y))[:n])
    X = data.X.assign(**{data.sensitive: rng.permutation(data.X[data.sensitive].to_numpy())})
    options = {"sensitive": data.sensitive, "random_state": seed}
    found = fn.compare_policies(X, data.y, policies=[], **options)
    return {
        "effect claimed": fn.attribute_effect(X, data.y, **options).pvalue <= 0.05,
        "price claimed": found.price.verdict == "detected",
        "blind rule's change": found.summary["change"]["fair_blind"],
    }


def _quietly(run, *arguments):
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", FutureWarning)  # Fairlearn's, about pandas
        return run(*arguments)


def mean(run, *case, runs, n_jobs=-1):
    """The mean of a case over the seeds 0 to `runs` - 1."""
    tasks = [(run, *case, seed) for seed in range(runs)]
    return pd.DataFrame(run_all(_quietly, tasks, n_jobs=n_jobs, label=run.__name__)).mean()


PARTS = {
    "peers": [
        *(
            (aware_run, (name, learner, criterion), 10)
            for name, learner in [
                ("adult", "boosting"),
                ("compas", "boosting"),
                ("compas", "forest"),
            ]
            for criterion in ["independence", "equalized_odds"]
        ),
        (blind_run, ("compas", "logistic"), 10),
        (blind_run, ("compas", "boosting"), 10),
        (blind_run, ("compas", "forest"), 5),
        (blind_run, ("adult", "boosting"), 3),
    ],
    "ratio": [
        (ratio_run, ("compas", "logistic"), 10),
        (ratio_run, ("compas", "boosting"), 10),
        (ratio_run, ("adult", "boosting"), 4),
    ],
    "drop": [(drop_run, ("adult",), 2)],
    "effect": [
        *zip([effect_run] * 5, zip(WORLDS), [100, 60, 30, 30, 20], strict=True),
        (blind_outcomes_run, ("compas",), 100),
        (blind_outcomes_run, ("adult",), 40),
    ],
    "random": [(random_run, ("compas", 1000), 100), (random_run, ("compas", 6172), 40)],
}


def main(parts):
    for part in parts or PARTS:
        for run, case, runs in PARTS[part]:
            found = mean(run, *case, runs=runs)
            print(
                f"{run.__name__}{case}, {runs} runs",
                found.round(4).to_string(),
                sep="\n",
                flush=True,
            )


if __name__ == "__main__":
    from benchmarks import policies  # so that the workers can import the functions

    policies.main(sys.argv[1:])
