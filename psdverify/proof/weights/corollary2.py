"""Corollary 2: C is PSD if 0 ≤ w₁ ≤ … ≤ w_L and Σ |w̄ₛ| ≤ 1/2."""

from __future__ import annotations

from fractions import Fraction
from itertools import pairwise

from psdverify.proof.derivation import Rule
from psdverify.terms.base import Claim, Proved, Rows
from psdverify.terms.checks import require
from psdverify.terms.matrices import exact_sum
from psdverify.terms.weights import Coefficients


class Corollary2(Rule):
    def check(self, term: Coefficients, domain: Rows, status: Proved) -> list[Claim]:
        rising = all(a <= b for a, b in pairwise([Fraction(0), *(term.positions or ())]))
        require(rising, "the position weights are negative or fall")
        total = exact_sum(map(abs, term.uniform_shifts.values()))
        require(2 * total <= 1, "the shift weights add up to more than 1/2")
        return []
