"""f(k) is PSD if k is, and f is a power series without a negative coefficient that converges."""

from __future__ import annotations

from psdverify.proof.derivation import Rule
from psdverify.proof.formulas.tools.boxes import Sign
from psdverify.proof.formulas.tools.memory import memory
from psdverify.proof.formulas.tools.pieces import is_finite
from psdverify.proof.formulas.tools.setting import Cones, Z, constant, setting
from psdverify.proof.formulas.tools.signs import limit
from psdverify.terms.base import Claim, Proved
from psdverify.terms.checks import require
from psdverify.terms.formulas import Formula, Rising
from psdverify.terms.formulas.functions import replace


class PowerSeries(Rule):
    outer: str
    inner: str
    radius: str | None

    @memory()
    def check(self, term: Formula, domain: Cones, status: Proved) -> list[Claim]:
        at = setting(term, domain)
        outer, inner = at.outer(self.outer, Z), at.read(self.inner)
        if self.radius is not None:
            # A PSD kernel is largest on its diagonal. At the radius, Abel's theorem applies.
            radius = constant(self.radius)
            may_reach = not isinstance(domain, Rising) and is_finite(
                limit(outer, Z, radius, -1, at.box)
            )
            signs = Sign.NONNEGATIVE if may_reach else Sign.POSITIVE
            require(at.has_sign(radius - at.diagonal(inner), signs), "the series may diverge")
        at.require_equal(replace(outer, {Z: inner}))
        return [at.claim(outer, at.is_conditional, Rising(self.radius)), at.claim(inner)]
