"""Compiled loops. Importing one imports Numba, so the kernels do that on first use."""
