"""Asymptotic expansions as h falls to 0, with powers and logarithms of h and a bounded remainder.

Coefficients and exponents may have parameters. Each expansion holds for each of their values.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from fractions import Fraction
from functools import reduce

from psdverify.proof.formulas.tools.algebra import diff, expand, is_zero, polynomial
from psdverify.proof.formulas.tools.boxes import Box, Sign, bounds
from psdverify.terms.checks import ProofError
from psdverify.terms.formulas.expr import HALF, NAN, ONE, PI, ZERO, E, Expr, add, expr, symbol
from psdverify.terms.formulas.functions import (
    BUILDERS,
    SWITCHES,
    acos,
    atan,
    branches,
    gamma,
    guard,
    log,
    replace,
    sin,
)

H, LOG_H, EULER = symbol("h_"), symbol("log_h_"), symbol("euler_")
_U = symbol("u_")

Order = Fraction | float


class NoExpansion(ProofError):
    """More terms are needed, or the function has no expansion of this kind."""

    def __init__(self) -> None:
        super().__init__("no expansion is known that would decide this")


@dataclass(frozen=True)
class Series:
    """exp(growth)·(Σ coefficient·h^exponent + O(h^(order − ε))) for each ε > 0.

    Coefficients are polynomials in log h, and ``growth`` is a sum of negative powers of h.
    """

    terms: dict[Expr, Expr]
    order: Order = math.inf
    growth: Expr = ZERO

    @property
    def is_nil(self) -> bool:
        return not self.terms and self.order == math.inf


@dataclass
class Expansion:
    """``depth`` terms are taken from each Taylor series. ``sign`` is that of a constant."""

    box: Box
    sign: Callable[[Expr], Sign]
    is_smooth: Callable[[Expr], bool]
    depth: int

    def __post_init__(self) -> None:
        self.known: dict[Expr, Series] = {H: Series({ONE: ONE})}

    def of(self, e: Expr) -> Series:
        if e not in self.known:
            self.known[e] = self._compute(e)
        return self.known[e]

    def _compute(self, e: Expr) -> Series:
        if e == NAN:
            raise NoExpansion
        if not e.has(H):
            return self.series([(ZERO, e)])
        if e.op in SWITCHES:
            side = self.eventual_sign(self.of(guard(e)))
            return self.of(branches(e)[side.bit_length() - 1])
        for factor in e.factors:
            if factor.op.startswith("bessel") and not factor.args[0].has(H):
                argument = self.of(factor.args[1])
                if argument.growth == ZERO and self.valuation(argument) > 0:
                    return self._bessel(factor.op, factor.args[0], factor.args[1], e / factor)
        if e.op in ("+", "*"):
            return reduce(self.plus if e.op == "+" else self.times, map(self.of, e.args))
        if e.op == "**":
            base, exponent = e.args
            if exponent.has(H):
                return self._exponential(self.of(exponent * log(base)))
            return self._power(self.of(base), exponent)
        if any(order.has(H) for order in e.args[:-1]):
            raise NoExpansion
        return self._call(e, self.of(e.args[-1]))

    def series(
        self, terms: Iterable[tuple[Expr, Expr]], order: Order = math.inf, growth: Expr = ZERO
    ) -> Series:
        """Like terms are collected, and the last are left to the remainder."""
        like: dict[Expr, list[Expr]] = {}
        for exponent, coefficient in terms:
            like.setdefault(expand(exponent), []).append(coefficient)
        kept: dict[Expr, Expr] = {}
        for exponent in sorted(like, key=self.least):
            if len(kept) > 2 * self.depth + 2 or self.least(exponent) >= order:
                order = min(order, self.least(exponent))
                break
            if not is_zero(coefficient := expand(add(*like[exponent]))):
                kept[exponent] = coefficient
        return Series(kept, order, growth)

    def least(self, exponent: Expr) -> Order:
        return bounds(exponent, self.box)[0]

    def valuation(self, a: Series) -> Order:
        """A lower bound for its exponents."""
        return min([a.order, *map(self.least, a.terms)])

    def leading(self, a: Series) -> tuple[Expr, Expr]:
        """The exponent that is below all others, and its coefficient."""
        for exponent, coefficient in a.terms.items():
            if self.precedes(exponent, a, but=exponent):
                return exponent, coefficient
        raise NoExpansion

    def precedes(self, exponent: Expr, a: Series, but: Expr | None = None) -> bool:
        """Whether all that the series holds is of a higher order than this exponent."""
        later = [other for other in a.terms if other != but]
        if a.order == -math.inf:
            return False
        later += [] if a.order == math.inf else [expr(Fraction(a.order))]
        return all(self.sign(other - exponent) == Sign.POSITIVE for other in later)

    def coefficient_sign(self, coefficient: Expr) -> Sign:
        """The sign for small h, which must not be zero."""
        powers = polynomial(coefficient, LOG_H) if coefficient.has(LOG_H) else [coefficient]
        if not powers or (found := self.sign(powers[-1])) not in (Sign.POSITIVE, Sign.NEGATIVE):
            raise NoExpansion
        return found if len(powers) % 2 else -found

    def eventual_sign(self, a: Series) -> Sign:
        return Sign.NIL if a.is_nil else self.coefficient_sign(self.leading(a)[1])

    def plain(self, a: Series) -> Series:
        """Without an exponential factor, which must be one that vanishes."""
        if a.growth == ZERO or a.is_nil:
            return Series(a.terms, a.order)
        if self.eventual_sign(self.of(a.growth)) != Sign.NEGATIVE:
            raise NoExpansion
        return Series({}, Fraction(4 * self.depth))

    def plus(self, a: Series, b: Series) -> Series:
        if a.is_nil or b.is_nil:
            return b if a.is_nil else a
        if side := self.eventual_sign(self.of(expand(b.growth - a.growth))) & Sign.NONZERO:
            if side == Sign.POSITIVE:
                a, b = b, a
            b = Series({}, max(0, min(self.valuation(a), 1000)) + Fraction(4 * self.depth))
        return self.series([*a.terms.items(), *b.terms.items()], min(a.order, b.order), a.growth)

    def times(self, a: Series, b: Series) -> Series:
        if a.is_nil or b.is_nil:
            return Series({})
        if -math.inf in (first := self.valuation(a), second := self.valuation(b)):
            raise NoExpansion
        order = min(a.order + second, b.order + first)
        pairs = ((p, q) for p in a.terms for q in b.terms)
        kept = [(p, q) for p, q in pairs if self.least(p) + self.least(q) < order]
        terms = ((p + q, a.terms[p] * b.terms[q]) for p, q in kept)
        growth = expand(a.growth + b.growth)
        return self.series(terms, order, ZERO if is_zero(growth) else growth)

    def _sum(self, coefficients: list[Expr], small: Series) -> Series:
        """Σ cₙ·smallⁿ, for the first coefficients of a convergent power series."""
        if not (step := self.valuation(small)) > 0:
            raise NoExpansion
        total, power = Series({}, step * len(coefficients)), self.of(ONE)
        for coefficient in coefficients:
            total = self.plus(total, self.times(self.of(coefficient), power))
            power = self.times(
                self.series(power.terms.items(), min(power.order, total.order)), small
            )
        return total

    def _taylor(self, function: Expr, centre: Expr, small: Series) -> Series:
        """A function of u, at centre + small."""
        parts = (one for one in function.nodes() if one.args and one.has(_U))
        at_centre = (
            Expr(one.op, tuple(replace(u, {_U: centre}) for u in one.args), "") for one in parts
        )
        if centre.has(LOG_H) or not all(map(self.is_smooth, at_centre)):
            raise NoExpansion
        coefficients = [replace(function, {_U: centre})]
        for n in range(1, 1 if function.op == "gamma" else self.depth + 1):
            function = diff(function, _U) / n
            coefficients.append(replace(function, {_U: centre}))
        return self._sum(coefficients, small)

    def _factor(self, a: Series) -> tuple[Expr, Expr, Series]:
        """p, c and a small series s such that it is exp(growth)·c·hᵖ·(1 + s)."""
        exponent, coefficient = self.leading(a)
        self.coefficient_sign(coefficient)
        if coefficient.has(LOG_H):
            raise NoExpansion
        rest = ((p - exponent, c / coefficient) for p, c in a.terms.items() if p != exponent)
        order = a.order if a.order == math.inf else a.order - bounds(exponent, self.box)[1]
        return exponent, coefficient, self.series(rest, order)

    def _power(self, a: Series, power: Expr) -> Series:
        if a.is_nil and self.sign(power) == Sign.POSITIVE:
            return a
        if power.is_integer and power.coefficient > 0:
            return reduce(self.times, [a] * int(power.coefficient))
        exponent, coefficient, small = self._factor(a)
        if not power.is_integer and self.sign(coefficient) != Sign.POSITIVE:
            raise NoExpansion
        front = self.series(
            [(exponent * power, coefficient**power)], growth=expand(a.growth * power)
        )
        return self.times(front, self._taylor(_U**power, ONE, small))

    def _split(self, a: Series) -> tuple[Expr, Expr, Series]:
        """Its unbounded terms, its constant, and the rest."""
        a = self.plain(a)
        large = {p: c for p, c in a.terms.items() if p != ZERO and not self.least(p) > 0}
        if any(self.sign(p) != Sign.NEGATIVE or c.has(LOG_H) for p, c in large.items()):
            raise NoExpansion
        small = Series({p: c for p, c in a.terms.items() if self.least(p) > 0}, a.order)
        return add(*(c * H**p for p, c in large.items())), a.terms.get(ZERO, ZERO), small

    def _exponential(self, a: Series) -> Series:
        large, centre, small = self._split(a)
        if not small.order > 0 and self.eventual_sign(a) == Sign.NEGATIVE and large != ZERO:
            return Series({}, Fraction(4 * self.depth))
        return self.times(Series({ZERO: ONE}, growth=large), self._taylor(E**_U, centre, small))

    def _call(self, e: Expr, a: Series) -> Series:
        if e.op == "log":
            exponent, coefficient, small = self._factor(a)
            if self.sign(coefficient) != Sign.POSITIVE:
                raise NoExpansion
            front = self.plus(self.of(a.growth), self.of(log(coefficient) + exponent * LOG_H))
            return self.plus(front, self._taylor(log(_U), ONE, small))
        large, centre, small = self._split(a)
        u = e.args[-1]
        if large != ZERO:
            return self._far(e, self.eventual_sign(a))
        if e.op == "acos" and centre in (ONE, -ONE):
            near = acos(((1 - centre * u) / 2) ** HALF)
            return self.of(PI - 2 * near if centre == ONE else 2 * near)
        if e.op.startswith("bessel") and centre == ZERO:
            raise NoExpansion
        return self._taylor(BUILDERS[e.op](*e.args[:-1], _U), centre, small)

    def _far(self, e: Expr, side: Sign) -> Series:
        """A function of an argument that grows like a power of 1/h."""
        u = e.args[-1]
        if e.op in ("sin", "cos"):
            return Series({}, Fraction(0))
        if e.op == "atan":
            return self.of((PI if side == Sign.POSITIVE else -PI) / 2 - atan(1 / u))
        if side != Sign.POSITIVE or e.op not in ("besselj", "besselk", "besseli", "erfc"):
            raise NoExpansion
        step = self.valuation(self.of(1 / u))
        if e.op == "besselj":
            return Series({}, step / 2)
        first = {
            "besselk": E**-u * (PI / 2 / u) ** HALF,
            "besseli": E**u / (2 * PI * u) ** HALF,
            "erfc": E ** -(u**2) / u / PI**HALF,
        }
        return self.times(self.of(first[e.op]), self.series([(ZERO, ONE)], step))

    def _bessel(self, name: str, order: Expr, u: Expr, cofactor: Expr) -> Series:
        """Near 0 (DLMF 10.2.2, 10.25.2, 10.27.4, 10.30.2, 10.31.1), times another function.

        That is taken in first, as its power may cancel one that has a parameter.
        """
        square = self.plain(self.of(u**2 / 4 * (-1 if name == "besselj" else 1)))
        counts = range(self.depth + 1)

        def power_series(nu: Expr, weight: Callable[[int], Expr] = lambda k: ONE) -> Series:
            if not self.is_smooth(gamma(nu + 1)):
                raise NoExpansion
            rising = (
                math.prod((nu + j + 1 for j in range(k)), start=gamma(nu + 1)) for k in counts
            )
            terms = [weight(k) / one / math.factorial(k) for k, one in enumerate(rising)]
            return self.times(self.of(cofactor * (u / 2) ** nu), self._sum(terms, square))

        if name != "besselk":
            return power_series(order)
        if order.value is None:
            if self.sign(order) != Sign.POSITIVE:
                raise NoExpansion
            rest = self.series([(ZERO, ONE)], self.valuation(square) * min(1, self.least(order)))
            return self.times(self.of(cofactor * gamma(order) / 2 * (u / 2) ** -order), rest)
        if not order.is_integer:
            difference = self.plus(power_series(-order), power_series(order, lambda k: -ONE))
            return self.times(self.of(PI / 2 / sin(PI * order)), difference)
        n = int(order.value)
        ratios = (
            Fraction(math.factorial(n - k - 1), math.factorial(k)) * (-1) ** k for k in range(n)
        )
        poles = add(*(ratio * (u / 2) ** (2 * k - n) / 2 for k, ratio in enumerate(ratios)))
        logarithmic = self.times(
            self.of((log(u / 2) + EULER) * (-1) ** (n + 1)), power_series(order)
        )
        regular = power_series(order, lambda k: (_harmonic(k) + _harmonic(n + k)) * (-1) ** n / 2)
        return self.plus(self.of(cofactor * poles), self.plus(logarithmic, regular))


def _harmonic(count: int) -> Expr:
    return expr(sum(Fraction(1, k) for k in range(1, count + 1)))
