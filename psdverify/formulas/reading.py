"""A user's formula and domain as a term and a domain of the checker, or one clear error."""

from __future__ import annotations

import dataclasses
import math
from collections.abc import Iterable, Iterator
from fractions import Fraction
from functools import partial
from typing import Any

from psdverify.formulas.search import attempt
from psdverify.proof.formulas.tools.balls import ball, precision
from psdverify.proof.formulas.tools.boxes import Sign, Span, within
from psdverify.proof.formulas.tools.pieces import is_finite, roots, value
from psdverify.proof.formulas.tools.setting import (
    XX,
    YY,
    Inputs,
    R,
    Setting,
    T,
    X,
    Y,
    aliases,
    constant,
    is_variable,
    setting,
)
from psdverify.proof.formulas.tools.signs import INFINITY, is_defined, limit, simplified
from psdverify.terms.formulas import Cuboid, Formula, Line, Range, Space, Sphere
from psdverify.terms.formulas.expr import HALF, NAN, ONE, ZERO, Expr, expr
from psdverify.terms.formulas.functions import build, replace
from psdverify.terms.formulas.syntax import FormulaError, Tree, names, parse

_VARIABLES = {
    Space: "r, t, xx, yy and, in one given dimension, the coordinates x1, y1, x2, y2, ...",
    Sphere: "t, r and theta",
    Line: "x, y, r and t",
}


def text_of(formula: Any) -> str:
    """A SymPy expression is printed and then read like any text."""
    if not isinstance(formula, str) and not hasattr(formula, "free_symbols"):
        raise TypeError(f"a formula is text or a SymPy expression, not {type(formula).__name__}")
    return " ".join(str(formula).split())


def _domain(domain: Any, used: set[str]) -> Inputs:
    """``domains`` lies in a layer above this one, so its classes are known by name."""
    kind = type(domain).__name__
    if isinstance(domain, Inputs):
        return domain
    if kind == "Interval":
        low, high = (
            None if abs(end) == math.inf else str(end) for end in (domain.low, domain.high)
        )
        return Line(Range(low, high))
    if kind == "Sphere":
        return Sphere(domain.dim)
    if kind == "Space":
        return (
            Line(Range(None, None))
            if domain.dim == 1 and used - {"r"} & _ON_LINE
            else Space(domain.dim)
        )
    if kind == "Vectors":
        sides = tuple(zip(domain.lows, domain.highs, strict=True))
        is_line = len(sides) == 1 and sides[0][0] < sides[0][1]
        return Line(Range(str(sides[0][0]), str(sides[0][1]))) if is_line else Cuboid(sides)
    raise ValueError(
        "a formula needs a domain: domains.space(d), domains.sphere(d), "
        "domains.interval(low, high) or domains.vectors(d, low, high)"
    )


_ON_LINE = {"x", "y", "x1", "y1", "t", "xx", "yy"}


def read_formula(
    formula: Any, domain: Any, negative_type: bool = False, parameters: Iterable[str] = ()
) -> tuple[Formula, Inputs]:
    """Raises ``FormulaError`` for a formula that cannot be read, or has an unknown symbol."""
    text = text_of(formula)
    used = set(names(parse(text))).difference(parameters)
    inputs = _domain(domain, used)
    for name in sorted(used):
        if name == "I":
            raise FormulaError("the formula is complex, and a kernel here is real")
        if not is_variable(name, inputs):
            known = _VARIABLES.get(type(inputs), _VARIABLES[Space])
            raise FormulaError(
                f"unknown symbol {name!r:.40}; on {domain!r:.60} a formula may use {known}"
            )
    return Formula(text, (), bool(negative_type)), inputs


def real_domain(term: Formula, domain: Inputs) -> Inputs:
    """The domain, less an end or a zero vector at which the formula only has a limit.

    Raises ``FormulaError`` if the formula is seen to be complex, infinite or undefined there.
    If such a point is missed, a rule calls the formula PSD only if the faulty part cancels.
    """
    at = setting(term, domain)
    _require_real_parts(at)
    if is_defined(at.kernel, at.box):
        return domain
    if isinstance(domain, Line):
        span = domain.span
        has_low, has_high = (
            not end or _holds_end(at, constant(end), side)
            for end, side in ((span.low, 1), (span.high, -1))
        )
        domain = Line(
            Range(span.low, span.high, span.has_low and has_low, span.has_high and has_high)
        )
    elif isinstance(domain, Space | Cuboid) and at.kernel.has(XX):
        origin = dict.fromkeys(at.variables(at.kernel), ZERO)
        if simplified(at.kernel, at.box, origin, checked=True) == NAN:
            if limit(replace(at.kernel, {YY: XX, T: XX, R: ZERO}), XX, ZERO, 1, at.box).has(
                INFINITY
            ):
                raise FormulaError("the formula is infinite at the zero vector")
            domain = dataclasses.replace(domain, has_zero=False)
    at = setting(term, domain)
    for function, variable, where in _sections(at, at.kernel):
        for point in _suspects(at, function, variable):
            if attempt(partial(_is_undefined, at, function, variable, point)):
                raise _no_value(where.format(point))
    return domain


