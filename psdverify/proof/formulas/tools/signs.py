"""The signs of an expression on a box, where it is defined, and its limits.

An answer may hold signs that are never taken, but none that is taken is left out.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from functools import partial, reduce
from typing import TypeVar

from psdverify.proof.formulas.tools.algebra import diff, factored, is_zero, polynomial, switches
from psdverify.proof.formulas.tools.balls import ball, precision, taylor_ball
from psdverify.proof.formulas.tools.boxes import Box, Sign, Span, halfway
from psdverify.proof.formulas.tools.memory import memory, remembered
from psdverify.proof.formulas.tools.series import LOG_H, Expansion, H, NoExpansion, Series
from psdverify.terms.formulas.expr import NAN, ONE, PI, ZERO, E, Expr, add, expr, mul, symbol
from psdverify.terms.formulas.functions import BUILDERS, SWITCHES, branches, guard, replace

Result = TypeVar("Result")

INFINITY = symbol("infinity_")
_DEPTH, _LEAVES, _VANISHING = 3, 400, 40
_STRICT = (Sign.POSITIVE, Sign.NEGATIVE)


def holds(e: Expr, signs: Sign, box: Box) -> bool:
    """Whether it is defined on the whole box, with none but these signs."""
    return sign(e, box) in signs and is_defined(e, box)


def sign(e: Expr, box: Box, depth: int = _DEPTH) -> Sign:
    if e.value is not None:
        return Sign.of(e.value)
    box = box.around(e)
    found = _sign(e, box, depth)
    if found not in _STRICT and depth == _DEPTH:
        with memory() as known:  # A search for thresholds starts from these.
            known.setdefault("doubts", {})[e, box] = None
    return found


@remembered
def _sign(e: Expr, box: Box, depth: int) -> Sign:
    for variable, (low, high, has_low, has_high) in zip(
        box.variables, dict(box.spans).values(), strict=True
    ):
        if box[variable].symbols and low is not None:
            width, end = (ONE, None) if high is None else (high - low, ONE)
            unit = box.where(variable, Span(ZERO, end, has_low, has_high))
            return sign(replace(e, {variable: low + width * variable}), unit, depth)
    found = Sign.ANY
    for bits in (128,) if box.spans else (128, 1024):
        with precision(bits):
            found &= Sign.of(ball(e, box.balls()))
        if found in _STRICT:
            return found
    found &= _by_form(e, box, lambda part: sign(part, box, depth))
    if found in (*_STRICT, Sign.NIL) or e.op != "+":
        return found
    with precision():
        seen = [Sign.of(ball(e, point)) for point in box.samples()]
    if all(one in seen for one in _STRICT):
        return found
    if parts := switches(e):
        cases = zip(Sign, branches(parts[0]), strict=False)
        possible = [one for side, one in cases if side in sign(guard(parts[0]), box, depth)]
        signs = (sign(replace(e, {parts[0]: one}), box, depth) for one in possible)
        return found & reduce(Sign.__or__, signs)
    if (product := factored(e)) != e:
        # Factoring may bring in a denominator, at whose zeros only continuity speaks.
        slack = Sign(0) if is_defined(product, box) else Sign.NIL
        found &= _by_form(product, box, lambda part: sign(part, box, depth)) | slack
    is_rectangle = not any(span.symbols for _, span in box.spans)
    if found == Sign.ANY and depth and box.spans and is_rectangle:
        return -_above(-e, box, depth) if Sign.NEGATIVE in seen else _above(e, box, depth)
    return found


def _by_form(e: Expr, box: Box, of: Callable[[Expr], Sign]) -> Sign:
    """What the outermost operation shows, given the signs of simpler expressions."""
    if e.value is not None or e in (PI, E):
        return Sign.of(e.coefficient)
    if e.op == "symbol":
        low, high, has_low, has_high = box[e]
        above = Sign.ANY if low is None else of(low).plus(Sign.POSITIVE | Sign.NIL * has_low)
        return above & (
            Sign.ANY if high is None else of(high).plus(Sign.NEGATIVE | Sign.NIL * has_high)
        )
    if e.op in ("+", "*"):
        return reduce(Sign.plus if e.op == "+" else Sign.times, map(of, e.args))
    if e.op in SWITCHES:
        if e.op == "Abs":
            return Sign.POSITIVE | of(e.args[0]) & Sign.NIL
        if e.op == "by_sign":
            return reduce(Sign.__or__, map(of, branches(e)))
        pick = min if e.op == "Min" else max
        return reduce(Sign.__or__, (pick(a, b) for a in of(e.args[0]) for b in of(e.args[1])))
    u = e.args[-1]
    if e.op == "**":
        base = of(e.args[0])
        nil = base & Sign.NIL if not u.coefficient < 0 or u.value is None else Sign(0)
        if u.value is None and Sign.NEGATIVE in base:  # The exponent may be odd, unseen.
            return Sign.NONZERO | nil
        is_odd = u.is_integer and u.coefficient % 2
        return (base & Sign.NONZERO if is_odd else Sign.POSITIVE) | nil
    if e.op in ("sin", "cos"):
        angle = u if e.op == "sin" else u + PI / 2
        first = of(angle).times(of(PI - angle)).times(of(PI + angle))
        is_near = of(2 * PI - angle) in Sign.NONNEGATIVE and of(2 * PI + angle) in Sign.NONNEGATIVE
        is_inside = Sign.NIL not in of(2 * PI - angle) | of(2 * PI + angle)
        return (first if is_inside else first | Sign.NIL) if is_near else Sign.ANY
    if e.op in ("log", "atan", "acos"):
        return Sign.POSITIVE | of(1 - u) & Sign.NIL if e.op == "acos" else of(u - (e.op == "log"))
    is_positive = e.op in ("erfc", "besselk") or (e.op == "gamma" and of(u) == Sign.POSITIVE)
    return Sign.POSITIVE if is_positive else Sign.ANY


def _above(e: Expr, box: Box, depth: int) -> Sign:
    """Positive, non-negative or any, for a sum without switches that seems never to be negative."""
    inner = partial(sign, box=box, depth=depth - 1)
    for found in _attempts(e, box, depth, inner):
        if found in Sign.NONNEGATIVE:
            return found
    return Sign.ANY


def _attempts(e: Expr, box: Box, depth: int, inner: Callable[[Expr], Sign]) -> Iterator[Sign]:
    for variable in box.variables:
        yield _by_slope(e, variable, box, depth)
    for variable in box.variables:
        if (powers := polynomial(e, variable)) is None:
            continue
        if (low := box[variable].low) is not None and box[variable].high is None:
            shifted = polynomial(replace(e, {variable: low + H}), H) or [NAN]
            step = Sign.POSITIVE | Sign.NIL * box[variable].has_low
            signs = (inner(c).times(step if n else Sign.POSITIVE) for n, c in enumerate(shifted))
            yield reduce(Sign.plus, signs)
        if len(powers) == 3 and inner(powers[2]) == Sign.POSITIVE:
            yield inner(4 * powers[0] * powers[2] - powers[1] ** 2) | Sign.POSITIVE
    for term in e.args[0], e.args[-1]:
        if term.symbols and (side := inner(term)) in _STRICT:
            ratio = add(*(one / term * (1 if side == Sign.POSITIVE else -1) for one in e.args))
            yield from (_by_slope(ratio, variable, box, depth) for variable in box.variables)
    if depth >= _DEPTH - 1:
        yield _by_halving(e, box, depth)


def _by_slope(e: Expr, variable: Expr, box: Box, depth: int) -> Sign:
    """A function that is monotone or concave is least at an end."""
    span = box[variable]
    inside = box.where(variable, span.interior)
    if not is_smooth(e, variable, inside) or any(
        node.op == "gamma" and node.has(variable) for node in e.nodes()
    ):
        return Sign.ANY
    if any(node.op.startswith("bessel") and node.args[0].has(variable) for node in e.nodes()):
        return Sign.ANY

    def at_end(side: int) -> Sign:
        value = limit(e, variable, span.low if side > 0 else span.high, side, box)
        return Sign.POSITIVE if value == INFINITY else sign(value, box, depth)

    slope = sign(diff(e, variable), inside, depth - 1)
    for side, rising, is_closed in (1, slope, span.has_low), (-1, -slope, span.has_high):
        if rising in Sign.NONNEGATIVE:
            return at_end(side).plus(rising | Sign.NIL * is_closed)
    if sign(diff(diff(e, variable), variable), inside, 0) in Sign.NONPOSITIVE:
        return at_end(1) | at_end(-1) | Sign.POSITIVE
    return Sign.ANY


def _by_halving(e: Expr, box: Box, depth: int) -> Sign:
    """Cut the box until each part is settled by a ball, or by what happens at an end."""
    found, waiting = Sign.POSITIVE, [(box, 0)]
    for _ in range(_LEAVES if len(box.spans) < 3 else 0):
        leaf, level = waiting.pop()
        variable = box.variables[level % len(box.spans)]
        span = leaf[variable]
        if (own := _on_leaf(e, leaf, box, level, depth)) in Sign.NONNEGATIVE:
            found |= own
        elif level > 16 or own == Sign.NEGATIVE or (middle := halfway(span)) is None:
            break
        else:
            is_long = span.high is None and span.low is not None
            cut = expr(max(middle, 4 * middle) if is_long else middle)
            halves = (
                Span(span.low, cut, span.has_low, True),
                Span(cut, span.high, True, span.has_high),
            )
            waiting += [(leaf.where(variable, half), level + 1) for half in halves]
        if not waiting:
            return found
    return Sign.ANY


def _on_leaf(e: Expr, leaf: Box, box: Box, level: int, depth: int) -> Sign:
    is_bounded = all(None not in span[:2] for _, span in leaf.spans)
    with precision():
        if Sign.of(ball(e, next(leaf.samples()))) == Sign.NEGATIVE:
            return Sign.NEGATIVE
        found = Sign.of(ball(e, leaf.balls()))
        if found not in _STRICT and is_bounded and len(leaf.spans) == 1:
            found = Sign.of(taylor_ball(e, *next(iter(leaf.balls().items()))))
    if found in _STRICT or not level:
        return found
    if not is_bounded:
        return sign(e, leaf, 1) if level < 5 else Sign.NEGATIVE
    if len(leaf.spans) == 1 and level % 3 == 0:
        (variable,) = leaf.variables
        own, whole = leaf[variable], box[variable]
        ends = (1, own.low == whole.low, own.has_low), (-1, own.high == whole.high, own.has_high)
        for side, is_end, is_closed in ends:
            if is_end and _rises(e, variable, leaf, side):
                return Sign.POSITIVE | Sign.NIL * is_closed
    return Sign.ANY


def _rises(e: Expr, variable: Expr, leaf: Box, side: int) -> bool:
    """Whether some derivative is positive, and all lower ones start from 0 at this end."""
    span = leaf[variable]
    inside = leaf.where(variable, span.interior)
    if not is_smooth(e, variable, inside):
        return False
    for order in range(_VANISHING):
        if not is_zero(limit(e, variable, span.low if side > 0 else span.high, side, leaf)):
            with precision():
                is_above = taylor_ball(e, variable.text, leaf.balls()[variable.text]) > 0
            return order > 0 and (is_above or sign(e, inside, 0) == Sign.POSITIVE)
        e = side * diff(e, variable)
    return False


def _is_allowed(node: Expr, box: Box, strictly: bool) -> bool:
    """Whether this operation's arguments are in its domain, or strictly inside it."""
    at_least = Sign.POSITIVE if strictly else Sign.NONNEGATIVE
    if node.op == "**":
        base, exponent = node.args
        if exponent.is_integer:
            return exponent.coefficient > 0 or sign(base, box) in Sign.NONZERO
        side = sign(base, box)
        return side == Sign.POSITIVE or (side in at_least and sign(exponent, box) == Sign.POSITIVE)
    if node.op == "acos":
        return all(sign(1 + side * node.args[0], box) in at_least for side in (1, -1))
    if node.op in ("besselj", "besseli"):
        order, u = node.args
        return order.is_integer or _is_allowed(Expr("**", (u, order), ""), box, strictly)
    if node.op == "gamma" and node.args[0].value is not None:
        return True
    if node.op in ("log", "besselk", "gamma"):
        return sign(node.args[-1], box) == Sign.POSITIVE
    return node != NAN and not (strictly and node.op in SWITCHES)


