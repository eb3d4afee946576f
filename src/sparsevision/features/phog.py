"""Bosch, Zisserman and Muñoz's PHOG: a pyramid of histograms of the gradient's direction along edges."""

import cv2
import numpy as np

from sparsevision.features.images import to_grey

_BINS, _LEVELS = 8, 4
N_VALUES = _BINS * sum(4**level for level in range(_LEVELS))


def phog(image: np.ndarray, edges: np.ndarray | None = None) -> np.ndarray:
    """float32 (680,), summing to one, or zero if there is no edge.

    Each pixel in `edges` (a mask of the image's size; by default Canny's) votes with its gradient's magnitude
    for one of 8 directions, in its cell of the grids 1 × 1, 2 × 2, 4 × 4 and 8 × 8. The order is level,
    cell column, cell row, direction. Pixels left over when a side is divided into cells don't vote.
    """
    grey = np.rint(to_grey(image) * 255)
    edges = canny(grey) if edges is None else np.asarray(edges, bool)
    if edges.shape != grey.shape:
        raise ValueError(f"edges must have the image's shape {grey.shape}; got {edges.shape}")
    height, width = grey.shape
    rows, columns = np.divmod(np.flatnonzero(edges), width)
    directions, magnitudes = _votes(grey, rows, columns)
    levels = []
    for cells in (2**level for level in range(_LEVELS)):
        cell = _cell_numbers(width, cells)[columns] * (cells + 1) + _cell_numbers(height, cells)[rows]
        counts = np.bincount(cell * _BINS + directions, magnitudes, (cells + 1) ** 2 * _BINS)
        levels.append(counts.reshape(cells + 1, cells + 1, _BINS)[:-1, :-1].ravel())
    pyramid = np.concatenate(levels)
    return (pyramid / (pyramid.sum() or 1)).astype(np.float32)


def canny(grey: np.ndarray) -> np.ndarray:
    """The edge mask of a float32 image in [0, 255], with MATLAB's default settings.

    The smoothing has σ = √2. An edge starts above the 70th percentile of the gradient's magnitude, rounded
    up to a 64th of the largest, and goes on above 0.4 of that.
    """
    bell = cv2.getGaussianKernel(13, np.sqrt(2), cv2.CV_32F)
    slope = bell * np.arange(-6, 7, dtype=np.float32)[:, None]
    across = cv2.sepFilter2D(grey, -1, slope, bell, borderType=cv2.BORDER_REPLICATE)
    down = cv2.sepFilter2D(grey, -1, bell, slope, borderType=cv2.BORDER_REPLICATE)
    magnitude = np.sqrt(across * across + down * down)
    largest = float(magnitude.max())
    if largest < 0.01:  # a flat image; a step of one grey level gives 0.5
        return np.zeros(grey.shape, bool)
    counts = cv2.calcHist([magnitude], [0], None, [64], [0, largest * (1 + 1e-6)]).ravel()
    full = 2**14  # OpenCV takes 16-bit gradients
    high = full * (int(np.searchsorted(counts.cumsum(dtype=np.float64), 0.7 * grey.size, "right")) + 1) / 64
    across, down = ((part * (full / largest)).astype(np.int16) for part in (across, down))
    return cv2.Canny(across, down, 0.4 * high, high, L2gradient=True) > 0


def _votes(grey: np.ndarray, rows: np.ndarray, columns: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The direction's bin and the magnitude of the unsmoothed gradient at the given pixels."""
    # Extending the image linearly makes central differences one-sided at the border, as np.gradient's are.
    padded = np.pad(grey, 1, mode="reflect", reflect_type="odd")
    stride, values = padded.shape[1], padded.ravel()
    at = (rows + 1) * stride + columns + 1
    across, down = values[at + 1] - values[at - 1], values[at + stride] - values[at - stride]
    magnitudes = np.sqrt(across * across + down * down, dtype=np.float64) / 2
    # The original's nudge off the vertical. Differences are whole numbers, so a direction that is not on the
    # boundary of two bins is far from it, and one that is on it goes to the lower bin.
    eighths = np.arctan2(down, np.where(across == 0, np.float32(0.01), across)) * np.float32(4 / np.pi)
    return np.ceil(eighths.astype(np.float64) + (3 - 1e-6)).astype(np.intp), magnitudes


def _cell_numbers(length: int, cells: int) -> np.ndarray:
    """Each pixel's cell along one side; a leftover pixel gets the number `cells`."""
    size = length // cells
    return np.minimum(np.arange(length) // size, cells) if size else np.full(length, cells)
