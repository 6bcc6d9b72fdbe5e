"""Symmetric Gaussian elimination: no pivot is negative, and a zero pivot has a zero row."""

from __future__ import annotations

from fractions import Fraction

from psdverify.proof.derivation import Rule
from psdverify.terms.base import Claim, Proved, Rows
from psdverify.terms.checks import require, spend
from psdverify.terms.matrices import Band
from psdverify.terms.numerals import bit_size


def column_work(count: int, bits: int) -> float:
    """The work of eliminating a column with ``count`` entries of this size below its pivot."""
    return count * (count + 3) / 2 * (2.5 + bits / 200 + bits**2 / 2e6)


class Elimination(Rule):
    def check(self, term: Band, domain: Rows, status: Proved) -> list[Claim]:
        spend(term.size * (3 + len(term.offsets)))
        removed: dict[int, dict[int, Fraction]] = {}
        for index in range(term.size):
            column = {row: -value for row, value in removed.pop(index, {}).items()}
            for offset in (0, *term.offsets):
                if (row := index + offset) < term.size:
                    column[row] = column.get(row, Fraction(0)) + term.entry(index, offset)
            bits = max(map(bit_size, column.values()))
            pivot = column.pop(index)
            below = {row: value for row, value in column.items() if value}
            require(
                pivot > 0 or (pivot == 0 and not below), f"elimination fails at row {index + 1}"
            )
            spend(column_work(len(below), bits))
            for left, value in below.items():
                target, multiplier = removed.setdefault(left, {}), value / pivot
                for row in below:
                    if row >= left:
                        target[row] = target.get(row, 0) + multiplier * below[row]
        return []