def _require_real_parts(at: Setting) -> None:
    """This reads the formula as it was written, since the normal form makes x of sqrt(x)**2."""
    for margin in _margins(parse(at.term.text), aliases(at.domain)):
        for function, variable, where in _sections(at, margin):
            for point in _suspects(at, function, variable):
                if at.has_sign(replace(function, {variable: point}), Sign.NEGATIVE):
                    raise _no_value(where.format(point))


def _margins(tree: Tree, values: dict[str, Expr]) -> Iterator[Expr]:
    """What must not be negative, for the parts outside a piecewise one to be real."""
    if not isinstance(tree, tuple) or tree[0] == "if":
        return
    name, *arguments = tree
    for argument in arguments:
        yield from _margins(argument, values)
    is_root = name == "**" and (build(arguments[1], values).value or 0) % 1
    if is_root or name in ("sqrt", "cbrt", "log"):
        yield build(arguments[0], values)
    elif name in ("asin", "acos", "atanh"):
        yield 1 - build(arguments[0], values) ** 2


def _no_value(place: str) -> FormulaError:
    return FormulaError(f"the formula has no finite, real value at {place}")


def _holds_end(at: Setting, end: Expr, side: int) -> bool:
    if simplified(at.kernel, at.box, {X: end, Y: end}, checked=True) != NAN:
        return True
    inside = at.box.where(X, at.box[X].interior).where(Y, at.box[Y].interior)
    corner = limit(value(at.kernel, Y, X, inside), X, end, side, inside)
    if corner.has(INFINITY):
        raise _no_value(f"x = y = {end}")
    # A singularity all along the diagonal is removed at its end as it is elsewhere.
    is_diagonal = simplified(at.kernel, at.box, {Y: X}, checked=True) == NAN
    return is_diagonal and is_finite(value(at.kernel, Y, X, at.box))


def _sections(at: Setting, k: Expr) -> Iterator[tuple[Expr, Expr, str]]:
    """Functions of one variable that an expression holds."""
    variables = at.variables(k)
    if isinstance(at.domain, Line):
        for share in Fraction(3, 8), Fraction(7, 8):
            y = Fraction(f"{float(within(at.box[Y], float(share))):.6g}")
            yield replace(k, {Y: expr(y)}), X, f"x = {{}}, y = {y}"
        if (diagonal := replace(k, {Y: X})) != NAN:
            yield diagonal, X, "x = y = {}"
    elif len(variables) < 2:
        variable = variables[0] if variables else T if isinstance(at.domain, Sphere) else R
        yield k, variable, f"{variable} = {{}}"


def _suspects(at: Setting, function: Expr, variable: Expr) -> Iterator[Expr]:
    """Points of the domain: some anywhere, and those at which a part of the function is 0."""
    span = at.box[variable]
    if isinstance(at.domain, Cuboid):
        sides = at.domain.bounds
        longest = expr(sum((high - low) ** 2 for low, high in sides)) ** HALF
        span = Span(ZERO, longest, True, True) if variable == R else Span(ONE, ONE)
    points = [
        expr(Fraction(f"{float(within(span, share)):.3g}"))
        for share in (0.45, 0.7, 0.1, 0.9, 0.99, 0.01, 0.9999)
    ]
    points += [end for end in (span.low, span.high) if end is not None]
    for node in dict.fromkeys(function.nodes()):
        if node.op in ("**", "log", "gamma", "by_sign") and node.args[0].has(variable):
            points += roots(node.args[0], variable)
    for point in dict.fromkeys(points):
        gaps = [(point - span.low, span.has_low)] if span.low else []
        gaps += [(span.high - point, span.has_high)] if span.high else []
        signs = {True: Sign.NONNEGATIVE, False: Sign.POSITIVE}
        if is_defined(point, at.box) and all(
            at.has_sign(gap, signs[closed]) for gap, closed in gaps
        ):
            yield point


def _is_undefined(at: Setting, function: Expr, variable: Expr, point: Expr) -> bool:
    if is_finite(value(function, variable, point, at.box)):
        return False
    span = at.box[variable]
    ways = [side for side, end in ((1, span.high), (-1, span.low)) if end != point]
    limits = [limit(function, variable, point, side, at.box) for side in ways]
    with precision():
        beside = [ball(function, {variable.text: ball(point) + side * 2.0**-30}) for side in ways]
    return (
        any(one.has(INFINITY) for one in limits)
        or NAN not in limits
        or not all(one.is_finite() for one in beside)
    )
