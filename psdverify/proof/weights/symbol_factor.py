"""On the unit circle f = |common|²·rest, and rest − |factor|² has a dominant constant term."""

from __future__ import annotations

import math
from collections.abc import Sequence
from fractions import Fraction
from itertools import zip_longest
from operator import mul

from psdverify.proof.derivation import Rule
from psdverify.proof.weights.symbol import cosine_coefficients
from psdverify.terms.base import Claim, Proved, Rows
from psdverify.terms.checks import arithmetic_work, require, spend
from psdverify.terms.matrices import exact_sum
from psdverify.terms.numerals import bit_size, common_denominator, scaled_to_integers
from psdverify.terms.weights import Coefficients


class SymbolFactor(Rule):
    """Each is a list of coefficients. ``rest`` is symmetric, and is given from its middle on."""

    common: tuple[Fraction, ...]
    rest: tuple[Fraction, ...]
    factor: tuple[Fraction, ...]

    def check(self, term: Coefficients, domain: Rows, status: Proved) -> list[Claim]:
        cosines, rest = cosine_coefficients(term), self.rest
        whole = _times(_times(self.common, self.common[::-1]), rest[:0:-1] + rest)
        require(whole == cosines[:0:-1] + cosines, "the factors do not multiply to f")
        square = _times(self.factor, self.factor[::-1])[len(self.factor) - 1 :]
        constant, *others = (a - b for a, b in zip_longest(rest, square, fillvalue=Fraction(0)))
        require(constant >= 2 * exact_sum(map(abs, others)), "the residual is not dominant")
        return []


def _times(left: Sequence[Fraction], right: Sequence[Fraction]) -> list[Fraction]:
    scales = common_denominator(left), common_denominator(right)
    firsts, seconds = map(scaled_to_integers, (left, right[::-1]), scales)
    bits = max(map(bit_size, [*firsts, *seconds, *scales]))
    spend(
        (len(left) + len(right)) * (len(right) * (0.05 + bits**2 / 10**6) + arithmetic_work(bits))
    )
    padded = [0] * (len(seconds) - 1) + firsts
    sums = (sum(map(mul, padded[start:], seconds)) for start in range(len(padded)))
    return [Fraction(total, math.prod(scales)) for total in sums]
