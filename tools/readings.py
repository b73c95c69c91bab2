"""The papers' experiments under each reading of what they leave out. None is left off the pages."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from scipy import stats
from sklearn.ensemble import RandomForestClassifier
from sklearn.pipeline import Pipeline, make_pipeline

import fairnotes as fn
from fairnotes.complexity import distance_table, n2_of_distances
from fairnotes.encoding import encode
from fairnotes.inference import estimate
from fairnotes.learner import DefaultLearner
from fairnotes.study import METHODS

from .protocol import FIRST, PAIRS, RATES, SEED, Protocol, Tables, options_of

ORDERS = {  # in which to number a column's categories
    "alphabetical": lambda column: sorted(column.unique()),
    "as they first appear": lambda column: list(column.unique()),
    "commonest first": lambda column: list(column.value_counts(sort=True).index),
}
SAMPLE_SIZES = [50, 100, 400]


def _numbered(data: fn.Dataset, order: str = "alphabetical") -> pd.DataFrame:
    table = data.X.copy()
    for name in table.select_dtypes(exclude="number").columns.drop(data.sensitive, "ignore"):
        places = {value: k for k, value in enumerate(ORDERS[order](table[name]))}
        table[name] = table[name].map(places).astype(int)
    return table


def numberings(name: str, protocol: Protocol, folder: Path) -> Tables:
    """Haeri & Zweig's table II, with the categories numbered in each order."""
    data = protocol.load(name)
    found = {
        order: fn.ks_test(
            _numbered(data, order), data.y, sensitive=data.sensitive, method="paper"
        )
        for order in ORDERS
    }
    tables = [one.table.assign(reading=order) for order, one in found.items()]
    return {"ks": pd.concat(tables)[["reading", "label", "feature", "pvalue"]]}


