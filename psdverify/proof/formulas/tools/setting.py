"""A claim about a formula, read: its kernel, its variables, and the values that they take."""

from __future__ import annotations

import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Annotated

from psdverify.proof.formulas.tools.algebra import switches
from psdverify.proof.formulas.tools.boxes import POSITIVE_AXIS, Box, Sign, Span
from psdverify.proof.formulas.tools.memory import remembered
from psdverify.proof.formulas.tools.pieces import Piece, is_continuous, pieces, value, vanishes
from psdverify.proof.formulas.tools.signs import holds, is_defined, is_smooth, simplified
from psdverify.terms.base import Claim, Decided, Domain
from psdverify.terms.checks import ProofError, require, spend
from psdverify.terms.formulas import Cuboid, Falling, Formula, Line, Range, Rising, Space, Sphere
from psdverify.terms.formulas.expr import (
    HALF,
    NAN,
    ONE,
    PI,
    ZERO,
    Expr,
    absolute,
    add,
    expr,
    symbol,
)
from psdverify.terms.formulas.functions import acos, build, cos, replace, sin
from psdverify.terms.formulas.syntax import CONSTANTS, names, parse

R, T, X, Y, XX, YY, THETA = map(symbol, ("r", "t", "x", "y", "xx", "yy", "theta"))
S, Z, W = map(symbol, ("s_", "z_", "w_"))

Inputs = Space | Cuboid | Sphere | Line
Cones = Inputs | Falling | Rising
Circle = Annotated[Sphere, lambda sphere: sphere.dimension == 2]

_COORDINATE = re.compile(r"[xy][1-9][0-9]{0,5}")


def is_reserved(name: str) -> bool:
    """Whether a parameter cannot have this name."""
    taken = name in (*CONSTANTS, "r", "t", "x", "y", "xx", "yy", "theta")
    return (
        taken or name.endswith("_") or not name.isidentifier() or bool(_COORDINATE.fullmatch(name))
    )


def aliases(domain: Domain) -> dict[str, Expr]:
    """The variables that stand for expressions in the domain's own."""
    if isinstance(domain, Line):
        return {"r": absolute(X - Y), "t": X * Y, "xx": X**2, "yy": Y**2, "x1": X, "y1": Y}
    if isinstance(domain, Sphere):
        return {"r": (2 - 2 * T) ** HALF, "theta": acos(T), "xx": ONE, "yy": ONE}
    return {}


def is_variable(name: str, domain: Domain) -> bool:
    if isinstance(domain, Space | Cuboid):
        is_coordinate = _COORDINATE.fullmatch(name) and int(name[1:]) <= (domain.dimension or 0)
        return name in ("r", "t", "xx", "yy") or bool(is_coordinate)
    own = {Line: ("x", "y"), Sphere: ("t",), Falling: ("s_",), Rising: ("z_",)}
    return name in own[type(domain)] or name in aliases(domain)


def constant(text: str) -> Expr:
    number = build(parse(text))
    require(not number.symbols and is_defined(number, Box()), f"{text:.40} is not a real number")
    return number


def span_of(stated: Range) -> Span:
    low, high = (None if end is None else constant(end) for end in (stated.low, stated.high))
    require(not (low and high) or holds(high - low, Sign.POSITIVE, Box()), "a range is empty")
    return Span(low, high, stated.has_low and bool(low), stated.has_high and bool(high))


def swapped(e: Expr) -> Expr:
    """With the two points exchanged."""
    own = (
        name for name in e.symbols if name in ("x", "y", "xx", "yy") or _COORDINATE.fullmatch(name)
    )
    return replace(e, {symbol(name): symbol(name.translate({120: "y", 121: "x"})) for name in own})


