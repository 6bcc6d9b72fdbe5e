"""Flat weights are PSD at every length exactly when f(θ) = 1 + 2Σ w̄ₛ cos sθ is never negative."""

from __future__ import annotations

import math
from fractions import Fraction

from psdverify.terms.checks import require, spend
from psdverify.terms.weights import Coefficients

MAX_SYMBOL_DEGREE = 2000


def cosine_coefficients(term: Coefficients) -> list[Fraction]:
    """1, then w̄ at each multiple of the shifts' gcd, by which the angle is multiplied."""
    require(term.length is None, "this holds only for flat weights at every length")
    shifts = term.uniform_shifts
    stride = math.gcd(*shifts) or 1
    degree = max(shifts, default=0) // stride
    spend(degree)
    return [Fraction(1), *(shifts.get(k * stride, Fraction(0)) for k in range(1, degree + 1))]
