"""C has the status of its rounded weights, if those keep it with a little room to spare.

Scale C to a unit diagonal. Rounding each weight by a share ε changes each entry by a share of at
most 3ε. No entry of such a PSD matrix exceeds 1, so with S shifts the change has a norm of at most
6Sε. Multiplying the shift weights by 1 − 6Sε makes up for that.
"""

from __future__ import annotations

from fractions import Fraction
from typing import Annotated

from psdverify.proof.derivation import Rule
from psdverify.terms.algebraic import RealCoefficients
from psdverify.terms.base import Claim, Decided, Rows
from psdverify.terms.checks import require


class Rounding(Rule):
    bits: Annotated[int, lambda bits: 3 <= bits <= 2**14]

    def check(self, term: RealCoefficients, domain: Rows, status: Decided) -> list[Claim]:
        shrink = 1 - Fraction(6 * len(term.shifts) if term.roots else 0, 2**self.bits)
        require(shrink > 0, "the rounding is too coarse")
        factor = 1 / shrink if status == "psd" else shrink
        return [Claim(term.rational(self.bits, factor), domain, status)]
