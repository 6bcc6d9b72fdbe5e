"""A formula as a kernel on vectors, in words."""

from __future__ import annotations

from psdverify.explain.prose import Argument, Prose, argue, describe, say
from psdverify.proof.derivation import Derivation
from psdverify.proof.vectors.accepted import Accepted
from psdverify.terms.vectors import OnPoints


@describe.register
def _on_points(term: OnPoints) -> Prose:
    return say("the formula @text", text=term.formula.text)


@argue.register
def _accepted(rule: Accepted, step: Derivation) -> Argument:
    points = step.premises[0].claim.domain.describe(step.claim.status)
    return Argument("its inputs", say("Its inputs are points of @points.", points=points))
