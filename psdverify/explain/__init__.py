"""Derivations in words and formulas: one module for each topic of the checker."""
