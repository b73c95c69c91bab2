"""The made-up tables on which fairnotes 0.3.0 (commit c063758) wrote `report.tar.gz`.

Each went into `NAME.csv`, and then into `fairnotes report NAME.csv`, with its `FLAGS`, those
in `QUICK`, and `-o report`. The figures were saved at 16 dpi, and the archive leaves out the
theme's three font files.
"""

import numpy as np
import pandas as pd

from ..program import applicants

QUICK = "--preset quick --no-render --jobs 1"
FLAGS = {
    "loans": "--target repaid --sensitive sex --decisions approved --scores score "
    "--within branch --favourable yes --people applicants",
    "hiring": "--decisions hired --sensitive sex --sensitive ethnicity --favourable yes",
    "pay": "--amount pay --sensitive sex --within department --control grade --control years",
}


def loans(n=300, seed=0):
    """A lender's applicants. The bank approves by a score, with a cut-off for each branch."""
    X, repaid = applicants(n, seed)
    rng = np.random.RandomState(seed + 100)  # the stream that NumPy never changes
    branch = rng.choice(["east", "harbour", "west"], n)
    score = (500 + 8 * X["income"] + 3 * X["debt"] + rng.normal(0, 25, n)).round()
    cutoff = np.where(branch == "harbour", 810, 780)
    approved = np.where(score >= cutoff, "yes", "no")
    return X.assign(branch=branch, score=score, approved=approved, repaid=repaid)


def hiring():
    """Candidates for a job. Some groups are small, and of some people a group is unknown."""
    cells = [  # sex, ethnicity, how many applied, and how many were hired
        ("male", "White", 150, 66),
        ("female", "White", 120, 42),
        ("male", "Black", 60, 17),
        ("female", "Black", 50, 9),
        ("male", "Asian", 24, 11),
        ("female", "Asian", 12, 2),
        ("male", "Pacific", 7, 3),
        ("female", "Pacific", 4, 0),
        ("female", "Sami", 3, 1),
        (None, "White", 14, 5),
        ("male", None, 13, 4),
        ("female", None, 6, 2),
    ]
    rows = []
    for sex, ethnicity, n_applied, n_hired in cells:
        rows += [(sex, ethnicity, "yes")] * n_hired
        rows += [(sex, ethnicity, "no")] * (n_applied - n_hired)
    table = pd.DataFrame(rows, columns=["sex", "ethnicity", "hired"])
    return table.sample(frac=1, random_state=0, ignore_index=True)


def pay(n=400, seed=0):
    """Staff. Men hold the higher grades more often, and get 5% more within a grade."""
    rng = np.random.RandomState(seed)
    sex = rng.choice(["female", "male"], n)
    male = sex == "male"
    department = rng.choice(["design", "sales", "support"], n)
    level = rng.binomial(2, 0.3 + 0.2 * male)
    years = rng.randint(0, 25, n)
    log_pay = 10.3 + 0.25 * level + 0.01 * years + 0.05 * male + 0.1 * (department == "design")
    return pd.DataFrame(
        {
            "sex": sex,
            "department": department,
            "grade": np.array(["junior", "middle", "senior"])[level],
            "years": years,
            "pay": np.exp(log_pay + rng.normal(0, 0.12, n)).round(),
        }
    )
