"""g(ψ) − g(ψ − k) is PSD if k is, ψ has negative type, ψ − k ≥ 0, and g′ is completely monotone
with g(0) finite.
"""

from __future__ import annotations

from psdverify.proof.derivation import Rule
from psdverify.proof.formulas.tools.memory import memory
from psdverify.proof.formulas.tools.pieces import is_finite
from psdverify.proof.formulas.tools.setting import Inputs, S, setting
from psdverify.proof.formulas.tools.signs import limit
from psdverify.terms.base import Claim, Proved
from psdverify.terms.checks import require
from psdverify.terms.formulas import Falling, Formula
from psdverify.terms.formulas.expr import ZERO
from psdverify.terms.formulas.functions import replace


class Difference(Rule):
    outer: str
    larger: str
    smaller: str

    @memory()
    def check(self, term: Formula, domain: Inputs, status: Proved) -> list[Claim]:
        at = setting(term, domain)
        outer, larger, smaller = (
            at.outer(self.outer, S),
            at.read(self.larger),
            at.read(self.smaller),
        )
        is_inside = at.has_sign(smaller) and is_finite(limit(outer, S, ZERO, 1, at.box))
        require(is_inside, "a kernel may leave the function's domain")
        at.require_equal(replace(outer, {S: larger}) - replace(outer, {S: smaller}))
        bernstein = at.claim(-outer, True, Falling())
        return [bernstein, at.claim(-larger, conditional=True), at.claim(larger - smaller)]
