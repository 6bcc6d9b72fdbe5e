from fractions import Fraction as F

from psdverify.proof.derivation import Step
from psdverify.proof.matrices.dominance import Dominance
from psdverify.proof.weights.corollary1 import Corollary1
from psdverify.proof.weights.corollary2 import Corollary2
from psdverify.proof.weights.symbol_factor import SymbolFactor
from psdverify.proof.weights.symbol_point import SymbolPoint
from psdverify.proof.weights.theorem1 import Theorem1
from psdverify.proof.weights.theorem2 import Theorem2
from psdverify.terms.base import Claim, Rows
from psdverify.terms.weights import Coefficients

HALF = F(1, 2)


def on(length, positions, shifts, status, rule, *premises):
    claim = Claim(Coefficients(length, positions, tuple(shifts)), Rows(), status)
    return claim, Step(rule, [Step(premise) for premise in premises])


FORGED = [
    lambda: on(1, (1, -1), [], "psd", Dominance()),
    lambda: on(2, None, [(1, 9), (1, HALF)], "psd", Dominance()),
    lambda: on(None, None, [(1, 9)], "psd", Dominance()),
    lambda: on(2, None, [(1, (9,))], "psd", Corollary2()),
    lambda: on(3, None, [(1, HALF), (2, 9)], "psd", Theorem1(64)),
    lambda: on(3, None, [(1, F(3, 4))], "psd", Theorem1(64)),
    lambda: on(2, None, [(1, 1)], "not_psd", Theorem1(64)),
    lambda: on(3, (0, 1, 1), [(1, 2)], "psd", Theorem1(64)),
    lambda: on(None, None, [(1, F(51, 100))], "psd", Theorem1(64)),
    lambda: on(None, None, [(1, HALF)], "not_psd", Theorem1(64)),
    lambda: on(None, None, [(1, HALF), (2, HALF)], "psd", Corollary1()),
    lambda: on(1, (-1,), [], "psd", Corollary1()),
    lambda: on(2, (100, 1), [(1, HALF)], "psd", Corollary1()),
    lambda: on(1, (-1,), [], "psd", Theorem2(())),
    lambda: on(2, None, [(1, -9)], "psd", Theorem2(((1, HALF),)), Corollary1()),
    lambda: on(2, (100, 1), [(1, HALF)], "psd", Corollary2()),
    lambda: on(1, (-1,), [], "psd", Corollary2()),
    lambda: on(None, None, [(1, HALF), (2, -HALF)], "psd", Corollary2()),
    lambda: on(2, None, [(1, 1)], "not_psd", SymbolPoint(-1)),
    lambda: on(None, None, [(1, HALF)], "not_psd", SymbolPoint(-2)),
    lambda: on(None, None, [(1, HALF)], "not_psd", SymbolPoint(-1)),
    lambda: on(None, None, [(1, 9)], "psd", SymbolFactor((1,), (1, HALF), ())),
    lambda: on(None, None, [(1, 9)], "psd", SymbolFactor((1,), (1, 9), ())),
]
