"""A slip in a tactic cannot become a verdict, and a verdict quotes the kernel's own margin."""

import math
from fractions import Fraction

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import psdverify as pv
from psdverify import kernels
from psdverify.proof.closure.inner_product import InnerProduct
from psdverify.terms.base import Inputs, Term
from psdverify.terms.closure import Constant
from psdverify.theory.prover import attempt, decide, tactic, verify_term
from tests.theory import strategies as some


class WrongRule(Term):
    pass


class WrongQuestion(Term):
    pass


tactic.register(WrongRule, lambda term, domain: attempt(InnerProduct(), term, domain, "psd"))
tactic.register(WrongQuestion, lambda term, domain: decide(Constant(1), Inputs()))


def test_a_rule_that_does_not_apply_proves_nothing():
    assert verify_term(WrongRule()).status == "undecided"


def test_an_answer_to_another_question_is_not_passed_on():
    with pytest.raises(AssertionError, match="another question"):
        verify_term(WrongQuestion())


def test_the_margin_is_that_of_the_positions_in_use():
    kernel = kernels.WeightedDegree(8, betas=[0] * 7 + [1], shifts={1: "0.6"})
    assert pv.verify(kernel, length=10, alphabet="dna").margin.value == pytest.approx(
        0.5**0.5 / 0.6
    )


@settings(max_examples=120)
@given(
    st.sampled_from([kernels.WeightedDegree, kernels.ShiftedSubsequence]),
    st.lists(st.integers(0, 3), min_size=1, max_size=3),
    st.lists(st.integers(0, 4), min_size=2, max_size=5),
    some.shifts(),
    st.sampled_from(["A", "AC", "ACGT"]),
    st.sampled_from(["equal", "left"]),
)
def test_the_margin_agrees_with_the_verdicts_on_scaled_weights(
    kind, betas, positions, shifts, alphabet, align
):
    def verdict(factor):
        scaled = {shift: weight * Fraction(factor) for shift, weight in shifts.items()}
        options = {"align": "left"} if align == "left" else {}
        kernel = kind(len(betas), betas=betas, positions=positions, shifts=scaled, **options)
        return pv.verify(kernel, length=len(positions), alphabet=alphabet)

    if (margin := verdict(1).margin) is not None:
        assert verdict(min(margin.lower, 99)).status == "psd"
        if margin.upper < math.inf:
            assert verdict(margin.upper * 1.001 + 0.001).status == "not_psd"
