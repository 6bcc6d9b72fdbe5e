"""Tactics that see a function of a kernel, and those for such functions themselves."""

from __future__ import annotations

import math
from collections.abc import Iterator
from fractions import Fraction

from psdverify.formulas.closure import sides
from psdverify.formulas.gram import sample_value
from psdverify.proof.derivation import Rule
from psdverify.proof.formulas.anchor import Anchor
from psdverify.proof.formulas.average import Average
from psdverify.proof.formulas.derivative import Derivative
from psdverify.proof.formulas.exponential import Exponential
from psdverify.proof.formulas.mixture import Mixture
from psdverify.proof.formulas.power_series import PowerSeries
from psdverify.proof.formulas.quotient import Quotient
from psdverify.proof.formulas.tools.algebra import (
    collect,
    expand,
    factored,
    separate,
    switches,
)
from psdverify.proof.formulas.tools.boxes import bounds
from psdverify.proof.formulas.tools.pieces import roots
from psdverify.proof.formulas.tools.setting import R, S, Setting, T, W, X, Y, Z
from psdverify.proof.formulas.tools.signs import is_smooth
from psdverify.proof.formulas.weakening import Weakening
from psdverify.terms.formulas import Falling, Line, Rising, Sphere
from psdverify.terms.formulas.expr import (
    HALF,
    ONE,
    TWO,
    Expr,
    absolute,
    symbol,
)
from psdverify.terms.formulas.functions import log, replace

_SIGNED = symbol("u_")


def _outer(at: Setting, inner: Expr, variable: Expr) -> Expr | None:
    """The function f for which the kernel is f(inner), if one is seen."""
    changes = [{inner: variable, -inner: -variable}]
    last = inner.terms[-1]
    is_under_root = any(
        node.as_power[0] == inner and not node.as_power[1].is_integer for node in at.kernel.nodes()
    )
    if inner == X + Y or (inner.op == "+" and is_under_root):  # Its square has lost its shape.
        changes.append({last / last.coefficient: (variable - inner + last) / last.coefficient})
    if inner.as_power[1] == TWO:
        changes.append({absolute(inner.args[0]): variable**HALF})
    if inner == X * Y or inner == R**2:
        changes.append({Y: variable / X, R: variable**HALF})
    for change in changes:
        outer = replace(at.kernel, change)
        for form in outer, expand(outer):
            if at.variables(form) == (variable,) and not switches(form):
                return None if _is_linear(form, variable) else form
    return None


def _is_linear(outer: Expr, variable: Expr) -> bool:
    return all(part in (ONE, variable) for part in collect(outer, [variable]))


def compositions(at: Setting) -> Iterator[Rule]:
    k = at.kernel
    base, exponent = k.as_power
    if k.op == "**" and not at.variables(base):
        yield Exponential((exponent * log(base)).text)
    nodes = [
        node for node in dict.fromkeys(k.nodes()) if at.variables(node) and node not in (k, -k)
    ]
    nodes = [
        node
        for node in nodes
        if node.op != "*" or separate(node, at.variables(node))[1] not in set(nodes) - {node}
    ]
    if isinstance(at.domain, Falling | Rising):
        # A name of its own for the outer variable, as the inner function has one of these.
        for inner in reversed([node for node in nodes if node.op != "symbol"]):
            if (
                outer := _outer(at, inner, W if sample_value(at, inner) > 0 else _SIGNED)
            ) is not None:
                yield Mixture(replace(outer, {W: S, _SIGNED: S}).text, inner.text)
                yield from _series(at, replace(outer, {W: Z, _SIGNED: Z}), inner)
        return
    first = [R**2] if k.has(R) else [X * Y, X + Y] if isinstance(at.domain, Line) else []
    first += [node**2 for node in nodes if node.op == "Abs" and node.args[0].op != "+"]
    for inner in dict.fromkeys(
        [*first, *(node for node in nodes if sides(at, node) not in ({"x"}, {"y"}))]
    ):
        if inner in (R, k, -k):
            continue
        if (outer := _outer(at, inner, Z)) is not None and inner != R**2:
            yield from _series(at, outer, inner)
        positive = -inner if sample_value(at, inner, t=0.3) < 0 else inner
        for one in [positive] if inner != T else [1 - T] * isinstance(at.domain, Sphere):
            if (outer := _outer(at, one, S)) is not None:
                yield Mixture(outer.text, one.text)


def _series(at: Setting, outer: Expr, inner: Expr) -> Iterator[Rule]:
    if is_smooth(outer, Z, at.parameters):
        yield PowerSeries(outer.text, inner.text, None)
        return
    top = bounds(at.diagonal(inner), at.box)[1]
    radii = {
        Fraction(1),
        *([Fraction(top * (1 + 2**-20)).limit_denominator(1000)] if 0 < top < math.inf else []),
    }
    radii |= {
        abs(root.value)
        for node in outer.nodes()
        if node.op == "+"
        for root in roots(node, Z)
        if root.value
    }
    yield from (
        PowerSeries(outer.text, inner.text, str(radius)) for radius in sorted(radii) if radius
    )


def weakening(at: Setting) -> Iterator[Rule]:
    if at.is_conditional:
        yield Weakening()


def calculus(at: Setting) -> Iterator[Rule]:
    """For a function of one number."""
    if not isinstance(at.domain, Falling | Rising):
        return
    if at.is_conditional:
        yield Derivative()
        return
    variable = S if isinstance(at.domain, Falling) else Z
    powers = [
        factor.as_power[1]
        for factor in factored(at.kernel).factors
        if factor.as_power[0] == variable
    ]
    for power in powers:
        if sample_value(at, power) < 0:
            yield Average((-power).text) if variable == S else Quotient()
    yield Anchor(None)
