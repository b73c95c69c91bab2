"""Each analysis counts everyone who has what it needs, and prices nothing on selected outcomes."""

import html
import json
import pickle
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import expit

import fairnotes as fn
from fairnotes.cli import main
from fairnotes.data._admission import admit
from fairnotes.metrics import filled_in
from fairnotes.report import Page

ROLES = {"sensitive": "sex", "decisions": "approved", "target": "repaid", "favourable": True}


def applicants(n=1200, seed=0):
    rng = np.random.default_rng(seed)
    woman = rng.random(n) < 0.5
    income = rng.normal(size=n) - 0.55 * woman
    score = income + rng.normal(0, 0.6, n)
    columns = {"income": income, "sex": np.where(woman, "f", "m"), "approved": (score > 0) * 1}
    columns |= {"repaid": (rng.random(n) < expit(1.2 + income)) * 1.0, "score": score}
    columns |= {"age": rng.integers(19, 70, n), "w": rng.uniform(1, 3, n)}
    return pd.DataFrame(columns)


def blanked(table):
    seen = (table["approved"] == 1) | (table.index % 25 == 0)
    return table.assign(repaid=table["repaid"].where(seen))


@pytest.fixture
def page(tmp_path_factory, monkeypatch):
    def opened(table, threshold=None, **roles):
        monkeypatch.chdir(tmp_path_factory.mktemp("page"))
        data = fn.read_table(table, **ROLES | roles)
        return Page({"dataset": data, "threshold": threshold})

    return opened


def test_a_lenders_ratio_is_everyones_and_nothing_is_priced():
    table = applicants()
    data = fn.read_table(blanked(table)[["income", "sex", "approved", "repaid"]], **ROLES)
    result, rates = fn.analyse(data, preset="quick"), table.groupby("sex")["approved"].mean()
    assert f"by the other, is {rates['f'] / rates['m']:.2f}" in result.answer
    assert result.policies is None and result.audit is None and result.effect is not None
    notes = " ".join(result.notes)
    assert "covers 1,200 people" in notes and f"covers {len(data.X)} of the 1,200" in notes
    assert "seen only for people whom the system selected" in notes
    for options in [{}, {"decisions": None}]:
        with pytest.raises(fn.UnsuitableData, match=r"depends on their decision.*random trial"):
            fn.compare_policies(data, **options)
    with pytest.warns(UserWarning, match="seen only for"):
        fn.ks_test(data, random_state=0)


@pytest.mark.parametrize(
    "roles",
    [
        {},
        {"weights": "w"},
        {"scores": "score"},
        {"sensitive": ["sex", "age"], "protected": {"age": "<=25"}},
        {"sensitive": "age", "protected": "19..30 vs 50..69"},
        {"decisions": None, "scores": "score"},
        {"decisions": None, "scores": "score: >=0"},
        {"decisions": None, "scores": "score", "threshold": 0},
    ],
    ids=str,
)
def test_selection_is_audited_as_if_there_were_no_outcome(page, roles):
    table = blanked(applicants())
    table.loc[::17, "sex"], table.loc[::19, "score"] = None, np.nan
    ours, plain = page(table, **roles), page(table, **roles, target=None)
    assert ours.unknown() == plain.unknown()
    for name, audit in plain.result("selection").items():
        pd.testing.assert_frame_equal(ours.result("selection")[name].table, audit.table)
    assert sum("depends on their" in one for one in ours.warnings()) == 1
    for step in ["policies", "code_leak", "certificates", "lfr_leak", "lfr_study"]:
        with pytest.raises(fn.UnsuitableData, match="depends on their"):
            ours.result(step)
    if "scores" in roles:
        assert ours.result("scores").thresholds.empty


def test_a_person_with_several_rows_counts_once(page):
    table = blanked(applicants()).rename_axis("person").reset_index()
    found = page(pd.concat([table, table[:300]]), id="person").result("selection")["sex"].table
    assert found["selected"].tolist() == table.groupby("sex")["approved"].sum().tolist()
    assert found["n"].sum() == 1200


