from fractions import Fraction as F

from psdverify.proof.derivation import Step
from psdverify.proof.lifts.constant_strings import ConstantStrings
from psdverify.proof.lifts.deep_leaves import DeepLeaves
from psdverify.proof.lifts.differences import Differences
from psdverify.proof.lifts.lemma1 import Lemma1
from psdverify.proof.lifts.mutations import Mutations
from psdverify.proof.lifts.padding import Padding
from psdverify.proof.lifts.spans import Spans
from psdverify.proof.matrices.dominance import Dominance
from psdverify.proof.matrices.elimination import Elimination
from psdverify.proof.matrices.vector import Vector
from psdverify.terms.base import Claim, Inputs
from psdverify.terms.closure import Constant
from psdverify.terms.codon import Codon
from psdverify.terms.lifts import LeftAligned, Lift, Parts, Subsequences, Subtrees, Table, Words
from psdverify.terms.weights import Coefficients

AC = ("A", "C")
ALTERNATING = Vector((0, 1), (1, -1))
MATCHING = Table(AC, ((1, 0), (0, 1)))


def on(weight, base, domain, status, rule, *premises):
    """A claim about two positions and one shift."""
    lift = Lift(Coefficients(2, None, ((1, weight),)), base)
    return Claim(lift, domain, status), Step(rule, [Step(premise) for premise in premises])


FORGED = [
    lambda: on(0, Table(AC, ((1, 9), (0, 1))), Inputs(), "psd", Lemma1(), Dominance(), Dominance()),
    lambda: on(
        F(3, 4), Words(), Inputs(3), "not_psd", Differences(), Vector((0, 1, 2), (5, -7, 5))
    ),
    lambda: on(2, Words((0,)), Inputs(), "not_psd", Differences(), ALTERNATING),
    lambda: on(2, Parts(Constant(0)), Inputs(), "not_psd", Differences(), ALTERNATING),
    lambda: on(2, Words(), Inputs(2, ("A",)), "not_psd", Differences(), ALTERNATING),
    lambda: on(2, MATCHING, Inputs(2, ("A",)), "not_psd", Mutations((0, 1)), ALTERNATING),
    lambda: on(2, Table(AC, ((1, 1), (1, 1))), Inputs(), "not_psd", Mutations((0, 1)), ALTERNATING),
    lambda: on(
        -2, Table(("A",), ((-1,),)), Inputs(), "not_psd", ConstantStrings(), Vector((0,), (1,))
    ),
    lambda: on(2, Subtrees("preorder"), Inputs(), "not_psd", DeepLeaves(), ALTERNATING),
    lambda: on(2, Subtrees("depth"), Inputs(1), "not_psd", DeepLeaves(), ALTERNATING),
    lambda: on(-2, Words(), Inputs(2, ("A",)), "psd", Spans()),
    lambda: on(0, Words(), Inputs(2, AC), "not_psd", Spans()),
    lambda: on(2, Words(), Inputs(2), "psd", Spans()),
    lambda: on(
        F(7, 5), Subsequences((1, 1)), Inputs(2, AC), "psd", Spans(), Elimination(), Elimination()
    ),
    lambda: (
        Claim(LeftAligned(Codon((1, 1), F(1, 10), 2, 1, False)), Inputs(), "psd"),
        Step(Padding(), [Step(Dominance())]),
    ),
]
