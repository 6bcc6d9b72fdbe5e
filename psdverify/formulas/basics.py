"""Recognises the basic functions, whatever their scale, shape and constant factor."""

from __future__ import annotations

import math
from collections.abc import Iterable, Iterator
from fractions import Fraction
from itertools import permutations, product

from psdverify.formulas.gram import sample_value
from psdverify.formulas.layouts import is_radial, knots, length_scale
from psdverify.proof.derivation import Rule
from psdverify.proof.formulas.basic import ENTRIES, Basic
from psdverify.proof.formulas.multiple import Multiple
from psdverify.proof.formulas.tools.algebra import factored, separate, switches
from psdverify.proof.formulas.tools.boxes import halfway, within
from psdverify.proof.formulas.tools.memory import remembered
from psdverify.proof.formulas.tools.setting import Setting, X, Y, aliases, swapped
from psdverify.terms.formulas import Line, Range, Space, Sphere
from psdverify.terms.formulas.expr import ONE, ZERO, E, Expr, add, expr, rational_part, symbol
from psdverify.terms.formulas.functions import SWITCHES, read, replace


def _kinds(e: Expr, at: Setting | None = None) -> set[str]:
    """The kinds of function that it applies to a variable."""
    own = (
        node
        for node in e.nodes()
        if node.args and (at.variables(node) if at else node.symbols - {"a", "c"})
    )
    kinds = {"exp" if node.args[0] == E else node.op for node in own} - {"+", "*", "**"}
    return {"switch" if kind in SWITCHES else kind for kind in kinds}


def _positive(at: Setting, numbers: Iterable[Expr]) -> list[Expr]:
    return list(
        dict.fromkeys(-one if sample_value(at, one) < 0 else one for one in numbers if one != ZERO)
    )


def _guesses(at: Setting) -> tuple[list[Expr], list[Expr], list[Expr]]:
    """Shapes, scales and features that the formula suggests."""
    variables = at.variables(at.kernel)
    nodes = [node for node in dict.fromkeys(at.kernel.nodes()) if node.args and at.variables(node)]
    arguments = [
        node.args[-1] for node in nodes if node.op not in ("+", "*") and at.variables(node.args[-1])
    ]
    scales = _positive(at, [separate(one, variables)[0] for one in arguments if one.op != "+"])
    scales = _positive(at, [*scales, *(1 / knot for knot in knots(at) if is_radial(at)), ONE])
    powers = [
        node.args[node.op == "**"]
        for node in nodes
        if node.op == "**" or node.op.startswith("bessel")
    ]
    powers = [one for one in powers if not at.variables(one)]
    shapes = _positive(at, [*powers, *(a / b for a, b in permutations(scales, 2))])
    features = [ONE]
    if isinstance(at.domain, Line):
        halves = (
            add(*(term for term in node.args if not term.has(Y)))
            for node in nodes
            if node.op == "+"
        )
        halves = (half - rational_part(half) / 2 for half in halves)
        lone = (one for one in arguments if not one.has(Y))
        features = [X, *_positive(at, (one for one in (*halves, *lone) if one.has(X)))]
        shapes += [1 / shape for shape in shapes]
    if at.kernel.op == "Min":
        features = list(at.kernel.args)
    return [*dict.fromkeys([*shapes, *(-one for one in shapes), ZERO])], scales, features


def basics(at: Setting) -> Iterator[Rule]:
    k, kinds = at.kernel, _kinds(at.kernel, at)
    shapes, scales, features = _guesses(at)
    for name, entry in ENTRIES.items():
        if at.is_conditional != entry.is_conditional or not isinstance(at.domain, entry.domains):
            continue
        template = _template(name, isinstance(at.domain, Line), isinstance(at.domain, Sphere))
        if _kinds(template) != kinds and not (template.has(_U) and _kinds(template) <= kinds):
            continue
        choices = ((shapes, _SHAPE), (scales, _SCALE), (features, _U))
        for shape, scale, feature in product(
            *(own if template.has(one) else [ONE] for own, one in choices)
        ):
            candidate = replace(
                template, {_SHAPE: shape, _SCALE: scale, _U: feature, _V: swapped(feature)}
            )
            if candidate == k or _is_proportional(at, candidate):
                yield Basic(name, shape.text, scale.text, feature.text)
                if candidate != k:
                    yield Multiple(_ratio(at, candidate).text, candidate.text)


_SHAPE, _SCALE, _U, _V = map(symbol, "acuv")


@remembered
def _template(name: str, is_line: bool, is_sphere: bool) -> Expr:
    domain = Line(Range(None, None)) if is_line else Sphere(None) if is_sphere else Space(None)
    return read(ENTRIES[name].formula, **aliases(domain))


def _is_proportional(at: Setting, candidate: Expr) -> bool:
    ratios = []
    for share in 0.23, 0.71:
        point = {"r": share * float(length_scale(at)), "s_": share, "z_": share, "t": share}
        point |= {"x": float(within(at.box[X], share))}
        ratios.append(sample_value(at, at.kernel / candidate, **point))
    return ratios[0] > 0 and math.isclose(*ratios, rel_tol=1e-11)


def _ratio(at: Setting, candidate: Expr) -> Expr:
    if switches(candidate):
        return factored(at.diagonal(at.kernel) / at.diagonal(candidate))
    ratio = factored(at.kernel / candidate)
    point = {
        one: expr(halfway(at.box[one]) or Fraction(1, 2)) / (1 + (one == Y))
        for one in at.variables(ratio)
    }
    return factored(replace(ratio, point))
