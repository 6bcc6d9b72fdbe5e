"""Minus a PSD kernel has negative type."""

from __future__ import annotations

from psdverify.proof.derivation import Rule
from psdverify.proof.formulas.tools.memory import memory
from psdverify.proof.formulas.tools.setting import Cones, setting
from psdverify.terms.base import Claim, Proved
from psdverify.terms.formulas import Formula


class Weakening(Rule):
    @memory()
    def check(self, term: Formula, domain: Cones, status: Proved) -> list[Claim]:
        at = setting(term, domain)
        return [at.claim(at.kernel)]
