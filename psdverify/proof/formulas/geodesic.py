"""A continuous φ that is PSD in an odd dimension n, and is 0 from π on, is PSD in the angle on the
sphere of Rⁿ⁺¹ (Gneiting for n ≤ 3; Nie and Ma).
"""

from __future__ import annotations

from psdverify.proof.derivation import Rule
from psdverify.proof.formulas.tools.algebra import is_zero
from psdverify.proof.formulas.tools.boxes import Span
from psdverify.proof.formulas.tools.memory import memory
from psdverify.proof.formulas.tools.pieces import Piece, is_continuous, joined, pieces, value
from psdverify.proof.formulas.tools.setting import THETA, R, setting, size
from psdverify.terms.base import Claim, Proved
from psdverify.terms.checks import require
from psdverify.terms.formulas import Formula, Space, Sphere
from psdverify.terms.formulas.expr import PI, ZERO
from psdverify.terms.formulas.functions import replace


class Geodesic(Rule):
    @memory()
    def check(self, term: Formula, domain: Sphere, status: Proved) -> list[Claim]:
        at = setting(term, domain)
        profile, _, box = at.profile
        require(is_continuous(profile, THETA, box), "the function is not shown to be continuous")
        level = value(profile, THETA, PI, box)
        require(at.is_conditional or at.has_sign(level), "the value at π may be negative")
        parts = [one._replace(formula=one.formula - level) for one in pieces(profile, THETA, box)]
        if not is_zero(parts[-1].formula):
            parts.append(Piece(ZERO, Span(PI), box))
        extended = replace(joined(parts, THETA), {THETA: R})
        return [at.claim(extended, domain=Space((size(domain) - 1) | 1))]
