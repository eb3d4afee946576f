"""Vectors → labels."""

from sparsevision.classify.class_dictionaries import DictionaryClassifier
from sparsevision.classify.dpl import DPL
from sparsevision.classify.lc_ksvd import LCKSVD
from sparsevision.classify.shift import EdgeShift
from sparsevision.classify.src import SRC
from sparsevision.classify.subspace import CRC, NSC
from sparsevision.classify.svm import IntersectionSVM, LinearSVM

__all__ = [
    "CRC",
    "DPL",
    "LCKSVD",
    "NSC",
    "SRC",
    "DictionaryClassifier",
    "EdgeShift",
    "IntersectionSVM",
    "LinearSVM",
]
