from fractions import Fraction

from psdverify.proof.comparisons.coefficient_matrix import EveryBlock
from psdverify.proof.comparisons.matching_words import MatchingWords
from psdverify.proof.comparisons.parts import Parts
from psdverify.proof.comparisons.strings import Asymmetry, NegativeForm
from psdverify.proof.comparisons.trace import Trace
from psdverify.proof.derivation import Step
from psdverify.proof.matrices.elimination import Elimination
from psdverify.terms.base import Claim
from psdverify.terms.comparisons import OwnStrings, Piece, Polynomial, Traced
from psdverify.terms.programs import ONE

X0_Y0, X1_Y1, X1_Y0 = ("equal", ((1, 0),)), ("equal", ((3, 2),)), ("equal", ((2, 1),))
X0_IS_A_AND_Y0_IS_C = ("equal", ((0, -1), (1, -2)))
X0_IS_C_AND_Y0_IS_A = ("equal", ((0, -2), (1, -1)))
AA, CA, AC = (0, 0), (1, 0), (0, 1)
ON_AA = Step(NegativeForm((AA,), (1,)))
HALF = Fraction(1, 2)


def plus(*coefficients):
    return ("plus", tuple(enumerate(coefficients)))


def polynomial(*program, length=2, **options):
    return Polynomial(("A", "C"), (Piece((length, length), program),), **options)


def claim(status, *program, **options):
    return Claim(polynomial(*program, **options), OwnStrings(), status)


def traced(role, status, *program, **options):
    return Claim(Traced("k", role, polynomial(*program, **options)), OwnStrings(), status)


def by_blocks(rule, count):
    return Step(rule, [Step(Elimination())] * count)


def by_lengths(constants):
    pieces = tuple(Piece(lengths, (ONE, plus(c))) for lengths, c in constants.items())
    return Claim(Polynomial(("A", "C"), pieces), OwnStrings(), "psd")


FORGED = [
    lambda: (claim("not_psd", ONE, plus(-(2**14_001))), ON_AA),
    lambda: (claim("not_psd", ONE, ("times", ((0, 14_001),)), plus(0, -1)), ON_AA),
    lambda: (claim("psd", ONE, plus(1), length=10**8), Step(Parts())),
    # Strings of one letter have no second position.
    lambda: (claim("psd", X1_Y1, plus(1), length=1), Step(Parts())),
    # Nothing is said of two strings of unequal lengths.
    lambda: (by_lengths({(1, 1): 1, (2, 2): 1}), by_blocks(EveryBlock(), 1)),
    lambda: (by_lengths({(1, 1): 1, (1, 2): 9, (2, 1): 9, (2, 2): 1}), Step(Parts())),
    # On two letters, 2·[x₀ = y₀] − 1 is PSD. The witness uses a third.
    lambda: (
        claim("not_psd", X0_Y0, ONE, plus(2, -1)),
        Step(NegativeForm((AA, CA, (2, 0)), (1, 1, 1))),
    ),
    lambda: (
        claim("psd", X0_IS_A_AND_Y0_IS_C, X0_IS_C_AND_Y0_IS_A, plus(1, 1)),
        by_blocks(MatchingWords(), 1),
    ),
    lambda: (claim("psd", X0_Y0, X1_Y1, X1_Y0, plus(1, 1, 1)), by_blocks(EveryBlock(), 2)),
    lambda: (claim("psd", X0_Y0, tolerance=HALF), by_blocks(MatchingWords(), 1)),
    lambda: (claim("psd", ONE, ONE, ONE, X1_Y0), Step(Parts())),
    lambda: (claim("psd", X0_Y0, plus(-1)), Step(Parts())),
    lambda: (claim("not_psd", ONE, plus(-1), tolerance=HALF), ON_AA),
    lambda: (claim("not_psd", ONE, plus(-1), conditional=True), ON_AA),
    lambda: (claim("not_psd", ONE), ON_AA),
    lambda: (claim("not_psd", X1_Y0, tolerance=HALF), Step(Asymmetry(AA, AC))),
    lambda: (claim("not_psd", X0_Y0), Step(Asymmetry(AA, AC))),
    # A negative constant is PSD only for coefficients that sum to 0.
    lambda: (
        traced("kernel", "psd", ONE, plus(-1), conditional=True),
        Step(Trace(), [Step(Parts())]),
    ),
    lambda: (
        traced("exponential", "not_psd", X0_Y0, plus(-1), conditional=True),
        Step(Trace(), [Step(NegativeForm((AA, CA), (1, -1)))]),
    ),
]
