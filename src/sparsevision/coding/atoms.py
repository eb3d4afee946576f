"""A dictionary laid out for the coding kernels."""

import threading
from functools import cached_property
from typing import Any

import numpy as np
from scipy import sparse

from sparsevision.kernels.jit import kernel
from sparsevision.kernels.simd import aligned, padded
from sparsevision.products import gram_matrix

_scratch = threading.local()


class Atoms:
    """Atoms padded with zero rows to whole vectors, and their Gram matrix.

    With `few_signals`, the kernel fills only the Gram rows that it needs; use that from one thread only.
    """

    def __init__(self, dictionary: np.ndarray, few_signals: bool = False) -> None:
        self.n_atoms, self.n_features = dictionary.shape
        self.rows = aligned((padded(self.n_atoms), self.n_features), dictionary.dtype)
        self.rows[: self.n_atoms] = dictionary
        self.few_signals = few_signals

    def with_gram(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """(atoms, Gram matrix, which of its rows are filled)."""
        width = len(self.rows)
        gram = aligned((width, width), self.rows.dtype, zero=not self.few_signals)
        if not self.few_signals:
            gram_matrix(self.rows, out=gram)
        return self.rows, gram, np.full(width, not self.few_signals)

    @cached_property
    def _columns(self) -> np.ndarray:
        return np.ascontiguousarray(self.rows.T)

    def correlate(self, X: Any) -> np.ndarray:
        """X·Dᵀ, padded, in a buffer that this thread's next call overwrites."""
        shape, dtype = (X.shape[0], len(self.rows)), self.rows.dtype
        size = shape[0] * shape[1] * dtype.itemsize
        if len(getattr(_scratch, "memory", ())) <= size:
            _scratch.memory = aligned((size + 1,), np.uint8, zero=False)
        out = _scratch.memory[:size].view(dtype).reshape(shape)
        if sparse.issparse(X):
            _sparse_product(X.data.astype(dtype), X.indices, X.indptr, self._columns, out)
            return out
        return np.matmul(X, self.rows.T, out=out)


@kernel
def _sparse_product(
    data: np.ndarray, indices: np.ndarray, indptr: np.ndarray, right: np.ndarray, out: np.ndarray
) -> None:
    for i in range(len(out)):
        target = out[i]
        target[:] = 0
        for entry in range(indptr[i], indptr[i + 1]):
            value, row = data[entry], right[indices[entry]]
            for j in range(len(row)):
                target[j] += value * row[j]
