import numpy as np
import pytest
from scipy import sparse

from sparsevision.coding.atoms import Atoms


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
@pytest.mark.parametrize("density", [0, 0.001, 0.05, 0.6, 1])
@pytest.mark.parametrize(("n", "width", "n_atoms"), [(0, 5, 3), (1, 1, 1), (70, 128, 64), (33, 3001, 130)])
def test_the_product_is_scipys_and_its_padding_is_zero(n, width, n_atoms, density, dtype):
    random = np.random.default_rng(0)
    dictionary = random.standard_normal((n_atoms, width)).astype(dtype)
    dense = random.standard_normal((n, width)) * (random.random((n, width)) < density)
    X = sparse.csr_array(dense.astype(dtype))
    products = Atoms(dictionary).correlate(X)
    np.testing.assert_allclose(products[:, :n_atoms], X @ dictionary.T, atol=width * 4 * np.finfo(dtype).eps)
    assert not products[:, n_atoms:].any()


@pytest.mark.parametrize("index_type", [np.int32, np.int64])
def test_entries_may_be_unsorted_and_repeated(index_type):
    dictionary = np.arange(1200.0).reshape(2, 600)
    indices, indptr = np.array([599, 0, 599, 300], index_type), np.array([0, 3, 3, 4], index_type)
    X = sparse.csr_array(([1.0, 2.0, 3.0, -1.0], indices, indptr), shape=(3, 600))
    assert Atoms(dictionary).correlate(X)[:, :2].tolist() == [[2396, 5996], [0, 0], [-300, -900]]
