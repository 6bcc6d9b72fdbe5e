"""If ψ(r) has negative type and tends to a limit, then the limit minus ψ is PSD.

The limit of a PSD function is its mean, and so is finite and not negative.
"""

from __future__ import annotations

from psdverify.proof.derivation import Rule
from psdverify.proof.formulas.tools.boxes import Sign
from psdverify.proof.formulas.tools.memory import memory
from psdverify.proof.formulas.tools.pieces import is_finite
from psdverify.proof.formulas.tools.series import NoExpansion
from psdverify.proof.formulas.tools.setting import R, setting
from psdverify.proof.formulas.tools.signs import INFINITY, limit
from psdverify.terms.base import Claim, Refuted
from psdverify.terms.formulas import Formula, Space


class Level(Rule):
    @memory()
    def check(self, term: Formula, domain: Space, status: Refuted) -> list[Claim]:
        at = setting(term, domain)
        profile, _, box = at.profile
        level = limit(profile, R, None, -1, box)
        if not at.is_conditional and (level.has(INFINITY) or at.has_sign(level, Sign.NEGATIVE)):
            return []
        if not is_finite(level):
            raise NoExpansion
        return [at.claim(profile - level, status=status)]
