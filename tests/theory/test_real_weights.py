"""Weights that are algebraic numbers, and weights that repeat with a period."""

import math
from fractions import Fraction

import numpy as np
import pytest
import sympy as sp
from hypothesis import assume, given, settings
from hypothesis import strategies as st

import psdverify as pv
from psdverify import PeriodicWeights, Weights, profiles
from psdverify.terms.roots import rounded
from psdverify.theory.algebraic_numbers import as_real
from tests.oracles.semidefinite import dense
from tests.theory import strategies as some

ROOT2, ROOT3, TINY = sp.sqrt(2), sp.sqrt(3), sp.Rational(1, 10**40)


@pytest.fixture(scope="module")
def status(tmp_path_factory):
    """The status of weights, which their saved proof must confirm."""
    path = tmp_path_factory.mktemp("proofs") / "proof.json"

    def status(weights):
        verdict = pv.verify(weights)
        verdict.save(path)
        assert pv.replay(path).status == verdict.status
        return verdict.status

    return status


@pytest.mark.parametrize(
    "weights",
    [
        Weights([1] * 3, {1: 1 / ROOT2}),
        Weights([1] * 6, {2: -1 / ROOT2}),
        Weights([1] * 7, {1: 1 / (2 * sp.cos(sp.pi / 8))}),
        Weights([1, 2, 3, 4], {1: sp.sqrt(23 - sp.sqrt(313)) / 3}),
        Weights([ROOT2, ROOT3], {1: sp.root(sp.Rational(3, 2), 4)}),
        Weights([0, 1, 2, 1, 3], {1: [5, ROOT2, 0, ROOT3]}),
        Weights([1, 1], {1: (ROOT2 + ROOT3) * (ROOT3 - ROOT2)}),
        Weights(None, {1: 1 / ROOT2, 2: "1/4"}),
        Weights(None, {1000: 1 / ROOT2, 2000: "1/4"}),
        # (cos θ + 1/√2)⁴ over its mean, which has roots of order 4.
        Weights(None, {1: 10 * ROOT2 / 17, 2: "8/17", 3: 2 * ROOT2 / 17, 4: "1/34"}),
        PeriodicWeights([2, 2, 1], {3: "1/2"}),
        PeriodicWeights([1, 2], {1: ROOT2 / 3}),
        PeriodicWeights([1], {1: [1, 0]}),
    ],
    ids=str,
)
def test_on_the_boundary_and_just_beside_it(status, weights):
    statuses = [status(weights.scaled(factor)) for factor in (1 - TINY, 1, 1 + TINY)]
    assert statuses == ["psd", "psd", "not_psd"]
    assert pv.margin(weights).lower <= 1 <= pv.margin(weights).upper


@settings(max_examples=30)
@given(st.none() | some.positions(7, least=1), some.shifts(3))
def test_an_exact_margin_is_the_last_admissible_factor(status, positions, shifts):
    weights = Weights(positions, shifts)
    assume((exact := pv.margin(weights).exact) != sp.oo)
    assert status(weights.scaled(exact)) == "psd"
    assert status(weights.scaled(exact + TINY)) == "not_psd"


def test_a_singular_matrix_need_not_be_psd(status):
    # The second eigenvalue crosses 0 here, and the first is already negative.
    assert status(Weights([1] * 4, {1: (1 + sp.sqrt(5)) / 2})) == "not_psd"
    assert status(Weights([1] * 5, {1: [1 / ROOT2, 1 / ROOT2, TINY, 0]})) == "not_psd"


@given(st.lists(st.integers(0, 7), min_size=2, max_size=8), some.shifts(3))
def test_square_roots_agree_with_the_eigenvalues(status, squares, shifts):
    weights = Weights(list(map(sp.sqrt, squares)), shifts).scaled(1 / ROOT3)
    matrix = dense(np.sqrt(squares), {s: float(w) for s, w in weights.shifts.items()})
    least = np.linalg.eigvalsh(matrix)[0]
    assume(abs(least) > 1e-9)
    assert status(weights) == ("psd" if least > 0 else "not_psd")


def test_many_different_roots_need_no_common_field():
    positions = [sp.sqrt(i) for i in range(1, 61)]
    assert pv.verify(Weights(positions, {1: 1 / sp.sqrt(5)})).status == "psd"


