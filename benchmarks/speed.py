"""Time fairnotes beside its peers: `python make.py bench`.

Both sides get the same data and one thread, in this one process. Work that takes under ten
seconds is timed several times, and the median counts.
"""

import argparse
import time
import warnings
from functools import cache

import numpy as np
import pandas as pd
from scipy import stats
from sklearn.base import clone
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from threadpoolctl import threadpool_limits

import fairnotes as fn
from fairnotes.comparison import held_out
from fairnotes.learner import DefaultLearner, small_trees
from fairnotes.prototypes import Block, Objective


def timed(work, budget=10.0, most=9):
    times = []
    while len(times) < most and sum(times) < budget:
        start = time.perf_counter()
        result = work()
        times.append(time.perf_counter() - start)
    return float(np.median(times)), result


@cache
def bits(name):
    """A dataset's 0/1 features, outcomes and 0/1 groups, and a mask of its test rows."""
    data = fn.load_dataset(name)
    y, s = data.y.to_numpy(), data.X[data.sensitive].factorize()[0]
    test = data.holdout
    test = held_out(y, s, 0.3, np.random.default_rng(0)) if test is None else test.to_numpy()
    features = data.X.drop(columns=data.sensitive)
    return (
        fn.TableEncoder(numeric="binary").fit(features[~test]).transform(features),
        y,
        s,
        test,
    )


def quality(name, decided):
    _, y, s, test = bits(name)
    accuracy = np.mean(decided == y[test])
    gap = fn.discrimination(y[test], np.asarray(decided), sensitive_features=s[test])
    constant = ", one label" * (len(set(decided)) == 1)
    return f"accuracy {accuracy:.3f}, gap {gap:.3f}, delta {accuracy - gap:.3f}{constant}"


# Each case yields our side and then the peer's: the work to time, and its result in words.


def our_lfr(name):
    X, y, s, test = bits(name)
    X = X.assign(s=s)
    model, train = fn.LFRClassifier(sensitive="s", random_state=0), X[~test]
    return lambda: model.fit(train, y[~test]), lambda fit: quality(name, fit.predict(X[test]))


def lfr_adult():
    yield our_lfr("adult-complete")
    import torch
    from aif360.sklearn.preprocessing import LearnedFairRepresentations

    torch.set_num_threads(1)
    X, y, s, test = bits("adult-complete")
    X = X.assign(s=s).set_index("s")
    model = LearnedFairRepresentations("s", n_prototypes=10, fairness_weight=10, random_state=0)
    yield (
        lambda: model.fit(X[~test], y[~test]),
        lambda fit: quality("adult-complete", fit.predict(X[test])),
    )


def lfr_german():
    yield our_lfr("german")
    from fairlearn.preprocessing import PrototypeRepresentationLearner

    X, y, s, test = bits("german")
    model = PrototypeRepresentationLearner(10, reconstruct_weight=0.01, random_state=0)
    yield (
        lambda: model.fit(X[~test], y[~test], sensitive_features=s[~test]),
        lambda fit: quality("german", fit.predict(X[test])),
    )


def decisions():
    X, y, s, test = bits("adult-complete")
    decided = fn.PrejudiceRemover().fit(X[~test], y[~test]).predict(X[test])
    return X[test], y[test], decided, s[test]


def audit():
    _, y, decided, s = decisions()
    words = "recall of the first group from {:.3f} to {:.3f}".format
    yield (
        lambda: fn.audit(y, decided, sensitive_features=s, n_resamples=200, random_state=0),
        lambda found: words(*found.rates.query("rate == 'recall'").iloc[0][["low", "high"]]),
    )
    from fairlearn import metrics
    from sklearn.metrics import accuracy_score, precision_score

    rates = {
        "selection_rate": metrics.selection_rate,
        "accuracy": accuracy_score,
        "precision": precision_score,
        "recall": metrics.true_positive_rate,
        "false_positive_rate": metrics.false_positive_rate,
    }
    options = {"n_boot": 200, "ci_quantiles": [0.025, 0.975], "random_state": 0}
    yield (
        lambda: metrics.MetricFrame(
            metrics=rates, y_true=y, y_pred=decided, sensitive_features=s, **options
        ),
        lambda found: words(*(end["recall"].iloc[0] for end in found.by_group_ci)),
    )


