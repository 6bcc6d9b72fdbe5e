"""The points that refute a formula: numbers on an interval, and otherwise tuples."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from psdverify.proof.derivation import Derivation
from psdverify.proof.formulas.asymmetry import Asymmetry
from psdverify.proof.formulas.negative_form import NegativeForm
from psdverify.proof.formulas.subset import Subset
from psdverify.proof.formulas.tools.balls import ball, fraction, precision
from psdverify.proof.formulas.tools.points import Point
from psdverify.proof.formulas.tools.setting import setting
from psdverify.terms.formulas import Line
from psdverify.witnesses.base import Witness, build, witness_of


def _inputs(points: Sequence[Point], step: Derivation) -> list[Any]:
    return [point[0] if isinstance(step.claim.domain, Line) else point for point in points]


def _rounded(number: Any) -> Any:
    """A float, unless that would be 0."""
    return float(number) or fraction(number)


@build.register
def _form(rule: NegativeForm, step: Derivation) -> Witness | None:
    at = setting(*step.subject)
    if at.term.parameters:
        return None
    return Witness(_inputs(rule.points, step), list(rule.coefficients), _rounded(rule.form(at)))


@build.register
def _asymmetry(rule: Asymmetry, step: Derivation) -> Witness | None:
    at = setting(*step.subject)
    if at.term.parameters:
        return None
    with precision(1024):
        return Witness(_inputs(rule.points, step), [], _rounded(-abs(ball(rule.gap(at)))))


@build.register
def _subset(rule: Subset, step: Derivation) -> Witness | None:
    return witness_of(step.premises[0])
