"""The evidence of a search in words."""

from __future__ import annotations

import math

from psdverify.explain.prose import Argument, argue, say
from psdverify.proof.derivation import Derivation
from psdverify.proof.samples.recorded_asymmetry import RecordedAsymmetry
from psdverify.proof.samples.recorded_form import RecordedForm
from psdverify.proof.samples.recorded_wave import RecordedWave
from psdverify.terms.checks import allowance

_TRUSTS = ["that the kernel gives the recorded values, with errors too small to explain the defect"]


@argue.register
def _form(rule: RecordedForm, step: Derivation) -> Argument:
    text = "In exact arithmetic, the coefficients $(@values)$ give it the form $@form$."
    sample, _ = step.subject
    return Argument(
        "a negative vector", say(text, values=rule.values, form=rule.form(sample)), _TRUSTS
    )


@argue.register
def _wave(rule: RecordedWave, step: Derivation) -> Argument:
    text = r"""Give the cell $(i_1, \ldots, i_d)$ the coefficient $f_1(i_1) \cdots f_d(i_d)$, where
        $d = @rank$ and the proof lists the integers $f$. The pairs of cells with the difference
        $\delta$ then weigh $A_1(\delta_1) \cdots A_d(\delta_d)$ together, where
        $A(s) = \sum_i f(i) f(i + s)$. Summed over the @count recorded values in exact arithmetic,
        the form is $@form$."""
    lattice, _ = step.subject
    with allowance(math.inf):  # The step has been checked within its limit.
        facts = {
            "rank": len(rule.factors),
            "count": len(lattice.values),
            "form": rule.form(lattice),
        }
    alone = f"that the kernel depends only on the {lattice.measure} of its inputs"
    far = "that it keeps one value beyond the differences that were recorded"
    return Argument("a wave on a lattice", say(text, **facts), [*_TRUSTS, alone, far])


@argue.register
def _asymmetry(rule: RecordedAsymmetry, step: Derivation) -> Argument:
    text = "It is not symmetric: two values that must agree differ by $@gap$."
    gap = rule.gap(step.subject[0])
    return Argument("values that are not symmetric", say(text, gap=gap), _TRUSTS)
