"""Signals → a dictionary, and codes on it."""

from sparsevision.dictionary.kmeans import KMeansDictionary
from sparsevision.dictionary.ksvd import KSVD
from sparsevision.dictionary.laplacian import LaplacianDictionary
from sparsevision.dictionary.lasso import LassoDictionary

__all__ = ["KSVD", "KMeansDictionary", "LaplacianDictionary", "LassoDictionary"]
