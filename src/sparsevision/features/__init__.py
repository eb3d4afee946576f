"""One image → local descriptors or one vector."""

from sparsevision.features.fusion import Fusion, fuse
from sparsevision.features.gist import gist
from sparsevision.features.phog import phog
from sparsevision.features.pixels import Pixels
from sparsevision.features.reduction import PCA, RandomProjection
from sparsevision.features.scene import GIST, PHOG, GistPhog

__all__ = ["GIST", "PCA", "PHOG", "Fusion", "GistPhog", "Pixels", "RandomProjection", "fuse", "gist", "phog"]