@dataclass(frozen=True)
class Setting:
    term: Formula
    domain: Cones

    @property
    def is_conditional(self) -> bool:
        """Whether the claim is about the forms whose coefficients sum to zero."""
        return self.term.negative_type

    @cached_property
    def kernel(self) -> Expr:
        """The expression whose forms the claim is about."""
        formula = self.read(self.term.text)
        return -formula if self.is_conditional else formula

    @cached_property
    def parameters(self) -> Box:
        stated = dict(self.term.parameters)
        is_fresh = len(stated) == len(self.term.parameters) and not any(map(is_reserved, stated))
        require(is_fresh, "a parameter's name is taken")
        return Box(tuple((name, span_of(span)) for name, span in stated.items()))

    @cached_property
    def box(self) -> Box:
        """All values of the variables, and more: r, t, xx and yy are taken to be independent."""
        match self.domain:
            case Line(span):
                spans = {X: span_of(span), Y: span_of(span)}
            case Sphere():
                spans = {T: Span(-ONE, ONE, True, True), THETA: Span(ZERO, PI, True, True)}
            case Falling():
                spans = {S: POSITIVE_AXIS}
            case Rising(radius):
                spans = {Z: span_of(Range(radius and f"-({radius})", radius, False, False))}
            case Cuboid(bounds):
                used = {name[1:] for name in _COORDINATE.findall(self.term.text)}
                spans = {
                    symbol(f"{point}{n}"): Span(expr(low), expr(high), True, True)
                    for n, (low, high) in enumerate(bounds, 1)
                    for point in "xy"
                    if str(n) in used and low < high
                }
            case Space(has_zero=False):
                spans = {XX: POSITIVE_AXIS, YY: POSITIVE_AXIS}
            case _:
                spans = {}
        return Box((*self.parameters.spans, *((one.text, span) for one, span in spans.items())))

    def read(self, text: str, *only: Expr) -> Expr:
        """An expression in the parameters, and in these variables or else the domain's."""
        spend(5 * len(text))
        tree = parse(text)
        used = set(names(tree)).difference(dict(self.parameters.spans))
        allowed = [variable.text for variable in only]
        is_known = all(name in allowed if only else is_variable(name, self.domain) for name in used)
        require(is_known, "a formula has a symbol that has no meaning there")
        if only:
            return build(tree)
        return simplified(build(tree, aliases(self.domain)), self.box)

    def variables(self, e: Expr) -> tuple[Expr, ...]:
        """Its symbols other than the parameters."""
        return tuple(map(symbol, sorted(e.symbols.difference(dict(self.term.parameters)))))

    def number(self, text: str) -> Expr:
        """An expression in the parameters alone."""
        number = self.read(text, ZERO)
        require(is_defined(number, self.parameters), "a number is not defined")
        return number

    def outer(self, text: str, variable: Expr) -> Expr:
        """A function of one number. It is not piecewise, so its value at an end is its limit."""
        function = self.read(text, variable)
        require(not switches(function), "an outer function is piecewise")
        return function

    def feature(self, text: str) -> Expr:
        """A finite function of the first point alone."""
        f = self.read(text)
        own = self.variables(f)
        require(all(one.text[0] == "x" for one in own), "a feature is not of the first point alone")
        is_finite = is_defined(f, self.box) or (
            len(own) == 1 and is_continuous(f, own[0], self.box)
        )
        require(is_finite, "a feature is not shown to be finite")
        return f

    def squared_distance(self, features: Iterable[tuple[str, str]]) -> Expr:
        """Σ w·(f(x) − f(y))², for weights w ≥ 0 and features f."""
        pairs = [(self.number(weight), self.feature(f)) for weight, f in features]
        require(all(self.has_sign(weight) for weight, _ in pairs), "a weight may be negative")
        return add(*(weight * (f - swapped(f)) ** 2 for weight, f in pairs))

    def has_sign(self, e: Expr, signs: Sign = Sign.NONNEGATIVE) -> bool:
        return holds(e, signs, self.box)

    def equals(self, other: Expr) -> bool:
        """Whether the kernel is this expression."""
        gap = self.kernel - other
        if gap != NAN and vanishes(gap, self.variables(gap), self.box):
            return True
        if gap == NAN or not (gap.has(R) and isinstance(self.domain, Space | Cuboid)):
            return False
        gap = replace(gap, {T: (XX + YY - R**2) / 2})
        return gap != NAN and vanishes(gap, self.variables(gap), self.box)

    def require_equal(self, other: Expr) -> None:
        require(self.equals(other), "the parts do not make up the formula")

    def diagonal(self, e: Expr) -> Expr:
        """Its value where the two points are one. A function of one number is its own."""
        if isinstance(self.domain, Line):
            return value(e, Y, X, self.box)
        if isinstance(self.domain, Sphere):
            return value(e, T, ONE, self.box)
        seconds = {one: swapped(one) for one in self.variables(e) if one.text[0] == "y"}
        # The limit comes first, since r cannot move once the others are on the diagonal.
        e = value(e, R, ZERO, self.box) if e.has(R) else e
        return (
            simplified(e, self.box, seconds | {T: XX}, checked=True) if seconds or e.has(T) else e
        )

    @cached_property
    def profile(self) -> tuple[Expr, Expr, Box]:
        """The kernel as a function of the distance, or on a sphere of the angle; that variable;
        and the box with its span.
        """
        if isinstance(self.domain, Sphere):
            return in_angle(self.kernel, self.box), THETA, self.box
        if isinstance(self.domain, Line):
            low, high, has_low, has_high = self.box[X]
            distances = Span(ZERO, low and high and high - low, True, has_low and has_high)
            box = self.parameters.where(R, distances)
            profile = simplified(replace(self.kernel, {Y: X + R}), self.box.where(R, distances))
            profile = replace(profile, {X: ZERO})
            is_radial = self.equals(replace(profile, {R: absolute(X - Y)}))
        else:
            profile, box = self.kernel, self.box
            is_radial = set(self.variables(profile)) <= {R}
        require(is_radial, "the formula is not a function of the distance alone")
        return profile, R, box

    def claim(
        self,
        kernel: Expr,
        conditional: bool = False,
        domain: Domain | None = None,
        status: Decided = "psd",
    ) -> Claim:
        """The claim about another kernel, for the same parameters."""
        used = tuple(one for one in self.term.parameters if one[0] in kernel.symbols)
        term = Formula((-kernel if conditional else kernel).text, used, conditional)
        return Claim(term, domain or self.domain, status)


@remembered
def setting(term: Formula, domain: Cones) -> Setting:
    return Setting(term, domain)


def in_angle(e: Expr, box: Box) -> Expr:
    """A function of t = cos θ as one of θ, with the roots of 1 ± t taken."""
    halves = {1 - T: 2 * sin(THETA / 2) ** 2, 1 + T: 2 * cos(THETA / 2) ** 2}
    squares = halves | {1 - T**2: sin(THETA) ** 2}
    radicals = (one for one in e.nodes() if one.op == "**" and not one.args[1].is_integer)
    changes = {
        one: squares[one.args[0]] ** one.args[1]
        for one in radicals
        if one.args[0] in squares and not one.args[1].has(T)
    }
    return simplified(replace(e, changes | {acos(T): THETA, T: cos(THETA)}), box)


def size(domain: Domain) -> int:
    """The dimension, for a rule that is about one."""
    dimension = getattr(domain, "dimension", 1)
    if dimension is None:
        raise ProofError("the rule needs one dimension")
    return int(dimension)


def smooth_pieces(profile: Expr, box: Box) -> tuple[Piece, ...]:
    parts = pieces(profile, R, box)
    require(all(is_smooth(one.formula, R, one.box) for one in parts), "a piece may not be smooth")
    return parts
