"""Moved to ``proof/matrices/``; delete this once ``linalg`` imports from there."""

from psdverify.terms.matrices import coverage

__all__ = ["MAX_ENTRIES", "MAX_NULL_PRODUCTS", "coverage"]

MAX_ENTRIES = 2 * 10**6
MAX_NULL_PRODUCTS = 2 * 10**8
