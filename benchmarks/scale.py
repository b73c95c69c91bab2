"""Time and memory on large tables: `python make.py scale`.

Each measurement has a process of its own. Memory is the resident size of that process and its
children together, read every 20 milliseconds.
"""

import argparse
import time
from contextlib import suppress
from multiprocessing import get_context

import numpy as np
import pandas as pd
import psutil
from sklearn.ensemble import RandomForestClassifier

import fairnotes as fn

SEEDED = {"sensitive": "sex", "random_state": 0}


def people(n):
    """Adult's rows, drawn again with their numbers shaken so that hardly any two are alike."""
    adult, rng = fn.load_dataset("adult"), np.random.default_rng(0)
    table = adult.X.assign(y=adult.y).sample(n, replace=True, random_state=0, ignore_index=True)
    for name, spread in [("age", 2), ("hours_per_week", 2), ("fnlwgt", 5000)]:
        table[name] += rng.normal(0, spread, n).round().astype(int)
    return table


def lfr():
    return fn.LFRClassifier(**SEEDED)


STAGES = {
    "read_table": lambda X, y: fn.read_table(X.assign(y=y), target="y", sensitive="sex"),
    "audit": lambda X, y: fn.audit(y, y * (X["age"] > 30), sensitive_features=X["sex"]),
    "ks_test": lambda X, y: fn.ks_test(X, y, **SEEDED),
    "multivariate_ks_test": lambda X, y: fn.multivariate_ks_test(X, y, **SEEDED),
    "energy_test": lambda X, y: fn.energy_test(X, y, **SEEDED),
    "n2_test": lambda X, y: fn.n2_test(X, y, **SEEDED),
    "n2, 6 numbers": lambda X, y: fn.n2(X.select_dtypes("number"), y),
    "consistency, 6 numbers": lambda X, y: fn.consistency(X.select_dtypes("number"), y),
    "find_proxies": lambda X, y: fn.find_proxies(X, **SEEDED),
    "compare_models, 2 x 5 trees": lambda X, y: fn.compare_models(
        X, y, estimator=RandomForestClassifier(5), n_repeats=2, **SEEDED
    ),
    "selection_audit": lambda X, y: fn.selection_audit(
        y, sensitive_features=X[["sex", "race"]]
    ),
    "score_audit": lambda X, y: fn.score_audit(y, X["fnlwgt"], sensitive_features=X["sex"]),
    "attribute_effect": lambda X, y: fn.attribute_effect(X, y, **SEEDED),
    "FairThresholdClassifier, blind": lambda X, y: fn.FairThresholdClassifier(
        aware=False, **SEEDED
    ).fit(X, y),
    "BalancedCodes": lambda X, y: fn.BalancedCodes(**SEEDED).fit(X, y),
    "compare_policies": lambda X, y: fn.compare_policies(X, y, **SEEDED),
    "LFR on bits": lambda X, y: lfr().fit(
        fn.TableEncoder(sensitive="sex", numeric="binary").fit_transform(X), y
    ),
}


def watch(pid, running, every=0.02):
    """The seconds and the peak bytes of a process with its children, for as long as it runs."""
    start, peak, last = time.monotonic(), 0, -np.inf
    while running():
        if time.monotonic() - last >= every:  # asking often would slow a busy machine
            last = time.monotonic()
            with suppress(psutil.Error):
                family = [psutil.Process(pid), *psutil.Process(pid).children(recursive=True)]
                peak = max(peak, sum(one.memory_info().rss for one in family))
        time.sleep(0.02)
    return time.monotonic() - start, peak


def in_a_process(target, *arguments):
    """The target sends its size when it is ready, and a word when it is done."""
    ours, theirs = get_context("spawn").Pipe()
    process = get_context("spawn").Process(target=target, args=(theirs, *arguments))
    process.start()
    theirs.close()
    before = ours.recv()
    seconds, peak = watch(process.pid, lambda: not ours.poll())
    return seconds, before, max(peak, before), ours.recv()


def _stage(pipe, name, n):
    table = people(n)
    y = table.pop("y")
    pipe.send(psutil.Process().memory_info().rss)
    STAGES[name](table, y)
    pipe.send("")


def growth():
    print("From 30,000 to 300,000 rows: seconds, and megabytes beyond the table")
    for name in STAGES:
        runs = [in_a_process(_stage, name, n) for n in (30_000, 300_000)]
        cells = [f"{s:6.1f} s {(peak - before) / 1e6:5.0f} MB" for s, before, peak, _ in runs]
        print(f"  {name:32}", " -> ".join(cells), flush=True)


def _heritage(pipe, n, d):
    rng = np.random.default_rng(0)
    kinds, X = rng.integers(20, size=n), np.empty((n, d), dtype=np.float32)
    chances = rng.beta(0.3, 6, size=(20, d))
    for rows in np.array_split(np.arange(n), 100):
        X[rows] = rng.uniform(size=(len(rows), d)) < chances[kinds[rows]]
    y, s = (rng.uniform(size=n) < rng.uniform(0.05, 0.8, 20)[kinds] for _ in range(2))
    table = pd.DataFrame(X, columns=[f"x{j}" for j in range(d)], copy=False).assign(sex=s)
    pipe.send(0)
    model = lfr().fit(table, y)
    accuracy, constant = model.score(table, y), max(y.mean(), 1 - y.mean())
    pipe.send(
        f"{model.n_iter_} steps; training accuracy {accuracy:.3f}, constant {constant:.3f}"
    )


def heritage(n=147_473, d=1_157):
    seconds, _, peak, told = in_a_process(_heritage, n, d)
    print(f"LFR on {n:,} x {d:,} bits: {seconds:.0f} s; {told}")
    print(f"  {peak / 1e9:.2f} GB with the input: {peak / (4 * n * d):.2f} times it in float32")


def main():
    parts = {"growth": growth, "heritage": heritage}
    parser = argparse.ArgumentParser(prog="python make.py scale", description=__doc__)
    parser.add_argument("parts", nargs="*", default=list(parts), help=", ".join(parts))
    for part in parser.parse_args().parts:
        parts[part]()


if __name__ == "__main__":
    main()
