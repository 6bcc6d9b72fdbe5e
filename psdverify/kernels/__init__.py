"""Kernels on strings, trees, graphs and other inputs, and ways to combine them."""

from lazy_loader import attach_stub

# The names are in __init__.pyi. Each imports its module on first use.
__getattr__, __dir__, __all__ = attach_stub(__name__, __file__)
