"""If f(θ) < 0, the vector of cos jθ has a negative form once the strings are long enough."""

from __future__ import annotations

from fractions import Fraction

from psdverify.proof.derivation import Rule
from psdverify.proof.weights.symbol import cosine_coefficients
from psdverify.terms.base import Claim, Refuted, Rows
from psdverify.terms.checks import require, spend
from psdverify.terms.numerals import common_denominator, scaled_to_integers
from psdverify.terms.weights import Coefficients


class SymbolPoint(Rule):
    cosine: Fraction

    def check(self, term: Coefficients, domain: Rows, status: Refuted) -> list[Claim]:
        require(abs(self.cosine) <= 1, "the cosine is outside [-1, 1]")
        cosines = cosine_coefficients(term)
        total, *weights = scaled_to_integers(cosines, common_denominator(cosines))
        top, bottom = self.cosine.as_integer_ratio()
        spend((len(weights) * bottom.bit_length()) ** 2 / 10**5)
        # Chebyshev's recurrence for bottomˢ·cos sθ, summed by Horner's rule.
        before, now = 1, top
        for weight in weights:
            total = total * bottom + 2 * weight * now
            before, now = now, 2 * top * now - bottom * bottom * before
        require(total < 0, "f is not negative at that cosine")
        return []
