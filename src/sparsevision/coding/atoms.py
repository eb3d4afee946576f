"""A dictionary laid out for the coding kernels."""

import threading
from functools import cached_property
from typing import Any

import numpy as np
from scipy import sparse

from sparsevision.coding.rounded import UNROUNDED, round_atoms
from sparsevision.coding.scans import Table
from sparsevision.coding.sparse_product import sparse_product
from sparsevision.core.kernels.jit import kernel
from sparsevision.core.kernels.simd import LANES, aligned, padded
from sparsevision.core.kernels.vectors import WHOLE_WIDTH, dot
from sparsevision.core.parallel import chunks
from sparsevision.core.products import gram_matrix, squared_norms

_scratch = threading.local()


class Atoms:
    """Products with the atoms, in rows that are zero-padded to `width`, a whole number of vectors."""

    def __init__(self, dictionary: np.ndarray) -> None:
        self.rows = np.require(dictionary, requirements=["C", "W"])  # any other layout would compile anew
        self.n_atoms, self.width = len(dictionary), padded(len(dictionary))

    @cached_property
    def squares(self) -> np.ndarray:
        return row_squares(self.rows)

    @cached_property
    def longest(self) -> float:
        return float(np.sqrt(self.squares.max()))

    def bare_table(self) -> Table:
        return Table(self.rows, self.squares, np.empty((0, self.width), self.rows.dtype), UNROUNDED)

    def rounded_table(self) -> Table:
        rounded = round_atoms(self.rows, self.longest, with_gram=True)
        return self.bare_table()._replace(
            atoms=padded_rows(self.rows, self.rows.dtype, WHOLE_WIDTH), rounded=rounded
        )

    def gram_table(self) -> Table:
        gram = aligned((self.n_atoms, self.width), self.rows.dtype)
        gram_matrix(self.rows, out=gram[:, : self.n_atoms])
        return table_of(gram)

    @cached_property
    def _tiles(self) -> np.ndarray:
        """(tiles, features, LANES): the atoms as columns, one vector's worth to a tile."""
        tiles = aligned((self.width // LANES, self.rows.shape[1], LANES), self.rows.dtype)
        for tile, atoms in zip(tiles, chunks(self.n_atoms, LANES), strict=True):
            tile[:, : atoms.stop - atoms.start] = self.rows[atoms].T
        return tiles

    def correlate(self, X: Any) -> np.ndarray:
        """X·Dᵀ, padded, in a buffer that this thread's next call overwrites."""
        shape, dtype = (X.shape[0], self.width), self.rows.dtype
        size = shape[0] * shape[1] * dtype.itemsize
        if len(getattr(_scratch, "memory", ())) <= size:
            _scratch.memory = aligned((size + 1,), np.uint8, zero=False)
        out = _scratch.memory[:size].view(dtype).reshape(shape)
        if sparse.issparse(X):
            sparse_product(X.tocsr(), self._tiles, out)
        else:
            np.matmul(X, self.rows.T, out=out[:, : self.n_atoms])
            out[:, self.n_atoms :] = 0
        return out


def row_squares(X: Any) -> np.ndarray:
    """`squared_norms`, at the speed of the cache."""
    return _row_squares(X) if isinstance(X, np.ndarray) and X.flags.carray else squared_norms(X)


@kernel
def _row_squares(rows: np.ndarray) -> np.ndarray:
    squares = np.empty(len(rows), rows.dtype)
    for i in range(len(rows)):
        squares[i] = dot(rows[i], rows[i])
    return squares


def padded_rows(values: np.ndarray, dtype: np.dtype, lanes: int = LANES) -> np.ndarray:
    rows = aligned((len(values), padded(values.shape[1], lanes)), dtype)
    rows[:, : values.shape[1]] = values
    return rows


def table_of(gram: np.ndarray) -> Table:
    """Of a Gram matrix whose rows are padded."""
    return Table(np.empty((len(gram), 0), gram.dtype), gram.diagonal().copy(), gram, UNROUNDED)
