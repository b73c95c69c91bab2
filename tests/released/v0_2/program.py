"""A program written for fairnotes 0.2.0 (commit 0de9dfa). It prints its results as JSON.

`program.json` is what `python -m released.v0_2.program` in `tests/` printed with that release and
scikit-learn 1.9.1. The boosted trees of 1.6.0 differ: `program-sklearn-1.6.0.json` has the lines
that came out otherwise. Each policy's estimates, and its intervals, have keys of their own.
The imports have had the upgrade step in CHANGELOG.md.
"""

import json

import numpy as np
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline

import fairnotes as fn
from fairnotes import analyse, attribute_effect, compare_policies, score_audit
from fairnotes.balanced import BalancedCodes
from fairnotes.selection import selection_audit
from fairnotes.thresholds import FairThresholdClassifier

from ..program import applicants, plain, said

CUTOFF = 790
ENDS = "(?:^|_)(?:low|high)$"
BY_GROUP = "^(?:n|gained|lost|accuracy|selection_rate|recall|false_positive_rate)"


def linear():
    return LogisticRegression(solver="newton-cholesky", tol=1e-10)


def score(X):
    """What a bank's system makes of each person."""
    return (500 + 8 * X["income"] + 3 * X["debt"]).round()


def decision(X):
    return np.where(score(X) >= CUTOFF, "yes", "no")


def weight(X):
    return np.where(X["job"] == "care", 2.5, 1.0) + 0.5 * (X["region"] == "north").to_numpy()


def with_system(X, system):
    """The table with the columns that a rule for an existing system asks for."""
    columns = {"decisions": {"decision": decision(X)}, "scores": {"score": score(X)}}
    return X.assign(**columns.get(system, {}))


def dataset(X, y):
    table = X.assign(repaid=y, given=decision(X), points=score(X), weight=weight(X))
    roles = {"target": "repaid", "decisions": "given", "scores": "points", "weights": "weight"}
    return fn.read_table(table, sensitive="sex", **roles, favourable=True, name="Loans")


def claims(*results):
    """Each finding's topic, with a "!" if it claims a difference."""
    return [topic + "!" * bool(detected) for topic, detected, _ in said(*results)]


def letters(labels):
    return "".join(str(label)[0] for label in labels)


def rounded(value):
    if isinstance(value, dict):
        return {key: rounded(one) for key, one in value.items()}
    if isinstance(value, list):
        return [rounded(one) for one in value]
    return round(value, 7) if isinstance(value, float) else value


def parted(name, table):
    """A table's estimates, and apart from them its intervals."""
    ends = table.filter(regex=ENDS)
    yield name, table.drop(columns=ends.columns)
    yield f"{name} intervals", ends


def audits(X, y):
    by = {"sensitive_features": X["sex"], "pos_label": "yes"}
    weighted = by | {"sample_weight": weight(X)}
    for name, options in {
        "plain": by,
        "intersections": by | {"sensitive_features": X[["sex", "job"]]},
        "weights": weighted | {"favourable": False, "reference": "male", "confidence": 0.9},
    }.items():
        found = selection_audit(decision(X), **options)
        yield from parted(f"selection_audit {name}", found.table)
        yield f"selection_audit {name} reference", found.reference
        yield f"selection_audit {name} describe", claims(found)
    chances = 1 / (1 + np.exp((CUTOFF - score(X)) / 60))
    for name, scores, options in [("points", score(X), by), ("weights", chances, weighted)]:
        found = score_audit(y, scores, **options, n_bins=3, min_count=10)
        yield from parted(f"score_audit {name} table", found.table)
        yield from parted(f"score_audit {name} calibration", found.calibration)
        yield f"score_audit {name} thresholds", found.thresholds
        yield f"score_audit {name} gaps", found.gaps()
        yield f"score_audit {name} describe", claims(found)
    found = fn.audit(y, decision(X), **weighted, n_resamples=200, random_state=0)
    yield "audit weights counts", found.counts
    for table in ["rates", "measures"]:
        yield from parted(f"audit weights {table}", getattr(found, table))
    yield "audit weights describe", claims(found)


def models(X, y):
    options = {"pos_label": "yes", "random_state": 0}
    for name, more in {
        "plain": {"sensitive": "sex"},
        "three groups": {"sensitive": "job", "reference": "care", "estimator": linear()},
    }.items():
        found = attribute_effect(X, y, **options, **more)
        yield from parted(f"attribute_effect {name}", found.table.filter(regex="^(?!pvalue)"))
        pvalues = found.table.filter(regex="^pvalue").assign(any=found.pvalue)
        yield f"attribute_effect {name} pvalues", pvalues
        yield f"attribute_effect {name} describe", claims(found)
    options |= {"sensitive": "sex", "estimator": linear(), "n_repeats": 3}
    found = fn.compare_models(X, y, **options, sample_weight=weight(X))
    yield "compare_models weights discrimination", found.discrimination
    yield "compare_models weights flips", found.flips()
    yield "compare_models weights describe", claims(found)


