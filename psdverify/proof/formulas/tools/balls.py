"""Expressions in ball arithmetic. A ball that is not finite says nothing."""

from __future__ import annotations

import math
import threading
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from fractions import Fraction
from typing import Any

from flint import acb, arb, arb_series, ctx, fmpq

from psdverify.terms.checks import spend
from psdverify.terms.formulas.expr import E, Expr
from psdverify.terms.formulas.functions import branches, guard

BITS = 128
TAYLOR_TERMS = 14

_settings = threading.RLock()


@contextmanager
def precision(bits: int = BITS) -> Iterator[None]:
    """FLINT's precision is global, so it is set and restored under a lock."""
    with _settings:
        before = ctx.prec, ctx.cap
        ctx.prec, ctx.cap = bits, TAYLOR_TERMS + 1
        try:
            yield
        finally:
            ctx.prec, ctx.cap = before


def rational(number: Fraction | int) -> Any:
    return arb(fmpq(number.numerator, number.denominator))


def fraction(point: Any) -> Fraction:
    """The midpoint of a finite ball."""
    mantissa, exponent = map(int, point.mid().man_exp())
    spend(abs(exponent) // 10)
    return mantissa * Fraction(2) ** exponent


def ball(e: Expr, values: Mapping[str, Any] | None = None) -> Any:
    """A ball with each value that it takes where it is defined, for variables in these balls.

    Variables may be complex balls or Taylor series too. The result is then finite only if the
    expression is analytic there.
    """
    return _Evaluation(values or {}).of(e)


class _Evaluation:
    def __init__(self, values: Mapping[str, Any]) -> None:
        self.known = dict(values)
        self.is_real = all(type(value) is arb for value in values.values())
        self.cost = 4 + ctx.prec // 64 + (0 if self.is_real else 6)

    def of(self, e: Expr) -> Any:
        if (found := self.known.get(e.text)) is None:
            spend(self.cost * (60 if e.op.startswith("bessel") else 1))
            found = self.known[e.text] = self._compute(e)
        return found

    def _compute(self, e: Expr) -> Any:
        if e.value is not None:
            return rational(e.value)
        if e.op == "symbol":
            return arb.pi() if e.text == "pi" else arb.const_e() if e == E else arb.nan()
        if e.op == "**" and e.args[0] == E:
            return self.of(e.args[1]).exp()
        if e.op == "by_sign":
            return self._chosen(e)
        args = [self.of(argument) for argument in e.args]
        if e.op in ("+", "*"):
            return sum(args[1:], args[0]) if e.op == "+" else math.prod(args[1:], start=args[0])
        if e.op in ("sin", "cos") and self.is_real and not args[0].is_finite():
            return arb(0, 1)
        if all(type(argument) is arb for argument in args):
            return _real(e, *args)
        return _analytic(e, *args)

    def _chosen(self, e: Expr) -> Any:
        test = self.of(guard(e))
        if type(test) is not arb:
            return arb.nan()
        possible = not test >= 0, not (test < 0 or test > 0), not test <= 0
        values = [self.of(one) for one, can in zip(branches(e), possible, strict=True) if can]
        if len(values) > 1 and any(type(value) is not arb for value in values):
            return arb.nan()
        return _hull(values)


def _hull(balls: list[Any]) -> Any:
    if len(balls) > 1 and not all(one.is_finite() for one in balls):
        return arb.nan()
    return balls[0] if len(balls) == 1 else balls[0].union(_hull(balls[1:]))


def _real(e: Expr, *args: Any) -> Any:
    u = args[-1]
    if not all(argument.is_finite() for argument in args):
        return arb.nan()
    if e.op == "**":
        return _power(args[0], u, e.args[1])
    if e.op in ("Min", "Max"):
        return getattr(args[0], e.op.lower())(u)
    if e.op == "Abs":
        return abs(u)
    if e.op == "acos" and u.upper() >= -1 and u.lower() <= 1:
        return _hull([max(u.lower(), arb(-1)).acos(), min(u.upper(), arb(1)).acos()])
    if e.op == "besselj" and u.contains(0) and args[0] >= 0 and not u.is_exact():
        return arb(0, 1)
    return _method(e, *args)


def _power(base: Any, exponent: Any, exact: Expr) -> Any:
    # A power is monotone in its base on each side of 0, and the ends give a far tighter ball.
    low, high = base.lower(), base.upper()
    if exact.is_integer:
        ends = [end ** int(exact.coefficient) for end in (low, high)]
        return _hull(ends if base != 0 else [*ends, arb(0) if exponent > 0 else arb.nan()])
    if base > 0:
        return _hull([low**exponent, high**exponent])
    if high >= 0 and exponent > 0:
        may_be_whole = low < 0 and exact.value is None and exponent.contains_integer()
        below = (-low) ** exponent * arb(0, 1) if may_be_whole else arb(0)
        return _hull([below, high**exponent if high > 0 else arb(0)])
    return arb.nan()


def _analytic(e: Expr, *args: Any) -> Any:
    """On a complex ball or a series, which must keep clear of the function's poles and cuts."""
    u = args[0] if e.op == "**" else args[-1]
    centre = u[0] if type(u) is arb_series else u
    real, imaginary = centre.real, centre.imag
    if e.op == "**" and e.args[1].is_integer:
        count = int(e.args[1].coefficient)
        if count < 0 and not (real != 0 or imaginary != 0):
            return arb.nan()
        return math.prod([u if count > 0 else 1 / u] * abs(count))
    is_clear = {
        "sin": True,
        "cos": True,
        "erfc": True,
        "acos": abs(real) < 1,
        "atan": abs(imaginary) < 1,
        "gamma": real > 0,
        "log": real > 0,
        "**": real > 0,
    }.get(e.op, e.op.startswith("bessel") and type(u) is acb and type(args[0]) is arb and real > 0)
    if not (is_clear and centre.is_finite()):
        return arb.nan()
    return (u.log() * args[1]).exp() if e.op == "**" else _method(e, *args)


def _method(e: Expr, *args: Any) -> Any:
    if e.op.startswith("bessel"):
        return getattr(args[1], f"bessel_{e.op[-1]}")(args[0])
    return getattr(args[0], e.op)()


def taylor_ball(e: Expr, name: str, span: Any) -> Any:
    """A ball for a function of one variable on a span, which survives cancellation."""
    at_middle, anywhere = (ball(e, {name: arb_series([u, 1])}) for u in (span.mid(), span))
    if not all(type(one) is arb_series and one[0].is_finite() for one in (at_middle, anywhere)):
        return arb.nan()
    total, offset = anywhere[TAYLOR_TERMS], arb(0, span.rad())
    for degree in reversed(range(TAYLOR_TERMS)):
        total = total * offset + at_middle[degree]
    return total
