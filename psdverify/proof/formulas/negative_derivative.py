"""What is PSD in every dimension is completely monotone in r², or on spheres a power series in t
without a negative coefficient (Schoenberg). So no derivative may have the wrong sign.
"""

from __future__ import annotations

from psdverify.proof.derivation import Rule
from psdverify.proof.formulas.tools.algebra import diff, together
from psdverify.proof.formulas.tools.boxes import Sign
from psdverify.proof.formulas.tools.memory import memory
from psdverify.proof.formulas.tools.setting import R, T, setting
from psdverify.proof.formulas.tools.signs import eventual_sign, near
from psdverify.terms.base import Claim, Refuted
from psdverify.terms.checks import require, spend
from psdverify.terms.data import Count, NonNegative
from psdverify.terms.formulas import Formula, Space, Sphere
from psdverify.terms.formulas.expr import expr


class NegativeDerivative(Rule):
    order: Count
    #: The derivative is negative just above this r or t. None stands for all large r.
    point: NonNegative | None

    @memory()
    def check(self, term: Formula, domain: Space | Sphere, status: Refuted) -> list[Claim]:
        at = setting(term, domain)
        require(domain.dimension is None, "one dimension asks less of a kernel")
        require(self.order or not at.is_conditional, "negative type leaves the constant free")
        on_sphere = isinstance(domain, Sphere)
        require(not on_sphere or (self.point is not None and self.point < 1), "t is not below 1")
        f, variable = (at.kernel, T) if on_sphere else at.profile[:2]
        for _ in range(self.order):
            spend(10)
            f = together(diff(f, T) if on_sphere else -diff(f, R) / R)
        there = near(f, variable, *((None, -1) if self.point is None else (expr(self.point), 1)))
        require(
            eventual_sign(there, at.parameters) == Sign.NEGATIVE,
            "the derivative is not shown to have the wrong sign",
        )
        return []
