"""Negative quadratic forms of a Gram matrix, measured against the noise in its entries."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]


@dataclass(frozen=True)
class Noise:
    """Entry (i, j) may be wrong by √(eᵢ eⱼ), where eᵢ = relative·|k(xᵢ, xᵢ)| + absolute."""

    relative: float
    absolute: float
    cause: str

    def roots(self, values: Floats) -> Floats:
        """√eᵢ. The least term covers underflow, and diagonals that are zero."""
        least = max(1e-290, 1e-100 * float(np.abs(values).max()))
        roots: Floats = np.sqrt(self.relative * np.abs(values.diagonal()) + self.absolute + least)
        return roots

    def times(self, factor: float) -> Noise:
        """The noise in a sum of this many values."""
        return Noise(factor * self.relative, factor * self.absolute, self.cause)

    def at(self, scale: float) -> float:
        """The error of a value of this size."""
        return self.relative * scale + self.absolute


def strength(values: Floats, coefficients: Floats, noise: Noise) -> float:
    """−cᵀKc over the most that the noise could add to it. Above 1, noise is not the cause."""
    roots = noise.roots(values)
    scaled = coefficients * roots
    scaled /= np.abs(scaled).sum()
    return float(-scaled @ (values / roots / roots[:, None]) @ scaled)


def worst_direction(values: Floats, noise: Noise) -> tuple[Floats, float]:
    """The least eigenvector in units of the noise, as coefficients, and its ``strength``."""
    roots = noise.roots(values)
    scaled = values / roots / roots[:, None]
    vector = np.linalg.eigh(scaled + scaled.T)[1][:, 0]
    return vector / roots, strength(values, vector / roots, noise)


def worst_pair(values: Floats, noise: Noise) -> list[int]:
    """The one or two rows with the least eigenvalue of their own."""
    roots = noise.roots(values)
    scaled = values / roots / roots[:, None]
    own = scaled.diagonal()
    if own.min() < -1:
        return [int(own.argmin())]
    least = own + own[:, None] - np.hypot(own - own[:, None], scaled + scaled.T)
    np.fill_diagonal(least, np.inf)
    return sorted({int(index) for index in np.unravel_index(least.argmin(), least.shape)})


def enough(found: float) -> float:
    """The strength that shrinking must keep, so that a witness does not end at the noise's edge."""
    return min(0.9 * found + 0.1, max(8.0, min(found / 100, 1e5)))


def few_rows(values: Floats, noise: Noise) -> list[int]:
    """Few rows on which the form is still negative beyond the noise; none if it is not on all."""

    def solve(rows: Sequence[int]) -> tuple[Floats, float]:
        return worst_direction(values[np.ix_(rows, rows)], noise)

    rows, pair = list(range(len(values))), worst_pair(values, noise)
    (direction, found), pair_found = solve(rows), solve(pair)[1]
    if pair_found > 1 and pair_found >= enough(max(found, pair_found)):
        return pair
    if found <= 1:
        return []
    needed, roots = enough(found), noise.roots(values)
    drop, spared = len(rows) // 2, 0
    while drop and spared < min(len(rows), 12):
        # Rows in order of their part in the form; those that proved essential are passed over.
        order = np.argsort(np.abs(direction * roots[rows]), kind="stable").tolist()
        kept = [rows[i] for i in sorted(order[:spared] + order[spared + drop :])]
        smaller, found = solve(kept)
        if found >= needed:
            rows, direction, drop = kept, smaller, min(drop, len(kept) // 2)
        elif drop > 1:
            drop //= 2
        else:
            spared += 1
    return rows


def whole_coefficients(values: Floats, noise: Noise) -> list[int]:
    """Small integers that keep the form negative beyond the noise; none if there are none."""
    direction, found = worst_direction(values, noise)
    if found <= 1:
        return []
    direction /= direction[np.abs(direction).argmax()]
    for size in [*range(1, 16), *(2.0**power for power in range(4, 1000))]:
        rounded = np.rint(direction * size)
        if strength(values, rounded, noise) >= min(enough(found), 0.5 * found + 0.5):
            return [int(number) for number in rounded]
    return []


def exact_form(values: NDArray[Any], coefficients: Sequence[int]) -> Fraction:
    """cᵀKc of the values as recorded, without rounding."""
    totals: dict[Any, int] = {}
    for row, left in zip(values.tolist(), coefficients, strict=True):
        for value, right in zip(row, coefficients, strict=True):
            totals[value] = totals.get(value, 0) + left * right
    return sum((Fraction(value) * total for value, total in totals.items()), Fraction(0))
