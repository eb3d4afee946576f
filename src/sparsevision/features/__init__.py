"""One image → local descriptors or one vector."""

from sparsevision.features.fusion import Fusion, fuse
from sparsevision.features.gist import gist
from sparsevision.features.local import DenseSIFT
from sparsevision.features.phog import phog
from sparsevision.features.pixels import Pixels
from sparsevision.features.reduction import PCA, RandomProjection
from sparsevision.features.scene import GIST, PHOG, GistPhog
from sparsevision.features.sift import dense_sift

__all__ = [
    "GIST",
    "PCA",
    "PHOG",
    "DenseSIFT",
    "Fusion",
    "GistPhog",
    "Pixels",
    "RandomProjection",
    "dense_sift",
    "fuse",
    "gist",
    "phog",
]
