"""Corollary 1, for one shift: C is PSD if |w̄ₛ| ≤ wᵢ/(wᵢ₋ₛ + wᵢ) for every i > s.

That makes C diagonally dominant: w̄ₛ ≤ 1 covers the first s rows, which have one neighbour.
"""

from __future__ import annotations

from psdverify.proof.derivation import Rule
from psdverify.terms.base import Claim, Proved, Rows
from psdverify.terms.checks import require
from psdverify.terms.weights import Coefficients


class Corollary1(Rule):
    def check(self, term: Coefficients, domain: Rows, status: Proved) -> list[Claim]:
        require(len(term.offsets) <= 1, "Corollary 1 is about one shift")
        require(not term.has_negative_position(), "a position weight is negative")
        for shift, weight in term.uniform_shifts.items():
            pairs = (
                [(1, 1)]
                if term.positions is None
                else zip(term.positions, term.positions[shift:], strict=False)
            )
            meets = all(abs(weight) * (before + own) <= own for before, own in pairs)
            require(meets, "the shift weight is above the bound of Eq. (4)")
        return []
