"""f(s) = ∫₀¹ uᵖ⁻¹ g(su) du is completely monotone if g = p·f + s·f′ is."""

from __future__ import annotations

from psdverify.proof.derivation import Rule
from psdverify.proof.formulas.tools.algebra import diff, together
from psdverify.proof.formulas.tools.memory import memory
from psdverify.proof.formulas.tools.pieces import is_nil
from psdverify.proof.formulas.tools.setting import S, setting
from psdverify.proof.formulas.tools.signs import is_smooth, limit
from psdverify.terms.base import Claim, Proved
from psdverify.terms.checks import require
from psdverify.terms.formulas import Falling, Formula
from psdverify.terms.formulas.expr import ZERO


class Average(Rule):
    power: str

    @memory()
    def check(self, term: Formula, domain: Falling, status: Proved) -> list[Claim]:
        at = setting(term, domain)
        f, power = at.kernel, at.number(self.power)
        starts_at_zero = is_nil(limit(S**power * f, S, ZERO, 1, at.box))
        require(starts_at_zero, "the function may hold a multiple of that power")
        require(is_smooth(f, S, at.box), "the function is not shown to be smooth")
        return [at.claim(together(power * f + S * diff(f, S)))]