def rules(X, y):
    """Each kind of `FairThresholdClassifier`, fitted."""
    earlier = make_pipeline(fn.TableEncoder(), linear()).fit(*applicants(300, seed=2))
    for name, options in {
        "aware": {},
        "blind": {"aware": False},
        "equalized_odds": {"criterion": "equalized_odds", "estimator": linear()},
        "selection_rate": {"selection_rate": 0.3, "estimator": linear()},
        "prefit": {"estimator": earlier, "cv": "prefit"},
        "weights": {"estimator": linear(), "criterion": "equal_opportunity"},
    }.items():
        model = FairThresholdClassifier(sensitive="sex", random_state=0, **options)
        yield name, model.fit(X, y, sample_weight=weight(X) if name == "weights" else None)


def estimators(X, y):
    (new, _), (many, outcomes) = applicants(60, seed=1), applicants(1000, seed=3)
    for name, model in rules(X, y):
        found = {key: getattr(model, key) for key in ["thresholds_", "gap_", "share_by_lot_"]}
        found |= {"labels": letters(model.predict(new))}
        found |= {"chances": model.chance_of_positive(new).sum()}
        yield f"FairThresholdClassifier {name}", found
    for share in [0, 1]:
        name = f"BalancedCodes feature_weight {share}"
        model = BalancedCodes(sensitive="sex", feature_weight=share, random_state=0).fit(X, y)
        found = {key: getattr(model, key) for key in ["code_shares_", "code_scores_"]}
        found |= {"codes": letters(model.transform(new).argmax(axis=1))}
        yield name, found | {"labels": letters(model.predict(new))}
        found = fn.certify(model, many, sensitive="sex", y=outcomes)
        yield f"{name} certify", [found.bound, found.observed, found.n, found.accuracy]
        yield f"{name} describe", claims(found)


def compared(X, y, case):
    options = {
        "plain": {},
        "decisions": {"decisions": decision(X), "estimator": linear(), "policies": ["use"]},
        "scores": {"scores": score(X), "threshold": CUTOFF, "estimator": linear()},
        "weights": {"sample_weight": weight(X), "estimator": linear()},
    }
    return compare_policies(
        X, y, sensitive="sex", pos_label="yes", random_state=0, **options[case]
    )


def fitted(result):
    """Each policy that can be fitted, as an estimator."""
    return {one: result.fit(one) for one in result.summary.index if one != "existing"}


def table_for(policy, X, case):
    return with_system(X, case) if policy.startswith("fair_") else X


def policies(X, y):
    new, _ = applicants(60, seed=1)
    for case in ["plain", "decisions", "scores", "weights"]:
        name, found = f"compare_policies {case}", compared(X, y, case)
        yield f"{name} settings", dict(found.settings)
        for policy, row in found.summary.iterrows():
            ends = row.filter(regex=ENDS)
            yield f"{name} summary {policy}", row.drop(ends.index).to_dict()
            yield f"{name} summary {policy} intervals", ends.to_dict()
        for policy, rows in found.by_group.groupby("policy", sort=False):
            rows = rows.set_index("group").filter(regex=BY_GROUP)
            yield from parted(f"{name} by_group {policy}", rows)
        for policy, rows in found.frontier.groupby("policy", sort=False):
            yield f"{name} frontier {policy}", rows.drop(columns="policy").to_dict("list")
        yield f"{name} price", found.price.value
        yield f"{name} price intervals", [found.price.low, found.price.high]
        yield f"{name} price verdict", found.price.verdict
        yield f"{name} describe", claims(found)
        for policy, model in fitted(found).items():
            yield f"{name} fit {policy}", letters(model.predict(table_for(policy, new, case)))


def analysis(X, y):
    found = analyse(dataset(X[:200], y[:200]), preset="quick")
    yield from parted("analyse groups", found.groups)
    yield "analyse tests", {name: test.pvalue for name, test in found.tests.items()}
    yield "analyse selection", found.selection["sex"].table["impact_ratio"]
    yield "analyse scores", found.scores.table["auc"]
    yield "analyse effect", found.effect.table["difference"]
    for policy, row in found.policies.summary.iterrows():
        yield f"analyse policies {policy}", row[["accuracy", "gap"]].to_dict()
    for part in ["data", "proxies", "audit", "scores", "effect", "models", "policies"]:
        yield f"analyse {part} describe", claims(getattr(found, part))
    yield "analyse answer", isinstance(found.answer, str) and found.answer != ""


def main():
    X, y = applicants()
    parts = [audits, models, estimators, policies, analysis]
    return {name: rounded(plain(value)) for part in parts for name, value in part(X, y)}


if __name__ == "__main__":
    lines = [
        f"{json.dumps(name)}: {json.dumps(value, separators=(',', ':'))}"
        for name, value in main().items()
    ]
    print("{\n" + ",\n".join(lines) + "\n}")
