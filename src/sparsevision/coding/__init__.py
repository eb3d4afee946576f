"""Signals and a dictionary → sparse codes. Signals and atoms are rows."""

from sparsevision.coding.locality import llc
from sparsevision.coding.pursuit import lasso, omp

__all__ = ["lasso", "llc", "omp"]
