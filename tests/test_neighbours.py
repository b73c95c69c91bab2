from itertools import permutations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import fairnotes as fn


def test_identical_rows_in_any_order():
    for decided in set(permutations([1, 1, 1, 1, 0, 0])):
        assert fn.consistency(np.ones((6, 2)), decided, n_neighbors=3) == pytest.approx(7 / 15)


@given(st.integers(0, 10**6), st.integers(1, 6), st.sampled_from([2, 4, 1000]), st.booleans())
def test_consistency_agrees_with_a_plain_loop(seed, k, levels, soft):
    rng = np.random.default_rng(seed)
    X, p = rng.integers(levels, size=(25, 3)), rng.uniform(size=25)
    p, errors = p if soft else p.round(), []
    for i in range(25):
        d, others = np.delete(((X - X[i]) ** 2).sum(axis=1), i), np.delete(p, i)
        radius = np.sort(d)[k - 1]
        total = others[d < radius].sum() + (k - (d < radius).sum()) * others[d == radius].mean()
        errors.append(abs(p[i] - total / k))
    for table in (X, X / 10 + 7):  # tenths are not exact in binary, and their ties must survive
        assert fn.consistency(table, p, n_neighbors=k) == pytest.approx(1 - np.mean(errors))


def test_consistency_takes_any_coding_and_refuses_too_few_rows():
    X = [[0], [1], [10], [11]]
    assert fn.consistency(X, ["no", "no", "yes", "yes"], n_neighbors=1) == 1
    assert fn.consistency(X, [1, 2, 1, 2], n_neighbors=1) == 0
    with pytest.raises(ValueError, match="need at least 6 rows"):
        fn.consistency(X, [0, 0, 1, 1])


@pytest.mark.parametrize("top", [2, 4])
def test_bits_trees_and_products_find_the_same_neighbours(top):
    rng = np.random.default_rng(0)
    X, y = rng.integers(top, size=(1500, 11)), rng.integers(2, size=1500)
    wide = np.hstack([X, np.full((1500, 5), 7)])  # the same distances, by another route
    for measure in (fn.consistency, fn.n2):
        assert measure(X, y) == pytest.approx(measure(wide, y), abs=1e-12)
        assert measure(X, y) == pytest.approx(measure(X / 3, y), abs=1e-12)