def consistency():
    X, _, decided, _ = decisions()
    yield lambda: fn.consistency(X, decided), "{:.4f}".format
    from aif360.sklearn.metrics import consistency_score

    yield (
        lambda: consistency_score(X, decided),
        "{:.4f}, counting oneself as a neighbour".format,
    )


def n2():
    X, y = (part[:5000] for part in bits("adult-complete")[:2])
    yield lambda: fn.n2(X, y), "{:.4f}".format
    import problexity

    yield (
        lambda: problexity.classification.n2(X.to_numpy(), y),
        lambda r: f"{r / (1 - r):.4f} as a ratio, to the second-nearest enemy",
    )


def ks_test():
    adult = fn.load_dataset("adult")
    found = fn.ks_test(adult.X, adult.y, sensitive="sex", random_state=0)

    def words(pvalues):
        return (
            f"{(np.array(pvalues) <= 0.05).sum()} of {len(pvalues)} p-values are at most 0.05"
        )

    yield (
        lambda: fn.ks_test(adult.X, adult.y, sensitive="sex", random_state=0).table["pvalue"],
        words,
    )

    def one(row):
        column = adult.X[row.feature][adult.y == row.label]
        codes, values = column.factorize(sort=True)
        women, numeric = adult.X["sex"][column.index] == "Female", column.dtype.kind in "if"

        def distance(a, b):  # the same statistic, and far quicker than ks_2samp's
            a, b = (np.bincount(side, minlength=len(values)) / len(side) for side in (a, b))
            return np.abs(np.cumsum(a - b)).max() if numeric else np.abs(a - b).sum() / 2

        options = {"n_resamples": found.settings["n_resamples"], "batch": 100, "rng": 0}
        samples = codes[women], codes[~women]
        return stats.permutation_test(
            samples, distance, alternative="greater", **options
        ).pvalue

    yield lambda: [one(row) for row in found.table.itertuples()], words


def compare_models(n_repeats=10):
    adult = fn.load_dataset("adult")
    options = {"sensitive": "sex", "n_repeats": n_repeats, "random_state": 0, "n_jobs": 2}
    words = "blind accuracy {:.3f}".format
    yield (
        lambda: fn.compare_models(adult.X, adult.y, **options),
        lambda found: words(found.summary().query("measure == 'accuracy'")["mean"].iloc[0]),
    )

    def loop():
        features, y = adult.X.drop(columns="sex"), adult.y.to_numpy()
        s, accuracies = adult.X["sex"].factorize()[0], []
        for seed in range(n_repeats):
            test = held_out(y, s, 0.3, np.random.default_rng(seed))
            X = fn.TableEncoder().fit(features[~test]).transform(features).to_numpy()
            all_, aware = np.ones(len(y), dtype=bool), np.column_stack([X, s])
            # Blind, blind again as the control, aware, and one forest for each group.
            for points, rows in [(X, all_), (X, all_), (aware, all_), (X, s == 0), (X, s == 1)]:
                forest = RandomForestClassifier().fit(points[rows & ~test], y[rows & ~test])
                accuracies.append(forest.score(points[rows & test], y[rows & test]))
        return np.mean(accuracies[::5])

    yield loop, words


def blind_rule():
    """The same boosted trees on both sides. Ours is held to the gap that the peer ends at."""
    from fairlearn.reductions import DemographicParity, ExponentiatedGradient

    from benchmarks.policies import encoded, judged

    X, y = encoded("adult")
    test = held_out(y.to_numpy(), X["s"].to_numpy(), 0.3, np.random.default_rng(0))
    features, trees = X.drop(columns="s"), small_trees((~test).sum(), 0)

    def words(decided):
        return "accuracy {:.4f}, gap {:.4f}".format(*judged(y[test], decided, X["s"][test]))

    ours = fn.FairThresholdClassifier(
        trees, sensitive="s", aware=False, max_gap=0.02, random_state=0
    )
    theirs = ExponentiatedGradient(trees, DemographicParity(difference_bound=0.01))

    def both(fit):
        decided = fit.predict(features[test], random_state=0)
        ours.set_params(max_gap=judged(y[test], decided, X["s"][test])[1])
        same = ours.fit(X[~test], y[~test]).predict(features[test])
        return f"{words(decided)}; ours at that gap: {words(same)}"

    yield lambda: ours.fit(X[~test], y[~test]), lambda fit: words(fit.predict(features[test]))
    yield (
        lambda: clone(theirs).fit(features[~test], y[~test], sensitive_features=X["s"][~test]),
        both,
    )


