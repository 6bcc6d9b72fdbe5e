"""Tactics for kernels that are given by a formula. They propose, and ``proof.formulas`` decides."""
