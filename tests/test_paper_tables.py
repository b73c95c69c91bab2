"""Haeri & Zweig's Tables I and II."""

import pytest

import fairnotes as fn

TABLE_I = {  # for COMPAS the paper prints 0.532 and 0.382; the data give 0.523 and 0.383
    "compas": {"African-American": (3175, 0.523), "other": (2997, 0.383)},
    "adult": {"Male": (21790, 0.305), "Female": (10771, 0.109)},
    "bank": {"25 to 65": (4371, 0.109), "other": (150, 0.293)},
}
TABLE_II = {  # p-values among positives, and among negatives
    "adult": {
        "age": (0.00, 0.00),
        "fnlwgt": (0.05, 0.00),
        "education_num": (0.01, 0.00),
        "capital_gain": (0.07, 0.19),
        "capital_loss": (0.81, 0.88),
        "hours_per_week": (0.00, 0.00),
    },
    "bank": {
        "balance": (0.14, 0.02),
        "day": (0.30, 0.45),
        "duration": (0.00, 0.69),
        "campaign": (0.19, 0.09),
        "pdays": (0.83, 0.42),
        "previous": (1.00, 0.51),
    },
}


@pytest.mark.parametrize("name", TABLE_I)
def test_table_one(name, load):
    data = load(name)
    found = data.y.groupby(data.X[data.sensitive]).agg(["size", "mean"])
    assert set(found.index) == set(TABLE_I[name])
    for group, (size, base_rate) in TABLE_I[name].items():
        assert found.loc[group, "size"] == size
        assert found.loc[group, "mean"] == pytest.approx(base_rate, abs=0.001)


@pytest.mark.parametrize("name", TABLE_II)
def test_numeric_cells_of_table_two(name, load):
    data = load(name)
    assert list(data.X.select_dtypes("number")) == list(TABLE_II[name])
    table = fn.ks_test(data.X, data.y, sensitive=data.sensitive, method="paper").table
    ours = table.pivot(index="feature", columns="label", values="pvalue")
    for feature, published in TABLE_II[name].items():
        assert ours.loc[feature, [1, 0]].tolist() == pytest.approx(published, abs=0.03)
