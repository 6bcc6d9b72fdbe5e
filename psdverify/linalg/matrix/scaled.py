"""A matrix in float64, scaled to a diagonal near 1. docs/matrices.md derives the bounds."""

from __future__ import annotations

import math
from abc import ABC, abstractmethod
from collections.abc import Iterator
from fractions import Fraction
from typing import Any

import numpy as np
from numpy.typing import NDArray

from psdverify.linalg.band import Floats, Integers, split_number
from psdverify.linalg.matrix.reading import Stored, block, is_dense, rational

UNIT = 2.0**-53
#: Exceeds all that underflow can add to a scaled entry, or to a form in them.
UNDERFLOW = 1e-120


class Scaled(ABC):
    """``floats`` ≈ P·(A + Aᵀ)/2·P on the rows ``order``, where P = diag(2^exponents).

    Rows whose diagonal entry is not positive are left out. The rest have it in [1/2, 2].
    """

    floats: Any
    order: Integers
    #: The most entries in a row of the matrix, with the fill of its factor.
    width: int
    #: The direction that refuted the matrix, if a factorisation found one.
    negative_direction: Floats | None = None

    def __init__(self, values: Stored) -> None:
        self.values = values
        self.main = values.diagonal()
        if values.dtype == object:
            powers = np.array([split_number(value)[1] for value in self.main])
        else:
            powers = np.frexp(self.main.astype(working_type(values)))[1]
        self.exponents = -(powers.astype(np.int64) >> 1)

    @abstractmethod
    def unequal_pairs(self, tolerance: float) -> Iterator[tuple[int, int]]:
        """Fills ``floats`` and yields every pair whose asymmetry may exceed the tolerance."""

    @abstractmethod
    def cholesky(self, shift: float) -> tuple[Floats, int | None]:
        """The lower factor with the diagonal times 1 + shift, and the row at which it fails."""

    @abstractmethod
    def failing_vector(self, factor: Floats, failure: int) -> Floats:
        """The direction in which the factorisation met a pivot that is not positive."""

    @abstractmethod
    def factor_diagonals(self, factor: Floats) -> list[Floats]:
        """The main and lower diagonals of a factor."""

    @property
    def can_factor(self) -> bool:
        """Whether a factorisation is within the limits."""
        return True

    def row_lengths(self) -> tuple[int, int]:
        """The most entries in a row: of the matrix, and of its factorisation."""
        return len(self.main), len(self.main)

    def slack(self, tolerance: float) -> float:
        """ε: if ``cholesky(τ − ε)`` succeeds, then A + τ·diag(A) is positive definite."""
        return cholesky_slack(self.width) * (1 + tolerance)

    def is_negative(self, vector: Floats, tolerance: float) -> bool:
        """Whether the form of the leading rows is below −τ·diag by more than its rounding error."""
        count = len(vector)
        floats, sizes = self.floats[:count, :count], np.abs(vector)
        shifted = tolerance * math.fsum(floats.diagonal() * vector * vector)
        form = math.fsum(vector * (floats @ vector)) + shifted
        if not form < 0:
            return False
        # The last term covers forming (aᵢⱼ + aⱼᵢ)/2 from entries that nearly cancel.
        weight = sizes @ (abs(floats) @ sizes) + 4 * tolerance * (sizes @ sizes)
        error = 1.01 * (min(self.width, count) + 10) * UNIT * weight
        return bool(form + error + UNDERFLOW < 0)

    def correlations(self, places: Integers) -> Floats:
        """A small block of ``floats``, dense and with a unit diagonal."""
        part = block(self.floats, places)
        part = part if is_dense(part) else part.toarray()
        roots = np.sqrt(part.diagonal())
        unit: Floats = part / roots / roots[:, None]
        return unit


def cholesky_slack(width: int) -> float:
    """All rounding in forming and factoring the matrix, as a multiple of its diagonal."""
    return 1.01 * width * (width + 10) * UNIT


def working_type(values: Stored) -> np.dtype[Any]:
    """A float type that holds the range of these values."""
    return np.promote_types(values.dtype, np.float64)


def scale_entries(values: NDArray[Any], left: Integers, right: Integers) -> Floats:
    """values·2^(left + right) with one rounding. What overflows comes out huge or infinite."""
    if values.dtype == object:
        return np.asarray(_scale_rationals(values, left + right), dtype=np.float64)
    one = working_type(values).type(1)
    scaled = values * np.ldexp(one, left)
    scaled *= np.ldexp(one, right)
    return np.asarray(scaled, dtype=np.float64)


def _scale_rational(value: Fraction, power: int) -> float:
    top, bottom = value.as_integer_ratio()
    try:
        return (top << power) / bottom if power >= 0 else top / (bottom << -power)
    except OverflowError:
        return math.inf if top > 0 else -math.inf


_scale_rationals: Any = np.frompyfunc(_scale_rational, 2, 1)


def may_differ(here: Floats, there: Floats, scale: Floats, tolerance: float) -> NDArray[np.bool_]:
    """False only where mirrored entries surely agree to ``tolerance`` times ``scale``."""
    gap = np.abs(here - there) + 2 * UNIT * (np.abs(here) + np.abs(there)) + UNDERFLOW
    return np.asarray(~(gap < tolerance * (1 - 16 * UNIT) * scale))


def is_asymmetric(values: Stored, i: int, j: int, tolerance: Fraction) -> bool:
    """Whether |aᵢⱼ − aⱼᵢ| exceeds τ·√|aᵢᵢ·aⱼⱼ|, exactly."""
    a, b, c, d = (rational(values[place]) for place in ((i, i), (i, j), (j, i), (j, j)))
    return (b - c) ** 2 > tolerance**2 * abs(Fraction(a * d))
