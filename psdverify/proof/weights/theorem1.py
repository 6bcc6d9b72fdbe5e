"""Theorem 1, for one shift: C is PSD if every γ is positive, and is not if some γ is negative.

Along a chain the pivot p = γ_b/γ_{b−1} obeys p_b = wᵢ − C[i−s, i]²/p_{b−1}, which rises with
p_{b−1} > 0. So rounding each pivot outwards keeps it between two short fractions.
"""

from __future__ import annotations

from collections.abc import Iterator
from fractions import Fraction

from psdverify.proof.derivation import Rule
from psdverify.terms.base import Claim, Decided, Rows
from psdverify.terms.checks import arithmetic_work, require, spend
from psdverify.terms.data import PositiveCount
from psdverify.terms.numerals import bit_size
from psdverify.terms.weights import Coefficients


class Theorem1(Rule):
    """A pivot is rounded once it is longer than ``bits``."""

    bits: PositiveCount

    def check(self, term: Coefficients, domain: Rows, status: Decided) -> list[Claim]:
        require(len(term.offsets) <= 1, "Theorem 1 is about one shift")
        if term.length is None:
            # The pivots of flat weights fall towards a root of p² − p + w̄², if it has one.
            are_positive = all(abs(w) <= Fraction(1, 2) for w in term.uniform_shifts.values())
            holds = are_positive == (status == "psd")
        elif status == "psd":
            holds = all(low > 0 for _, low, _ in self.pivots(term))
        else:
            holds = self.negative_position(term) is not None
        require(holds, "the signs of γ do not show this status")
        return []

    def pivots(self, term: Coefficients) -> Iterator[tuple[int, Fraction, Fraction]]:
        """Each index with bounds on its pivot. A chain ends at a pivot that may not be positive."""
        shift = min(term.offsets, default=term.size)
        for start in range(shift):
            low = high = Fraction(1)
            for index in range(start, term.size, shift):
                own = term.entry(index, 0)
                square = term.entry(index - shift, shift) ** 2 if index >= shift else 0
                spend(8 * arithmetic_work(bit_size(low) + bit_size(own) + bit_size(square)))
                low, high = self._down(own - square / low), -self._down(square / high - own)
                yield index, low, high
                if low <= 0:
                    break

    def negative_position(self, term: Coefficients) -> int | None:
        """The index of a negative γ. After a first γ of 0, Eq. (3) makes the next one negative."""
        shift = min(term.offsets, default=term.size)
        for index, low, high in self.pivots(term):
            if high < 0:
                return index
            if low == high == 0 and index + shift < term.size and term.entry(index, shift):
                return index + shift
        return None

    def _down(self, number: Fraction) -> Fraction:
        if number.denominator.bit_length() <= self.bits:
            return number
        size = number.numerator.bit_length() - number.denominator.bit_length()
        unit = Fraction(2) ** (size - self.bits)
        return number // unit * unit
