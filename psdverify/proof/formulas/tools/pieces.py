"""Piecewise functions: their knots, their values at single points, and when two are equal."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from itertools import pairwise
from typing import NamedTuple

from psdverify.proof.formulas.tools.algebra import (
    collect,
    expand,
    factored,
    is_zero,
    polynomial,
    switches,
)
from psdverify.proof.formulas.tools.boxes import Box, Sign, Span
from psdverify.proof.formulas.tools.memory import remembered
from psdverify.proof.formulas.tools.signs import (
    INFINITY,
    holds,
    is_defined,
    limit,
    sign,
    simplified,
)
from psdverify.terms.checks import ProofError
from psdverify.terms.formulas.expr import HALF, NAN, ONE, ZERO, E, Expr, symbol
from psdverify.terms.formulas.functions import (
    acos,
    branches,
    by_sign,
    cos,
    guard,
    log,
    replace,
    sin,
)

#: The variables that depend on each other and on the coordinates.
TIED = frozenset(map(symbol, ("r", "t", "xx", "yy")))


class Piece(NamedTuple):
    """An expression without switches, and the box in which a function equals it."""

    formula: Expr
    span: Span
    box: Box


def roots(e: Expr, variable: Expr) -> Iterator[Expr]:
    """Guesses at its zeros. Nothing rests on them."""
    for factor in factored(e).factors:
        base = factor.as_power[0]
        if not base.has(variable) or switches(base):
            continue
        if (powers := polynomial(base, variable)) and len(powers) == 3:
            c, b, a = powers
            yield from (expand((side * (b**2 - 4 * a * c) ** HALF - b) / 2 / a) for side in (1, -1))
            continue
        parts = collect(base, [variable])
        constant = parts.pop(ONE, ZERO)
        if len(parts) != 1:
            continue
        ((part, coefficient),) = parts.items()
        level, (inner, exponent) = -constant / coefficient, part.as_power
        if part == variable:
            yield level
        elif part.op == "**":
            yield from roots(
                exponent - log(level) if inner == E else inner - level ** (1 / exponent), variable
            )
        elif part.op in ("log", "atan"):
            inverse = E**level if part.op == "log" else sin(level) / cos(level)
            yield from roots(part.args[0] - inverse, variable)
        elif part.op in ("cos", "sin"):
            angle = acos(level) if part.op == "cos" else acos(ZERO) - acos(level)
            yield from roots(part.args[0] - angle, variable)


@remembered
def pieces(e: Expr, variable: Expr, box: Box) -> tuple[Piece, ...]:
    """The function on open spans that, with the knots between them, fill the variable's span."""
    span = box[variable].interior
    inside = box.where(variable, span)
    e = simplified(e, inside)
    if not (parts := switches(e)):
        return (Piece(e, span, inside),)
    for knot in roots(guard(parts[0]), variable):
        knot = simplified(knot, box)
        gaps = [knot - span.low if span.low else ONE, span.high - knot if span.high else ONE]
        if all(holds(gap, Sign.POSITIVE, box) for gap in gaps):
            halves = Span(span.low, knot), Span(knot, span.high)
            return tuple(
                one for half in halves for one in pieces(e, variable, box.where(variable, half))
            )
    raise ProofError("the points at which the formula changes its branch could not be found")


def joined(parts: list[Piece], variable: Expr) -> Expr:
    """One expression for these pieces. At a knot it takes the piece that starts there."""
    whole = parts[-1].formula
    for before, after in reversed(list(pairwise(parts))):
        assert after.span.low is not None
        whole = by_sign(variable - after.span.low, before.formula, whole, whole)
    return whole


def is_finite(value: Expr) -> bool:
    return value != NAN and not value.has(INFINITY)


def is_nil(value: Expr) -> bool:
    return is_finite(value) and is_zero(value)


def end_value(piece: Piece, variable: Expr, side: int) -> Expr:
    """The limit at its low end (side 1) or its high end (-1)."""
    end = piece.span.low if side > 0 else piece.span.high
    return limit(piece.formula, variable, end, side, piece.box)


