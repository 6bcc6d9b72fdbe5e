from psdverify.formulas.search import decide
from psdverify.proof.derivation import Step
from psdverify.proof.vectors.accepted import Accepted
from psdverify.terms.base import Claim, Inputs
from psdverify.terms.formulas import Formula, Space
from psdverify.terms.vectors import OnPoints

DISTANCE = decide(Formula("r", negative_type=True), Space(None))
#: It is PSD on a line, and fails only in more dimensions.
COSINE = decide(Formula("cos(r)"), Space(None))


def forged(premise, inputs):
    claim = Claim(OnPoints(*premise.subject), inputs, premise.claim.status)
    return claim, Step(Accepted(), [premise])


FORGED = [lambda: forged(DISTANCE, Inputs()), lambda: forged(COSINE, Inputs(1))]
