"""Theorem 2: if each shift alone is PSD with the weight b′ₛ, and Σ |w̄ₛ|/b′ₛ ≤ 1, then C is PSD.

C is a convex combination of those matrices and of its own diagonal. With one shift, changing the
sign of every other row and column of each chain changes the sign of its weight.
"""

from __future__ import annotations

from fractions import Fraction

from psdverify.proof.derivation import Rule
from psdverify.terms.base import Claim, Proved, Rows
from psdverify.terms.checks import require, spend
from psdverify.terms.data import Positive, PositiveCount
from psdverify.terms.matrices import exact_sum
from psdverify.terms.weights import Coefficients


class Theorem2(Rule):
    bounds: tuple[tuple[PositiveCount, Positive], ...]

    def check(self, term: Coefficients, domain: Rows, status: Proved) -> list[Claim]:
        spend(len(term.positions or ()) * (len(self.bounds) + len(term.shifts)) / 20)
        require(not term.has_negative_position(), "a position weight is negative")
        require(self.share(term) <= 1, "the shares of the bounds add up to more than 1")
        alone = (Coefficients(term.length, term.positions, (bound,)) for bound in self.bounds)
        return [Claim(one, domain, status) for one in alone]

    def share(self, term: Coefficients) -> Fraction:
        """Σ |w̄ₛ|/b′ₛ, over the shifts that meet a position weight other than 0."""
        bounds = dict(self.bounds)
        return exact_sum(
            Fraction(abs(weight), bounds[shift])
            for shift, weight in term.uniform_shifts.items()
            if term.positions is None or any(term.positions[:-shift])
        )
