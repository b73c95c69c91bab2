"""`selection_audit`, against hand-worked cases, Fairlearn, scipy and statsmodels."""

import numpy as np
import pandas as pd
import pytest
from fairlearn.metrics import demographic_parity_ratio
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from statsmodels.stats.proportion import confint_proportions_2indep

import fairnotes as fn
from fairnotes.data._admission import admit
from fairnotes.findings import describe


def audited(hits, sizes, **options):
    picked = np.concatenate([np.arange(n) < k for k, n in zip(hits, sizes, strict=True)])
    groups = np.repeat(list("abcdefgh")[: len(sizes)], sizes)
    return fn.selection_audit(picked, sensitive_features=groups, **options)


def test_a_case_worked_by_hand():
    result = audited([48, 12], [80, 40])
    row = result.table.loc["b"]
    assert (row["n"], row["selected"], row["selection_rate"]) == (40, 12, 0.3)
    assert row["impact_ratio"] == 0.5
    assert row["pvalue"] == pytest.approx(stats.fisher_exact([[12, 28], [48, 32]]).pvalue)
    peer = confint_proportions_2indep(12, 40, 48, 80, compare="ratio", method="score")
    assert [row["low"], row["high"]] == pytest.approx(peer, abs=0.01)
    assert (
        "30.0% of group b are given a positive decision, against 60.0%"
        in describe(result)[0].text
    )


@pytest.mark.parametrize("weighted", [False, True])
def test_the_lowest_ratio_is_fairlearns(weighted):
    rng = np.random.default_rng(0)
    groups = pd.DataFrame({"sex": rng.choice(2, 900), "race": rng.choice(3, 900)})
    picked = (rng.uniform(size=900) < 0.3 + 0.1 * groups["race"]).astype(int)
    options = {"sensitive_features": groups}
    options["sample_weight"] = rng.lognormal(size=900) if weighted else None
    ours = fn.selection_audit(picked, **options).table["impact_ratio"].min()
    assert ours == pytest.approx(demographic_parity_ratio(picked, picked, **options))


def test_exactly_four_fifths_is_not_under_it_and_a_harm_is_turned_round():
    assert not audited([30, 24], [100, 100]).table["under_four_fifths"].any()
    spared = audited([10, 55], [100, 100], favourable=False).table
    assert spared["impact_ratio"].tolist() == pytest.approx([1, 0.5])
    assert audited([10, 20], [100, 100], reference="a").table["impact_ratio"]["b"] == 2


@given(st.lists(st.tuples(st.integers(0, 30), st.integers(0, 30)), min_size=2, max_size=5))
def test_an_interval_holds_its_ratio_and_agrees_with_the_exact_test(cells):
    hits = [cells[0][0] + 1, *(k for k, _ in cells[1:])]
    table = audited(hits, [k + rest + 1 for k, rest in cells]).table
    assert table["impact_ratio"].between(table["low"] - 1e-12, table["high"] + 1e-12).all()
    assert table["detected"].equals(table["high"] < 1)
    assert (table["pvalue_adjusted"][table["detected"]] <= 0.05).all()


def test_nobody_selected():
    with pytest.raises(fn.UnsuitableData, match="Nobody gets the favourable decision"):
        audited([0, 0], [20, 20])
    table = pd.DataFrame({"sex": ["f", "m"] * 20, "hired": "no"})
    with pytest.raises(ValueError, match="hired"):
        fn.read_table(table, sensitive="sex", decisions="hired")


@given(st.lists(st.integers(0, 16), min_size=12, max_size=12))
def test_the_table_by_one_column_has_everyone_with_a_common_value_of_it(sizes):
    cells = [(a, b) for a in ["f", "m", None] for b in ["x", "y", "z", None]]
    sizes = np.array(sizes) + 10 * np.isin(np.arange(12), [0, 5])
    table = pd.DataFrame(np.repeat(cells, sizes, axis=0), columns=["sex", "race"])
    table = table.assign(hired=np.arange(len(table)) % 2, score=np.arange(len(table)) + 0.5)
    data = fn.read_table(table, sensitive=["sex", "race"], decisions="hired", scores="score")
    admitted = admit(data)
    for name, people in admitted.by_column.items():
        sizes = table[name].value_counts()
        assert people.X[name].value_counts().to_dict() == sizes[sizes >= 10].to_dict()
    assert list(admitted.by_column) == ["sex", "race"]
    assert admitted.unknown == table[["sex", "race"]].isna().sum().to_dict()
