import os
from pathlib import Path

import pytest


def _folder(variable):
    if not Path(os.environ.get(variable, "")).is_dir() or not os.environ.get(variable):
        pytest.skip(f"{variable} names no folder")
    return Path(os.environ[variable])


@pytest.fixture(scope="session")
def real_data():
    """The folder of public datasets."""
    return _folder("SPARSEVISION_DATA")


@pytest.fixture(scope="session")
def reference():
    """The folder of outputs of the methods' original MATLAB code."""
    return _folder("SPARSEVISION_REFERENCE")
