"""Flat weights at every length: if f = c·|g|²·h on the unit circle and h ≥ 0, then f ≥ 0.

Here f = 1 + 2Σ w̄ₛ cos sθ, and h has that form too. The constant c is positive, as f has mean 1.
"""

from __future__ import annotations

from fractions import Fraction

from psdverify.proof.derivation import Rule
from psdverify.terms.algebraic import RealCoefficients, flat_symbol
from psdverify.terms.base import Claim, Proved, Rows
from psdverify.terms.checks import require
from psdverify.terms.roots import Real, product


class DoubleRoots(Rule):
    """``common`` holds the coefficients of g, and ``rest`` the shift weights of h."""

    constant: Real
    common: tuple[Real, ...]
    rest: tuple[Real, ...]

    def check(self, term: RealCoefficients, domain: Rows, status: Proved) -> list[Claim]:
        square = product(self.common, self.common[::-1])
        whole = product(
            product(square, [self.constant]), [*self.rest[::-1], Fraction(1), *self.rest]
        )
        require(whole == term.symbol(), "the factors do not multiply to f")
        return [Claim(flat_symbol(self.rest), domain, status)]
