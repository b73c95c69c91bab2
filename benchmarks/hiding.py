"""LFR by the paper's protocol, its certificate and transfer: `python make.py hiding`.

Every choice is made on validation rows, and every printed score is from test rows. Seed 0.
"""

import argparse
import time
from dataclasses import replace

import pandas as pd
from sklearn.pipeline import make_pipeline
from threadpoolctl import threadpool_limits

import fairnotes as fn

SHOWN = ["accuracy", "discrimination", "delta", "consistency", "soft_accuracy", "constant"]


def study(name: str) -> None:
    """The paper's full grids on five splits."""
    data = fn.load_dataset(name)
    options = {"sensitive": data.sensitive, "holdout": data.holdout, "random_state": 0}
    result = fn.lfr_study(data.X, data.y, **options, n_jobs=-1)
    for by in ["delta", "discrimination"]:
        print(f"{name}, chosen by {by}\n{result.selected(by)[SHOWN].round(4).to_string()}")
    print(
        f"{(~result.candidates['converged']).sum()} of {len(result.candidates)} did not converge"
    )


def representations() -> None:
    """Soft memberships against a code of four prototypes, on Adult, from ten starts each."""
    data = fn.load_dataset("adult-complete")
    X, y, rows = data.X[data.holdout], data.y[data.holdout], []
    for kind, settings in [
        ("soft", {"discrete": False}),
        ("discrete", {"discrete": True, "n_prototypes": 4}),
    ]:
        for seed in range(10):
            options = {"sensitive": "sex", "holdout": data.holdout, "random_state": seed}
            model = make_pipeline(
                fn.TableEncoder(sensitive="sex", numeric="binary"),
                fn.LFRClassifier(sensitive="sex", **settings),
            )
            found = fn.leakage(model, data.X, data.y, **options)
            moved = fn.transfer(model, data.X, data.y, new_target="age", **options)
            rows.append(
                {"kind": kind, "seed": seed, "accuracy": found.model.score(X, y)}
                | found.table.loc["representation", ["sacc", "boosted_auc"]].to_dict()
                | {"gap": found.prototype_gap}
                | (
                    {"bound": fn.certify(found.model, X, sensitive="sex", new_rows=True).bound}
                    if settings
                    else {}
                )
                | {
                    "age_loss": moved.accuracy_loss,
                    "age_reduction": moved.discrimination_reduction,
                }
            )
    print(found.table.loc[["raw"]].round(3), moved.table.round(3), sep="\n")
    print(pd.DataFrame(rows).round(4).to_string(index=False))


def _certified(model, data, seed: int) -> dict[str, float]:
    options = {"sensitive": data.sensitive, "holdout": data.holdout, "random_state": seed}
    found = fn.leakage(model, data.X, data.y, **options)
    new = data.take(found.holdout)
    promise = fn.certify(
        found.model, new.X, sensitive=data.sensitive, y=new.y, new_rows=True, method="exact"
    )
    auc = found.table["boosted_auc"]["representation"]
    return {"accuracy": promise.accuracy, "bound": promise.bound, "probe": auc}


def balanced() -> None:
    """Balanced codes on Adult's test rows, for income alone and for transfer, with 20 seeds."""
    data, rows = fn.load_dataset("adult-complete"), []
    ageless = replace(data, X=data.X.drop(columns="age"))
    plain = fn.BalancedCodes(sensitive="sex")
    rich = fn.BalancedCodes(sensitive="sex", n_codes=32, feature_weight=1)
    for seed in range(20):
        moved = fn.transfer(rich, data, new_target="age", random_state=seed)
        rows.append(
            _certified(plain, data, seed)
            | {f"32: {key}": value for key, value in _certified(rich, ageless, seed).items()}
            | {"age: share lost": moved.accuracy_loss / moved.table["accuracy"]["raw"]}
            | {"age: gap gone": moved.discrimination_reduction}
        )
    print(pd.DataFrame(rows).round(4).to_string(), moved.table.round(3), sep="\n")
    for model in (plain, rich):
        with threadpool_limits(1):
            start = time.process_time()
            model.fit(data.X[~data.holdout], data.y[~data.holdout])
        print(f"{model}: {time.process_time() - start:.1f} s on one core")


def codes(name: str) -> None:
    """Four balanced codes beside four of discrete LFR, as means over five splits."""
    data = fn.load_dataset(name)
    bits = fn.TableEncoder(sensitive=data.sensitive, numeric="binary")
    lfr = fn.LFRClassifier(sensitive=data.sensitive, n_prototypes=4, discrete=True)
    models = {
        "balanced": fn.BalancedCodes(sensitive=data.sensitive),
        "LFR": make_pipeline(bits, lfr),
    }
    means = {
        kind: pd.DataFrame(_certified(model, data, seed) for seed in range(5)).mean()
        for kind, model in models.items()
    }
    print(name, pd.DataFrame(means).round(4), sep="\n")


def main() -> None:
    parser = argparse.ArgumentParser(prog="python make.py hiding", description=__doc__)
    default = ["german", "adult-complete", "representations", "balanced"]
    default += ["codes:compas", "codes:bank", "codes:german"]
    parser.add_argument(
        "parts", nargs="*", default=default, help=f"{default}, or another dataset"
    )
    for part in parser.parse_args().parts:
        start = time.monotonic()
        if part == "representations":
            representations()
        elif part == "balanced":
            balanced()
        elif part.startswith("codes:"):
            codes(part.removeprefix("codes:"))
        else:
            study(part)
        print(f"{time.monotonic() - start:.0f} s\n", flush=True)


if __name__ == "__main__":
    main()
