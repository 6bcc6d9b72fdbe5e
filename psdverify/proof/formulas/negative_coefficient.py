"""A function that is PSD on a sphere has no negative Gegenbauer coefficient (Schoenberg)."""

from __future__ import annotations

from typing import Annotated

from psdverify.proof.derivation import Rule
from psdverify.proof.formulas.tools.boxes import Sign
from psdverify.proof.formulas.tools.memory import memory
from psdverify.proof.formulas.tools.setting import setting, size
from psdverify.proof.formulas.tools.transforms import coefficient_has_sign
from psdverify.terms.base import Claim, Refuted
from psdverify.terms.checks import require
from psdverify.terms.data import Count
from psdverify.terms.formulas import Formula, Sphere


class NegativeCoefficient(Rule):
    degree: Count
    bits: Annotated[int, lambda bits: 8 <= bits <= 400]

    @memory()
    def check(self, term: Formula, domain: Sphere, status: Refuted) -> list[Claim]:
        at = setting(term, domain)
        require(self.degree or not at.is_conditional, "negative type leaves the constant free")
        is_negative = coefficient_has_sign(at, self.degree, size(domain), Sign.NEGATIVE, self.bits)
        require(is_negative, "the coefficient is not shown to be negative")
        return []
