"""A constant is PSD unless it is negative, and every constant has negative type."""

from __future__ import annotations

from psdverify.proof.derivation import Rule
from psdverify.proof.formulas.tools.memory import memory
from psdverify.proof.formulas.tools.setting import Cones, setting
from psdverify.terms.base import Claim, Proved
from psdverify.terms.checks import require
from psdverify.terms.formulas import Formula


class Constant(Rule):
    number: str

    @memory()
    def check(self, term: Formula, domain: Cones, status: Proved) -> list[Claim]:
        at = setting(term, domain)
        at.require_equal(number := at.number(self.number))
        require(at.is_conditional or at.has_sign(number), "the constant may be negative")
        return []
