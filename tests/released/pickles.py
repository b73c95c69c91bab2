"""The objects that a user of fairnotes 0.1.0 (commit 611c9d9) pickled, and what they answered.

With that release installed, `python -m released.pickles` in `tests/` writes an archive. A pickle
belongs to its versions of pandas and scikit-learn, so there is one for the oldest and the newest.
"""

import json
import pickle
import warnings
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile

import sklearn
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline

import fairnotes as fn

from .program import DISCRETE, applicants, lfr, plain, said


def objects():
    X, y = applicants()
    linear = make_pipeline(fn.TableEncoder(), LogisticRegression())
    bits = fn.TableEncoder(sensitive="sex", numeric="binary")
    pooling = {"min_group_size": 20, "on_small_group": "pool"}
    models = {
        "soft": lfr(max_iter=300),
        "discrete": lfr(**DISCRETE),
        "bayes": fn.FairNaiveBayes(sensitive="sex", split_classifier=True),
        "remover": fn.PrejudiceRemover(sensitive="sex"),
        "split": fn.GroupSplitClassifier(linear, sensitive="region", **pooling),
        "encoder": fn.TableEncoder(sensitive="sex"),
        "pipeline": make_pipeline(bits, lfr(**DISCRETE, max_iter=300)),
    }
    roles = {"target": "repaid", "sensitive": "sex", "decisions": "given"}
    given = (X["income"] > 32).astype(int)
    options = {"estimator": LogisticRegression(), "n_repeats": 6, "random_state": 0}
    return {name: model.fit(X, y) for name, model in models.items()} | {
        "scorer": fn.make_fairness_scorer(
            sensitive="sex", criterion="equalized_odds", accuracy_weight=0.5
        ),
        "dataset": fn.read_table(X.assign(repaid=y, given=given)[:80], **roles, name="Loans"),
        "comparison": fn.compare_models(X, y, sensitive="sex", pos_label="yes", **options),
    }


def answers(name, thing):
    """What one of those objects says about people whom it has not seen."""
    X, y = applicants(300, seed=1)
    if name == "scorer":
        model = make_pipeline(fn.TableEncoder(), LogisticRegression())
        return plain(thing(model.fit(X, y == "yes"), X, y == "yes"))
    if name == "dataset":
        fields = ["name", "X", "y", "sensitive", "positive", "notes", "holdout", "decisions"]
        rates = fn.group_rates(thing.y, thing.decisions, sensitive_features=thing.X["sex"])
        return plain(
            {key: getattr(thing, key) for key in [*fields, "outcome"]} | {"rates": rates}
        )
    if name == "comparison":
        tables = {key: getattr(thing, key)() for key in ["summary", "differences", "flips"]}
        return plain(tables | {"said": said(thing)})
    methods = [one for one in ["predict", "predict_proba", "transform"] if hasattr(thing, one)]
    found = {method: getattr(thing, method)(X[:25]) for method in methods}
    if name in ("discrete", "pipeline"):
        certificate = fn.certify(thing, X, sensitive="sex")
        found["certificate"] = [certificate.bound, certificate.observed, certificate.n]
    return plain(found)


if __name__ == "__main__":
    warnings.simplefilter("ignore", ConvergenceWarning)
    path = Path(__file__).with_name(f"pickles-sklearn-{sklearn.__version__}.zip")
    with ZipFile(path, "x", ZIP_DEFLATED) as archive:
        for name, thing in objects().items():
            archive.writestr(f"{name}.pickle", pickle.dumps(thing))
            archive.writestr(f"{name}.json", json.dumps(answers(name, thing)))
