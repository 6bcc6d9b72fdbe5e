"""Real roots of polynomials with rational coefficients, held exactly, and written for SymPy."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import sympy as sp
from flint import arb, fmpq, fmpq_mpoly, fmpq_poly

from psdverify.theory.flint_numbers import midpoint

_X = sp.Symbol("x")
_SHORT_BITS = 64


@dataclass
class RealRoot:
    """The real root number ``index``, from 0, of an irreducible polynomial.

    It is the only root in [low, high], an interval that shrinks whenever a question needs it.
    """

    polynomial: fmpq_poly
    index: int
    low: fmpq
    high: fmpq

    def refine(self) -> None:
        """Halve the interval."""
        middle = (self.low + self.high) / 2
        if self.polynomial(self.low) * self.polynomial(middle) <= 0:
            self.high = middle
        else:
            self.low = middle

    def sign_of(self, other: fmpq_poly) -> int:
        """The sign of another polynomial at this root."""
        other %= self.polynomial
        if other.is_zero():
            return 0
        slopes = fmpq_poly([abs(c) for c in other.derivative().coeffs()])
        steepest = slopes(max(abs(self.low), abs(self.high)))
        while abs(other(self.low)) <= steepest * (self.high - self.low):
            self.refine()
        return 1 if other(self.low) > 0 else -1

    def to_sympy(self) -> Any:
        """In square roots if the root or its square solves a quadratic, and else a ``CRootOf``."""
        coefficients = [int(c) for c in self.polynomial.numer().coeffs()]
        if len(coefficients) == 2:
            return sp.Rational(-coefficients[0], coefficients[1])
        if len(coefficients) == 3:
            c, b, a = (sp.Integer(value) for value in coefficients)
            side = sp.sign(a) * (1 if self.index else -1)
            return sp.factor_terms((-b + side * sp.sqrt(b * b - 4 * a * c)) / (2 * a))
        if len(coefficients) == 5 and not any(coefficients[1::2]):
            sign = self.sign_of(fmpq_poly([0, 1]))
            c, b, a = coefficients[::2]
            is_greater = self.sign_of(fmpq_poly([fmpq(b, 2 * a), 0, 1])) > 0
            square = RealRoot(fmpq_poly([c, b, a]), int(is_greater), fmpq(0), fmpq(0)).to_sympy()
            is_short = max(map(abs, coefficients)).bit_length() <= _SHORT_BITS
            return sign * (sp.sqrtdenest(sp.sqrt(square)) if is_short else sp.sqrt(square))
        # CRootOf(...) would factor the polynomial again, and the gcd of its huge coefficients too.
        return sp.CRootOf._new(sp.PurePoly(coefficients[::-1], _X), self.index)


def real_roots(
    polynomials: Iterable[fmpq_poly], between: tuple[fmpq, fmpq] | None = None
) -> list[RealRoot]:
    """Their distinct real roots in increasing order, with intervals that do not overlap.

    With ``between``, roots that are surely outside that interval are left out.
    """
    factors = (factor for one in polynomials for factor, _ in one.factor()[1])
    monic = (factor / factor[factor.degree()] for factor in factors)
    distinct = {tuple(factor.coeffs()): factor for factor in monic}
    roots = []
    for factor in distinct.values():
        balls = [root.real for root, _ in factor.complex_roots() if root.imag == 0]
        ends = sorted(map(_ends, balls))
        roots += [RealRoot(factor, index, low, high) for index, (low, high) in enumerate(ends)]
    if between is not None:
        roots = [root for root in roots if root.high >= between[0] and root.low <= between[1]]
    while True:
        roots.sort(key=lambda root: root.low)
        touching = [pair for pair in pairwise(roots) if pair[0].high >= pair[1].low]
        if not touching:
            return roots
        for first, second in touching:
            first.refine()
            second.refine()


def _ends(ball: arb) -> tuple[fmpq, fmpq]:
    middle, radius = midpoint(ball), midpoint(ball.rad())
    return middle - radius, middle + radius


def univariate(polynomial: fmpq_mpoly) -> fmpq_poly:
    """A polynomial in several variables, of which at most one occurs."""
    by_degree = {sum(powers): value for powers, value in polynomial.terms()}
    return fmpq_poly([by_degree.get(k, 0) for k in range(max(by_degree, default=0) + 1)])


def simple_between(low: fmpq, high: fmpq) -> fmpq:
    """A short fraction strictly between the two."""
    scale = 1
    while (point := fmpq((low * scale).floor() + 1, scale)) >= high:
        scale *= 2
    return point
