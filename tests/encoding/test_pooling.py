import numpy as np
import pytest
from scipy import sparse

from sparsevision.encoding import Pyramid
from sparsevision.encoding.pooling import pool

RNG = np.random.default_rng(0)
CODES = RNG.standard_normal((30, 7)).astype(np.float32) * (RNG.random((30, 7)) < 0.4)
POSITIONS = RNG.integers(1, 9, (30, 2)) / 8  # many lie on a border, which belongs to the earlier cell
REDUCTIONS = {
    "abs_max": lambda codes: np.abs(codes).max(axis=0, initial=0),
    "max": lambda codes: codes.max(axis=0, initial=0),
    "sum": lambda codes: codes.sum(axis=0),
}


def literal_cells(grid, how):
    corners = np.array(list(np.ndindex(grid, grid))) / grid
    inside = ((corner < POSITIONS) & (corner + 1 / grid >= POSITIONS) for corner in corners)
    return np.array([REDUCTIONS[how](CODES[mask.all(axis=1)]) for mask in inside])


@pytest.mark.parametrize("how", REDUCTIONS)
@pytest.mark.parametrize("grid", [1, 3, 4, 8])
def test_cells_follow_the_definition(how, grid):
    np.testing.assert_allclose(
        pool(sparse.csr_array(CODES), POSITIONS, grid, how), literal_cells(grid, how), atol=1e-6
    )


@pytest.mark.parametrize("how", REDUCTIONS)
@pytest.mark.parametrize(("norm", "order"), [("l1", 1), ("l2", 2)])
def test_a_pyramid_from_the_grid_equals_pooling_at_each_level(how, norm, order):
    levels = {1: 0.25, 2: 0.25, 4: 0.5}
    expected = np.concatenate(
        [weight * literal_cells(level, how).ravel() for level, weight in levels.items()]
    )
    pyramid = Pyramid(4, list(levels), how, list(levels.values()), norm)
    vectors = pyramid.transform(np.array([1, 0], np.float32)[:, None] * literal_cells(4, how).ravel())
    np.testing.assert_allclose(vectors, [expected / np.linalg.norm(expected, order), 0 * expected], atol=1e-6)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"levels": [3]}, "divide"),
        ({"levels": []}, "levels"),
        ({"weights": [1]}, "weights"),
        ({"grid": 8}, "cells"),
    ],
)
def test_a_pyramid_that_does_not_fit_its_grid_is_refused(settings, message):
    with pytest.raises(ValueError, match=message):
        Pyramid(**settings).transform(np.ones((2, 16)))
