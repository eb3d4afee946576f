"""Layers of sparse coding and block pooling (Guo, Wang and Zhang 2016)."""

from collections.abc import Callable, Sequence
from numbers import Integral, Real
from typing import Any, ClassVar, Self

import numpy as np
from scipy import sparse
from sklearn.base import clone
from sklearn.utils import check_random_state

from sparsevision.coding.batches import Coder, code_serially
from sparsevision.core.constraints import HasMethods, Interval
from sparsevision.core.footprint import Footprint
from sparsevision.core.parallel import threads
from sparsevision.core.products import unit_rows
from sparsevision.dictionary import KSVD
from sparsevision.dictionary.base import COUNT
from sparsevision.encoding.base import Encoder, sample_rows
from sparsevision.encoding.blocks import normalise, pool_blocks, rectify
from sparsevision.encoding.pooling import pool_levels
from sparsevision.features import DenseSIFT, JoinedDescriptor, ShapeKDES
from sparsevision.features.local import Patches

_BLOCKS_PER_IMAGE = 20  # neighbouring blocks overlap, so a dictionary learns more from more images
_DENSE = 0.65  # signals with a larger share of non-zeros are coded faster as an array


class Hierarchy(Encoder):
    """max over each pyramid cell of [|z|, F], where F is a block's pooled codes and z is the code of F.

    The first layer codes the descriptors. Each further layer codes the block features F of the layer below.
    With one layer, its codes alone are pooled. The defaults are the paper's; the vector has unit length.

    descriptor        on one grid, if there are several layers; by default SIFT joined with KDES-S
    dictionary        of the first layer, learnt from `n_descriptors`; by default MI-KSVD with 4 non-zeros
    block_dictionary  of each further layer, learnt from `n_blocks`; it must take sparse input
    cell              the first layer's codes are first pooled in squares of this side, its new grid positions
    block, stride     in grid positions of the layer below, so at stride 2 blocks double with each layer
    block_levels      the cells a side at each level of a block's pyramid; `levels` are the image's
    p, decay          a cell of an L × L level is scaled to p-norm L^−decay: 2 weighs it by its area, 1 gives
                      levels equal energy, 0 gives cells equal weight. With p=None, only whole blocks and
                      images are normalised
    floor             a block, or its cell, whose norm is below this is divided by it, and so stays faint
    pool_inputs       with False, the image's cells pool |z| alone, without F
    split_signs       keep a code's positive and negative parts apart, instead of its absolute value
    power             each code's size is raised to this power before pooling
    """

    _parameter_constraints: ClassVar[dict[str, Any]] = {
        "descriptor": [None, HasMethods(["describe"])],
        "dictionary": [None, HasMethods(["coder"])],
        "block_dictionary": [None, HasMethods(["coder"])],
        "n_layers": [Interval(Integral, 1, 4, closed="both")],
        "cell": COUNT,
        "block": COUNT,
        "stride": COUNT,
        "block_levels": ["array-like"],
        "levels": ["array-like"],
        "p": [None, Interval(Real, 0.5, 16, closed="both")],
        "decay": [Interval(Real, -4, 4, closed="both")],
        "floor": [Interval(Real, 0, None, closed="left")],
        "pool_inputs": ["boolean"],
        "split_signs": ["boolean"],
        "power": [Interval(Real, 0, 1, closed="right")],
        "n_descriptors": COUNT,
        "n_blocks": COUNT,
        "random_state": ["random_state"],
    }

    def __init__(
        self,
        descriptor: Any = None,
        dictionary: Any = None,
        block_dictionary: Any = None,
        n_layers: int = 2,
        *,
        cell: int = 1,
        block: int = 4,
        stride: int = 2,
        block_levels: Sequence[int] = (1, 2, 4),
        levels: Sequence[int] = (1, 2, 4),
        p: float | None = 2.0,
        decay: float = 2.0,
        floor: float = 0.0,
        pool_inputs: bool = True,
        split_signs: bool = False,
        power: float = 1.0,
        n_descriptors: int = 100_000,
        n_blocks: int = 20_000,
        random_state: Any = 0,
    ) -> None:
        self.descriptor = descriptor
        self.dictionary = dictionary
        self.block_dictionary = block_dictionary
        self.n_layers = n_layers
        self.cell = cell
        self.block = block
        self.stride = stride
        self.block_levels = block_levels
        self.levels = levels
        self.p = p
        self.decay = decay
        self.floor = floor
        self.pool_inputs = pool_inputs
        self.split_signs = split_signs
        self.power = power
        self.n_descriptors = n_descriptors
        self.n_blocks = n_blocks
        self.random_state = random_state

    def _parts(self) -> tuple[Any, list[Any]]:
        """The descriptor and each layer's dictionary, unfitted."""
        self._validate_params()
        for name, levels in ("levels", self.levels), ("block_levels", self.block_levels):
            if not len(levels) or not all(isinstance(level, Integral) and level > 0 for level in levels):
                raise ValueError(f"{name} must be one or more whole numbers above 0, not {levels!r}")
        first = self.dictionary or KSVD(1024, n_nonzero=4, max_iter=10, incoherence=0.05)
        further = self.block_dictionary or KSVD(1024, n_nonzero=10, max_iter=5, incoherence=0.05)
        descriptor = self.descriptor or JoinedDescriptor(DenseSIFT(), ShapeKDES())
        return descriptor, [first] + [further] * (self.n_layers - 1)

    def _widths(self) -> tuple[list[int], list[int]]:
        """Of each layer's input, and of its rectified codes."""
        descriptor, dictionaries = self._parts()
        codes = [dictionary.n_atoms * (1 + self.split_signs) for dictionary in dictionaries]
        return [descriptor.n_features, *(width * _n_cells(self.block_levels) for width in codes[:-1])], codes

    @property
    def n_features_out(self) -> int:
        inputs, codes = self._widths()
        return _n_cells(self.levels) * (
            codes[-1] + (inputs[-1] if self.n_layers > 1 and self.pool_inputs else 0)
        )

    def fit(self, X: Any, y: Any = None) -> Self:
        descriptor, dictionaries = self._parts()
        random = check_random_state(self.random_state)
        with threads():
            self.descriptor_ = clone(descriptor).fit(X)
            self.dictionaries_: list[Any] = []
            for dictionary in dictionaries:
                self.dictionaries_.append(clone(dictionary).fit(self._signals(X, random)))
        return self

    def _signals(self, X: Any, random: np.random.RandomState) -> Any:
        """Training rows for the layer above those fitted so far."""
        coders = [dictionary.coder() for dictionary in self.dictionaries_]
        sizes = (self.n_blocks, random, _BLOCKS_PER_IMAGE) if coders else (self.n_descriptors, random)
        return sample_rows(lambda image: self._climb(image, coders).values, X, *sizes)

    def _climb(self, image: np.ndarray, coders: list[Coder]) -> Patches:
        """The input of the layer above these coders."""
        patches = self.descriptor_.describe(image)
        weights = np.ones(1) if self.p is None else self._weights(self.block_levels)
        for coder in coders:
            codes = patches._replace(values=self._code(coder, patches.values))
            if self.cell > 1 and coder is coders[0]:
                codes = pool_blocks(codes, self.cell, self.cell, [1])
            patches = pool_blocks(codes, self.block, self.stride, self.block_levels)
            normalise(patches.values, weights, self.p or 2, self.floor)
        return patches

    def _code(self, coder: Coder, rows: Any) -> sparse.csr_array:
        if sparse.issparse(rows) and rows.nnz > _DENSE * rows.shape[0] * rows.shape[1]:
            rows = rows.toarray()
        return rectify(code_serially(coder, rows), self.split_signs, self.power)

    def _weights(self, levels: Sequence[int]) -> np.ndarray:
        return np.repeat(np.array(levels, float) ** -self.decay, np.square(levels))

    def _encoder(self) -> Callable[[np.ndarray], np.ndarray]:
        *lower, last = (dictionary.coder() for dictionary in self.dictionaries_)
        weights = self._weights(self.levels)

        def encode(image: np.ndarray) -> np.ndarray:
            inputs, positions, _ = self._climb(image, lower)
            parts = [self._code(last, inputs)] + [inputs] * bool(lower and self.pool_inputs)
            cells = pool_levels(parts, positions, self.levels, "max")
            if self.p is None:
                return unit_rows(cells.ravel())
            lengths = np.sqrt(np.vecdot(cells, cells))
            norms = lengths if self.p == 2 else np.linalg.norm(cells, self.p, axis=1)
            scales = weights / np.where(norms > 0, norms, 1)
            cells *= (scales / (np.linalg.norm(scales * lengths) or 1)).astype(np.float32)[:, None]
            return cells.ravel()

        return encode

    def footprint(self, n_samples: int, n_features: int | None, n_classes: int) -> Footprint:
        (inputs, _), dictionaries = self._widths(), self._parts()[1]
        layers = zip(dictionaries, inputs, strict=True)
        learning = sum(layer.footprint(self.n_blocks, width, n_classes).memory for layer, width in layers)
        signals = 12 * self.n_descriptors * inputs[0]
        setting = "n_descriptors" if signals > learning else "dictionary.n_atoms"
        widening = "block_dictionary.n_atoms" if self.n_layers > 2 else "dictionary.n_atoms"
        return Footprint(self.n_features_out, signals + learning, setting=setting, width_setting=widening)


def _n_cells(levels: Sequence[int]) -> int:
    return int(np.square(levels).sum())
