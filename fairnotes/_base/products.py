"""Products of a few rows with a long table, which are nearly all of the work in LFR.

Before it multiplies large matrices, BLAS copies both into a layout of its own, and here the copy
takes longer than the product. OpenBLAS's code for AVX-512 skips that for small ones, so there the
table goes in by tiles. On a processor without it, tiles are slower than one product.
"""

from functools import cache, cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .workers import thread_pools

_Array = NDArray[Any]
_HEIGHT = 128  # rows in a tile
_SMALL = 1_000_000  # multiplications in a product that BLAS takes for small
_ROOM = 32_000_000  # bytes that a second copy of the tiles may take
_AVX_512 = {"SkylakeX", "Cooperlake", "SapphireRapids"}  # as OpenBLAS names its code


@cache
def _skips_the_copy() -> bool:
    return any(library.get("architecture") in _AVX_512 for library in thread_pools().info())


class Tiled:
    """A table `X` that is multiplied many times."""

    def __init__(self, X: _Array) -> None:
        self._X, self._end = X, len(X) // _HEIGHT * _HEIGHT
        self._tiles = X[: self._end].reshape(len(X) // _HEIGHT, _HEIGHT, X.shape[1])

    def _pays(self, k: int) -> bool:
        small = k * _HEIGHT * self._X.shape[1] <= _SMALL
        return self._X.dtype == np.float32 and small and _skips_the_copy()

    @cached_property
    def _turned(self) -> _Array:
        """Each tile on its side. A copy is read more than twice as quickly as a view."""
        turned = self._tiles.transpose(0, 2, 1)
        return turned.copy() if turned.nbytes <= _ROOM else turned

    def _beside(self, B: _Array) -> _Array:
        """A view of the columns of `B` that go with each tile."""
        return B[:, : self._end].reshape(len(B), len(self._tiles), _HEIGHT).transpose(1, 0, 2)

    def with_each_row(self, A: _Array) -> _Array:
        """``A @ X.T``"""
        if not self._pays(len(A)):
            return np.asarray(A @ self._X.T)
        found = np.empty((len(A), len(self._X)), self._X.dtype)
        np.matmul(np.asfortranarray(A), self._turned, out=self._beside(found))
        found[:, self._end :] = A @ self._X[self._end :].T
        return found

    def summed_over_rows(self, B: _Array) -> _Array:
        """``B @ X``"""
        if not self._pays(len(B)):
            return np.asarray(B @ self._X)
        rest = B[:, self._end :] @ self._X[self._end :]
        return np.asarray((self._beside(B) @ self._tiles).sum(axis=0) + rest)
