"""A program written for fairnotes 0.1.0 (commit 611c9d9). It prints its results as JSON.

`program.json` is what it printed with that release. Its imports have had the upgrade step in
CHANGELOG.md.
"""

import json
import re
import warnings

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from sklearn.compose import ColumnTransformer
from sklearn.decomposition import PCA
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.tree import DecisionTreeClassifier

import fairnotes as fn
from fairnotes import (
    Comparison,
    Study,
    compare_models,
    find_proxies,
    leakage,
    lfr_study,
    transfer,
)
from fairnotes.baselines import FairNaiveBayes, PrejudiceRemover
from fairnotes.certificate import certify
from fairnotes.complexity import n2, n2_test
from fairnotes.data import read_table
from fairnotes.distributions import energy_test, ks_test, multivariate_ks_test
from fairnotes.encoding import TableEncoder
from fairnotes.findings import describe
from fairnotes.lfr import LFRClassifier
from fairnotes.metrics import audit, discrimination, group_rates, make_fairness_scorer
from fairnotes.neighbours import consistency
from fairnotes.plots import plot_audit, plot_discrimination, plot_leakage, plot_selection
from fairnotes.split import GroupSplitClassifier

CRITERIA = ["independence", "equalized_odds", "accuracy_equality", "sufficiency"]
STEPS = 8  # a longer search for prototypes magnifies the rounding, which differs by processor
DISCRETE = {"discrete": True, "fairness_weight": 0.2}


