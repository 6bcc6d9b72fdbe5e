"""−k has negative type if k is symmetric, and its mixed derivative is PSD as a distribution.

That derivative is ∂²k/∂x∂y off the diagonal, plus a point mass for the kink along it. A point
mass exceeds the projection on any polynomials (Bessel's inequality), so that may stand for it.
"""

from __future__ import annotations

from psdverify.proof.derivation import Rule
from psdverify.proof.formulas.tools.algebra import diff, expand, factored, is_zero
from psdverify.proof.formulas.tools.boxes import Sign, Span
from psdverify.proof.formulas.tools.memory import memory
from psdverify.proof.formulas.tools.setting import X, Y, setting, swapped
from psdverify.proof.formulas.tools.signs import holds, is_defined, is_smooth
from psdverify.terms.base import Claim, Proved
from psdverify.terms.checks import require
from psdverify.terms.data import Count
from psdverify.terms.formulas import Formula, Line, Range
from psdverify.terms.formulas.expr import NAN, ONE, ZERO, Expr
from psdverify.terms.formulas.functions import BUILDERS, replace


class MixedDerivative(Rule):
    #: The kernel for x ≤ y.
    upper: str
    #: This much of the kink is traded for the projection on so many Legendre polynomials.
    mass: str = "0"
    terms: Count = 0

    @memory()
    def check(self, term: Formula, domain: Line, status: Proved) -> list[Claim]:
        at = setting(term, domain)
        upper = at.read(self.upper, X, Y)
        inside = at.box.where(X, at.box[X].interior).where(Y, at.box[Y].interior)
        require(at.is_conditional, "a mixed derivative says nothing of f(x) + f(y)")
        is_regular = all(is_smooth(upper, one, inside) for one in (X, Y)) and is_defined(
            upper, at.box
        )
        require(is_regular, "the kernel is not shown to be smooth on each side of the diagonal")
        kink = replace(diff(upper, X) - diff(upper, Y), {Y: X})
        mass = at.number(self.mass)
        is_enough = at.has_sign(mass) and holds(kink - mass, Sign.NONNEGATIVE, inside)
        require(is_enough, "the kink may be too small")
        ordered = {X: BUILDERS["Min"](X, Y), Y: BUILDERS["Max"](X, Y)}
        at.require_equal(replace(upper, ordered))
        interior = Line(Range(domain.span.low, domain.span.high, False, False))
        mixed = factored(diff(diff(upper, X), Y))
        mixed = mixed if is_zero(mixed - swapped(mixed)) else replace(mixed, ordered)
        return [at.claim(mixed + mass * _projection(at.box[X], self.terms), domain=interior)]


def _projection(span: Span, terms: int) -> Expr:
    low, high = span.low or NAN, span.high or NAN
    total, before, current = ZERO, ZERO, ONE
    for n in range(terms):
        total += (2 * n + 1) / (high - low) * current * swapped(current)
        scaled = (2 * X - low - high) / (high - low)
        before, current = current, expand(((2 * n + 1) * scaled * current - n * before) / (n + 1))
    return total