def five_cutoffs():
    """Adult's five races and one model's scores. Each side reads them through that model."""
    adult = fn.load_dataset("adult-complete")
    test, features = adult.holdout.to_numpy(), adult.X.drop(columns="race")
    scores = DefaultLearner().fit(features[~test], adult.y[~test]).predict_proba(features[test])
    y, race = adult.y[test].to_numpy(), adult.X["race"][test].to_numpy(dtype=object)
    odds = np.log(scores[:, 1:] / scores[:, :1])
    model, table = (
        LogisticRegression().fit(odds, y),
        pd.DataFrame({"odds": odds[:, 0], "race": race}),
    )

    def words(decided):
        gap = fn.discrimination(y, np.asarray(decided, dtype=int), sensitive_features=race)
        return f"accuracy {np.mean(decided == y):.4f}, gap {gap:.4f}"

    ours = fn.FairThresholdClassifier(model, sensitive="race", cv="prefit", random_state=0)
    yield lambda: ours.fit(table, y), lambda fit: words(fit.predict(table))
    from oxonfair import DataDict, FairPredictor
    from oxonfair import group_metrics as metrics

    def search():
        theirs = FairPredictor(model, DataDict(y, odds, race))
        theirs.fit(metrics.accuracy, metrics.pos_pred_rate.max_diff, 0.02)
        return theirs

    yield search, lambda fit: words(np.asarray(fit.predict(DataDict(y, odds, race))))


def one_pass():
    """One loss and gradient on Adult, as a multiple of its two matrix products."""
    X, y, s, test = bits("adult-complete")
    X, y, s, rng = X[~test].to_numpy(), y[~test], s[~test], np.random.default_rng(0)
    blocks = [Block.of(X[s == g], y[s == g], len(X), np.float32) for g in (0, 1)]
    objective, V = Objective(blocks, 0.01, 1, 1), rng.uniform(size=(10, X.shape[1]))
    w, alphas, both = rng.uniform(size=10), np.ones((2, X.shape[1])), np.float32([*V, *V])
    whole, bare = np.median(
        [
            [
                timed(lambda: objective(V, w, alphas))[0],
                timed(lambda: [(both @ b.X.T) @ b.X for b in blocks])[0],
            ]
            for _ in range(30)
        ],
        axis=0,
    )
    print(f"one_pass: {whole / bare:.2f} times its products (target 1.5 or less)")
    print(f"  {1000 * whole:.2f} ms, of which the bare products take {1000 * bare:.2f} ms")


TARGETS = {
    lfr_adult: 40,
    lfr_german: 200,
    audit: 1000,
    consistency: 20,
    n2: 40,
    ks_test: 30,
    compare_models: 1.7,
    blind_rule: 2,
    five_cutoffs: 20,
}


def race(case, alone):
    seconds, lines = [], []
    for side, (work, words) in zip(["fairnotes", "the peer"], case(), strict=True):
        with threadpool_limits(1):
            took, result = timed(work)
        seconds.append(took)
        lines.append(f"  {side:10}{took:9.3f} s   {words(result)}")
        if alone:
            break
    ratio = seconds[-1] / seconds[0]
    met = "met" if ratio >= TARGETS[case] else "MISSED"
    verdict = "" if alone else f"{ratio:,.1f} times as fast (target {TARGETS[case]:,}: {met})"
    print(f"{case.__name__}: {verdict}", *lines, sep="\n", flush=True)


def main():
    cases = {case.__name__: case for case in [*TARGETS, one_pass]}
    parser = argparse.ArgumentParser(prog="python make.py bench", description=__doc__)
    parser.add_argument("cases", nargs="*", default=list(cases), help=", ".join(cases))
    parser.add_argument("--alone", action="store_true", help="leave the peers out")
    args = parser.parse_args()
    warnings.simplefilter("ignore")  # the peers warn of their own deprecations
    for case in map(cases.__getitem__, args.cases):
        with threadpool_limits(1):
            race(case, args.alone) if case in TARGETS else case()


if __name__ == "__main__":
    main()
