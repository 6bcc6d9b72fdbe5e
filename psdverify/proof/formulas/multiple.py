"""A positive multiple of a PSD kernel is PSD, and so for negative type."""

from __future__ import annotations

from psdverify.proof.derivation import Rule
from psdverify.proof.formulas.tools.memory import memory
from psdverify.proof.formulas.tools.setting import Cones, setting
from psdverify.terms.base import Claim, Proved
from psdverify.terms.checks import require
from psdverify.terms.formulas import Formula


class Multiple(Rule):
    factor: str
    part: str

    @memory()
    def check(self, term: Formula, domain: Cones, status: Proved) -> list[Claim]:
        at = setting(term, domain)
        factor, part = at.number(self.factor), at.read(self.part)
        require(at.has_sign(factor), "the factor may be negative")
        at.require_equal(factor * part)
        return [at.claim(part, at.is_conditional)]
