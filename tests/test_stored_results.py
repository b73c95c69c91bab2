"""Each kind of result turns itself into tables and back."""

import json

import pandas as pd
import pytest

import fairnotes as fn
from fairnotes.findings import describe
from fairnotes.report import Page
from fairnotes.report._homes import HOMES, stored_result
from fairnotes.studies._steps import STEPS

FITTED = ["proxies", "effect", "tests", "ks_paper", "n2_paper", "models"]
FITTED += [
    "code_leak",
    "certificates",
    "lfr_leak",
    "lfr_study",
]  # the summary tests the policies


def test_every_step_has_a_home():
    assert HOMES.keys() == STEPS.keys()


def sentences(result, nouns):
    results = result.values() if isinstance(result, dict) else [result]
    return [(found.text, found.detected) for found in describe(*results, nouns=nouns)]


def check_round_trip(data, step):
    section = HOMES[step].section
    page = Page({"dataset": data, "section": section, "preset": "quick"})
    before = page.result(step)
    after = stored_result(json.loads(json.dumps(page.results)), step)
    assert type(after) is type(before)
    assert sentences(after, page.nouns) == sentences(before, page.nouns) != []
    for name, rows in page.results["sections"][section]["tables"].items():
        assert len(pd.read_csv(f"tables/{section}-{name}.csv")) == len(rows) if rows else True


@pytest.mark.parametrize(
    ("name", "step"),
    [
        ("compas", "groups"),
        ("compas", "selection"),
        ("compas", "scores"),
        ("berkeley", "comparable"),
        ("earnings", "amounts"),
        ("earnings", "comparable"),
    ],
)
def test_a_stored_result_reads_as_it_did(name, step, load, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    check_round_trip(load(name), step)


def test_a_stored_audit_of_an_intersection_reads_as_it_did(people, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    table = people.assign(said=1 * (people["a"] > 0))
    data = fn.read_table(table, target="y", decisions="said", sensitive=["sex", "job"])
    check_round_trip(data, "audit")


@pytest.mark.slow
@pytest.mark.parametrize("step", FITTED)
def test_a_stored_fitted_result_reads_as_it_did(step, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    check_round_trip(fn.make_example("boundary", random_state=0), step)
