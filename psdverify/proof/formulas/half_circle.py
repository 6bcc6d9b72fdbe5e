"""An interval is half of a circle, so φ(|x − y|) is PSD on it if it is PSD in the arc length."""

from __future__ import annotations

from psdverify.proof.derivation import Rule
from psdverify.proof.formulas.tools.memory import memory
from psdverify.proof.formulas.tools.setting import R, T, setting
from psdverify.terms.base import Claim, Proved
from psdverify.terms.formulas import Formula, Line, Sphere
from psdverify.terms.formulas.expr import NAN, PI
from psdverify.terms.formulas.functions import acos, replace


class HalfCircle(Rule):
    @memory()
    def check(self, term: Formula, domain: Line, status: Proved) -> list[Claim]:
        at = setting(term, domain)
        profile, _, box = at.profile
        arc = (box[R].high or NAN) * acos(T) / PI
        return [at.claim(replace(profile, {R: arc}), at.is_conditional, Sphere(2))]
