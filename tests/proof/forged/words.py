from fractions import Fraction

from psdverify.proof.derivation import Step
from psdverify.proof.matrices.vector import Vector
from psdverify.proof.words.kept_letters import KeptLetters
from psdverify.proof.words.krawtchouk import Krawtchouk
from psdverify.proof.words.lone_words import LoneWords
from psdverify.proof.words.masks import Masks
from psdverify.proof.words.no_words import NoWords
from psdverify.terms.base import DNA, Claim, Inputs
from psdverify.terms.lifts import Lift, Table, Words
from psdverify.terms.weights import Coefficients
from psdverify.terms.words import Ignoring, Mismatches

#: PSD on one letter, and on no more.
FLIPPED = Mismatches(1, (1, 2))
#: PSD on the letter A, whose two strands never match.
FLIPPED_STRANDS = Mismatches(1, (1, 2), True)
#: PSD on two letters, and on no more.
OPPOSED = Mismatches(1, (1, -1))
STEEP = Coefficients(None, None, ((1, 2),))
SPECTRUM, ON_TWO = Step(Krawtchouk()), Step(LoneWords(), [Step(Vector((0, 1), (1, -1)))])


def ignoring(base, length, letters):
    return Claim(Ignoring(Lift(STEEP, base), ("N",)), Inputs(length, tuple(letters)), "not_psd")


def on_kept(ignored, letters):
    claim = Claim(Ignoring(OPPOSED, ignored), Inputs(1, tuple(letters)), "not_psd")
    return claim, Step(KeptLetters(("A", "C", "G")), [SPECTRUM])


FORGED = [
    lambda: (Claim(FLIPPED, Inputs(), "psd"), SPECTRUM),
    lambda: (Claim(FLIPPED, Inputs(1, DNA), "psd"), SPECTRUM),
    lambda: (Claim(OPPOSED, Inputs(1, ("A", "C")), "not_psd"), SPECTRUM),
    lambda: (Claim(Mismatches(2, (1, 2)), Inputs(1, DNA), "not_psd"), SPECTRUM),
    lambda: (Claim(FLIPPED_STRANDS, Inputs(1, ("A",)), "not_psd"), SPECTRUM),
    lambda: (Claim(OPPOSED, Inputs(), "psd"), Step(Masks())),
    lambda: (Claim(FLIPPED, Inputs(1, DNA), "psd"), Step(NoWords())),
    lambda: on_kept(("G",), "ACG"),
    lambda: on_kept(("N",), "ACN"),
    lambda: (ignoring(Table(("A",), ((Fraction(0),),)), 2, "AN"), ON_TWO),
    lambda: (ignoring(Words(), 2, "N"), ON_TWO),
    lambda: (ignoring(Words(), 2, "A"), ON_TWO),
    lambda: (ignoring(Words((0,)), 2, "AN"), ON_TWO),
]
