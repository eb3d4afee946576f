"""SPAMS with our conventions: signals and atoms as rows, and our thread budget. It is imported on use."""

import numpy as np
from scipy import sparse

from sparsevision.parallel import n_threads

_BATCH = 512  # trainDL's default


def spams_lasso(X: np.ndarray, atoms: np.ndarray, alpha: float) -> sparse.csr_matrix:
    import spams

    return spams.lasso(X.T, atoms.T, lambda1=alpha, mode=2, numThreads=n_threads()).T


def spams_omp(X: np.ndarray, atoms: np.ndarray, n_nonzero: int) -> sparse.csr_matrix:
    import spams

    # Without eps and lambda1, it can return zeros in float32.
    return spams.omp(X.T, atoms.T, L=n_nonzero, eps=0.0, lambda1=0.0, numThreads=n_threads()).T


def spams_dictionary(X: np.ndarray, n_atoms: int, alpha: float, passes: float) -> np.ndarray:
    import spams

    batches = {"batchsize": _BATCH, "iter": round(passes * len(X) / _BATCH)}
    return spams.trainDL(X.T, K=n_atoms, lambda1=alpha, numThreads=n_threads(), verbose=False, **batches).T