def test_outcomes_that_are_missing_at_random_are_priced():
    table = applicants(600)[["income", "sex", "approved", "repaid"]]
    draws = [np.random.default_rng(seed).random(600) < 0.3 for seed in range(1, 21)]
    tables = [table.assign(repaid=table["repaid"].mask(gone)) for gone in draws]
    read = [fn.read_table(one.drop(columns="income"), **ROLES) for one in tables]
    assert sum(bool(one._selected) for one in read) <= 1
    result = fn.compare_policies(fn.read_table(tables[0], **ROLES), policies=[], random_state=0)
    assert result.settings["rows"] == (~draws[0]).sum()


def test_it_is_noticed_in_a_table_of_forty():
    assert fn.read_table(blanked(applicants(40)), **ROLES)._selected


def test_a_row_without_a_decision_still_has_its_outcome_and_its_score(page):
    table = applicants()
    table.loc[:199, "approved"], table.loc[100:399, "score"] = np.nan, np.nan
    found = page(table, scores="score")
    assert found.groups()["positives"].tolist() == table.groupby("sex")["repaid"].sum().tolist()
    assert found.result("selection")["sex"].table["n"].sum() == 1000
    assert found.result("audit").counts["n"].sum() == 1000
    assert found.result("scores").table["n"].sum() == 900
    assert len(found.comparable(needs=["y"]).X) == 1200 and len(found.comparable().X) == 800


def test_a_group_with_few_outcomes_is_still_audited(page):
    table = blanked(applicants())
    table.loc[:39, "sex"], table.loc[4:39, "repaid"] = "x", np.nan
    found = page(table)
    assert found.result("selection")["sex"].table["n"]["x"] == 40
    assert found.groups()["group"].tolist() == ["f", "m"] and not found.who_is_left_out()
    assert "Too few are left of group x" in found.who_is_covered()[1]


def test_with_hardly_any_outcomes_the_audit_remains():
    table = applicants()
    table["repaid"] = pd.Series([0, 1] * 4)
    result = fn.analyse(fn.read_table(table, **ROLES), preset="quick")
    assert result.selection["sex"].table["n"].sum() == 1200 and result.data.y is None
    assert "outcome is not used" in " ".join(result.data.notes)


@given(st.lists(st.integers(0, 14), min_size=6, max_size=6), st.integers(10, 30))
def test_each_analysis_counts_everyone_who_has_what_it_needs(sizes, complete):
    """The people of group "f" have each mix of an outcome, a decision and a score."""
    kinds = np.repeat([7, 1, 2, 3, 4, 5, 6], [complete, *sizes])
    kinds = np.r_[kinds, np.full(40, 7)]
    table = applicants(len(kinds))[["repaid", "approved", "score"]]
    table = table.where((kinds[:, None] & [1, 2, 4]) > 0)
    table["sex"] = np.where(table.index < len(kinds) - 40, "f", "m")
    table["score"] += 9 * table["repaid"].fillna(0)
    admitted = admit(fn.read_table(table, **ROLES, scores="score"))
    columns = {"y": "repaid", "decisions": "approved", "scores": "score"}
    for needs in [["y"], ["decisions"], ["y", "decisions"], ["y", "scores"], list(columns)]:
        having = table.dropna(subset=[columns[part] for part in needs])
        assert len(admitted.data._having(*needs).X) == len(having)
    assert len(admitted.audited.X) == table["approved"].count()


def test_a_change_in_people_without_an_outcome_makes_a_new_report(page):
    table = blanked(applicants(200))
    other = table.assign(
        approved=table["approved"].mask(table["repaid"].isna().cumsum() == 1, 1)
    )
    first, second = page(table).results["data"], page(other).results["data"]
    assert first != second
    assert first["sha256"] == fn.read_table(table.dropna(), **ROLES).sha256()


