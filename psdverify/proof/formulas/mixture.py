"""f(ψ) is PSD if f is completely monotone, ψ ≥ 0 has negative type, and f(ψ) is finite.

If only the derivative of −f is completely monotone, −f(ψ) has negative type.
"""

from __future__ import annotations

from psdverify.proof.derivation import Rule
from psdverify.proof.formulas.tools.boxes import Sign
from psdverify.proof.formulas.tools.memory import memory
from psdverify.proof.formulas.tools.pieces import is_finite
from psdverify.proof.formulas.tools.setting import Cones, S, setting
from psdverify.proof.formulas.tools.signs import limit
from psdverify.terms.base import Claim, Proved
from psdverify.terms.checks import require
from psdverify.terms.formulas import Falling, Formula, Rising
from psdverify.terms.formulas.expr import ZERO
from psdverify.terms.formulas.functions import replace


class Mixture(Rule):
    outer: str
    inner: str

    @memory()
    def check(self, term: Formula, domain: Cones, status: Proved) -> list[Claim]:
        at = setting(term, domain)
        outer, inner = at.outer(self.outer, S), at.read(self.inner)
        # Negative type gives 2ψ(x, y) ≥ ψ(x, x) + ψ(y, y), so the diagonal settles the sign.
        least = at.diagonal(inner)
        may_vanish = not isinstance(domain, Rising) and is_finite(limit(outer, S, ZERO, 1, at.box))
        signs = Sign.NONNEGATIVE if may_vanish else Sign.POSITIVE
        require(at.has_sign(least, signs), "the inner kernel may leave the function's domain")
        at.require_equal(replace(outer, {S: inner}))
        return [at.claim(outer, at.is_conditional, Falling()), at.claim(-inner, conditional=True)]
