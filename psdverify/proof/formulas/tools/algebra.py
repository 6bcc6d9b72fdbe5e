"""Derivatives, multiplying out, factoring, and the test for zero."""

from __future__ import annotations

from collections.abc import Iterable
from fractions import Fraction
from functools import reduce
from math import lcm, prod

from flint import fmpq, fmpq_mpoly_ctx

from psdverify.proof.formulas.tools.memory import remembered
from psdverify.terms.checks import ProofError, spend
from psdverify.terms.formulas.expr import (
    HALF,
    ONE,
    PI,
    ZERO,
    E,
    Expr,
    add,
    expr,
    is_nonnegative,
    monomial,
    mul,
    rational_part,
)
from psdverify.terms.formulas.functions import BUILDERS, SWITCHES, bessel, cos, log, sin

_MAX_FACTORED_DEGREE = 60


def switches(e: Expr) -> list[Expr]:
    """Its piecewise parts, innermost first."""
    return [node for node in e.nodes() if node.op in SWITCHES]


def separate(term: Expr, variables: Iterable[Expr]) -> tuple[Expr, Expr]:
    """A product as the factors without these variables, and those with them."""
    names = {variable.text for variable in variables}
    factors = []
    for factor in term.factors:
        base, exponent = factor.as_power
        factors += [E**one for one in exponent.terms] if base == E else [factor]
    free = mul(*(factor for factor in factors if not factor.symbols & names))
    return free, mul(*(factor for factor in factors if factor.symbols & names))


def collect(e: Expr, variables: Iterable[Expr]) -> dict[Expr, Expr]:
    """The coefficient of each product that has these variables, among the terms of a sum."""
    variables = list(variables)
    groups: dict[Expr, Expr] = {}
    for term in e.terms:
        coefficient, rest = separate(term, variables)
        groups[rest] = groups.get(rest, ZERO) + coefficient
    return groups


def polynomial(e: Expr, variable: Expr) -> list[Expr] | None:
    """The coefficients from degree 0 up, if it is a polynomial in the variable."""
    found = {}
    for rest, coefficient in collect(expand(e), [variable]).items():
        base, degree = (variable, ZERO) if rest == ONE else rest.as_power
        if base != variable or not degree.is_integer or degree.coefficient < 0:
            return None
        found[int(degree.coefficient)] = coefficient
    return [found.get(degree, ZERO) for degree in range(max(found, default=0) + 1)]


@remembered
def diff(e: Expr, variable: Expr) -> Expr:
    """The derivative, wherever the expression is smooth."""
    if not e.has(variable):
        return ZERO
    if e.op == "symbol":
        return ONE
    if e.op == "+":
        return add(*(diff(term, variable) for term in e.args))
    if e.op == "*":
        places = [place for place, factor in enumerate(e.args) if factor.has(variable)]
        return add(*(mul(*e.args[:i], diff(e.args[i], variable), *e.args[i + 1 :]) for i in places))
    if e.op == "**":
        base, exponent = e.args
        slope = mul(exponent, base ** (exponent - 1), diff(base, variable))
        return slope + e * log(base) * diff(exponent, variable) if exponent.has(variable) else slope
    if e.op in (*SWITCHES, "gamma") or any(order.has(variable) for order in e.args[:-1]):
        raise ProofError(f"no derivative of {e.op} is known")
    return _slope(e) * diff(e.args[-1], variable)


def _slope(call: Expr) -> Expr:
    u = call.args[-1]
    if call.op.startswith("bessel"):
        order = call.args[0]
        lower = bessel(call.op, order - 1, u)
        return (-lower if call.op == "besselk" else lower) - order * call / u
    slopes = {
        "log": lambda: 1 / u,
        "sin": lambda: cos(u),
        "cos": lambda: -sin(u),
        "acos": lambda: -((1 - u**2) ** -HALF),
        "atan": lambda: 1 / (1 + u**2),
        "erfc": lambda: -2 * E ** -(u**2) / PI**HALF,
    }
    return slopes[call.op]()


@remembered
def expand(e: Expr) -> Expr:
    """Multiplied out at every level, with each product of sines and cosines made a sum."""
    if not e.args:
        return e
    e = BUILDERS[e.op](*map(expand, e.args))
    return add(*map(_multiplied_out, e.terms))


