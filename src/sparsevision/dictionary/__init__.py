"""Signals → a dictionary, and codes on it."""

from sparsevision.dictionary.ksvd import KSVD

__all__ = ["KSVD"]
