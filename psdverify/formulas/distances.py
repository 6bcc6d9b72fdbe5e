"""Tactics for functions of a distance: between the points, or between features of them."""

from __future__ import annotations

from collections.abc import Iterator
from fractions import Fraction

from psdverify.formulas.closure import sides
from psdverify.formulas.gram import sample_value
from psdverify.formulas.layouts import is_radial
from psdverify.proof.derivation import Rule
from psdverify.proof.formulas.anchor import Anchor
from psdverify.proof.formulas.descent import Descent
from psdverify.proof.formulas.features import Features
from psdverify.proof.formulas.hat import Hat
from psdverify.proof.formulas.polya import Polya
from psdverify.proof.formulas.power_series import PowerSeries
from psdverify.proof.formulas.product import Product
from psdverify.proof.formulas.spectrum import Spectrum
from psdverify.proof.formulas.subset import Subset
from psdverify.proof.formulas.sum import Sum
from psdverify.proof.formulas.tools.algebra import (
    collect,
    diff,
    expand,
    factored,
    separate,
    switches,
    together,
)
from psdverify.proof.formulas.tools.pieces import pieces, value
from psdverify.proof.formulas.tools.setting import XX, YY, R, S, Setting, T, W, Z, size, swapped
from psdverify.proof.formulas.tools.signs import simplified
from psdverify.proof.formulas.truncated_powers import TruncatedPowers
from psdverify.proof.formulas.varying_scale import VaryingScale
from psdverify.terms.formulas import Cuboid, Line, Space
from psdverify.terms.formulas.expr import HALF, ONE, TWO, ZERO, E, Expr, add, expr
from psdverify.terms.formulas.functions import BUILDERS, replace

Weighted = tuple[tuple[Expr, Expr], ...]


def _feature(at: Setting, e: Expr) -> Expr | None:
    """f, if it is f(x) − f(y)."""
    if e.op != "+" or swapped(e) != -e:
        return None
    f = add(*(term for term in e.args if sides(at, term) == {"x"}))
    return f if f - swapped(f) == e else None


def _distances(at: Setting) -> Iterator[tuple[Expr, Weighted]]:
    """Each part that is a difference of features, or a sum of such squares, with its weights."""
    for node in dict.fromkeys(at.kernel.nodes()):
        if (f := _feature(at, node)) is not None:
            yield node, ((ONE, separate(together(f), at.variables(f))[1]),)
        elif node.op == "+":
            parts = collect(node, at.variables(node)).items()
            squares = [
                (w, f)
                for part, w in parts
                if part.as_power[1] == TWO and (f := _feature(at, part.args[0]))
            ]
            if len(squares) > 1:
                yield node, tuple((-w if sample_value(at, w) < 0 else w, f) for w, f in squares)


def _in_terms_of(at: Setting, features: Weighted, square: Expr) -> Expr:
    """The kernel, with this expression for the squared distance."""
    (weight, first), *others = features
    gap = ((square - add(*(w * (f - swapped(f)) ** 2 for w, f in others))) / weight) ** HALF
    changes = {}
    for node in at.kernel.nodes():
        if (f := _feature(at, node)) is not None and not at.variables(ratio := factored(f / first)):
            changes[node] = ratio * gap
    return simplified(replace(at.kernel, changes), at.box)


def _texts(features: Weighted) -> tuple[tuple[str, str], ...]:
    return tuple((weight.text, f.text) for weight, f in features)


def features(at: Setting) -> Iterator[Rule]:
    if isinstance(at.domain, Cuboid):
        yield Subset(at.domain.dimension)
    if not isinstance(at.domain, Space | Line) or at.kernel.has(R):
        return
    for own in dict.fromkeys(own for _, own in _distances(at)):
        profile = _in_terms_of(at, own, R**2)
        for form in profile, expand(profile):
            if at.variables(form) == (R,):
                yield Features(form.text, _texts(own))
                break


