"""False alarms where people were sampled in clusters: `python make.py clusters`.

Run `i` of every case uses seed `i`. The tests run some of the cases, fewer times.
"""

import argparse
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
import statsmodels.formula.api as smf
from scipy.special import expit

import fairnotes as fn
from fairnotes._base.workers import run_all


@dataclass(frozen=True)
class Survey:
    """Clusters that differ in their luck. Only a `gap` favours a group across all of them."""

    n_clusters: int = 30
    mixing: float = 0.5  # under 1, most clusters are nearly all of one group
    n_groups: int = 2
    local_gaps: float = 0.0  # how far each cluster favours one group or another, by luck
    uneven: float = (
        0.0  # the spread of the logarithms of the clusters' sizes and of the weights
    )
    gap: float = 0.0

    def draw(self, seed: int) -> pd.DataFrame:
        rng = np.random.default_rng(seed)
        sizes = np.ceil(40 * rng.lognormal(0, self.uneven, self.n_clusters)).astype(int)
        cluster = np.repeat(np.arange(self.n_clusters), sizes)
        n = len(cluster)
        shares = rng.dirichlet(np.full(self.n_groups, self.mixing), self.n_clusters)
        group = (rng.random(n)[:, None] > shares[cluster].cumsum(axis=1)).sum(axis=1)
        local = self.local_gaps * rng.normal(size=(self.n_clusters, self.n_groups))
        luck = rng.normal(0, 0.7, self.n_clusters)[cluster] + local[cluster, group]
        luck -= self.gap * (group == 1)
        skill = rng.normal(size=n)
        return pd.DataFrame(
            {
                "cluster": cluster,
                "group": group,
                "skill": skill,
                "weight": rng.lognormal(0, self.uneven / 2, n),
                "succeeds": (rng.random(n) < expit(skill)).astype(int),
                "hired": (rng.random(n) < expit(skill + luck - 0.4)).astype(int),
                "pay": np.exp(10 + 0.2 * skill + 0.2 * luck + rng.normal(0, 0.2, n)),
            }
        )


CASES = {
    "30 clusters, most of them of one group": Survey(),
    "30 mixed clusters": Survey(mixing=20),
    "30 mixed clusters, each with a gap of its own": Survey(mixing=20, local_gaps=0.6),
    "8 clusters": Survey(n_clusters=8),
    "Uneven clusters, and weights": Survey(uneven=1.0),
    "Four groups": Survey(n_groups=4),
}


def alarms(survey: Survey, seed: int) -> dict[str, bool]:
    """Return whether each analysis detects a difference."""
    people = survey.draw(seed)
    design = {"sample_weight": people["weight"], "clusters": people["cluster"]}
    by_group = {"sensitive_features": people["group"], **design}
    ignoring = fn.selection_audit(people["hired"], **by_group | {"clusters": None})
    ratios = fn.selection_audit(people["hired"], **by_group)
    errors = fn.audit(
        people["succeeds"], people["hired"], n_resamples=199, random_state=seed, **by_group
    )
    pay = fn.amount_audit(people["pay"], **by_group)
    alike = {"sensitive": "group", "controls": "skill", **design}
    in_hiring = fn.explain_gap(people, "hired", **alike)
    in_pay = fn.explain_gap(people, "pay", relative=True, **alike)
    model = smf.wls("hired ~ C(group)", people, weights=people["weight"])
    fit = model.fit(cov_type="cluster", cov_kwds={"groups": people["cluster"]}, use_t=True)
    return {
        "Clusters ignored": ignoring.table["detected"].any(),
        "statsmodels": fit.f_pvalue <= 0.05,
        "Impact ratio": ratios.table["detected"].any(),
        "Error rates": errors.widest_gaps()["detected"].any(),
        "Noise floor": errors.measures["pvalue"]["equalized_odds"] <= 0.05,
        "Mean": pay.means["verdict"].eq("detected").any(),
        "Median": pay.medians["verdict"].eq("detected").any(),
        "Remainder in hiring": in_hiring.table["verdict"].eq("detected").any(),
        "Remainder in pay": in_pay.table["verdict"].eq("detected").any(),
    }


def alarm_rates(survey: Survey, n_runs: int, n_jobs: int | None = None) -> pd.Series:
    runs = run_all(
        alarms, [(survey, seed) for seed in range(n_runs)], n_jobs=n_jobs, label="Runs"
    )
    return pd.DataFrame(runs).mean()


def main() -> None:
    parser = argparse.ArgumentParser(prog="python make.py clusters", description=__doc__)
    parser.add_argument("--runs", type=int, default=200)
    n_runs = parser.parse_args().runs
    cases = CASES | {"Power: the first case, with a gap": replace(Survey(), gap=0.7)}
    table = pd.DataFrame({name: alarm_rates(case, n_runs, -1) for name, case in cases.items()})
    print(table.T.map("{:.1%}".format).to_string())


if __name__ == "__main__":
    from benchmarks import clusters  # so that the workers can import the functions

    clusters.main()
