"""Each quicker way to a quantity gives what the plain way gives."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse

import fairnotes as fn
from fairnotes._base.arrays import row_quantiles
from fairnotes._base.frames import quick_to_cut
from fairnotes._base.seeds import row_draws
from fairnotes._base.tree_columns import TreeColumns
from fairnotes.encoding import compactly_encoded, encode
from fairnotes.groups import find_groups
from fairnotes.studies._policy_task import Task


@given(
    st.lists(st.tuples(st.sampled_from("abc"), st.booleans(), st.integers(0, 2)), min_size=1)
)
def test_intersections_are_the_rows_themselves(rows):
    groups = find_groups(pd.DataFrame(rows, columns=["p", "q", "r"]).astype({"p": "category"}))
    assert groups.labels.tolist() == sorted(set(rows)) and groups.labels.names == [
        "p",
        "q",
        "r",
    ]
    assert groups.labels[groups.codes].tolist() == rows


@given(st.lists(st.sampled_from(["x", "y", "z", "1", None]), min_size=2))
def test_a_table_that_is_quick_to_cut_is_read_alike(values):
    table = pd.DataFrame({"job": pd.array(values, "string"), "n": range(len(values))})

    def readings(rows):
        half = rows[len(rows) // 2 :]  # some categories are not in it
        trees, bits = TreeColumns().fit(half), fn.TableEncoder().fit(half)
        return trees.transform(rows), bits.transform(rows), row_draws(rows, 0, by_index=False)

    for one, other in zip(readings(table), readings(quick_to_cut(table)), strict=True):
        np.testing.assert_array_equal(one, other)


def test_a_compact_encoding_has_the_same_numbers(load):
    features = load("adult").X
    compact = compactly_encoded(features, "standard")
    assert sparse.issparse(compact)
    np.testing.assert_array_equal(compact.toarray(), encode(features, "standard"))


@pytest.mark.slow
def test_policies_are_the_same_from_the_whole_table(loans, monkeypatch):
    X, y = loans.drop(columns="approved"), loans["approved"]
    quick = fn.compare_policies(X, y, sensitive="sex", random_state=0)
    monkeypatch.setattr(Task, "for_many_fits", lambda task: task)
    plain = fn.compare_policies(X, y, sensitive="sex", random_state=0)
    for name in ["summary", "by_group", "frontier"]:
        pd.testing.assert_frame_equal(getattr(quick, name), getattr(plain, name))


@pytest.mark.slow
def test_policies_are_the_same_from_a_bare_array(people):
    X, y = people[["a", "b"]].assign(sex=(people["sex"] == "f") * 1.0), people["y"]
    named = fn.compare_policies(X, y, sensitive="sex", random_state=0)
    bare = fn.compare_policies(X.to_numpy(), y.to_numpy(), sensitive=2, random_state=0)
    pd.testing.assert_frame_equal(bare.summary, named.summary)


@pytest.mark.parametrize("share", [1e-12, 0.25, 0.3, 0.5, 1 - 1e-12])
def test_the_quantiles_of_rows_are_numpys(share):
    rows = np.random.default_rng(0).integers(9, size=(5, 40)).astype(float)
    wanted = np.quantile(rows, share, axis=1, method="inverted_cdf")
    assert row_quantiles(rows, share, None).tolist() == wanted.tolist()
