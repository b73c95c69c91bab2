"""LFR by the paper's protocol, its certificate and transfer: `python make.py hiding`.

Every choice is made on validation rows, and every printed score is from test rows. Seed 0.
"""

import argparse
import time

import pandas as pd
from sklearn.pipeline import make_pipeline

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
    for kind, settings in [("soft", {}), ("discrete", {"discrete": True, "n_prototypes": 4})]:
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
                    {"bound": fn.certify(found.model, X, sensitive="sex").bound}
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


def main() -> None:
    parser = argparse.ArgumentParser(prog="python make.py hiding", description=__doc__)
    default = ["german", "adult-complete", "representations"]
    parser.add_argument(
        "parts", nargs="*", default=default, help=f"{default}, or another dataset"
    )
    for part in parser.parse_args().parts:
        start = time.monotonic()
        if part == "representations":
            representations()
        else:
            study(part)
        print(f"{time.monotonic() - start:.0f} s\n", flush=True)


if __name__ == "__main__":
    main()