def varying_scales(at: Setting) -> Iterator[Rule]:
    if not isinstance(at.domain, Space | Line) or at.is_conditional:
        return
    known = dict(_distances(at)) | ({R: ()} if at.kernel.has(R) and size(at.domain) else {})
    for node in dict.fromkeys(at.kernel.nodes()):
        for factor in node.factors if node.op == "*" else ():
            base, exponent = factor.as_power
            base = base.args[0] if base.op == "Abs" else base
            rest = separate(node / factor, at.variables(node))[1]
            if (
                base not in known
                or rest == ONE
                or any(one.as_power[0] == E for one in rest.factors)
            ):
                continue
            own = known[base]
            scale = simplified(rest ** (-(1 if len(own) > 1 else 2) / exponent), at.box)
            kernel = (
                _in_terms_of(at, own, S * scale)
                if own
                else replace(at.kernel, {R: (S * scale) ** HALF})
            )
            whole = simplified(kernel * scale ** Fraction(len(own) or size(at.domain), 2), at.box)
            left, outer = separate(whole, [S])
            if at.variables(outer) == (S,):
                if at.variables(left):
                    yield Product((left.text, (at.kernel / left).text))
                else:
                    yield VaryingScale(whole.text, scale.text, _texts(own))


def compact(at: Setting) -> Iterator[Rule]:
    """A function that is 0 from a knot on, in terms of Askey's truncated powers."""
    if not (isinstance(at.domain, Space) and is_radial(at)) or at.is_conditional:
        return
    parts = pieces(*at.profile)
    if len(parts) != 2 or parts[1].formula != ZERO or (knot := parts[0].span.high) is None:
        return
    ramp = BUILDERS["Max"](ZERO, 1 - R / knot)
    inside = simplified(replace(parts[0].formula, {R: knot * (1 - W)}), at.box)
    terms = collect(expand(inside), [W])
    if all(part.as_power[0] == W for part in terms):
        yield Sum(tuple((factored(c) * replace(part, {W: ramp})).text for part, c in terms.items()))
    for factor in factored(inside).factors:
        if factor.as_power[0] == W:
            rest = replace(factored(inside) / factor, {W: 1 - R / knot})
            yield Product((replace(factor, {W: ramp}).text, rest.text))


def spectra(at: Setting) -> Iterator[Rule]:
    if not (isinstance(at.domain, Space) and is_radial(at)):
        return
    if dimension := at.domain.dimension:
        if at.is_conditional:
            yield Polya()
            if switches(at.kernel):
                yield Descent()
                yield from _hats(at)
        elif switches(at.kernel):
            yield Anchor(None)
        yield Spectrum()
        has_root = any(not node.as_power[1].is_integer for node in at.kernel.nodes())
        if has_root and switches(at.kernel) and not at.is_conditional:
            yield from map(TruncatedPowers, (16, 32, 96))
        if switches(at.kernel) and not at.is_conditional:
            yield from map(Subset, range(dimension + 1, max(dimension + 2, 4)))


def _hats(at: Setting) -> Iterator[Rule]:
    first = pieces(*at.profile)[0]
    if (diameter := first.span.high) is not None:
        power = expr(Fraction(size(at.domain) - 1, 2))
        for own in power, power + 1:
            height = -value(diff(first.formula, R), R, ZERO, at.box) / diameter ** (2 * own)
            yield Hat(diameter.text, own.text, height.text)


def anchors(at: Setting) -> Iterator[Rule]:
    if isinstance(at.domain, Space) and not at.is_conditional:
        yield Anchor(None if is_radial(at) else "0")


def angles(at: Setting) -> Iterator[Rule]:
    """A function of the two lengths times one of the angle between the points."""
    if (
        isinstance(at.domain, Space)
        and at.kernel.has(T)
        and at.kernel.has(XX)
        and not at.is_conditional
    ):
        lengths = (XX * YY) ** HALF
        rest, own = separate(
            factored(simplified(replace(at.kernel, {T: Z * lengths}), at.box)), [Z]
        )
        if at.variables(own) == (Z,):
            if rest == ONE:
                yield PowerSeries(own.text, (T / lengths).text, "1")
            else:
                yield Product((rest.text, replace(own, {Z: T / lengths}).text))
