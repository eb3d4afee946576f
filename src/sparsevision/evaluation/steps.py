"""What the runner can tell about a method through scikit-learn's interface."""

from copy import deepcopy
from typing import Any

from sklearn.base import clone
from sklearn.utils import get_tags

from sparsevision.evaluation.protocols import derived_seed


def steps_of(estimator: Any) -> list[tuple[str, Any]]:
    """The top-level steps; anything but a pipeline is one step."""
    steps = getattr(estimator, "steps", [("classify", estimator)])
    return [(name, step) for name, step in steps if step not in (None, "passthrough")]


def leaves_of(estimator: Any, prefix: str = "") -> list[tuple[str, Any]]:
    """The steps in the order that data meets them, looking inside parameter searches."""
    leaves = []
    for name, step in steps_of(estimator):
        searched = hasattr(step, "refit") and hasattr(step, "estimator")
        leaves += (
            leaves_of(step.estimator, f"{prefix}{name}.estimator.") if searched else [(prefix + name, step)]
        )
    return leaves


def learns(step: Any) -> bool:
    return not hasattr(step, "__sklearn_tags__") or get_tags(step).requires_fit


def seeded(step: Any, seed: int) -> Any:
    """An unfitted copy, each of whose `random_state`s derives from the seed, its place and its own value."""
    step = clone(step)
    for key, value in step.get_params().items():
        if key.rpartition("__")[2] == "random_state" and isinstance(value, int | None):
            step.set_params(**{key: derived_seed(seed, key, value or 0)})
        elif hasattr(value, "get_n_splits") and getattr(value, "random_state", 0) is None:
            splitter = deepcopy(value)
            splitter.random_state = derived_seed(seed, key)
            step.set_params(**{key: splitter})
    return step