@remembered
def value(e: Expr, variable: Expr, point: Expr, box: Box) -> Expr:
    """The value at a point, which is the limit if the singularity is removable, or else ``NAN``."""
    if (plain := simplified(e, box, {variable: point}, checked=True)) != NAN:
        return plain
    # A singularity in the other variables may be at this very point, as in r²/(xx + yy − 2t).
    fixed = (node for node in e.nodes() if not node.has(variable))
    if variable in TIED and not all(is_defined(one, box) for one in fixed if one.symbols):
        return NAN
    # It may be defined after all, unseen. If its branch has the same limit, that makes no odds.
    branch = _branch_at(e, {variable: point}, box)
    span = box[variable]
    sides = [side for side, end in ((1, span.high), (-1, span.low)) if end != point]
    first, *others = (
        limit(one, variable, point, side, box) for one in (e, branch) for side in sides
    )
    return first if is_finite(first) and all(is_nil(one - first) for one in others) else NAN


def _branch_at(e: Expr, point: Mapping[Expr, Expr], box: Box) -> Expr:
    for part in switches(e):
        if part.op == "by_sign":
            side = sign(simplified(guard(part), box, point, checked=True), box)
            chosen = branches(part)[side.bit_length() - 1] if len(side) == 1 else NAN
            return _branch_at(replace(e, {part: chosen}), point, box)
    return e


def boundary(parts: tuple[Piece, ...], span: Span) -> list[Expr]:
    """The points of the span that no piece holds."""
    ends = [span.low if span.has_low else None, span.high if span.has_high else None]
    return [point for point in (*ends, *(one.span.low for one in parts[1:])) if point is not None]


def is_continuous(e: Expr, variable: Expr, box: Box) -> bool:
    """On the variable's whole span, with its knots and any ends that it has."""
    parts = pieces(e, variable, box)
    points = boundary(parts, box[variable])
    return all(is_defined(piece.formula, piece.box) for piece in parts) and all(
        is_nil(value(e, variable, end, box) - end_value(piece, variable, side))
        for piece in parts
        for side, end in ((1, piece.span.low), (-1, piece.span.high))
        if end is not None and end in points
    )


@remembered
def vanishes(e: Expr, variables: tuple[Expr, ...], box: Box) -> bool:
    """Whether it is 0 on the whole box, once its removable singularities are filled."""
    e = simplified(e, box)
    if not (parts := switches(e)):
        return is_zero(e)
    can_jump = any(part.op == "by_sign" for part in parts)
    own = [variable for variable in variables if e.has(variable)]
    if len(own) == 1 and any(part.has(own[0]) for part in parts):
        found = pieces(e, own[0], box)
        points = boundary(found, box[own[0]]) if can_jump else []
        values = (value(e, own[0], point, box) for point in points)
        return all(is_zero(piece.formula) for piece in found) and all(map(is_nil, values))
    test = guard(parts[0])
    possible = sign(test, box)
    cases = [on_side(e, test, side) for side in (-1, 1) if Sign.of(side) in possible]
    if can_jump and Sign.NIL in possible:
        cases.append(_where_zero(e, test, own, box))
    return all(case != NAN and vanishes(case, variables, box) for case in cases)


def on_side(e: Expr, test: Expr, side: int) -> Expr:
    """The expression where the test is above zero (side 1) or below (-1)."""
    for part in switches(e):
        if ratio := (guard(part) / test).value:
            return on_side(replace(e, {part: branches(part)[2 * (ratio * side > 0)]}), test, side)
    return e


def _where_zero(e: Expr, test: Expr, variables: list[Expr], box: Box) -> Expr:
    for variable in variables:
        if (powers := polynomial(test, variable)) and len(powers) == 2 and powers[1].value:
            return value(e, variable, -powers[0] / powers[1], box)
    return NAN
