"""Rebuild the bundled tables from the publishers' files: `python -m tools.bundle_data FOLDER`.

Keep FOLDER outside the repository. The COMPAS file names the people in it.
"""

import hashlib
import sys
from pathlib import Path

import pandas as pd

TABLES = Path(__file__).parents[1] / "fairnotes" / "data" / "tables"
SHA256 = {
    "adult.data": "5b00264637dbfec36bdeaab5676b0b309ff9eb788d63554ca0a249491c86603d",
    "adult.test": "a2a9044bc167a35b2361efbabec64e89d69ce82d9790d2980119aac5fd7e9c05",
    "bank.csv": "dc8d576e9bda0f41ee891251bd84bab9a39ce576cba715aac08adc2374a01fde",
    "german.data": "b21f3d81db8071257d5ff1deaeba1fd4303b62712e6fcc9715c7a86202cb5871",
    "compas-scores-two-years.csv": (
        "c451db85908b2f7fef1d83203bedf6b71ecda0d5af468d82ae62178f91d0cc7d"
    ),
}
ADULT = """age workclass fnlwgt education education_num marital_status occupation relationship
race sex capital_gain capital_loss hours_per_week native_country income"""
GERMAN = """checking_account duration credit_history purpose amount savings employment
installment_rate personal_status other_debtors residence_since property age other_plans housing
existing_credits job dependents telephone foreign_worker credit"""
COMPAS = """race sex age priors_count charge_degree juvenile_count score_text decile_score
two_year_recid"""


def adult(folder: Path) -> pd.DataFrame:
    parts = [
        pd.read_csv(
            folder / file, names=ADULT.split(), skipinitialspace=True, comment="|"
        ).assign(split=split)
        for split, file in [("train", "adult.data"), ("test", "adult.test")]
    ]
    table = pd.concat(parts)
    return table.assign(income=table["income"].str.rstrip("."))


def bank(folder: Path) -> pd.DataFrame:
    return pd.read_csv(folder / "bank.csv", sep=";")


def german(folder: Path) -> pd.DataFrame:
    table = pd.read_csv(folder / "german.data", sep=" ", names=GERMAN.split())
    return table.assign(credit=table["credit"].map({1: "good", 2: "bad"}))


def compas(folder: Path) -> pd.DataFrame:
    table = pd.read_csv(folder / "compas-scores-two-years.csv")
    table = table[
        table["days_b_screening_arrest"].between(-30, 30)
        & (table["is_recid"] != -1)
        & (table["c_charge_degree"] != "O")
        & table["score_text"].notna()
    ]
    return table.assign(
        charge_degree=table["c_charge_degree"].map({"F": "felony", "M": "misdemeanor"}),
        juvenile_count=table.filter(like="juv_").sum(axis=1),
    )[COMPAS.split()]


def main(folder: Path) -> None:
    for file, expected in SHA256.items():
        if hashlib.sha256((folder / file).read_bytes()).hexdigest() != expected:
            sys.exit(f"{file} is not the publisher's file: its SHA-256 should be {expected}.")
    for build in (adult, bank, german, compas):
        build(folder).to_csv(
            TABLES / f"{build.__name__}.csv.gz",
            index=False,
            lineterminator="\n",
            compression={"method": "gzip", "mtime": 0},
        )


if __name__ == "__main__":
    main(Path(sys.argv[1]))
