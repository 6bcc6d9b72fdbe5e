"""The rows and coefficients on which a refuted matrix is negative."""

from __future__ import annotations

from fractions import Fraction

from psdverify.proof.derivation import Derivation
from psdverify.proof.matrices.balanced_vector import BalancedVector
from psdverify.proof.matrices.given_vector import GivenVector
from psdverify.proof.matrices.vector import Vector
from psdverify.terms.matrices import Rational, sparse_vector
from psdverify.witnesses.base import Witness, build


def negative_vector(step: Derivation) -> tuple[dict[int, Rational], Fraction] | None:
    """v and vᵀAv for a refuted band; None if it was refuted without a vector."""
    (band, _), rule = step.subject, step.resolved().rule
    if not isinstance(rule, Vector):
        return None
    vector = sparse_vector(rule.indices, rule.values, band.size)
    return vector, band.form(vector)


@build.register
def _given_vector(rule: GivenVector, step: Derivation) -> Witness:
    matrix, _ = step.subject
    vector = sparse_vector(rule.indices, rule.values, matrix.size)
    return Witness(list(vector), list(vector.values()), matrix.form(vector))


@build.register
def _balanced_vector(rule: BalancedVector, step: Derivation) -> Witness:
    matrix = step.subject[0].matrix
    vector = sparse_vector(rule.indices, rule.values, matrix.size)
    return Witness(list(vector), list(vector.values()), -matrix.form(vector))