@remembered
def is_defined(e: Expr, box: Box) -> bool:
    """Without ``by_sign`` it is then continuous too."""
    return all(_is_allowed(node, box, False) for node in dict.fromkeys(e.nodes()))


@remembered
def is_smooth(e: Expr, variable: Expr, box: Box) -> bool:
    """Whether it is defined, and analytic in this variable."""
    return all(_is_allowed(node, box, node.has(variable)) for node in dict.fromkeys(e.nodes()))


def simplified(
    e: Expr, box: Box, changes: Mapping[Expr, Expr] | None = None, checked: bool = False
) -> Expr:
    """After these changes, with the switches resolved that the box decides.

    If ``checked``, it is ``NAN`` unless each operation is shown to be defined.
    """
    if changes and e in changes:
        return changes[e]
    again = partial(simplified, box=box, changes=changes, checked=checked)
    if e.op in SWITCHES:
        side = sign(again(guard(e)), box)
        below, at, above = branches(e)
        for signs, branch in (Sign.NEGATIVE, below), (Sign.NIL, at), (Sign.POSITIVE, above):
            if side in signs | Sign.NIL * (e.op != "by_sign" or at == branch):
                return again(branch)
    args = tuple(map(again, e.args))
    if not args or (checked and not _is_allowed(Expr(e.op, args, ""), box, False)):
        return NAN if args else e
    if e.op == "**" and not args[1].is_integer and args[0] != E:
        base, exponent = args
        if base == ZERO and sign(exponent, box) == Sign.POSITIVE:
            return ZERO
        powers = [factor.as_power for factor in base.factors]
        if all(sign(inner, box) in Sign.NONNEGATIVE for inner, _ in powers):
            return mul(*(inner ** (first * exponent) for inner, first in powers))
    return BUILDERS[e.op](*args)


