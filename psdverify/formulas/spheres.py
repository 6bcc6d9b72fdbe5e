"""Tactics for functions of the inner product on a sphere."""

from __future__ import annotations

from collections.abc import Iterator

from psdverify.formulas.gram import sample_value
from psdverify.proof.derivation import Rule
from psdverify.proof.formulas.chord import Chord
from psdverify.proof.formulas.cosine_series import CosineSeries
from psdverify.proof.formulas.gegenbauer import Gegenbauer
from psdverify.proof.formulas.geodesic import Geodesic
from psdverify.proof.formulas.tools.algebra import diff, polynomial
from psdverify.proof.formulas.tools.setting import Setting, T
from psdverify.terms.formulas import Sphere
from psdverify.terms.formulas.expr import ZERO, add
from psdverify.terms.formulas.functions import replace


def polynomials(at: Setting) -> Iterator[Rule]:
    if isinstance(at.domain, Sphere) and at.domain.dimension and polynomial(at.kernel, T):
        yield Gegenbauer("0")


def spheres(at: Setting) -> Iterator[Rule]:
    if not isinstance(at.domain, Sphere):
        return
    k = at.kernel
    has_angle = any(node.op == "acos" for node in k.nodes())
    if not has_angle:
        yield Chord()
    if at.domain.dimension is None:
        return
    if not at.is_conditional:
        yield Gegenbauer(k.text)
    if has_angle:
        yield Geodesic()
    if at.domain.dimension == 2:
        yield from map(CosineSeries, (1, 3, 8))
    others = add(*(term for term in k.terms if polynomial(term, T) is None))
    if others != k:
        yield Gegenbauer(others.text)
    # Without the first terms of its Taylor series, it may have no negative one.
    rest, derivative = k, k
    for degree in range(1, 5):
        derivative = diff(derivative, T) / degree
        coefficient = replace(derivative, {T: ZERO})
        if sample_value(at, coefficient) < 0:
            rest -= coefficient * T**degree
            yield Gegenbauer(rest.text)
