"""The objects that a user of fairnotes 0.3.0 (commit c063758) pickled, and what they answered.

With that release installed, `python -m released.v0_3.pickles` in `tests/` writes an archive. There
is one for the oldest pandas and scikit-learn, and one for the newest. An estimator's answers are
its predictions. A result's are what it holds, and not what its methods work out from that.
"""

import json
import pickle
import warnings
from collections.abc import Mapping
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile

import pandas as pd
import sklearn
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline

import fairnotes as fn

from ..program import DISCRETE, applicants, lfr, plain
from . import tables

FEATURES = ["income", "sex", "job", "debt", "region"]
POLICIES = ["ignore", "use", "split", "fair_aware", "fair_blind", "drop", "hide", "constant"]
ESTIMATORS = [
    *["encoder", "bayes", "remover", "split", "lfr-soft", "lfr-discrete", "codes"],
    *["rule-aware", "rule-blind", "rule-ratio", "rule-prefit"],
    *(f"fit-plain-{policy}" for policy in POLICIES),
    *[
        "fit-lender-drop",
        "fit-lender-fair_blind",
        "fit-system-fair_aware",
        "fit-system-constant",
    ],
]
DRAWN = [
    *["policies-plain", "policies-lender", "policies-system"],
    *["audit", "selection_audit", "score_audit", "amount_audit", "amount_audit-within"],
    *["explanation", "explanation-log", "explanation-shares"],
    *["effect", "test", "comparison", "study", "leakage", "transfer"],
    *["analysis-decisions", "analysis-pay", "analysis-loans"],
]
RESULTS = [*DRAWN, "proxies", "certificate", "price", "findings", "dataset", "dataset-pay"]
NAMES = [*ESTIMATORS, *RESULTS, "nouns", "scorer", "error"]
FIELDS = {  # the public fields of each class
    "AmountAudit": "means medians quarters categories reference notes",
    "Analysis": "data groups proxies audit tests effect models policies notes selection scores "
    "amounts comparable",
    "Audit": "counts rates gaps measures confidence",
    "Certificate": "bound observed n confidence accuracy constant_accuracy",
    "Comparison": "rates discrimination noise_floors changes notes settings",
    "Dataset": "name X y sensitive positive notes holdout decisions outcome favourable scores "
    "weights amount controls within people action",
    "Effect": "table pvalue notes",
    "Finding": "topic text detected brief",
    "GapExplanation": "table factors steps strata strata_tests settings notes",
    "GroupTestResult": "table pvalue skipped settings",
    "Leakage": "table prototype_gap feature_ranking holdout",
    "Nouns": "people action outcome attribute favourable columns groups by_median",
    "Policies": "summary by_group price frontier settings notes path",
    "Price": "value low high verdict",
    "ScoreAudit": "table calibration thresholds reference confidence",
    "SelectionAudit": "table reference favourable confidence",
    "Study": "candidates settings",
    "Transfer": "table accuracy_loss discrimination_reduction",
}


def linear():
    return LogisticRegression(solver="newton-cholesky", tol=1e-10)


def untidy_dataset():
    """Of its 300 people, 30 have no outcome, 12 no decision and 11 no group."""
    table = tables.loans()
    table["sex"] = table["sex"].map({"male": 1, "female": 2})
    table.loc[0:29, "repaid"] = None
    table.loc[30:41, "approved"] = None
    table.loc[42:52, "sex"] = None
    table.loc[60:62, "job"] = "pilot"
    table.loc[70:74, "debt"] = -999
    return fn.read_table(
        table.drop(columns="score"),
        name="Untidy",
        target="repaid",
        decisions="approved",
        sensitive="sex",
        labels="sex: 1=men, 2=women",
        missing="debt: -999",
        favourable=True,
        people="applicants",
    )


def estimators():
    X, y = applicants()
    options = {"sensitive": "sex", "random_state": 0}
    earlier = make_pipeline(fn.TableEncoder(), linear()).fit(*applicants(300, seed=2))
    models = {
        "encoder": fn.TableEncoder(sensitive="sex"),
        "bayes": fn.FairNaiveBayes(sensitive="sex"),
        "remover": fn.PrejudiceRemover(sensitive="sex"),
        "split": fn.GroupSplitClassifier(earlier, sensitive="sex"),
        "lfr-soft": lfr(max_iter=300),
        "lfr-discrete": lfr(**DISCRETE),
        "codes": fn.BalancedCodes(**options),
        "rule-aware": fn.FairThresholdClassifier(criterion="equalized_odds", **options),
        "rule-blind": fn.FairThresholdClassifier(linear(), aware=False, **options),
        "rule-ratio": fn.FairThresholdClassifier(
            linear(), min_ratio=0.9, favourable=False, lottery=False, **options
        ),
        "rule-prefit": fn.FairThresholdClassifier(earlier, cv="prefit", **options),
    }
    return {name: model.fit(X, y) for name, model in models.items()}


def policies():
    loans = tables.loans()
    X = loans[FEATURES]
    y = loans["repaid"]
    options = {"sensitive": "sex", "pos_label": "yes", "random_state": 0}
    cases = {
        "plain": {"policies": POLICIES},
        "lender": {"min_ratio": 0.9, "costs": (5000, 4000), "lottery": False},
        "system": {"scores": loans["score"], "threshold": 790},
    }
    found = {}
    for case, arguments in cases.items():
        estimator = None if case == "plain" else linear()
        result = fn.compare_policies(X, y, estimator=estimator, **options, **arguments)
        found[f"policies-{case}"] = result
        for policy in POLICIES:
            if f"fit-{case}-{policy}" in ESTIMATORS:
                found[f"fit-{case}-{policy}"] = result.fit(policy)
    assert found["policies-lender"].path is not None and found["fit-lender-drop"].dropped_
    return found


