from psdverify.proof.derivation import Step
from psdverify.proof.samples.recorded_asymmetry import RecordedAsymmetry
from psdverify.proof.samples.recorded_form import RecordedForm
from psdverify.proof.samples.recorded_wave import RecordedWave
from psdverify.terms.base import Claim, Rows
from psdverify.terms.samples import Lattice, Sample

IDENTITY = ((1, 0), (0, 1))
#: PSD on two cells, and not on three.
NEIGHBOURS = ((0,), 1), ((1,), 1)


def refuting(term, rule):
    return Claim(term, Rows(), "not_psd"), Step(rule)


FORGED = [
    lambda: refuting(Sample(("a", "b"), IDENTITY), RecordedForm((0, 1), (1, -1))),
    lambda: refuting(Sample(("a", "b"), IDENTITY), RecordedAsymmetry(0, 1)),
    lambda: refuting(Sample(("a",), ((1, 0), (2, 1))), RecordedAsymmetry(0, 1)),
    lambda: refuting(Lattice((2,), True, NEIGHBOURS, 0), RecordedWave(((1, -1),))),
    lambda: refuting(Lattice((2,), True, NEIGHBOURS, 0), RecordedWave(((1, -1, 1),))),
]
