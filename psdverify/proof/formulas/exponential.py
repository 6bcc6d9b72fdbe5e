"""exp(−ψ) is PSD if ψ has negative type (Schoenberg)."""

from __future__ import annotations

from psdverify.proof.derivation import Rule
from psdverify.proof.formulas.tools.memory import memory
from psdverify.proof.formulas.tools.setting import Cones, setting
from psdverify.terms.base import Claim, Proved
from psdverify.terms.formulas import Formula
from psdverify.terms.formulas.expr import E


class Exponential(Rule):
    exponent: str

    @memory()
    def check(self, term: Formula, domain: Cones, status: Proved) -> list[Claim]:
        at = setting(term, domain)
        exponent = at.read(self.exponent)
        at.require_equal(E**exponent)
        return [at.claim(exponent, conditional=True)]
