"""With clusters, each interval and verdict allows for them, or its step is refused."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from publishing import publish
from scipy import stats

import fairnotes as fn
from benchmarks.clusters import CASES, Survey, alarm_rates
from fairnotes.inference import clustered_means

ROLES = {"sensitive": "group", "decisions": "hired", "labels": "group: 0=men, 1=women"}


def robust_fit(formula, people):
    model = smf.wls(formula, people, weights=people["weight"])
    return model.fit(cov_type="cluster", cov_kwds={"groups": people["cluster"]}, use_t=True)


def half_width(row):
    return (row["high"] - row["low"]) / 2


def test_four_villages_by_hand():
    village = np.repeat(range(4), 10)
    means = clustered_means((village < 2) * 1.0, np.ones(40), np.zeros(40, int), 1, village)
    assert means.variance[0] == pytest.approx(4 * 0.125**2 / 0.75)
    assert means.design_effect[0] == pytest.approx(13)
    assert means.n_clusters[0] == pytest.approx(4)


@pytest.mark.parametrize(
    "survey", [Survey(200), Survey(200, 20), Survey(200, 20, local_gaps=1)]
)
def test_intervals_are_as_wide_as_those_of_statsmodels(survey):
    people = survey.draw(0)
    people["weight"] = np.random.default_rng(0).uniform(1, 2, len(people))
    design = {"sample_weight": people["weight"], "clusters": people["cluster"]}
    by_group = {"sensitive_features": people["group"], "reference": 0, **design}

    def theirs(formula):
        return np.diff(robust_fit(formula, people).conf_int().loc["group"])[0] / 2

    gaps = fn.audit(
        people["succeeds"], people["hired"], n_resamples=9, random_state=0, **by_group
    ).gaps
    selection_gap = gaps.set_index("rate").loc["selection_rate"]
    assert half_width(selection_gap) >= 0.97 * theirs("hired ~ group")
    assert half_width(selection_gap) <= 1.15 * theirs("hired ~ group")
    errors = fn.selection_audit(people["hired"], **by_group).table["std_error"]
    assert errors[0] == pytest.approx(
        robust_fit("hired ~ group", people).bse["Intercept"], rel=0.02
    )

    found = fn.explain_gap(
        people, "pay", sensitive="group", controls="succeeds", reference=0, **design
    )
    row = found.table.iloc[0]
    assert half_width(row) == pytest.approx(theirs("pay ~ group + succeeds"), rel=0.05)
    assert (row["raw_high"] - row["raw_low"]) / 2 == pytest.approx(
        theirs("pay ~ group"), rel=0.05
    )


def test_a_cluster_for_each_person_changes_nothing():
    people = Survey().draw(1)
    by_group = {"sensitive_features": people["group"]}
    own = {"clusters": np.arange(len(people)), **by_group}
    plain = fn.selection_audit(people["hired"], **by_group).table
    pd.testing.assert_frame_equal(
        fn.selection_audit(people["hired"], **own).table, plain, rtol=0.01
    )
    means = fn.amount_audit(people["pay"], **by_group).means
    pd.testing.assert_frame_equal(fn.amount_audit(people["pay"], **own).means, means, rtol=0.01)


@pytest.mark.parametrize("seed", range(5))
def test_copies_of_each_person_add_no_certainty(seed):
    rng = np.random.default_rng(seed)
    people = pd.DataFrame(
        {"group": rng.choice([*"abc"], 300), "hired": rng.integers(2, size=300)}
    )
    people["pay"] = rng.integers(20, 30, 300)  # with ties
    copies = people.loc[people.index.repeat(6)].reset_index()
    once = {"sensitive_features": people["group"]}
    often = {"sensitive_features": copies["group"], "clusters": copies["index"]}
    for audit, column, table in [
        (fn.selection_audit, "hired", "table"),
        (fn.amount_audit, "pay", "means"),
    ]:
        expected = getattr(audit(people[column], **once), table)[["low", "high"]]
        found = getattr(audit(copies[column], **often), table)[["low", "high"]]
        assert found.to_numpy() == pytest.approx(expected.to_numpy(), abs=0.015)


def test_a_group_in_one_cluster_is_never_shown_to_differ():
    people = Survey().draw(2)
    people.loc[people["cluster"] == 0, ["group", "hired", "pay"]] = [2, 0, 100.0]
    by_group = {"sensitive_features": people["group"], "clusters": people["cluster"]}
    assert not fn.selection_audit(people["hired"], **by_group).table["detected"][2]
    assert fn.amount_audit(people["pay"], **by_group).means["verdict"][2] == "undefined"
    found = fn.explain_gap(
        people, "pay", sensitive="group", controls="skill", clusters=people["cluster"]
    )
    assert found.table["verdict"][2] != "detected"


def test_too_few_clusters_are_refused():
    people = Survey(n_clusters=4).draw(0)
    with pytest.raises(fn.UnsuitableData, match="With 4 clusters"):
        fn.selection_audit(
            people["hired"], sensitive_features=people["group"], clusters=people["cluster"]
        )
    with pytest.raises(ValueError, match="With 4 clusters"):
        fn.read_table(people, clusters="cluster", **ROLES)


def test_people_with_no_cluster_count_as_one():
    people = Survey().draw(0)
    people["cluster"] = people["cluster"].mask(people.index % 100 == 0)
    data = fn.read_table(people, clusters="cluster", **ROLES)
    assert (len(data.X), data.clusters.nunique()) == (1200, 31)


def test_clusters_that_are_numbered_within_strata_are_told_apart():
    people = Survey().draw(0)[["group", "hired", "cluster"]]
    survey = people.assign(SDMVSTRA=people["cluster"] // 2, SDMVPSU=people.pop("cluster") % 2)
    data = fn.read_table(
        survey.drop(columns="cluster", errors="ignore"), clusters="sdmvpsu", **ROLES
    )
    assert data.clusters.nunique() == 30
    assert list(data.X) == ["group"]


def test_what_cannot_allow_for_clusters_is_refused():
    people = Survey().draw(0).drop(columns=["pay", "weight"])
    data = fn.read_table(people, clusters="cluster", target="succeeds", **ROLES)
    result = fn.analyse(data, preset="quick")
    assert result.selection and result.audit and result.models
    assert [result.policies, result.effect, result.tests, result.proxies] == [None] * 4
    assert "cannot allow for the survey's clusters" in " ".join(result.notes)
    with pytest.raises(fn.UnsuitableData, match="clusters=None"):
        fn.compare_policies(data)
    assert fn.ks_test(replace(data, clusters=None), n_resamples=99, random_state=0).pvalue > 0


def test_a_report_has_the_intervals_of_the_library(tmp_path):
    people = Survey().draw(0).drop(columns=["pay", "weight"])
    data = fn.read_table(
        people, clusters="cluster", target="succeeds", controls="skill", **ROLES
    )
    report = publish(data, tmp_path)
    own = fn.selection_audit(
        people["hired"], sensitive_features=people["group"], clusters=people["cluster"]
    )
    stored = report.table("selection", "ratios")
    assert stored["low"].tolist() == pytest.approx(own.table["low"].tolist(), rel=1e-3)
    assert "Every interval and verdict allows for that" in report.pages["summary"]


@pytest.mark.slow
def test_false_alarms_stay_near_five_in_a_hundred():
    n_runs = 60
    rates = alarm_rates(CASES["Uneven clusters, and weights"], n_runs)
    most = stats.binom.isf(0.01, n_runs, 0.06) / n_runs
    assert rates.pop("Clusters ignored") > most
    assert rates.drop("statsmodels").max() <= most