@pytest.mark.parametrize(
    "weights",
    [
        Weights([1] * 4, {1: 1 / ROOT2}),
        Weights(None, {2: 1 / ROOT3}),
        PeriodicWeights([2, 1], {1: 1}),
    ],
    ids=str,
)
def test_a_witness_is_negative_under_the_kernel(weights):
    witness = pv.verify(weights).witness
    fixed = weights.at_length(len(witness.inputs[0]))
    kernel = pv.kernels.Shifted(None, fixed.positions, fixed.shifts, allow_indefinite=True)
    terms = list(zip(witness.inputs, witness.coefficients, strict=True))
    form = sum(c * d * kernel.pair(x, y) for x, c in terms for y, d in terms)
    assert float(form) == pytest.approx(float(witness.value))
    assert form < 0


@pytest.mark.parametrize(
    "number",
    [-ROOT2, 3 - 2 * ROOT2, sp.cos(sp.pi / 7), sp.cbrt(2) + ROOT2, sp.sqrt(2 + TINY) - ROOT2],
)
@pytest.mark.parametrize("bits", [0, 5, 200])
def test_rounding_keeps_its_bound(number, bits):
    near = sp.Rational(rounded(as_real(number), bits))
    assert abs(sp.N(number, 150) - near) <= abs(near) / 2**bits


@pytest.mark.parametrize(
    ("weight", "message"),
    [(sp.pi / 4, "algebraic"), (sp.Symbol("t"), "substitute"), (sp.root(2, 999), "limit")],
)
def test_other_expressions_are_refused(weight, message):
    with pytest.raises((TypeError, ValueError), match=message):
        pv.verify(Weights([1, 1], {1: weight}))


@settings(max_examples=30)
@given(some.positions(4), some.shifts(5))
def test_periodic_weights_are_the_limit_of_long_strings(status, pattern, shifts):
    weights = PeriodicWeights(pattern, shifts)
    margin, long = pv.margin(weights), pv.margin(weights.at_length(6000))
    assert margin.lower <= long.upper
    assert margin.value == pytest.approx(long.value, rel=1e-4)
    if 0 < margin.upper < math.inf:
        assert margin.lower <= float(margin.exact) <= margin.upper
        assert status(weights.scaled(Fraction(margin.lower))) == "psd"
        assert status(weights.scaled(margin.upper * 1.001)) == "not_psd"
    else:
        assert status(weights) == ("psd" if margin.upper else "not_psd")


def test_periodic_weights_at_one_length():
    weights = PeriodicWeights([2, 2, 1], {1: ["1/2", 0], 9: 1})
    assert weights.at_length(4) == Weights(profiles.periodic(4, 2, 2, 1), {1: ["1/2", 0, "1/2"]})
    assert [pv.verify(weights, length=n).status for n in (9, 30)] == ["psd", "not_psd"]
    assert pv.verify(PeriodicWeights([1, -1])).status == "not_psd"


@pytest.mark.parametrize("arguments", [(None,), ([],), ([1] * 25,), ([1], [1]), ([1], {0: 1})])
def test_wrong_periodic_weights_are_refused(arguments):
    with pytest.raises((TypeError, ValueError)):
        PeriodicWeights(*arguments)


def test_the_command_checks_periodic_weights_at_every_length(run):
    code, out, _ = run("check", "--positions", "periodic:2,2,1", "--shift", "1=2/5")
    assert (code, "every length" in out) == (0, True)
    assert run("check", "--positions", "periodic:2,2,1", "--shift", "1=1/2")[0] == 1
    assert "0.474137" in run("bound", "--positions", "periodic:2,2,1")[1]


@pytest.mark.parametrize(
    ("weight", "code"),
    [
        ("1/sqrt(2)", 0),
        ("[sqrt(3)/2,1/2]", 0),
        ("[sqrt(3)/2,1/sqrt(3)]", 1),
        ("1/(2*cos(pi/5))+1/9", 1),
        ("(9)**9**9", 2),
        ("sqrt(-1)", 2),
        ("cos(1)", 2),
    ],
)
def test_the_command_reads_irrational_weights(run, weight, code):
    assert run("check", "--length", 3, "--shift", f"1={weight}")[0] == code