def by_expansion(box: Box, question: Callable[[Expansion], Result]) -> Result | None:
    """The answer from the shortest expansion that gives one."""
    for depth in 1, 2, 4, 8:
        with suppress(NoExpansion):
            signs = partial(sign, box=box)
            return question(Expansion(box, signs, lambda e: _is_allowed(e, box, True), depth))
    return None


def eventual_sign(e: Expr, box: Box) -> Sign | None:
    """The sign of a function of h for all small h, if it is found."""
    return by_expansion(box, lambda at: at.eventual_sign(at.of(e)))


def near(e: Expr, variable: Expr, point: Expr | None, side: int) -> Expr:
    """The function of h at point + side·h. None is the infinity from which ``side`` leads away."""
    return replace(e, {variable: -side / H if point is None else point + side * H})


@remembered
def limit(e: Expr, variable: Expr, point: Expr | None, side: int, box: Box) -> Expr:
    """From above (side 1) or below (-1). It may be ±``INFINITY``, or ``NAN`` if unknown."""
    if point is not None and not any(part.op == "by_sign" for part in switches(e)):
        value = simplified(e, box, {variable: point}, checked=True)
        if value != NAN:
            return value
    found = by_expansion(box, lambda at: _limit(at, at.of(near(e, variable, point, side))))
    return found if found is not None and is_defined(found, box) else NAN


def _limit(at: Expansion, series: Series) -> Expr:
    if series.growth == ZERO or at.eventual_sign(at.of(series.growth)) == Sign.NEGATIVE:
        series = at.plain(series)
        constant = series.terms.get(ZERO, ZERO)
        if at.precedes(ZERO, series, but=ZERO) and not constant.has(LOG_H):
            return constant
        if at.sign(at.leading(series)[0]) not in Sign.NONPOSITIVE:
            raise NoExpansion
        if series.terms.get(ZERO) is None and at.sign(at.leading(series)[0]) != Sign.NEGATIVE:
            raise NoExpansion
    return INFINITY if at.eventual_sign(series) == Sign.POSITIVE else -INFINITY
