from fractions import Fraction as F

from psdverify.proof.codon.confined_window import ConfinedWindow
from psdverify.proof.codon.five_strings import FiveStrings
from psdverify.proof.codon.summed_windows import SummedWindows
from psdverify.proof.codon.unshifted import Unshifted
from psdverify.proof.derivation import Step
from psdverify.proof.matrices.dominance import Dominance
from psdverify.proof.matrices.vector import Vector
from psdverify.terms.base import Claim, Inputs
from psdverify.terms.codon import Codon

APART = Vector((0, 3), (1, -1))


def on(domain, status, rule, *premises, weight=F(1, 10), d1=2, d2=1, confined=False):
    claim = Claim(Codon((1, 1), weight, d1, d2, confined), domain, status)
    return claim, Step(rule, [Step(premise) for premise in premises])


FORGED = [
    lambda: on(Inputs(6), "psd", Unshifted()),
    lambda: on(Inputs(6), "psd", ConfinedWindow(), Dominance()),
    lambda: on(Inputs(6), "psd", SummedWindows(), Dominance()),
    lambda: on(Inputs(), "psd", SummedWindows(), Dominance(), weight=9, d1=1),
    lambda: on(Inputs(4), "not_psd", SummedWindows(), APART, weight=9, d1=1, d2=2),
    lambda: on(Inputs(4, ("A",)), "not_psd", SummedWindows(), APART, weight=9, d1=1),
    lambda: on(Inputs(6), "not_psd", FiveStrings(6), confined=True),
    lambda: on(Inputs(6, ("A",)), "not_psd", FiveStrings(6)),
    lambda: on(Inputs(6), "not_psd", FiveStrings(4)),
    lambda: on(Inputs(6), "not_psd", FiveStrings(6), d2=2),
    lambda: on(Inputs(6), "not_psd", FiveStrings(6), d1=1),
]
