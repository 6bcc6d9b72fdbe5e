"""The values that variables and parameters may take, and the signs that balls show there."""

from __future__ import annotations

import math
from collections.abc import Iterator
from dataclasses import dataclass
from enum import IntFlag
from fractions import Fraction
from typing import Any, NamedTuple

from flint import arb

from psdverify.proof.formulas.tools.balls import ball, fraction, precision, rational
from psdverify.proof.formulas.tools.memory import remembered
from psdverify.terms.formulas.expr import NONNEGATIVE, ZERO, Expr, symbol

_SAMPLED = (0.37, 0.02, 0.97, 0.61, 0.13, 0.83)


class Sign(IntFlag):
    """A set of signs. ``a in b`` says that a is a subset of b."""

    NEGATIVE = 1
    NIL = 2
    POSITIVE = 4
    NONPOSITIVE = 3
    NONZERO = 5
    NONNEGATIVE = 6
    ANY = 7

    def __neg__(self) -> Sign:
        value = self.value
        return Sign(value >> 2 | value & 2 | (value & 1) << 2)

    def times(self, other: Sign) -> Sign:
        product = (self | other) & Sign.NIL
        for own, signs in (Sign.POSITIVE, other), (Sign.NEGATIVE, -other):
            product |= signs if own in self else 0
        return product

    def plus(self, other: Sign) -> Sign:
        either = (self | other) & Sign.NONZERO
        return Sign.ANY if either == Sign.NONZERO else either | (self & other & Sign.NIL)

    @staticmethod
    def of(number: Any) -> Sign:
        """The signs within a ball, or that of a fraction."""
        possible = not number >= 0, not (number < 0 or number > 0), not number <= 0
        return Sign(sum(1 << place for place, can in enumerate(possible) if can))


class Span(NamedTuple):
    """An interval that is not empty. None is an infinite end."""

    low: Expr | None = None
    high: Expr | None = None
    has_low: bool = False
    has_high: bool = False

    @property
    def interior(self) -> Span:
        return Span(self.low, self.high)

    @property
    def symbols(self) -> frozenset[str]:
        return frozenset().union(*(end.symbols for end in self[:2] if isinstance(end, Expr)))


POSITIVE_AXIS = Span(ZERO)


@dataclass(frozen=True)
class Box:
    """A span for each variable. A span's ends may depend on the variables before it."""

    spans: tuple[tuple[str, Span], ...] = ()

    def __getitem__(self, variable: Expr) -> Span:
        anywhere = Span(ZERO, None, True) if variable.text in NONNEGATIVE else Span()
        return dict(self.spans).get(variable.text, anywhere)

    def where(self, variable: Expr, span: Span) -> Box:
        return Box(tuple((dict(self.spans) | {variable.text: span}).items()))

    def around(self, e: Expr) -> Box:
        """The spans that matter to an expression, its unlisted variables included."""
        names = e.symbols.union(*(span.symbols for name, span in self.spans if name in e.symbols))
        listed = [name for name, _ in self.spans if name in names]
        ordered = [*listed, *sorted(names.difference(listed))]
        return Box(tuple((name, self[symbol(name)]) for name in ordered))

    @property
    def variables(self) -> list[Expr]:
        return [symbol(name) for name, _ in self.spans]

    def balls(self) -> dict[str, Any]:
        values: dict[str, Any] = {}
        for name, (low, high, _, _) in self.spans:
            values[name] = (
                ball(low, values).union(ball(high, values)) if low and high else arb.nan()
            )
        return values

    def samples(self) -> Iterator[dict[str, Any]]:
        """A few points, to see what is worth trying. No proof rests on them."""
        for turn in range(len(_SAMPLED) * min(len(self.spans), 2)):
            values: dict[str, Any] = {}
            for place, (name, span) in enumerate(self.spans):
                shift = place * (turn // len(_SAMPLED) * 2 + 1)
                values[name] = within(span, _SAMPLED[(turn + shift) % len(_SAMPLED)], values)
            yield values


def within(span: Span, share: float, values: dict[str, Any] | None = None) -> Any:
    """The point at a share of the way along a span, however long it is."""
    low, high = (None if end is None else ball(end, values) for end in (span.low, span.high))
    if low is not None and high is not None:
        return low + (high - low) * share
    if low is None and high is None:
        return arb(math.tan(math.pi * (share - 0.5)))
    return low + arb(share / (1 - share)) if high is None else high - arb(1 / share - 1)


def halfway(span: Span) -> Fraction | None:
    """A short number that is proved to lie inside a span with constant ends."""
    with precision():
        middle, width = within(span, 0.5), within(span, 0.6) - within(span, 0.5)
        if not (width > 0 and middle.is_finite()):
            return None
        unit = Fraction(2) ** math.floor(float(width.log()) / math.log(2))
        point = round(fraction(middle) / unit) * unit
        is_above = span.low is None or ball(span.low) < rational(point)
        return (
            point if is_above and (span.high is None or rational(point) < ball(span.high)) else None
        )


@remembered
def bounds(e: Expr, box: Box) -> tuple[Fraction | float, Fraction | float]:
    """Numbers below and above all its values."""
    if e.value is not None:
        return e.value, e.value
    with precision():
        values = ball(e, box.around(e).balls())
        if not values.is_finite():
            return -math.inf, math.inf
        return fraction(values.lower()), fraction(values.upper())