def applicants(n=360, seed=0):
    """Made-up people. Income helps men, debt helps women, and the region "isle" is tiny."""
    rng = np.random.RandomState(seed)  # the stream that NumPy never changes
    sex = rng.choice(["female", "male"], n, p=[0.4, 0.6])
    male = sex == "male"
    income, debt = rng.normal(30 + 6 * male, 8).round(3), rng.gamma(4, 2, n).round(3)
    job = np.where(rng.rand(n) < 0.2 + 0.4 * male, "trade", rng.choice(["care", "office"], n))
    region = rng.choice(["north", "south"], n).astype(object)
    region[5 :: n // 9] = "isle"
    merit = np.where(male, (income - 33) / 4, (debt - 9) / 2) + 0.5 * (job == "office")
    table = {"income": income, "sex": sex, "job": job, "debt": debt, "region": region}
    repaid = np.where(merit + rng.logistic(size=n) > 0, "yes", "no")
    return pd.DataFrame(table), pd.Series(repaid, name="repaid")


def plain(value):
    """A result in JSON's types. A table becomes its index and its columns."""
    if isinstance(value, pd.DataFrame):
        columns = {str(name): plain(value[name].tolist()) for name in value}
        return {"(index)": plain(value.index.tolist()), **columns}
    if isinstance(value, dict):
        return {str(key): plain(one) for key, one in value.items()}
    if isinstance(value, np.ndarray | np.generic | pd.Series | pd.Index):
        return plain(value.tolist())
    if isinstance(value, list | tuple):
        return [plain(one) for one in value]
    if pd.isna(value):
        return None
    return float(f"{value:.12g}") if isinstance(value, float) else value


def said(*results):
    """Each finding's topic, claim and numbers, whatever its words."""
    number = re.compile(r"(?<![\w.])\d+(?:[.,]\d+)*")
    return [
        [finding.topic, finding.detected, sorted(set(number.findall(finding.text)))]
        for finding in describe(*results, outcome="a repaid loan")
    ]


def drawn(plot, result):
    figure = plot(result)
    return isinstance(getattr(figure, "figure", figure), Figure)


def lfr(**options):
    options = {"n_prototypes": 4, "max_iter": STEPS, "random_state": 0} | options
    return LFRClassifier(sensitive="sex", **options)


def reading(X, y):
    roles = {"target": "repaid", "positive": "yes", "sensitive": "income", "drop": "region"}
    data = read_table(X.assign(repaid=y), **roles, protected="<= 30")
    german, example = fn.load_dataset("german"), fn.make_example("boundary", random_state=0)
    yield "read_table", {"X": data.X.head(8), "y": data.y[:8], "sensitive": data.sensitive}
    yield "load_dataset", [german.X.shape, german.y.sum(), german.sensitive, list(german.X)]
    yield "make_example", {"X": example.X.head(8), "y": example.y[:8]}


def metrics(X, y):
    decided = np.where(X["income"] > 32, "yes", "no")
    for name, by in [("sex", X["sex"]), ("sex and job", X[["sex", "job"]])]:
        shared = {"sensitive_features": by, "pos_label": "yes"}
        found = audit(y, decided, **shared, n_resamples=200, random_state=0)
        tables = {key: getattr(found, key) for key in ["counts", "rates", "gaps", "measures"]}
        yield f"audit by {name}", tables
        yield f"describe audit by {name}", said(found)
        yield f"group_rates by {name}", group_rates(y, decided, **shared)
    yield "plot_audit", drawn(plot_audit, found)
    truth, given = (y == "yes").astype(int), (decided == "yes").astype(int)
    for name in CRITERIA:
        gap = discrimination(truth, given, sensitive_features=X["sex"], criterion=name)
        yield f"discrimination {name}", gap
    yield "consistency", consistency(X[["income", "debt"]], given)
    scorer = make_fairness_scorer(sensitive="sex", accuracy_weight=0.5)
    model = make_pipeline(TableEncoder(), LogisticRegression(tol=1e-10))
    yield "scorer", cross_val_score(model, X, truth, scoring=scorer, cv=3)


def group_tests(X, y):
    options = {"sensitive": "sex", "pos_label": "yes", "n_resamples": 199, "random_state": 0}
    tests = [ks_test, multivariate_ks_test, energy_test, n2_test]
    found = [test(X, y, **options) for test in tests]
    for test, result in zip(tests, found, strict=True):
        yield test.__name__, {"table": result.table, "pvalue": result.pvalue}
    yield "describe tests", said(*found)
    yield "n2", n2(X[["income", "debt"]], y == "yes")
    yield "find_proxies", find_proxies(X, sensitive="sex", random_state=0)


def comparisons(X, y):
    linear = LogisticRegression(solver="newton-cholesky", tol=1e-10)
    by_position = ColumnTransformer([("picked", StandardScaler(), [0, 2, -1])])
    tree = DecisionTreeClassifier(min_samples_leaf=15, max_features=2)
    example = fn.make_example("boundary", n_samples=200, random_state=0)
    loans = {"X": X, "y": y, "pos_label": "yes", "n_repeats": 3}
    cases = {
        "forest": loans | {"sensitive": "sex", "n_repeats": 2},
        "text columns": loans | {"sensitive": "sex", "estimator": linear, "n_repeats": 8},
        "columns by position": loans
        | {"sensitive": "sex", "estimator": make_pipeline(by_position, linear)},
        "tiny pooled group": loans | {"sensitive": "region", "estimator": linear},
        "intersections": loans
        | {"sensitive": ["sex", "job"], "estimator": tree, "n_repeats": 2},
        "array": {"X": example.X.assign(group=example.X["group"] == "minority").to_numpy(float)}
        | {"y": example.y.to_numpy(), "sensitive": list(example.X).index("group")}
        | {"estimator": tree, "n_repeats": 2, "test_size": 0.4},
    }
    for name, case in cases.items():
        found = compare_models(**case, random_state=1)
        assert isinstance(found, Comparison)
        fields = ["rates", "discrimination", "noise_floors", "changes"]
        tables = {key: getattr(found, key) for key in fields}
        tables |= {"summary": found.summary(), "differences": found.differences()}
        tables |= {"flips": found.flips(), "settings": dict(found.settings)}
        tables["settings"].pop("estimator", None)  # scikit-learn's words
        yield f"compare_models {name}", tables | {"notes": len(found.notes)}
        yield f"describe comparison {name}", said(found)
    yield "plot_discrimination", drawn(plot_discrimination, found)


def estimators(X, y):
    pooled = GroupSplitClassifier(
        make_pipeline(TableEncoder(), LogisticRegression(solver="newton-cholesky", tol=1e-10)),
        sensitive="region",
        min_group_size=20,
        on_small_group="pool",
    )
    for name, model in {
        "LFRClassifier": lfr(),
        "LFRClassifier discrete": lfr(**DISCRETE),
        "FairNaiveBayes": FairNaiveBayes(sensitive="sex", split_ranker=True),
        "PrejudiceRemover": PrejudiceRemover(sensitive="sex"),
        "GroupSplitClassifier": pooled,
    }.items():
        model.fit(X[20:], y[20:])
        yield (
            name,
            {"labels": model.predict(X[:20]), "scores": model.predict_proba(X[:20])[:, 1]},
        )
    yield "TableEncoder", TableEncoder(sensitive="sex").fit(X).transform(X[:5])


def studies(X, y):
    grids = {
        "lfr": {"fairness_weight": [0, 5], "max_iter": [STEPS]},
        "rlr": [{"fairness_weight": [0.5]}, {"C": [0.1]}],
        "fnb": None,
    }
    cases = {
        "names": {"sensitive": "sex", "methods": ["lr", "fnb", "rlr"]},
        "mapping": {"sensitive": "sex", "methods": grids, "n_prototypes": [3, 5]},
        "holdout": {"sensitive": "sex", "methods": grids, "holdout": X.index % 4 == 0},
        "three groups": {"sensitive": "job", "methods": ["lr", "fnb"]},
    }
    for name, case in cases.items():
        found = lfr_study(X, y == "yes", **case, n_repeats=2, random_state=2)
        assert isinstance(found, Study)
        tables = {"candidates": found.candidates, "settings": dict(found.settings)}
        tables |= {by: found.selected(by=by) for by in ["delta", "discrimination"]}
        tables |= {"chosen": found.chosen().index}
        sweep = {"sweep": found.sweep()} if "n_prototypes" in case else {}
        yield f"lfr_study {name}", tables | sweep
        yield f"describe study {name}", said(found)
    yield "plot_selection", drawn(plot_selection, found)


def probes(X, y):
    y, options = y == "yes", {"sensitive": "sex", "random_state": 3}
    for name, transformer, more in [
        ("soft", lfr(random_state=None, fairness_weight=0.1), {}),
        ("discrete", lfr(**DISCRETE), {"holdout": X.index % 3 == 0}),
        ("pca", make_pipeline(TableEncoder(), PCA(2)), {"test_size": 0.4}),
    ]:
        found = leakage(transformer, X, y, **options, **more)
        tables = {"table": found.table, "ranking": found.feature_ranking}
        held = np.flatnonzero(found.holdout)
        yield f"leakage {name}", tables | {"gap": found.prototype_gap, "holdout": held}
        yield f"describe leakage {name}", said(found)
        target = X["income"] > 35 if name == "pca" else "debt"
        moved = transfer(transformer, X, y, new_target=target, **options, **more)
        totals = [moved.accuracy_loss, moved.discrimination_reduction]
        yield f"transfer {name}", {"table": moved.table, "totals": totals}
    yield "plot_leakage", drawn(plot_leakage, found)
    model, (fresh, _) = lfr(**DISCRETE).fit(X, y), applicants(2000, seed=1)
    found = certify(model, fresh, sensitive="sex", confidence=0.9)
    yield "certify", [found.bound, found.observed, found.n, found.confidence]
    yield "describe certificate", said(found)


def main():
    X, y = applicants()
    parts = [reading, metrics, group_tests, comparisons, estimators, studies, probes]
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", ConvergenceWarning)
        return {name: plain(value) for part in parts for name, value in part(X, y)}


if __name__ == "__main__":
    lines = [f"{json.dumps(name)}: {json.dumps(value)}" for name, value in main().items()]
    print("{\n" + ",\n".join(lines) + "\n}")
