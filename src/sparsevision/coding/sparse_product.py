"""The product of sparse signals and dense atoms.

A tile of atoms is cut into panels of adjacent features. All signals meet one panel while it is in the cache,
and each keeps its sums in registers meanwhile.
"""

import numpy as np
from scipy import sparse

from sparsevision.core.kernels.jit import kernel
from sparsevision.core.kernels.simd import LANES, load, prefetch, short_loop, store
from sparsevision.core.kernels.vectors import lined

_PANEL = 128  # features; so many fill a first-level cache
_RUN = 8  # panels widen until a signal has about so many entries in each
_REUSED = 16  # a feature that so many signals have is seldom awaited from memory
_AHEAD = 24  # entries between asking memory for a feature and using it


def sparse_product(X: sparse.csr_array, tiles: np.ndarray, out: np.ndarray) -> None:
    """out = X·Dᵀ, where `tiles` (tiles, features, LANES) holds the atoms as columns."""
    n, width = map(int, X.shape)
    bits = max(_PANEL, _RUN * n * width // max(int(X.nnz), 1)).bit_length() - 1
    values, n_panels = X.data.astype(out.dtype, copy=False), (width >> bits) + 1
    _multiply(*_in_runs(values, X.indices, X.indptr, bits, n_panels), n_panels, tiles, out)


@kernel
def _in_runs(
    data: np.ndarray, indices: np.ndarray, indptr: np.ndarray, bits: int, n_panels: int
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The entries' values and features by panel of 2^bits and then by signal, and each run's start."""
    n = len(indptr) - 1
    starts = np.zeros(n_panels * n + 2, np.uint64)
    for i in range(n):
        for entry in range(indptr[i], indptr[i + 1]):
            starts[(indices[entry] >> bits) * n + i + 2] += np.uint64(1)
    for run in range(1, len(starts)):
        starts[run] += starts[run - 1]
    values, features = np.empty_like(data), np.zeros(len(data) + _AHEAD, np.uint32)
    for i in range(n):
        for entry in range(indptr[i], indptr[i + 1]):
            run = (indices[entry] >> bits) * n + i + 1
            values[starts[run]], features[starts[run]] = data[entry], indices[entry]
            starts[run] += np.uint64(1)
    return values, features, starts


@kernel
def _multiply(
    values: np.ndarray,
    features: np.ndarray,
    starts: np.ndarray,
    n_panels: int,
    tiles: np.ndarray,
    out: np.ndarray,
) -> None:
    n, upcoming, from_memory = len(out), features[_AHEAD:], len(values) < _REUSED * tiles.shape[1]
    sums = lined(n * LANES, out)
    for number, tile in enumerate(tiles):
        sums[:] = 0
        for panel in range(n_panels):
            for i in range(n):
                held = load(sums, i * LANES, LANES)
                for entry in range(starts[panel * n + i], starts[panel * n + i + 1]):
                    short_loop()
                    if from_memory:
                        for line in range(0, LANES, 16):
                            prefetch(tile, upcoming[entry] * LANES + line)
                    held = held + load(tile, features[entry] * LANES, LANES) * values[entry]
                store(sums, i * LANES, held)
        for i in range(n):
            store(out, i * out.shape[1] + number * LANES, load(sums, i * LANES, LANES))
