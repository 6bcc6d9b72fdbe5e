"""Tactics for kernels on an interval."""

from __future__ import annotations

from collections.abc import Iterator
from fractions import Fraction
from itertools import permutations

from psdverify.formulas.gram import sample_value
from psdverify.proof.derivation import Rule
from psdverify.proof.formulas.anchor import Anchor
from psdverify.proof.formulas.difference import Difference
from psdverify.proof.formulas.features import Features
from psdverify.proof.formulas.half_circle import HalfCircle
from psdverify.proof.formulas.markov import Markov
from psdverify.proof.formulas.mixed_derivative import MixedDerivative
from psdverify.proof.formulas.reflection import Reflection
from psdverify.proof.formulas.subinterval import Subinterval
from psdverify.proof.formulas.sum import Sum
from psdverify.proof.formulas.tools.algebra import (
    diff,
    expand,
    factored,
    is_zero,
    polynomial,
    separate,
    switches,
)
from psdverify.proof.formulas.tools.boxes import halfway
from psdverify.proof.formulas.tools.pieces import is_finite, is_nil, on_side, value
from psdverify.proof.formulas.tools.points import contains
from psdverify.proof.formulas.tools.setting import R, S, Setting, X, Y, swapped
from psdverify.proof.formulas.tools.signs import simplified
from psdverify.terms.formulas import Line, Space
from psdverify.terms.formulas.expr import ZERO, Expr, absolute, add, expr
from psdverify.terms.formulas.functions import log, replace


def _upper(at: Setting) -> Expr:
    """The kernel for x < y."""
    return simplified(on_side(at.kernel, X - Y, -1), at.box)


def _points(at: Setting) -> list[Expr]:
    """The ends, and 0 if it is inside."""
    span = at.box[X]
    inside = [ZERO] if contains(at, (Fraction(0),)) else []
    return list(
        dict.fromkeys([*inside, *(end for end in (span.low, span.high) if end is not None)])
    )


def markov(at: Setting) -> Iterator[Rule]:
    if not isinstance(at.domain, Line) or at.is_conditional or (upper := _upper(at)) == at.kernel:
        return
    f, g = separate(factored(upper), [Y])
    if g.has(X):
        middle = expr(halfway(at.box[X]) or 0)
        f = replace(upper, {Y: middle})
        g = replace(upper, {X: middle}) / replace(f, {X: middle})
    g = swapped(g)
    side = -1 if sample_value(at, g) < 0 else 1
    yield Markov((side * f).text, (side * g).text)


def conditioning(at: Setting) -> Iterator[Rule]:
    if not isinstance(at.domain, Line):
        return
    k = at.kernel
    if at.is_conditional:
        upper = _upper(at)
        if switches(k) or any(
            factor.as_power[0] == X + Y for term in k.terms for factor in term.factors
        ):
            yield MixedDerivative(upper.text)
        kink = expand(replace(diff(upper, X) - diff(upper, Y), {Y: X}))
        if kink != ZERO and not kink.has(X) and (powers := polynomial(upper, X)):
            yield MixedDerivative(upper.text, kink.text, max(len(powers) - 1, 1))
        return
    for point in _points(at):
        yield Anchor(point.text)
    if any(is_nil(value(at.diagonal(k), X, point, at.box)) for point in _points(at)):
        return
    for point in _points(at)[:1]:
        # What is left of a Gaussian process once its value at the point is known.
        row = value(k, Y, point, at.box)
        corner = value(row, X, point, at.box)
        if switches(k) and is_finite(corner) and not is_zero(corner):
            explained = row * swapped(row) / corner
            yield Sum((explained.text, (k - explained).text))


def widening(at: Setting) -> Iterator[Rule]:
    """The kernel may vanish at 0, though the interval does not reach it."""
    if isinstance(at.domain, Line) and not at.is_conditional and at.domain.span.low != "0":
        yield Subinterval("0")


def stationary(at: Setting) -> Iterator[Rule]:
    if isinstance(at.domain, Line):
        profile, _, box = at.profile
        yield Features(profile.text, (("1", "x"),))
        if box[R].high is not None:
            yield HalfCircle()


def reflections(at: Setting) -> Iterator[Rule]:
    k = at.kernel
    if not isinstance(at.domain, Line):
        return
    direct = add(*(term for term in k.terms if any(node == X - Y for node in term.nodes())))
    if direct not in (ZERO, k):
        profile = replace(direct, {X - Y: R})
        if at.variables(profile) == (R,):
            yield from (Reflection(profile.text, side) for side in (-1, 1))
            # An even part: the anchored kernel of φ(|x − y|) + φ(|x + y|) is left to other rules.
            mirrored = simplified(replace(profile, {R: absolute(X + Y)}), at.box)
            if at.is_conditional and k != direct + mirrored:
                yield Sum(((direct + mirrored).text, (k - direct - mirrored).text))


def differences(at: Setting) -> Iterator[Rule]:
    """g(a) − g(b), for a power or a logarithm g."""
    k = at.kernel
    if not isinstance(at.domain, Line | Space) or len(k.terms) != 2 or at.is_conditional:
        return
    for plus, minus in permutations(k.terms):
        factor, part = separate(plus, at.variables(k))
        other = -minus / factor
        if part.op == other.op == "log":
            yield Difference(
                (factor * log(1 + S)).text, (part.args[0] - 1).text, (other.args[0] - 1).text
            )
        elif part.op == "**" and not at.variables(power := part.args[1]):
            smaller = simplified(other ** (1 / power), at.box)
            yield Difference((factor * S**power).text, part.args[0].text, smaller.text)
