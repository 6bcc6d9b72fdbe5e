"""f(x)·f(y) is PSD, and f(x) + f(y) has negative type."""

from __future__ import annotations

from psdverify.proof.derivation import Rule
from psdverify.proof.formulas.tools.memory import memory
from psdverify.proof.formulas.tools.setting import Inputs, setting, swapped
from psdverify.terms.base import Claim, Proved
from psdverify.terms.formulas import Formula


class Separable(Rule):
    feature: str

    @memory()
    def check(self, term: Formula, domain: Inputs, status: Proved) -> list[Claim]:
        at = setting(term, domain)
        f = at.feature(self.feature)
        at.require_equal(f + swapped(f) if at.is_conditional else f * swapped(f))
        return []
