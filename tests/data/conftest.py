from itertools import count

import numpy as np
import pytest
from PIL import Image


@pytest.fixture
def plant():
    """Writes a different small grey image under each name, and returns the root."""
    seeds = count()

    def plant(root, *names):
        for name in names:
            (root / name).parent.mkdir(parents=True, exist_ok=True)
            pixels = np.random.default_rng(next(seeds)).integers(0, 256, (12, 16), np.uint8)
            Image.fromarray(pixels).save(root / name)
        return root

    return plant


@pytest.fixture
def idx_file():
    """The bytes of an IDX file that holds a uint8 array."""
    return lambda array: (
        bytes([0, 0, 8, array.ndim]) + np.array(array.shape, ">u4").tobytes() + array.tobytes()
    )
