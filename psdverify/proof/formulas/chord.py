"""A function of the distance that is PSD in space is PSD on the sphere there."""

from __future__ import annotations

from psdverify.proof.derivation import Rule
from psdverify.proof.formulas.tools.memory import memory
from psdverify.proof.formulas.tools.setting import R, T, setting
from psdverify.terms.base import Claim, Proved
from psdverify.terms.formulas import Formula, Space, Sphere
from psdverify.terms.formulas.functions import replace


class Chord(Rule):
    @memory()
    def check(self, term: Formula, domain: Sphere, status: Proved) -> list[Claim]:
        at = setting(term, domain)
        profile = replace(at.kernel, {T: 1 - R**2 / 2})
        return [at.claim(profile, at.is_conditional, Space(domain.dimension))]
