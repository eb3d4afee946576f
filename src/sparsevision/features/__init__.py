"""One image → local descriptors or one vector."""

from sparsevision.features.combined import JoinedDescriptor, MultiScale
from sparsevision.features.fusion import Fusion, fuse
from sparsevision.features.gist import gist
from sparsevision.features.kdes import ShapeKDES, dense_kdes
from sparsevision.features.local import DenseSIFT
from sparsevision.features.phog import phog
from sparsevision.features.pixels import Pixels
from sparsevision.features.reduction import PCA, RandomProjection
from sparsevision.features.scene import GIST, PHOG, GistPhog
from sparsevision.features.sift import dense_sift
from sparsevision.features.sift_variants import EdgeSIFT, RootSIFT

__all__ = [
    "GIST",
    "PCA",
    "PHOG",
    "DenseSIFT",
    "EdgeSIFT",
    "Fusion",
    "GistPhog",
    "JoinedDescriptor",
    "MultiScale",
    "Pixels",
    "RandomProjection",
    "RootSIFT",
    "ShapeKDES",
    "dense_kdes",
    "dense_sift",
    "fuse",
    "gist",
    "phog",
]
