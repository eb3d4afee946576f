import numpy as np
import pytest

from sparsevision.features.images import resize, shrink, to_grey, to_rgb


def test_grey_has_matlabs_weights_and_ignores_near_infrared():
    pair = np.random.default_rng(0).integers(0, 256, (5, 7, 4), np.uint8)
    expected = pair[..., :3] @ [0.298936, 0.587043, 0.114021] / 255
    for image in (pair, pair[..., :3], np.asfortranarray(pair)):
        assert to_grey(image).dtype == np.float32
        np.testing.assert_allclose(to_grey(image), expected, atol=1e-6)


@pytest.mark.parametrize("shape", [(1, 1), (3, 4, 1), (3, 4, 3)])
def test_white_is_one(shape):
    white = np.full(shape, 255, np.uint8)
    np.testing.assert_array_equal(to_grey(white), np.ones(shape[:2]))
    assert to_rgb(white).shape == (*shape[:2], 3)


@pytest.mark.parametrize(
    "image",
    [np.zeros((4, 4)), np.zeros(4, np.uint8), np.zeros((4, 4, 2), np.uint8), np.zeros((0, 4), np.uint8)],
)
def test_other_arrays_are_refused(image):
    with pytest.raises(ValueError, match="uint8 array of shape"):
        to_grey(image)


@pytest.mark.parametrize(
    ("shape", "limit", "expected"),
    [
        ((400, 301), 300, (300, 226)),
        ((1, 900), 300, (1, 300)),
        ((20, 30), 300, (20, 30)),
        ((9, 9), None, (9, 9)),
    ],
)
def test_shrinking_rounds_up_and_never_enlarges(shape, limit, expected):
    assert shrink(np.zeros(shape, np.float32), limit).shape == expected


def test_an_axis_that_shrinks_is_averaged_while_the_other_grows():
    stripes = np.tile(np.float32([1, 0, 0]), (2, 10))
    np.testing.assert_allclose(resize(stripes, (5, 10)), 1 / 3, rtol=1e-6)
