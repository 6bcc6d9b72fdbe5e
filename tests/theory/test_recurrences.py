from fractions import Fraction

import pytest
import sympy as sp
from hypothesis import given
from hypothesis import strategies as st

import psdverify as pv
from psdverify.theory import recurrences
from psdverify.theory.recurrences import term, w, wbar
from tests.oracles.weights import dense, is_psd
from tests.proof.documents import replayed
from tests.theory import strategies as some


def test_the_derived_recurrences_are_the_papers():
    tail = (w(1) * wbar) ** 2 * term("gamma", 2)
    assert sp.expand(recurrences.recurrence("gamma").rhs - w(0) * term("gamma", 1) + tail) == 0
    assert (
        sp.expand(recurrences.recurrence("beta").rhs - wbar * w(0) * term("gamma", 1) + tail) == 0
    )


def test_the_induction_step():
    step = recurrences.induction_step()
    assert step["identity"] == 0
    assert step["inequality"].is_nonnegative
    assert step["gap"].is_positive


@pytest.mark.parametrize(("a", "b"), [(1, 1), (2, 2), (1, 4), (3, 3)])
def test_symbolic_values_are_determinants(a, b):
    weights = pv.Weights.symbolic(length=10, shift=3)
    rows = list(range(a - 1, 10, 3))[:b]
    block = pv.coefficient_matrix(weights).to_sympy().extract(rows, rows)
    assert sp.expand(pv.gamma(weights, a, b) - block.det()) == 0
    block[-1, -1] *= weights.shifts[3]
    assert sp.expand(pv.beta(weights, a, b) - block.det()) == 0


def test_gamma_does_not_underflow():
    value = pv.gamma(pv.Weights(["1/200"] * 200, {1: "1/4"}), a=1, b=200)
    assert isinstance(value, Fraction)
    assert value > 0 == float(value)


@pytest.mark.parametrize(("a", "b"), [(0, 1), (4, 1), (1, 4), (1, -1)])
def test_indices_outside_the_chains_are_refused(a, b):
    with pytest.raises(ValueError, match=r"must|past the length"):
        pv.gamma(pv.Weights([1] * 9, {3: 1}), a, b)


@given(some.positions(max_size=6, least=-1), st.integers(1, 3), some.fractions(-2, 2, 2))
def test_theorem1_follows_the_signs_of_the_minors(positions, shift, weight):
    matrix = sp.Matrix(dense(positions, {shift: weight}))
    chains = [list(range(i % shift, i + 1, shift)) for i in range(len(positions))]
    least = min(matrix.extract(rows, rows).det() for rows in chains)
    verdict = pv.theorem1(pv.Weights(positions, {shift: weight}))
    assert verdict.status == ("psd" if least > 0 else "not_psd" if least < 0 else "undecided")


@given(some.positions(least=-1), some.shifts(weights=some.fractions(-1, 1, 16)))
def test_sufficient_conditions_prove_or_abstain(positions, shifts):
    weights = pv.Weights(positions, shifts)
    verdicts = [pv.theorem2(weights), pv.theorem2(weights, "corollary1"), pv.corollary2(weights)]
    verdicts += [pv.corollary1(weights)] if len(shifts) == 1 else []
    for verdict in verdicts:
        if verdict.status == "psd":
            assert is_psd(dense(positions, shifts))
            replayed(verdict)
        else:
            assert verdict.status == "undecided"
            assert "not psd" not in str(verdict).lower()


def test_each_condition_holds_up_to_its_edge():
    assert pv.corollary1(pv.Weights([3, 1], {1: "-1/4"})).status == "psd"
    assert pv.corollary1(pv.Weights([3, 1], {1: "0.26"})).status == "undecided"
    assert pv.theorem2(pv.Weights([1, 1], {1: 1})).status == "psd"
    assert pv.theorem2(pv.Weights([1, 1], {1: "1.0000000000000001"})).status == "undecided"
    assert pv.theorem2(pv.Weights([3, 1], {1: "0.57"})).status == "psd"
    assert pv.corollary2(pv.Weights([1, 2, 2], {1: "1/4", 2: "-1/4"})).status == "psd"
    assert pv.corollary2(pv.Weights([2, 1, 2], {1: "1/4"})).status == "undecided"
