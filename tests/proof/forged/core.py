import json
from fractions import Fraction

from psdverify.proof.closure.inner_product import InnerProduct
from psdverify.proof.closure.pointwise import Pointwise
from psdverify.proof.derivation import Step, check
from psdverify.proof.lifts.lemma1 import Lemma1
from psdverify.proof.matrices.dominance import Dominance
from psdverify.proof.weights.symbol_factor import SymbolFactor
from psdverify.proof_file import document
from psdverify.terms.base import Claim, Inputs, Rows
from psdverify.terms.closure import Constant, Sum
from psdverify.terms.lifts import Lift, Words
from psdverify.terms.weights import Coefficients

ONE = check(Claim(Constant(1), Inputs(), "psd"), Step(InnerProduct()))
NEGATIVE = Claim(Sum((Constant(-1),)), Inputs(), "psd")
VALID = json.loads(document.write(ONE, ""))
COSTLY = SymbolFactor((1,), (1,), (Fraction(1, 2**20_000), *[0] * 200))


def file_with(**changes):
    return json.dumps(VALID | changes)


FORGED = [
    lambda: (Claim(Constant(1), Inputs(), "not_psd"), Step(InnerProduct())),
    lambda: (NEGATIVE, Step(Pointwise())),
    lambda: (NEGATIVE, Step(Pointwise(), [ONE])),
    lambda: (
        Claim(Lift(Coefficients(1, None, ()), Words((-1,))), Inputs(), "psd"),
        Step(Lemma1(), [Step(Dominance())]),
    ),
    lambda: (Claim(Coefficients(None, None, ()), Rows(), "psd"), Step(COSTLY)),
    lambda: file_with(format="another"),
    lambda: file_with(version=3),
    lambda: file_with(covers="every kernel"),
    lambda: file_with(claim=VALID["claim"] | {"status": "not_psd"}),
    lambda: file_with(evidence=VALID["evidence"] | {"also": "every other kernel"}),
    lambda: file_with().replace('"value": "1"', '"value": "-1", "value": "1"'),
]
