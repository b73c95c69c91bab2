"""Time and memory on large tables: `python make.py scale`.

Each measurement has a process of its own. Memory is the peak of its resident size, as Linux
records it. So this runs on Linux only.
"""

import argparse
import ctypes
import re
import time
from multiprocessing import get_context
from pathlib import Path

import numpy as np
import pandas as pd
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
    "audit": lambda X, y: fn.audit(y, 1 * (X["age"] > 40), sensitive_features=X["sex"]),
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


def resident(field):
    """The bytes that this process holds (VmRSS), or the most that it has held (VmHWM)."""
    return 1024 * int(re.search(rf"{field}:\s+(\d+)", Path("/proc/self/status").read_text())[1])


def measured(work):
    """Its seconds, the process's bytes before it and at its peak, and what it returns.

    Memory that was freed while the table was made is first handed back. Otherwise a small run
    would fit into it, and seem to need none.
    """
    ctypes.CDLL(None).malloc_trim(0)
    Path("/proc/self/clear_refs").write_text("5")  # the peak starts anew
    before, start = resident("VmRSS"), time.monotonic()
    result = work()
    return time.monotonic() - start, before, resident("VmHWM"), result


def in_a_process(target, *arguments):
    with get_context("spawn").Pool(1) as pool:
        return pool.apply(target, arguments)


def _stage(name, n):
    table = people(n)
    y = table.pop("y")
    return measured(lambda: STAGES[name](table, y))[:3]


def growth():
    print("From 30,000 to 300,000 rows: seconds, and megabytes beyond the table")
    for name in STAGES:
        runs = [in_a_process(_stage, name, n) for n in (30_000, 300_000)]
        small, large = np.array([(s, (peak - before) / 1e6) for s, before, peak in runs])
        cells = " -> ".join("{:6.1f} s {:5.0f} MB".format(*one) for one in (small, large))
        times = "{:4.1f} and {:4.1f} times".format(*large / small)
        print(f"  {name:32} {cells}   {times}", flush=True)


def _heritage(n, d):
    rng = np.random.default_rng(0)
    kinds, X = rng.integers(20, size=n), np.empty((n, d), dtype=np.float32)
    chances = rng.beta(0.3, 6, size=(20, d))
    for rows in np.array_split(np.arange(n), 100):
        X[rows] = rng.uniform(size=(len(rows), d)) < chances[kinds[rows]]
    y, s = (rng.uniform(size=n) < rng.uniform(0.05, 0.8, 20)[kinds] for _ in range(2))
    table = pd.DataFrame(X, columns=[f"x{j}" for j in range(d)], copy=False).assign(sex=s)
    seconds, _, peak, model = measured(lambda: lfr().fit(table, y))
    accuracy, constant = model.score(table, y), max(y.mean(), 1 - y.mean())
    told = f"{model.n_iter_} steps; training accuracy {accuracy:.3f}, constant {constant:.3f}"
    return seconds, peak, told


def heritage(n=147_473, d=1_157):
    seconds, peak, told = in_a_process(_heritage, n, d)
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
