"""Cholesky factorisation in integers, for bands closer to singular than floats can tell."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from math import isqrt
from operator import mul

from psdverify.linalg.band import Band
from psdverify.linalg.cholesky import factor_rule
from psdverify.proof.matrices.factor import Factor


def estimated_work(band: Band, bits: int) -> float:
    """The cost of one factorisation, in units of about a microsecond."""
    product: float = 0.1 + (bits / 1000) ** 1.7
    return band.size * (band.width + 1) * (5 + (band.width / 2 + 3) * product)


@dataclass(frozen=True)
class FixedPointBand:
    """A band with index i scaled by 2^exponents[i], to a diagonal near 4^bits, and rounded down.

    Each entry of the factor then leaves a residual below 2^(bits+1). So if the factorisation
    succeeds with ``slack`` taken off the diagonal, the residual is diagonally dominant.
    """

    band: Band
    bits: int
    exponents: Sequence[int]

    @classmethod
    def of(cls, band: Band, bits: int) -> FixedPointBand:
        """The band to this precision."""
        return cls(band, bits, (bits - (band.split(0)[1] >> 1)).tolist())

    @property
    def slack(self) -> int:
        """More than the residuals of one row can add up to."""
        return (2 * self.band.width + 2) << (self.bits + 1)

    def factor(self, order: Sequence[int], shift: int) -> list[list[int]]:
        """The factor's rows, from the band's edge to the diagonal.

        It stops at a pivot that is not positive, and that last row then ends in −1.
        """
        rows: list[list[int]] = []
        width = self.band.width
        for place, index in enumerate(order):
            row: list[int] = []
            for earlier in range(max(0, place - width), place):
                other = rows[earlier]
                rest = self._entry(index, order[earlier])
                rest -= sum(map(mul, row, other[len(other) - 1 - len(row) :]))
                if other[-1] == 0 and rest:
                    return [*rows, [-1]]
                row.append(rest // other[-1] if rest else 0)
            diagonal = self._entry(index, index)
            pivot = diagonal + shift - sum(map(mul, row, row))
            if diagonal == 0 and not any(row):
                rows.append([*row, 0])
            elif diagonal > 0 and pivot > 0:
                rows.append([*row, isqrt(pivot)])
            else:
                return [*rows, [*row, -1]]
        return rows

    def as_rule(self, order: Sequence[int], rows: list[list[int]]) -> Factor:
        """A whole factor, with its indices back in their own order."""
        diagonals = [[0] * len(order) for _ in range(self.band.width + 1)]
        for place, row in enumerate(rows):
            for offset, value in enumerate(reversed(row)):
                diagonals[offset][order[place - offset]] = value
        return factor_rule(list(self.exponents), self.band.stride, diagonals)

    def negative_vector(self, order: list[int]) -> dict[int, Fraction] | None:
        """Proposes v with vᵀAv < 0, on the shortest window that ends at the first breakdown."""
        rows = self.factor(order, 4 * self.slack)
        if rows[-1][-1] >= 0:
            return None
        backwards = order[len(rows) - 1 :: -1]
        if (shorter := self.factor(backwards, 4 * self.slack))[-1][-1] < 0:
            rows, order = shorter, backwards
        values, sums = [0] * len(rows), [0] * len(rows)
        for place in reversed(range(len(rows))):
            *row, pivot = rows[place]
            value = values[place] = 1 << self.bits if pivot < 0 else -sums[place] // (pivot or 1)
            for earlier, entry in enumerate(row, place - len(row)):
                sums[earlier] += entry * value
        pairs = zip(order, values, strict=False)
        return {index: value * Fraction(2) ** self.exponents[index] for index, value in pairs}

    def _entry(self, row: int, column: int) -> int:
        top, bottom = self.band.at(row, column).as_integer_ratio()
        power = self.exponents[row] + self.exponents[column]
        return (top << power) // bottom if power >= 0 else top // (bottom << -power)
