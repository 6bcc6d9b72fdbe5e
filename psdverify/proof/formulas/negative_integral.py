"""If φ is PSD, so is φ(r)·exp(−damping·r²), and its spectral density is nowhere negative.

The density is enclosed by quadrature. Where that cannot reach, |φ| ≤ φ(0) bounds it.
"""

from __future__ import annotations

from fractions import Fraction
from typing import Annotated, Any

from flint import arb

from psdverify.proof.derivation import Rule
from psdverify.proof.formulas.tools.algebra import is_zero
from psdverify.proof.formulas.tools.balls import ball, precision
from psdverify.proof.formulas.tools.boxes import Span
from psdverify.proof.formulas.tools.integrals import ball_integral, throughout
from psdverify.proof.formulas.tools.memory import memory
from psdverify.proof.formulas.tools.pieces import pieces
from psdverify.proof.formulas.tools.setting import R, setting, size
from psdverify.terms.base import Claim, Refuted
from psdverify.terms.checks import require
from psdverify.terms.data import NonNegative, Positive
from psdverify.terms.formulas import Formula, Space
from psdverify.terms.formulas.expr import NAN, ZERO, E, Expr, expr
from psdverify.terms.formulas.functions import bessel, cos, gamma


class NegativeIntegral(Rule):
    frequency: NonNegative
    damping: NonNegative
    #: The quadrature ends here, unless the function is 0 from a knot on.
    reach: Positive
    bits: Annotated[int, lambda bits: 8 <= bits <= 400]

    @memory()
    def check(self, term: Formula, domain: Space, status: Refuted) -> list[Claim]:
        at = setting(term, domain)
        require(not at.is_conditional, "a kernel of negative type need not be bounded")
        profile, _, box = at.profile
        *parts, last = pieces(profile, R, box)
        weight, tail = self._weight(size(domain)), ZERO
        if not is_zero(last.formula):
            parts.append(last._replace(span=Span(last.span.low, expr(self.reach))))
            tail = self._tail(size(domain))

        def is_negative(values: dict[str, Any]) -> bool:
            height = ball(at.diagonal(profile), values)
            integrals = (ball_integral(one, weight, R, values, height, self.bits) for one in parts)
            return bool(sum(integrals) + height * ball(tail) * arb(0, 1) < 0)

        with precision(self.bits + 60):
            require(
                throughout(profile, at.parameters, is_negative),
                "the density is not shown to be negative",
            )
        return []

    def _weight(self, dimension: int) -> Expr:
        """r^(d−1)·exp(−damping·r²) times the mean of a plane wave over the sphere of radius r."""
        order, phase = expr(Fraction(dimension, 2) - 1), self.frequency * R
        if self.frequency and dimension > 1:
            wave = gamma(order + 1) * (phase / 2) ** -order * bessel("besselj", order, phase)
        else:
            wave = cos(phase)
        return wave * R ** (dimension - 1) * E ** (-self.damping * R**2)

    def _tail(self, dimension: int) -> Expr:
        """Beyond the reach the weight's size falls faster than along its logarithm's tangent."""
        rate = 2 * self.damping * self.reach - (dimension - 1) / self.reach
        start = expr(self.reach) ** (dimension - 1) * E ** expr(-self.damping * self.reach**2)
        return start / rate if rate > 0 else NAN
