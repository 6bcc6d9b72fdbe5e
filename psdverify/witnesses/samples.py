"""The recorded inputs of a search, as the text that names them."""

from __future__ import annotations

from psdverify.proof.derivation import Derivation
from psdverify.proof.samples.recorded_asymmetry import RecordedAsymmetry
from psdverify.proof.samples.recorded_form import RecordedForm
from psdverify.terms.matrices import sparse_vector
from psdverify.witnesses.base import Witness, build


@build.register
def _form(rule: RecordedForm, step: Derivation) -> Witness:
    sample, _ = step.subject
    vector = sparse_vector(rule.indices, rule.values, len(sample.inputs))
    return Witness([sample.inputs[i] for i in vector], list(vector.values()), rule.form(sample))


@build.register
def _asymmetry(rule: RecordedAsymmetry, step: Derivation) -> Witness:
    sample, _ = step.subject
    pair = [sample.inputs[rule.row], sample.inputs[rule.column]]
    return Witness(pair, [], -abs(rule.gap(sample)))
