"""Sequences whose elements are made on demand, so that a dataset never has to fit in memory."""

from collections.abc import Callable, Iterator
from copy import copy
from typing import Any, Self

import numpy as np


class LazySequence:
    """`function` of each of `items`. An integer index gives an element; any other, a lazy subset."""

    def __init__(self, function: Callable[[Any], np.ndarray], items: Any) -> None:
        self.function = function
        self.items = items

    @property
    def shape(self) -> tuple[int, ...]:
        """With a shape, scikit-learn's splitters index us whole and not element by element."""
        return (len(self),)

    def __len__(self) -> int:
        return len(self.items)

    def __iter__(self) -> Iterator[np.ndarray]:
        return map(self.function, self.items)

    def __getitem__(self, index: Any) -> Any:
        if isinstance(index, tuple):  # scikit-learn writes X[rows, ...]
            index = index[0]
        if isinstance(index, int | np.integer):
            return self.function(self.items[index])
        return self._subset(index)

    def _subset(self, index: Any) -> Self:
        subset = copy(self)
        subset.items = take(self.items, index)
        return subset


def take(samples: Any, index: Any) -> Any:
    """The samples at a slice, an index array or a mask, from an array, a lazy sequence or a list."""
    if hasattr(samples, "shape") or isinstance(index, slice):
        return samples[index]
    return [samples[i] for i in np.arange(len(samples))[index]]
