"""Descriptors and their codes → one vector per image."""

from sparsevision.encoding.bag import BagOfFeatures
from sparsevision.encoding.pyramid import Pyramid

__all__ = ["BagOfFeatures", "Pyramid"]
