"""The sign of a density that oscillates: a polynomial in w and in sines and cosines of w."""

from __future__ import annotations

from fractions import Fraction
from math import comb

from psdverify.proof.formulas.tools.algebra import expand, factored, polynomial, together
from psdverify.proof.formulas.tools.boxes import Box, Sign, Span
from psdverify.proof.formulas.tools.setting import W
from psdverify.proof.formulas.tools.signs import sign
from psdverify.terms.formulas.expr import ONE, PI, ZERO, Expr, add, expr, mul, primitive, symbol
from psdverify.terms.formulas.functions import cos, replace, sin

_COS, _SIN, _PHASE, _INVERSE = map(symbol, ("cos_", "sin_", "phase_", "inverse_"))
_MAX_MULTIPLE = 12


def is_nonnegative_density(density: Expr, box: Box) -> bool:
    """Whether it is ≥ 0 for almost all w > 0."""
    waves = [
        node for node in dict.fromkeys(density.nodes()) if node.op in ("sin", "cos") and node.has(W)
    ]
    if not waves or (waves[0].args[0] / W).has(W):
        return sign(density, box) in Sign.NONNEGATIVE
    ratios = [(wave.args[0] / waves[0].args[0]).value for wave in waves]
    if None in ratios:
        return False
    # After scaling w, every frequency is a whole number.
    unit = primitive(add(*(W**n * ratio for n, ratio in enumerate(ratios) if ratio)))[0]
    scale = waves[0].args[0] / W * unit
    if sign(scale, box) != Sign.POSITIVE:
        return False
    factors = _odd_factors(together(replace(density, {W: W / scale})))
    steady = mul(*(factor for factor in factors if not _multiples(factor)))
    rest = mul(*filter(_multiples, factors))
    if _multiples(rest):
        rest = mul(*_odd_factors(factored(_in_half_angles(expand(rest)))))
        rest = replace(rest, {_COS: cos(W / 2), _SIN: sin(W / 2)})
    return (
        _stays_above(expand(steady * rest), box)
        if _multiples(rest)
        else sign(steady * rest, box) in Sign.NONNEGATIVE
    )


def _odd_factors(product: Expr) -> list[Expr]:
    """Factors whose product has the same sign, apart from zeros."""
    powers = (factor.as_power for factor in product.factors)
    kept = (
        base ** (power.coefficient % 2 if power.is_integer else power) for base, power in powers
    )
    return [factor for factor in kept if factor not in (W, PI, _COS**2 + _SIN**2)]


def _multiples(e: Expr) -> dict[Expr, Fraction]:
    waves = (node for node in e.nodes() if node.op in ("sin", "cos") and node.has(W))
    return {wave: (wave.args[0] / W).coefficient for wave in waves}


def _in_half_angles(total: Expr) -> Expr:
    """A homogeneous polynomial in cos(w/2) and sin(w/2), which shows the squares that it holds."""
    top = max(_multiples(total).values(), default=Fraction())
    if top > _MAX_MULTIPLE:
        return total
    terms = []
    for term in total.terms:
        waves = [factor for factor in term.factors if factor in _multiples(term)]
        wave, n = (waves[0], int(2 * _multiples(term)[waves[0]])) if waves else (ONE, 0)
        first = int(wave.op == "sin")
        parts = (
            comb(n, j) * (-1) ** (j // 2) * _COS ** (n - j) * _SIN**j
            for j in range(first, n + 1, 2)
        )
        terms.append(term / wave * add(*parts) * (_COS**2 + _SIN**2) ** (top - n // 2))
    return expand(add(*terms))


def _stays_above(total: Expr, box: Box) -> bool:
    """Far out, the phase is taken as a second variable. The rest of the axis is bounded."""
    phased = replace(total, {wave: replace(wave, {W: _PHASE}) for wave in _multiples(total)})
    if (powers := polynomial(phased, W)) is None:
        return False
    tail = add(*(power * _INVERSE**n for n, power in enumerate(reversed(powers))))
    for start in map(expr, (8, 32, 128)):
        far = box.where(_INVERSE, Span(ZERO, 1 / start, True, True))
        if sign(tail, far.where(_PHASE, Span(ZERO, 4 * PI, True, True))) in Sign.NONNEGATIVE:
            return sign(total, box.where(W, Span(ZERO, start, False, True))) in Sign.NONNEGATIVE
    return False
