"""Keys that change whenever a result could: with a parameter, the data, the code or a library."""

import json
import sys
from functools import cache
from hashlib import sha256
from importlib.metadata import version
from pathlib import Path
from typing import Any

import joblib

_PACKAGE = Path(__file__).parents[1]
_LIBRARIES = ("numpy", "scipy", "scikit-learn", "numba")
_NO_EFFECT = {"n_jobs", "verbose"}


def digest(*parts: Any) -> str:
    return sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()[:32]


def _sources(paths: list[Path]) -> str:
    return digest([sha256(path.read_bytes()).hexdigest() for path in sorted(paths)])


@cache
def code_version() -> str:
    """Of everything that computes; the command line and the report only arrange."""
    import cv2

    paths = [p for p in _PACKAGE.rglob("*.py") if p.relative_to(_PACKAGE).parts[0] not in ("cli", "report")]
    return digest(_sources(paths), cv2.__version__, [version(name) for name in _LIBRARIES])


@cache
def _foreign_version(package: str) -> str:
    """Of a user's code: the whole package, or the module and those beside it."""
    module = sys.modules.get(package)
    if package in ("sparsevision", "sklearn") or not (file := getattr(module, "__file__", None)):
        return ""
    folder = Path(file).parent
    if hasattr(module, "__path__"):
        return _sources(list(folder.rglob("*.py")))
    return _sources(list(folder.glob("*.py"))) if Path(file).exists() else ""


def describe(value: Any) -> Any:
    """An estimator's class, code and parameters, as JSON."""
    if value is None or isinstance(value, bool | int | float | str):
        return value
    if isinstance(value, list | tuple):
        return [describe(item) for item in value]
    if isinstance(value, dict):
        return {str(key): describe(item) for key, item in value.items()}
    named = value if hasattr(value, "__qualname__") else type(value)
    module = getattr(named, "__module__", None) or ""
    origin = [module, named.__qualname__]
    if module.partition(".")[0] not in ("numpy", "scipy"):
        origin.append(_foreign_version(module.partition(".")[0]))
    if named is value:
        return origin
    if hasattr(value, "get_params"):
        parameters = value.get_params(deep=False)
        return [*origin, describe({key: parameters[key] for key in parameters.keys() - _NO_EFFECT})]
    if hasattr(value, "rvs") and hasattr(value, "dist"):  # a SciPy distribution also holds a random state
        return [value.dist.name, describe(value.args), describe(value.kwds)]
    return [*origin, joblib.hash(value)]
