"""The evidence of a search in words."""

from __future__ import annotations

from psdverify.explain.prose import Argument, argue, say
from psdverify.proof.derivation import Derivation
from psdverify.proof.samples.recorded_asymmetry import RecordedAsymmetry
from psdverify.proof.samples.recorded_form import RecordedForm

_TRUSTS = ["that the kernel gives the recorded values, with errors too small to explain the defect"]


@argue.register
def _form(rule: RecordedForm, step: Derivation) -> Argument:
    text = "In exact arithmetic, the coefficients $(@values)$ give it the form $@form$."
    sample, _ = step.subject
    return Argument(
        "a negative vector", say(text, values=rule.values, form=rule.form(sample)), _TRUSTS
    )


@argue.register
def _asymmetry(rule: RecordedAsymmetry, step: Derivation) -> Argument:
    text = "It is not symmetric: two values that must agree differ by $@gap$."
    return Argument("symmetry", say(text, gap=rule.gap(step.subject[0])), _TRUSTS)
