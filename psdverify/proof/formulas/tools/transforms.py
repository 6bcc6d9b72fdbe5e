"""Spectral densities in closed form, and Gegenbauer coefficients.

The density of φ in Rᵈ is F(w) = w^(1−d/2) ∫ φ(r) r^(d/2) J_(d/2−1)(wr) dr.
"""

from __future__ import annotations

from contextlib import suppress
from fractions import Fraction
from math import comb, perm, prod

from flint import arb

from psdverify.proof.formulas.tools.algebra import collect, diff, expand, polynomial
from psdverify.proof.formulas.tools.balls import ball, precision
from psdverify.proof.formulas.tools.boxes import POSITIVE_AXIS, Box, Sign
from psdverify.proof.formulas.tools.integrals import (
    NoClosedForm,
    ball_integral,
    dissect,
    exact_integral,
    slope,
    throughout,
)
from psdverify.proof.formulas.tools.memory import remembered
from psdverify.proof.formulas.tools.pieces import pieces
from psdverify.proof.formulas.tools.setting import THETA, R, Setting, T, W
from psdverify.proof.formulas.tools.signs import holds, is_defined
from psdverify.terms.checks import spend
from psdverify.terms.formulas.expr import HALF, ONE, PI, ZERO, E, Expr, add, expr, symbol
from psdverify.terms.formulas.functions import atan, bessel, cos, gamma, replace, sin

_RATE = symbol("rate_")


@remembered
def density(profile: Expr, dimension: int, box: Box) -> tuple[Expr, Expr]:
    """The limit of a profile at infinity, and the density of the rest for almost all w > 0."""
    parts = pieces(profile, R, box)
    tail = collect(expand(parts[-1].formula), [R])
    level = tail.pop(ONE, ZERO)
    is_whole = len(parts) == 1
    total = ZERO
    for part, coefficient in tail.items():
        count, exponent, wave = dissect(part, R)
        if (wave.op in ("sin", "cos") and dimension % 2) or not is_whole:
            _positive(-slope(exponent, R), box)
            rest = parts[-1]._replace(formula=coefficient * part)
            total += exact_integral(rest, _elementary_weight(dimension), R)
        else:
            total += coefficient * _known_density(count, exponent, wave, expr(dimension), box)
    for piece in parts[:-1]:
        rest = piece._replace(formula=piece.formula - level)
        total += exact_integral(rest, _elementary_weight(dimension), R)
    if not all(is_defined(piece.formula, piece.box) for piece in parts):
        raise NoClosedForm
    return level, total


