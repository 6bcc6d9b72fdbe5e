"""Moved to ``proof/matrices/``; delete this once ``linalg`` imports from there."""

from psdverify.proof.matrices.factor import MAX_FACTOR_ENTRIES, MAX_FACTOR_PRODUCTS

__all__ = ["MAX_FACTOR_ENTRIES", "MAX_FACTOR_PRODUCTS"]