def audits():
    loans = tables.loans()
    pay = tables.pay()
    by_sex = {"sensitive_features": loans["sex"], "pos_label": "yes"}
    in_logs = fn.explain_gap(
        pay, pay["pay"], sensitive="sex", controls=["grade", "years"], log=True
    )
    return {
        "audit": fn.audit(loans["repaid"], loans["approved"], **by_sex, random_state=0),
        "selection_audit": fn.selection_audit(loans["approved"], **by_sex),
        "score_audit": fn.score_audit(loans["repaid"], loans["score"], **by_sex, n_bins=4),
        "amount_audit": fn.amount_audit(pay["pay"], sensitive_features=pay["sex"]),
        "amount_audit-within": fn.amount_audit(
            pay["pay"], sensitive_features=pay["sex"], within=pay["department"]
        ),
        "explanation": fn.explain_gap(
            loans,
            loans["approved"] == "yes",
            sensitive="sex",
            controls="income",
            within="branch",
        ),
        "explanation-log": in_logs,
        "explanation-shares": in_logs.as_shares(),
    }


def studies():
    X, y = applicants()
    repaid = y == "yes"
    options = {"sensitive": "sex", "random_state": 0}
    hours = X["debt"] + 9 * (X["sex"] == "male")
    return {
        "effect": fn.attribute_effect(X, repaid, **options),
        "test": fn.ks_test(X, repaid, **options, n_resamples=199),
        "comparison": fn.compare_models(X, repaid, **options, estimator=linear(), n_repeats=3),
        "study": fn.lfr_study(X, repaid, **options, methods=["lr", "fnb"], n_repeats=2),
        "leakage": fn.leakage(lfr(**DISCRETE), X, repaid, **options),
        "transfer": fn.transfer(lfr(), X, repaid, new_target="debt", **options),
        "proxies": fn.find_proxies(X.assign(hours=hours), **options),
    }


def analyses():
    hiring = fn.read_table(
        tables.hiring(), decisions="hired", sensitive=["sex", "ethnicity"], favourable=True
    )
    pay = fn.read_table(
        tables.pay(), amount="pay", sensitive="sex", within="department", controls="grade"
    )
    loans = fn.read_table(
        tables.loans(200),
        target="repaid",
        decisions="approved",
        scores="score",
        sensitive="sex",
    )
    return {
        "analysis-decisions": fn.analyse(hiring, preset="quick"),
        "analysis-pay": fn.analyse(pay, preset="quick"),
        "analysis-loans": fn.analyse(loans, preset="quick"),
        "dataset-pay": pay,
    }


def objects():
    found = estimators() | policies() | audits() | studies() | analyses()
    X, y = applicants(1000, seed=3)
    found["certificate"] = fn.certify(found["codes"], X, sensitive="sex", y=y)
    found["price"] = found["policies-plain"].price
    found["findings"] = fn.findings.describe(found["policies-lender"], found["explanation"])
    found["dataset"] = untidy_dataset()
    found["nouns"] = found["dataset"].nouns
    found["scorer"] = fn.make_fairness_scorer(sensitive="sex", criterion="equal_opportunity")
    try:
        fn.compare_models(X, [0] * len(X), sensitive="sex")
    except fn.UnsuitableData as error:
        found["error"] = error
    return {name: found[name] for name in NAMES}


def contents(thing):
    """The fields of a result, and those of the results in them."""
    if type(thing).__name__ in FIELDS:
        names = FIELDS[type(thing).__name__].split()
        return {name: contents(getattr(thing, name)) for name in names}
    if isinstance(thing, Mapping):
        return {key: contents(value) for key, value in thing.items()}
    if isinstance(thing, list | tuple):
        return [contents(item) for item in thing]
    return thing


def predictions(name, model):
    """What an estimator says about people whom it has not seen."""
    loans = tables.loans(100, seed=1)
    X = loans[FEATURES]
    if name.startswith("fit-system"):
        X = X.assign(score=loans["score"])
    if name.endswith("blind"):
        X = X.drop(columns="sex")
    if name.endswith("drop"):
        X = X[model.kept_]
    found = {}
    for method in ["predict", "predict_proba", "chance_of_positive", "transform"]:
        if hasattr(model, method):
            found[method] = pd.DataFrame(getattr(model, method)(X)).to_numpy()
    for attribute in ["thresholds_", "gap_", "ratio_", "share_by_lot_", "kept_", "dropped_"]:
        if hasattr(model, attribute):
            found[attribute] = getattr(model, attribute)
    return found


def answers(name, thing):
    if name in ESTIMATORS:
        return plain(predictions(name, thing))
    if name == "error":
        return [isinstance(thing, fn.UnsuitableData), str(thing)]
    if name == "scorer":
        X, y = applicants(300, seed=1)
        model = make_pipeline(fn.TableEncoder(), linear()).fit(X, y == "yes")
        return plain(thing(model, X, y == "yes"))
    return plain(contents(thing))


if __name__ == "__main__":
    warnings.simplefilter("ignore", ConvergenceWarning)
    made = objects()
    path = Path(__file__).with_name(f"pickles-sklearn-{sklearn.__version__}.zip")
    with ZipFile(path, "x", ZIP_DEFLATED) as archive:
        for name, thing in made.items():
            archive.writestr(f"{name}.pickle", pickle.dumps(thing))
            archive.writestr(f"{name}.json", json.dumps(answers(name, thing)))
