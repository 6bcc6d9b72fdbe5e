from fractions import Fraction

from psdverify.proof.algebraic.common_field import CommonField
from psdverify.proof.algebraic.double_roots import DoubleRoots
from psdverify.proof.algebraic.null_vectors import NullVectors
from psdverify.proof.algebraic.periodic import Periodic
from psdverify.proof.algebraic.rounding import Rounding
from psdverify.proof.derivation import Step
from psdverify.terms.algebraic import RealCoefficients
from psdverify.terms.base import Claim, Rows
from psdverify.terms.roots import Algebraic, Root
from psdverify.theory.prover import decide

HALF = Fraction(1, 2)


def root(square, sign=1):
    """±√square, which must lie between 1 and 2 in size."""
    return Root((-square, 0, 1), *sorted((sign * Fraction(6, 5), sign * Fraction(9, 5))))


def times(factor, of):
    return Algebraic(of, (0, factor))


def weights(length, positions, *shifts):
    return RealCoefficients(length, positions, tuple((s, (weight,)) for s, weight in shifts))


def forged(term, rule, status="psd"):
    """The rule, over honest proofs of whatever it then needs."""
    claim = Claim(term, Rows(), status)
    return claim, Step(
        rule, [decide(need.term, need.domain).derivation for need in rule.needs(claim)]
    )


def null(*vectors):
    return NullVectors(tuple((index, tuple(vector.items())) for index, vector in vectors))


FORGED = [
    # An interval without a root, and one with three.
    lambda: forged(weights(1, (times(1, Root((-2, 0, 1), 3, 4)),)), Rounding(8)),
    lambda: forged(weights(1, (times(1, Root((-6, 11, -6, 1), HALF, 4)),)), Rounding(8)),
    # √3 − √2, computed as if the two roots were one.
    lambda: forged(
        weights(2, (times(1, root(3)), times(1, root(2))), (1, 1)), null((1, {0: 1, 1: -1}))
    ),
    lambda: forged(weights(None, (1,), (1, 0), (1, 0)), DoubleRoots(1, (1,), ())),
    lambda: forged(weights(None, (-1,)), DoubleRoots(-1, (1,), ())),
    lambda: forged(weights(None, (1,), (1, 9)), DoubleRoots(1, (1,), (HALF,))),
    lambda: forged(weights(None, (-1,)), Rounding(8)),
    # With no room left, the factor on the shift weights is −2.
    lambda: forged(
        weights(2, (1,), (1, times(HALF, root(2))), (2, 1), (3, 1), (4, 1)), Rounding(3), "not_psd"
    ),
    lambda: forged(
        weights(1, (times(-1, root(2)),)), CommonField(((root(2), times(-1, root(2))),))
    ),
    lambda: forged(
        weights(2, (1,), (1, times(Fraction(3, 5), root(3)))),
        CommonField(((root(3), times(1, root(2))),)),
    ),
    lambda: forged(weights(2, (-1, 1)), null((0, {0: 1}))),
    lambda: forged(weights(2, (-1, 1)), null((0, {0: 0}))),
    lambda: forged(weights(2, (-1,), (1, 1)), null((0, {0: 1, 1: -1}), (1, {0: 1, 1: -1}))),
    lambda: forged(weights(1, (1, 0)), null((1, {1: 1}))),
    lambda: forged(weights(2, (1,)), Periodic(((1, 1),))),
    lambda: forged(weights(None, (1, 1), (1, 9)), Periodic(((1, HALF),))),
    lambda: forged(weights(None, (1,), (1, 9)), Periodic(((1, Fraction(1, 18)),))),
    lambda: forged(weights(None, (-1,)), Periodic(((1, 1),))),
]
