"""Euclid's hat, the overlap of two balls in Rᵈ, has a derivative of the form −c·(1 − r²)₊ᵖ.

It is PSD up to a constant for p ≥ (d − 1)/2 (Gneiting).
"""

from __future__ import annotations

from psdverify.proof.derivation import Rule
from psdverify.proof.formulas.tools.algebra import diff, is_zero
from psdverify.proof.formulas.tools.memory import memory
from psdverify.proof.formulas.tools.pieces import is_continuous, joined, pieces
from psdverify.proof.formulas.tools.setting import R, setting, size, smooth_pieces
from psdverify.terms.base import Claim, Proved
from psdverify.terms.checks import require
from psdverify.terms.formulas import Formula, Space
from psdverify.terms.formulas.expr import ZERO
from psdverify.terms.formulas.functions import by_sign


class Hat(Rule):
    diameter: str
    power: str
    height: str

    @memory()
    def check(self, term: Formula, domain: Space, status: Proved) -> list[Claim]:
        at = setting(term, domain)
        profile, _, box = at.profile
        diameter, power, height = map(at.number, (self.diameter, self.power, self.height))
        require(at.is_conditional, "a derivative says nothing of the constant")
        require(is_continuous(profile, R, box), "the function is not shown to be continuous")
        is_high = at.has_sign(height) and at.has_sign(2 * power + 1 - size(domain))
        require(is_high, "the height or the power may be too small")
        slopes = [one._replace(formula=diff(one.formula, R)) for one in smooth_pieces(profile, box)]
        square = diameter**2 - R**2
        hat = by_sign(square, ZERO, ZERO, height * square**power)
        gaps = pieces(joined(slopes, R) + hat, R, box)
        require(all(is_zero(one.formula) for one in gaps), "the derivative is another")
        return []