def _sampled_n2(points: Any, y: Any, size: int, rng: np.random.Generator) -> list[float]:
    """Of 30 random samples. One with fewer than two people of an outcome has no N2."""
    found: list[float] = []
    while len(found) < 30:
        rows = rng.choice(len(y), min(size, 2 * len(y) // 3), replace=False)
        rows, k = rows[np.argsort(y[rows], kind="stable")], int((y[rows] == 0).sum())
        if 2 <= k <= len(rows) - 2:
            found.append(float(n2_of_distances(distance_table(points[rows]), k)))
    return found


def distances(name: str, protocol: Protocol, folder: Path) -> Tables:
    """Haeri & Zweig's table III, for each way to measure distance and each size of sample."""
    data, rng, rows = protocol.load(name), np.random.default_rng(SEED), []
    own, numbered = (one.drop(columns=data.sensitive) for one in (data.X, _numbered(data)))
    encodings = {
        "0/1 columns, scaled": encode(own),
        "numbered, scaled": encode(numbered),
        "numbered, unscaled": numbered.to_numpy(float),
    }
    first, y = (data.X[data.sensitive] == FIRST[name]).to_numpy(), data.y.to_numpy()
    for encoding, points in encodings.items():
        for size in SAMPLE_SIZES:
            a, b = (_sampled_n2(points[side], y[side], size, rng) for side in (first, ~first))
            low, high = stats.ttest_ind(a, b).confidence_interval()
            row = {"encoding": encoding, "size": size, "low": low, "high": high}
            row |= {"mean_1": np.mean(a), "sd_1": np.std(a, ddof=1)}
            rows.append(row | {"mean_2": np.mean(b), "sd_2": np.std(b, ddof=1)})
    return {"n2": pd.DataFrame(rows)}


def _per_split(result: fn.Comparison) -> Iterator[tuple[str, Any, pd.DataFrame]]:
    """Each measure of fairness, and each rate of each group, as a table of splits by models."""
    for measure in result.criteria:
        wide = result.discrimination.pivot(index="run", columns="model", values=measure)
        yield measure, None, wide
    for group, rows in result.rates.groupby("group", sort=False):
        for measure in RATES:
            yield measure, group, rows.pivot(index="run", columns="model", values=measure)


def changes(result: fn.Comparison) -> pd.DataFrame:
    """The change in each measure from one model to another, each with its own 95% interval."""
    n_train, n_test = result.settings["n_train"], result.settings["n_test"]
    rows = [
        {"measure": measure, "group": group, "model": model, "against": against}
        | {"undefined_splits": (wide[model] - wide[against]).isna().sum()}
        | estimate(wide[model] - wide[against], n_test / n_train, n_test, 0.95, 1)
        for measure, group, wide in _per_split(result)
        for model, against in PAIRS
    ]
    return pd.DataFrame(rows).filter(regex="^(?!.*_adjusted)")


def learners(name: str, protocol: Protocol, folder: Path) -> Tables:
    """Haeri & Zweig's three models as forests on numbered categories, and as our boosted trees."""
    data = protocol.load(name)
    found = {"default": protocol.compare(data, DefaultLearner())}
    if name != "compas":  # its categories have two values each, so the forests would not differ
        forest = RandomForestClassifier(protocol.n_trees)
        found["numbered"] = protocol.compare(replace(data, X=_numbered(data)), forest)
    overall = "measure == 'accuracy' and group.isna()"
    return {
        "changes": pd.concat(changes(one).assign(reading=key) for key, one in found.items()),
        "overall": pd.concat(
            one.differences().query(overall).assign(reading=key) for key, one in found.items()
        ),
    }


def _as_printed(fairness: list[float], reading: str, n_train: int) -> dict[str, list[float]]:
    """Without our shrinkage. To sum two terms over the rows is to divide the third's weight."""
    scale = n_train if reading == "sums" else 1
    return {"shrinkage": [0], "fairness_weight": [one / scale for one in fairness]}


def losses(name: str, protocol: Protocol, folder: Path) -> Tables:
    """Zemel et al.'s LFR without our shrinkage: with its losses as sums, and as means."""
    data, ways = protocol.load(name), ["discrimination", "delta"]
    n_train = pd.read_csv(folder / f"study-{name}-settings.csv")["n_train"][0]
    grid = dict(METHODS["lfr"].grid) | (protocol.grids or {}).get("lfr", {})
    selected, chosen, sweeps = [], [], []
    for reading in ["sums", "means"]:
        own = grid | _as_printed(grid["fairness_weight"], reading, n_train)
        found = protocol.study(data, methods={"lfr": own})
        for by in ways:
            best = found.selected(by).loc[["lfr"]].reset_index()
            selected.append(best.assign(by=by, reading=reading))
            chosen.append(
                found.chosen(by).query("method == 'lfr'").assign(by=by, reading=reading)
            )
        fixed = {"lfr": _as_printed([50], reading, n_train)}
        found = protocol.study(data, methods=fixed, n_prototypes=[10, 20, 30])
        sweeps.append(found.sweep().reset_index().assign(reading=reading))
    return {
        "selected": pd.concat(selected),
        "chosen": pd.concat(chosen),
        "prototypes": pd.concat(sweeps),
    }


def rivals(name: str, protocol: Protocol, folder: Path) -> Tables:
    """Every variant of fair naive Bayes, and the prejudice remover past the paper's weights.

    These are no readings. They test why the two discriminate more here than in the paper.
    """
    data = protocol.load(name)
    grids = {"fnb": None, "rlr": {"fairness_weight": [3, 10, 30, 100]}}
    found = protocol.study(data, methods=grids).candidates
    measures = ["accuracy", "discrimination", "soft_accuracy", "soft_discrimination"]
    means = found.groupby(["method", "setting"], sort=False)[measures].mean()
    return {"settings": means.reset_index()}


def chosen_weights(chosen: pd.DataFrame) -> dict[str, Any]:
    """Those that the greatest delta chose for LFR most often."""
    setting = chosen.query("method == 'lfr' and by == 'delta'")["setting"].mode()[0]
    return {key: float(value) for key, value in (one.split("=") for one in setting.split(", "))}


def lfr_on_bits(data: fn.Dataset, weights: dict[str, Any]) -> Pipeline:
    encoder = fn.TableEncoder(sensitive=data.sensitive, numeric="binary")
    return make_pipeline(
        encoder, fn.LFRClassifier(sensitive=data.sensitive, discrete=False, **weights)
    )


def hiding(name: str, protocol: Protocol, folder: Path) -> Tables:
    """What the representation reveals and what it transfers to, from several seeds.

    "shared" is no reading of the paper. It tests whether each group's own feature weights leak.
    """
    data, chosen = protocol.load(name), pd.read_csv(folder / f"losses-{name}-chosen.csv")
    weights = {str(key): chosen_weights(rows) for key, rows in chosen.groupby("reading")}
    weights["shared"] = weights["means"] | {"group_metric": False}
    weights["default"] = chosen_weights(pd.read_csv(folder / f"study-{name}-chosen.csv"))
    rows, never = [], "marital_status=Never-married"
    for reading, setting in weights.items():
        model = lfr_on_bits(data, setting)
        for seed in range(protocol.n_seeds):
            options = options_of(data) | {"random_state": seed}
            found = fn.leakage(model, data.X, data.y, **options)
            row = found.table.loc["representation"].to_dict() | {
                "reading": reading,
                "seed": seed,
            }
            row |= {
                "raw_sacc": found.table["sacc"]["raw"],
                "prototype_gap": found.prototype_gap,
            }
            if name != "german" and reading != "shared":
                ranked = found.feature_ranking.index.tolist()
                row["never_married"] = ranked.index(never) + 1 if never in ranked else np.nan
                moved = fn.transfer(model, data.X, data.y, new_target="age", **options)
                row["accuracy_lost"] = moved.accuracy_loss / moved.table["accuracy"]["raw"]
                row["discrimination_removed"] = moved.discrimination_reduction
            rows.append(row)
    return {"seeds": pd.DataFrame(rows)}