def _multiplied_out(term: Expr) -> Expr:
    plain: list[Expr] = []
    sums: list[Expr] = []
    waves: list[Expr] = []
    for factor in term.factors:
        base, exponent = factor.as_power
        count = int(rational_part(exponent)) if base.op == "+" or exponent.is_integer else 0
        if count > 0 and base.op in ("+", "sin", "cos"):
            (sums if base.op == "+" else waves).extend([base] * count)
            factor = base ** (exponent - count)
        plain.append(factor)
    if not sums and len(waves) < 2:
        return term
    if not sums:
        total = reduce(lambda done, wave: add(*(_times(one, wave) for one in done.terms)), waves)
        return add(*(mul(*plain, one) for one in total.terms))
    total = mul(*plain, *waves)
    for one in sums:
        total = add(*(_multiplied_out(a * b) for a in total.terms for b in one.args))
    return total


def _times(term: Expr, wave: Expr) -> Expr:
    """A multiple of a sine or cosine, or a constant, times another sine or cosine."""
    own = next((factor for factor in term.factors if factor.op in ("sin", "cos")), None)
    if own is None:
        return term * wave
    a, b = (one.args[0] - (PI / 2 if one.op == "sin" else 0) for one in (own, wave))
    scale = term / own / 2
    return scale * cos(a - b) + scale * cos(a + b)


@remembered
def together(e: Expr) -> Expr:
    """A product: the powers that its terms share, denominators too, and one multiplied-out sum."""
    if e.op == "*":
        return mul(*map(together, e.args))
    if e.op == "**" and e.args[0] != E:
        return together(e.args[0]) ** e.args[1]
    if e.op != "+":
        return e
    shared, terms = _without_shared([together(term) for term in e.args])
    more, terms = _without_shared(list(expand(add(*terms)).terms))
    return mul(shared, more, expand(add(*terms)))


def _without_shared(terms: list[Expr]) -> tuple[Expr, list[Expr]]:
    powers = [dict(factor.as_power for factor in monomial(term)) for term in terms]
    shared = []
    for base in dict.fromkeys(base for one in powers for base in one):
        exponents = [one.get(base, ZERO) for one in powers]
        gaps = [(exponent - exponents[0]).value for exponent in exponents]
        if None not in gaps:
            shared.append((base, exponents[0] + min(gap or Fraction() for gap in gaps)))
        elif base != E and (least := min(map(rational_part, exponents))) < 0:
            shared.append((base, expr(least // 1)))
    inverses = [base**-exponent for base, exponent in shared]
    return mul(*(base**exponent for base, exponent in shared)), [mul(t, *inverses) for t in terms]


def is_zero(e: Expr) -> bool:
    """True only if it is 0 on a dense part of the points at which it is defined."""
    return e == ZERO or (e.value is None and ZERO in (together(e), together(expand(e))))


@remembered
def factored(e: Expr) -> Expr:
    """``together``, with each sum split into its factors as a polynomial in its parts."""
    pieces = (factor.as_power for factor in together(e).factors)
    return mul(
        *(
            _factors(base) ** exponent if base.op == "+" else base**exponent
            for base, exponent in pieces
        )
    )


def _factors(total: Expr) -> Expr:
    rows = [[_counted(factor) for factor in monomial(term)] for term in total.args]
    roots: dict[Expr, int] = {}
    for base, count in (pair for row in rows for pair in row):
        roots[base] = lcm(roots.get(base, 1), count.denominator)
    degrees = [[int(dict(row).get(base, 0) * root) for base, root in roots.items()] for row in rows]
    highest = [max(column) for column in zip(*degrees, strict=True)]
    if max(highest) > _MAX_FACTORED_DEGREE or prod(one + 1 for one in highest) > 10**5:
        return total
    spend(200 + 20 * len(rows) * sum(highest))
    coefficients = (fmpq(*term.coefficient.as_integer_ratio()) for term in total.args)
    ring = fmpq_mpoly_ctx.get(("x", len(roots)), "lex")
    whole = ring.from_dict(dict(zip(map(tuple, degrees), coefficients, strict=True)))
    content, parts = whole.factor()
    if [count for _, count in parts] == [1]:
        return total

    def term(counts: tuple[int, ...], coefficient: fmpq) -> Expr:
        pairs = zip(roots.items(), counts, strict=True)
        powers = (base ** Fraction(int(count), root) for (base, root), count in pairs)
        return mul(expr(Fraction(str(coefficient))), *powers)

    sums = (add(*(term(*one) for one in part.terms())) ** int(count) for part, count in parts)
    return mul(expr(Fraction(str(content))), *sums)


def _counted(factor: Expr) -> tuple[Expr, Fraction]:
    """A factor as a positive power of an unknown of the polynomial."""
    base, exponent = factor.as_power
    if base == E and exponent.op != "+":
        count = Fraction(abs(exponent.coefficient.numerator))
        return E ** (exponent / count), count
    if exponent.value and exponent.value > 0 and (exponent.is_integer or is_nonnegative(base)):
        return base, exponent.value
    return factor, Fraction(1)
