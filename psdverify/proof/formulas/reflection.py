"""φ(|x − y|) ± φ(|x + y|) is PSD if φ is PSD on the line. With −, negative type of −φ is enough."""

from __future__ import annotations

from typing import Literal

from psdverify.proof.derivation import Rule
from psdverify.proof.formulas.tools.memory import memory
from psdverify.proof.formulas.tools.setting import R, X, Y, setting
from psdverify.terms.base import Claim, Proved
from psdverify.terms.formulas import Formula, Line, Space
from psdverify.terms.formulas.expr import absolute
from psdverify.terms.formulas.functions import replace


class Reflection(Rule):
    profile: str
    side: Literal[1, -1]

    @memory()
    def check(self, term: Formula, domain: Line, status: Proved) -> list[Claim]:
        at = setting(term, domain)
        profile = at.read(self.profile, R)
        direct, mirrored = (replace(profile, {R: absolute(X - side * Y)}) for side in (1, -1))
        at.require_equal(direct + self.side * mirrored)
        return [at.claim(profile, at.is_conditional or self.side < 0, Space(1))]