def test_a_dataset_from_an_older_pickle_is_admitted():
    data = fn.read_table(applicants(200), **ROLES)
    for name in ["_incomplete", "_selected", "_aliases"]:
        del vars(data)[name]
    assert admit(pickle.loads(pickle.dumps(data))).n_people == 200


@pytest.mark.parametrize("weights", [None, "w"])
def test_the_median_is_that_of_everyone_with_a_score(page, weights):
    table = blanked(applicants())
    table.loc[table["score"].nlargest(200).index, "sex"] = None
    w = table["w"] if weights else np.ones(1200)
    above = table["score"] > np.quantile(table["score"], 0.5, weights=w, method="inverted_cdf")
    found = page(table, decisions=None, scores="score", weights=weights).result("selection")
    assert found["sex"].table["selected"].tolist() == above.groupby(table["sex"]).sum().tolist()


@pytest.mark.parametrize("turn_outcome", [False, True])
@pytest.mark.parametrize("turn_decision", [False, True])
def test_the_refused_coded_as_unpaid(turn_outcome, turn_decision):
    table = applicants(400)[["income", "sex", "approved", "repaid"]]
    table["repaid"] = abs(turn_outcome - table["repaid"] * table["approved"])
    table["approved"] = abs(turn_decision - table["approved"])
    accept = ["approved"] if turn_outcome != turn_decision else []  # they then run backwards
    data = fn.read_table(table, **ROLES, accept=accept)
    assert any(one.startswith("Warning: Practically nobody") for one in data.notes)
    with pytest.raises(fn.UnsuitableData, match="Practically nobody"):
        fn.compare_policies(data)
    with pytest.raises(fn.UnsuitableData, match="Practically nobody"):
        fn.compare_policies(data.X, data.y, sensitive="sex", decisions=data.decisions)
    by_hand = fn.Dataset("t", data.X, data.y, "sex", decisions=data.decisions)
    if accept:
        by_hand = replace(by_hand, accepted=["decisions"])
    assert admit(by_hand).data._selected


def test_a_few_exceptions_or_a_score_do_not_hide_it():
    table = applicants(4000)
    y = (table["repaid"] * (table["approved"] | (table.index % 400 == 0))).to_numpy(int)
    assert filled_in(y, table["approved"].to_numpy())
    assert filled_in(y, table["approved"].to_numpy(), table["score"])


def test_a_system_that_is_merely_good_is_not_doubted(load):
    rows = np.arange(1000)  # it finds all 40 cases
    assert not filled_in((rows < 40) * 1, (rows < 100) * 1)
    rng = np.random.default_rng(0)  # a screening test, whose cut-off is set to miss nobody
    score = rng.normal(size=20_000)
    y = (rng.random(20_000) < expit(4 * score - 5)) * 1
    assert not filled_in(y, (score > 0) * 1, score)
    assert not admit(load("compas")).data._selected


@pytest.mark.slow
def test_the_report_leads_with_everyone(tmp_path):
    blanked(applicants()).to_csv(tmp_path / "t.csv", index=False)
    flags = (
        "--target repaid --decisions approved --scores score --sensitive sex --preset quick "
    )
    flags += "--no-render --jobs 1 --sections data,selection,decisions,scores,costs,hide"
    assert (
        main(["report", str(tmp_path / "t.csv"), "-o", str(tmp_path / "o"), *flags.split()])
        == 0
    )
    results = json.loads((tmp_path / "o/t/results.json").read_text("utf-8"))
    skipped = {name for name, one in results["sections"].items() if "skipped" in one}
    assert skipped == {"decisions", "costs", "hide"} and results["data"]["rows"] == 1200
    summary = (tmp_path / "o/t/index.qmd").read_text("utf-8")
    for words in ["Who is approved", "covers 1,200 people", "depends on their decision"]:
        assert words in html.unescape(summary)
