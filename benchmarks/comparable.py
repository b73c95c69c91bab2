"""The gap among comparable people: how often its intervals hold, and its time and memory.

python make.py comparable [coverage|search|scale]
"""

import sys
import time
import tracemalloc

import numpy as np
import pandas as pd
from scipy.special import expit

import fairnotes as fn
from fairnotes._base.workers import run_all
from fairnotes.controls import people_to_compare, telling_column

CASES = {  # the second group is one standard deviation higher in x, and 0.5 higher in y
    "A curved factor": {},
    "The same, 100 a side": {"sizes": (100, 100)},
    "A steep curve": {"sizes": (1500, 500), "curve": np.exp},
    "Unequal variances": {"sizes": (1500, 200), "spread": 3},
    "A group of 25, with three times the spread": {"sizes": (1000, 25), "spread": 3},
    "The same, with a very lopsided amount": {"sizes": (1000, 25), "spread": 3, "skew": True},
    "Unequal weights": {"weights": True},
    "Decisions": {"binary": True},
    "Decisions, a group of 25": {"sizes": (1000, 25), "binary": True},
    "Pay, as a share of the mean": {"pay": 0.4},
    "The same, a group of 25": {"sizes": (1000, 25), "pay": 0.4},
    "The same, with very lopsided pay": {"sizes": (1000, 25), "pay": 0.9},
}
MEANS = {np.square: 1.0, np.exp: np.e**1.5 - np.e**0.5}  # how far each curve parts the groups


def covered(case, seed):
    """Whether the intervals of the raw gap, the factor's part and the remainder hold the truth."""
    rng, how = np.random.default_rng(seed), CASES[case].get
    group = np.repeat([0, 1], how("sizes", (1000, 1000)))
    x, curve = rng.normal(size=len(group)) + group, how("curve", np.square)
    noise = rng.lognormal(size=len(x)) - np.e**0.5 if how("skew") else rng.normal(size=len(x))
    y = 0.5 * group + curve(x) + noise * np.where(group, how("spread", 1), 1)
    remains, part = 0.5, MEANS[curve]
    if how("binary"):
        grid = np.random.default_rng(0).normal(size=20_000)
        remains, part = 0.05, 0.3 * np.mean(expit(2 * grid) - expit(2 * grid - 2))
        y = rng.uniform(size=len(x)) < 0.02 + 0.05 * group + 0.3 * expit(2 * x - 2)
    if how("pay"):  # the spread of its logarithm
        remains = np.expm1(-0.2)
        part = np.expm1(0.3 - 0.2) - remains
        y = np.exp(0.3 * x - 0.2 * group + how("pay") * noise)
    weights = rng.lognormal(size=len(x)) if how("weights") else None
    table = pd.DataFrame({"group": group, "x": x})
    found = fn.explain_gap(
        table,
        y,
        sensitive="group",
        controls="x",
        reference=0,
        relative=bool(how("pay")),
        sample_weight=weights,
    )
    row, factor = found.table.iloc[0], found.factors.iloc[0]
    return {
        "raw": row["raw_low"] <= remains + part <= row["raw_high"],
        "explained": factor["low"] <= part <= factor["high"],
        "remaining": row["low"] <= remains <= row["high"],
    }


def coverage(case, runs, n_jobs=-1):
    tasks = [(case, seed) for seed in range(runs)]
    return pd.DataFrame(run_all(covered, tasks, n_jobs=n_jobs, label=case)).mean()


def warned(share, seed):
    """Whether the search speaks up, where one of ten columns truly explains `share` of a gap."""
    rng, group = np.random.default_rng(seed), np.repeat([0, 1], 500)
    table = pd.DataFrame(rng.normal(size=(1000, 10))).add_prefix("x")
    table["x0"] += share * group
    y = table["x0"] + (1 - share) * group + rng.normal(size=1000)
    people = people_to_compare(table.assign(g=group), y, sensitive="g", controls=list(table))
    return telling_column(people) is not None


def scale():
    for n in (20_000, 200_000, 400_000):
        rng = np.random.default_rng(0)
        table = pd.DataFrame({"sex": rng.choice(["f", "m"], n), "age": rng.uniform(20, 65, n)})
        table["job"] = [f"job {one}" for one in rng.integers(500, size=n)]
        table["region"], pay = rng.choice(list("ABCD"), n), rng.lognormal(size=n)
        asked = {
            "sensitive": "sex",
            "within": "job",
            "controls": ["age", "region"],
            "log": True,
        }
        start = time.perf_counter()
        fn.explain_gap(table, pay, **asked)
        seconds = time.perf_counter() - start
        tracemalloc.start()
        fn.explain_gap(table, pay, **asked)
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        print(f"{n:,} rows: {seconds:.1f} s, {peak / 1e6:.0f} MB beyond the table", flush=True)


def main(*parts):
    parts = parts or ["coverage", "search", "scale"]
    for case in CASES if "coverage" in parts else []:
        print(case, coverage(case, 200).round(3).to_dict(), flush=True)
    for share in (0, 0.5, 0.8) if "search" in parts else []:
        found = run_all(
            warned, [(share, seed) for seed in range(100)], n_jobs=-1, label="search"
        )
        print(f"A column explains {share:.0%}: a warning in {np.mean(found):.1%}", flush=True)
    if "scale" in parts:
        scale()


if __name__ == "__main__":
    from benchmarks import comparable  # so that the workers can import the functions

    comparable.main(*sys.argv[1:])
