from psdverify.proof.closure.inner_product import InnerProduct
from psdverify.proof.closure.restriction import Restriction
from psdverify.proof.derivation import Step
from psdverify.proof.lifts.differences import Differences
from psdverify.proof.matrices.vector import Vector
from psdverify.terms.base import Claim, Inputs
from psdverify.terms.closure import Constant, Features
from psdverify.terms.lifts import Lift, Words
from psdverify.terms.weights import Coefficients

#: Fails on two letters and two positions, and is PSD on fewer of either.
SHIFTED = Lift(Coefficients(None, None, ((1, 2),)), Words())
ON_TWO = Step(
    Restriction(Inputs(2, ("A", "C"))), [Step(Differences(), [Step(Vector((0, 1), (1, -1)))])]
)

FORGED = [
    lambda: (Claim(Constant(-1), Inputs(), "psd"), Step(InnerProduct())),
    lambda: (Claim(Features("counts", (1, -1)), Inputs(), "psd"), Step(InnerProduct())),
    lambda: (Claim(SHIFTED, Inputs(1), "not_psd"), ON_TWO),
    lambda: (Claim(SHIFTED, Inputs(2, ("A",)), "not_psd"), ON_TWO),
]
