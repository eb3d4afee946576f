from itertools import product

import numpy as np
import pytest
from scipy.spatial.distance import cdist

from sparsevision.features import ShapeKDES, dense_kdes, dense_sift

PATTERNS = np.array(list(product([0, 1], repeat=8)))
POSITIONS = np.array(list(product(np.linspace(0, 1, 5), repeat=2)))


def gaussian(left, right):
    return np.exp(-3 * cdist(left, right, "sqeuclidean"))


def kernel_features(image, top, left, patch, epsilon):
    """(25, 256): the patch's match with each basis point, summed pixel by pixel."""
    framed = np.pad(image / 255, 1)
    pixels = np.array(list(product(range(patch), repeat=2)))
    windows = np.array([framed[top + y :, left + x :][:3, :3].ravel() for y, x in pixels])
    contrasts = windows.std(axis=1, ddof=1)
    contrasts /= max(np.linalg.norm(contrasts), epsilon)
    patterns = np.delete(windows, 4, axis=1) >= windows[:, [4]]
    return gaussian(POSITIONS, pixels / patch) * contrasts @ gaussian(patterns, PATTERNS)


@pytest.mark.parametrize(("patch", "greys", "epsilon"), [(16, 256, 0.8), (9, 4, 0.2)])
def test_it_is_the_kernel_features_on_the_leading_eigenvectors(patch, greys, epsilon):
    image = np.random.default_rng(0).integers(greys, size=(patch + 10, patch + 5), dtype=np.uint8)
    spatial_values, spatial = np.linalg.eigh(gaussian(POSITIONS, POSITIONS))
    binary_values, binary = np.linalg.eigh(gaussian(PATTERNS, PATTERNS))
    values = np.outer(spatial_values, binary_values[:-1]).ravel()  # centring takes away the constant
    leading = np.argsort(-values)[:162]  # whole eigenspaces, so that inner products are defined
    raw = [kernel_features(image, top, left, patch, epsilon) for top in (0, 5, 10) for left in (0, 5)]
    expected = np.array([(spatial.T @ f @ binary[:, :-1]).ravel()[leading] for f in raw])
    ours = dense_kdes(image, patch, 5, epsilon).reshape(6, 200)[:, :162]
    np.testing.assert_allclose(ours @ ours.T, expected @ expected.T, rtol=1e-4)


def test_it_matches_the_authors_code(reference):
    stored = np.load(reference / "kdes.npz")
    ours = dense_kdes(stored["image"]).reshape(-1, 200)[:, : stored["n_components"]]
    np.testing.assert_allclose(ours @ ours.T, stored["gram"], atol=1e-5 * stored["gram"].max())


@pytest.mark.parametrize("shape", [(40, 57), (40, 57, 3), (16, 16), (5, 40)])
def test_it_has_the_grid_of_sift(shape):
    image = np.random.default_rng(0).integers(256, size=shape, dtype=np.uint8)
    values = dense_kdes(image)
    assert values.shape == (*dense_sift(image).shape[:2], 200)
    assert values.dtype == np.float32


def test_a_flat_patch_is_zero_even_without_epsilon():
    assert not dense_kdes(np.full((48, 48), 77, np.uint8), epsilon=0)[1:-1, 1:-1].any()


def test_a_single_pixel_gets_one_descriptor():
    values = ShapeKDES().describe(np.full((1, 1), 9, np.uint8)).values
    assert values.shape == (1, 200)
    assert np.isfinite(values).all()