def _elementary_weight(dimension: int) -> Expr:
    """In odd dimensions the Bessel function is elementary."""
    if dimension % 2 == 0 or dimension > 25:
        raise NoClosedForm
    weight = (2 / PI) ** HALF * cos(W * R)
    for _ in range(dimension // 2):
        weight = expand(-diff(weight, W) / W)
    return weight


def _positive(rate: Expr, box: Box) -> Expr:
    if rate.has(R) or not holds(rate, Sign.POSITIVE, box):
        raise NoClosedForm
    return rate


def _known_density(count: Expr, exponent: Expr, rest: Expr, d: Expr, box: Box) -> Expr:
    """Of r^count·exp(exponent)·rest. A factor r, or r² for a Gaussian, is −∂/∂rate."""
    c = _RATE
    if rest.op == "besselk" and rest.args[0] == count and exponent == ZERO:
        order, c = _positive(count, box), _positive(expand(rest.args[1] / R), box)
        return (
            2
            * (2 * c) ** order
            * expr(2) ** (d / 2 - 2)
            * gamma(order + d / 2)
            / (c**2 + W**2) ** (order + d / 2)
        )
    if exponent == ZERO and rest.op == "**" and count.is_integer:
        return _cauchy_density(int(count.coefficient), *rest.as_power, d, box)
    if rest == ONE and not expand(exponent / R**2).has(R):
        rate, count = expand(-exponent / R**2), count / 2
        found = (2 * c) ** (-d / 2) * E ** (-(W**2) / 4 / c)
    else:
        rate = expand(-exponent / R)
        found = expr(2) ** (d / 2) * gamma((d + 1) / 2) / PI**HALF
        if rest == ONE:
            found *= c / (c**2 + W**2) ** ((d + 1) / 2)
        elif rest.op in ("sin", "cos") and not (b := expand(rest.args[0] / R)).has(R):
            # The same at the complex rate c − ib, in polar form.
            size = (c**2 + b**2) ** HALF / ((c**2 + (W + b) ** 2) * (c**2 + (W - b) ** 2)) ** (
                (d + 1) / 4
            )
            angle = (d + 1) / 2 * (atan((W + b) / c) - atan((W - b) / c)) - atan(b / c)
            found *= size * (cos(angle) if rest.op == "cos" else sin(angle))
        else:
            raise NoClosedForm
    if not count.is_integer or count.coefficient < 0:
        raise NoClosedForm
    for _ in range(int(count.coefficient)):
        found = -diff(found, c)
    return replace(found, {c: _positive(rate, box)})


def _cauchy_density(count: int, base: Expr, power: Expr, d: Expr, box: Box) -> Expr:
    """Of r^count·(a + b·r²)^power, for an even count."""
    a, middle, b, *higher = [*(polynomial(base, R) or []), ZERO, ZERO, ZERO]
    if count < 0 or count % 2 or any(one != ZERO for one in (middle, *higher)):
        raise NoClosedForm
    spend(2 ** min(count, 60))
    if count:  # r² is (base − a)/b.
        first, second = (_cauchy_density(count - 2, base, power + n, d, box) for n in (1, 0))
        return (first - a * second) / b
    p, c = _positive(-power, box), (_positive(a, box) / _positive(b, box)) ** HALF
    return 2 * (2 * b) ** -p / gamma(p) * (W / c) ** (p - d / 2) * _macdonald(p - d / 2, c * W)


def _macdonald(order: Expr, u: Expr) -> Expr:
    """The Bessel function K, in elementary terms if it has them."""
    if not (order - HALF).is_integer:
        return bessel("besselk", order, u)
    n = int(abs(order.coefficient))
    spend(n**2)
    terms = (comb(n, k) * perm(n + k, k) / (2 * u) ** k for k in range(n + 1))
    return (PI / 2 / u) ** HALF * E**-u * add(*terms)


def frequencies(at: Setting) -> Box:
    return at.parameters.where(W, POSITIVE_AXIS)


def gegenbauer(degree: int, dimension: int) -> Expr:
    """The monic orthogonal polynomial in t for the sphere of Rᵈ."""
    spend(20 * degree**2)
    before, current = ZERO, ONE
    for n in range(degree):
        below = (2 * n + dimension - 2) * (2 * n + dimension - 4)
        step = Fraction(n * (n + dimension - 3), below) if n > 1 else Fraction(n, dimension)
        before, current = current, add(*(T * term for term in current.terms)) - step * before
    return current


def coefficient_has_sign(at: Setting, degree: int, dimension: int, signs: Sign, bits: int) -> bool:
    """Whether the kernel's Gegenbauer coefficient of this degree has none but these signs."""
    if (powers := polynomial(at.kernel * gegenbauer(degree, dimension), T)) is not None:
        moments = (
            prod(Fraction(j + 1, dimension + j) for j in range(0, n, 2))
            for n in range(0, len(powers), 2)
        )
        return at.has_sign(add(*map(Expr.__mul__, powers[::2], moments)), signs)
    profile, _, box = at.profile
    parts = pieces(profile, THETA, box)
    weight = replace(gegenbauer(degree, dimension), {T: cos(THETA)}) * sin(THETA) ** (dimension - 2)
    if degree + dimension < 16:
        with suppress(NoClosedForm):
            exact = add(*(exact_integral(piece, weight, THETA) for piece in parts))
            if is_defined(exact, at.parameters):
                return at.has_sign(exact, signs)

    def test(values: dict[str, arb]) -> bool:
        # A refutation may suppose the kernel PSD, and so nowhere larger than on the diagonal.
        is_bounded = signs == Sign.NEGATIVE and not at.is_conditional
        bound = ball(at.diagonal(at.kernel), values) if is_bounded else None
        return (
            Sign.of(sum(ball_integral(one, weight, THETA, values, bound, bits) for one in parts))
            in signs
        )

    with precision(bits + 3 * degree + 40):
        return throughout(at.kernel, at.parameters, test)
