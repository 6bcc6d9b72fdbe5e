from fractions import Fraction

from psdverify.proof.derivation import Step
from psdverify.proof.matrices.anchoring import Anchoring
from psdverify.proof.matrices.asymmetry import Asymmetry
from psdverify.proof.matrices.balanced_vector import BalancedVector
from psdverify.proof.matrices.basis import Basis
from psdverify.proof.matrices.dominance import Dominance
from psdverify.proof.matrices.elimination import Elimination
from psdverify.proof.matrices.factor import Factor
from psdverify.proof.matrices.given_dominance import GivenDominance
from psdverify.proof.matrices.given_vector import GivenVector
from psdverify.proof.matrices.spanning import Spanning
from psdverify.proof.matrices.vector import Vector
from psdverify.terms.base import Claim, Rows
from psdverify.terms.matrices import Diagonals, Distances, Given, Spanned


def band(*diagonals):
    return Diagonals("A", tuple(enumerate(diagonals)))


def given(rows, tolerance=0, block=None):
    entries = [(i, j, v) for i, row in enumerate(rows) for j, v in enumerate(row) if v]
    return Given(len(rows), tolerance, tuple(entries), block)


def psd(term, rule, *premises):
    return Claim(term, Rows(), "psd"), Step(rule, [Step(one) for one in premises])


def not_psd(term, rule):
    return Claim(term, Rows(), "not_psd"), Step(rule)


HIDDEN = [[1, 0], [0, -1]]
CROSSED = [[1, 2], [2, 1]]
LINE = [[0, 1], [1, 0]]

FORGED = [
    lambda: psd(band((1, 1), (2,)), Dominance()),
    lambda: psd(band((1, 1), (2,)), Elimination()),
    lambda: psd(band((1, 1), (2,)), Factor((0, 0), 1, ((1, 1),))),
    # A factor that is too short leaves the last row unchecked.
    lambda: psd(band((1, -1)), Factor((0, 0), 1, ((1,),))),
    lambda: not_psd(band((1, 1), (1,)), Vector((0, 1), (1, -1))),
    lambda: not_psd(given([[-1]]), GivenVector((0, 5), (1, 1))),
    lambda: psd(Diagonals("A", ((0, (-1,)), (0, (1,)))), Dominance()),
    lambda: psd(Given(1, 0, ((0, 0, -1), (0, 0, 1))), GivenDominance()),
    lambda: not_psd(Given(1, 0, ((0, 0, 1), (0, 1, 1))), Asymmetry(0, 1)),
    lambda: psd(given(CROSSED), GivenDominance()),
    lambda: psd(given([[1, 1], [-1, 1]]), GivenDominance()),
    lambda: psd(given([[1, 0], [0, 0]], block=(0,)), GivenDominance()),
    lambda: not_psd(given([[1, 1], [1, 0]], block=(0,)), GivenVector((0, 1), (1, -1))),
    lambda: not_psd(given([[4, 5], [5, 4]], Fraction(1, 2)), GivenVector((0, 1), (1, -1))),
    lambda: not_psd(given([[4, 1], [0, 4]], Fraction(1, 2)), Asymmetry(0, 1)),
    lambda: psd(given(HIDDEN), Basis((0,), ()), Elimination()),
    lambda: psd(given(HIDDEN), Basis((0,), (((1,), (1,)),)), Elimination()),
    lambda: psd(given([[-1, -1], [-1, -1]]), Basis((), (((0, 1), (1, -1)),)), Elimination()),
    lambda: psd(Spanned((0, 1), ((1, 9), (0, 1)), 1, False), Spanning(), Elimination()),
    # No matrix with these rows is PSD, although their block is.
    lambda: psd(Spanned((0,), ((0, 1),), 1, False), Spanning(), Elimination()),
    lambda: psd(Distances(given([[0, 3], [1, 0]]), 0), Anchoring(1), Elimination()),
    lambda: psd(Distances(given([[0, 0], [0, 0]], block=(0,)), 0), Anchoring(1), Elimination()),
    lambda: not_psd(Distances(given(LINE), 0), BalancedVector((0, 1), (1, 1))),
    lambda: not_psd(Distances(given(LINE), 0), BalancedVector((0, 1), (1, -1))),
]
