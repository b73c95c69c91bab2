"""Products of a few rows with a long table, which are nearly all of the work in LFR.

Before it multiplies large matrices, BLAS copies both into a layout of its own, and here the copy
takes about as long as the product. It skips that for small ones, so the table goes in by tiles.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

_Array = NDArray[Any]
_SMALL = 500_000  # multiplications in one tile's product
_LEAST = 64  # rows in a tile. A table that is too wide for so many gains nothing.


def _tiles(X: _Array, k: int) -> _Array | None:
    """A view of as many rows as fill whole tiles; or None, if tiles would not pay."""
    height = _SMALL // (k * X.shape[1]) // _LEAST * _LEAST
    if X.dtype != np.float32 or not 0 < height < len(X):
        return None
    return X[: len(X) // height * height].reshape(-1, height, X.shape[1])


def _beside(B: _Array, tiles: _Array) -> _Array:
    """A view of the columns of `B` that go with each tile."""
    n, height, _ = tiles.shape
    return B[:, : n * height].reshape(len(B), n, height).transpose(1, 0, 2)


def with_each_row(A: _Array, X: _Array) -> _Array:
    """``A @ X.T``"""
    if (tiles := _tiles(X, len(A))) is None:
        return np.asarray(A @ X.T)
    found, end = np.empty((len(A), len(X)), X.dtype), tiles.shape[0] * tiles.shape[1]
    np.matmul(np.asfortranarray(A), tiles.transpose(0, 2, 1), out=_beside(found, tiles))
    found[:, end:] = A @ X[end:].T
    return found


def summed_over_rows(B: _Array, X: _Array) -> _Array:
    """``B @ X``"""
    if (tiles := _tiles(X, len(B))) is None:
        return np.asarray(B @ X)
    end = tiles.shape[0] * tiles.shape[1]
    return np.asarray((_beside(B, tiles) @ tiles).sum(axis=0) + B[:, end:] @ X[end:])
