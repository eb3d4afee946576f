"""A dictionary laid out for the coding kernels."""

import threading
from functools import cached_property
from typing import Any

import numpy as np
from scipy import sparse

from sparsevision.kernels.jit import kernel
from sparsevision.kernels.simd import aligned, padded
from sparsevision.kernels.vectors import add_scaled
from sparsevision.parallel import chunks
from sparsevision.products import gram_matrix

_scratch = threading.local()


class Atoms:
    """Products with the atoms, in rows that are zero-padded to `width`, a whole number of vectors.

    With `few_signals`, the kernel fills only the Gram rows that it needs; use that from one thread only.
    """

    def __init__(self, dictionary: np.ndarray, few_signals: bool = False) -> None:
        self.rows = np.require(dictionary, requirements=["C", "W"])  # any other layout would compile anew
        self.n_atoms, self.width = len(dictionary), padded(len(dictionary))
        self.few_signals = few_signals

    def with_gram(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """(atoms, Gram matrix, which of its rows are filled)."""
        gram = aligned((self.n_atoms, self.width), self.rows.dtype, zero=not self.few_signals)
        if not self.few_signals:
            gram_matrix(self.rows, out=gram[:, : self.n_atoms])
        return self.rows, gram, np.full(self.n_atoms, not self.few_signals)

    @cached_property
    def _columns(self) -> np.ndarray:
        columns = aligned(self.rows.shape[::-1], self.rows.dtype, zero=False)
        for atoms in chunks(self.n_atoms, 16):  # a few at a time, so that both sides stay in the cache
            columns[:, atoms] = self.rows[atoms].T
        return columns

    def correlate(self, X: Any) -> np.ndarray:
        """X·Dᵀ, padded, in a buffer that this thread's next call overwrites."""
        shape, dtype = (X.shape[0], self.width), self.rows.dtype
        size = shape[0] * shape[1] * dtype.itemsize
        if len(getattr(_scratch, "memory", ())) <= size:
            _scratch.memory = aligned((size + 1,), np.uint8, zero=False)
        out = _scratch.memory[:size].view(dtype).reshape(shape)
        if sparse.issparse(X):
            X = X.tocsc()
            _sparse_product(X.data.astype(dtype), X.indices, X.indptr, self._columns, out)
        else:
            np.matmul(X, self.rows.T, out=out[:, : self.n_atoms])
            out[:, self.n_atoms :] = 0
        return out


@kernel
def _sparse_product(
    data: np.ndarray, indices: np.ndarray, indptr: np.ndarray, right: np.ndarray, out: np.ndarray
) -> None:
    """By the signals' columns: `right` is far larger than the cache, and so each of its rows is read once."""
    out[:] = 0
    for column, row in enumerate(right):
        for entry in range(indptr[column], indptr[column + 1]):
            add_scaled(out[indices[entry]], data[entry], row)
