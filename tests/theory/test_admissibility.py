import math
import pickle
from fractions import Fraction
from functools import partial
from itertools import pairwise

import mpmath
import numpy as np
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

import psdverify as pv
from psdverify import datasets, profiles
from tests.oracles.weights import dense, equation5, form, is_psd
from tests.proof.documents import replayed
from tests.theory import strategies as some


def assert_right(positions, shifts):
    verdict = pv.verify(pv.Weights(positions, shifts))
    assert verdict.status == ("psd" if is_psd(dense(positions, shifts)) else "not_psd")
    for one in (verdict, replayed(verdict)):
        if one.status == "not_psd":
            kernel = partial(equation5, positions=positions, shifts=shifts)
            assert form(one.witness, kernel) == one.witness.value < 0
            assert set("".join(one.witness.inputs)) <= set("ACGT")


@pytest.mark.parametrize("case", some.cases("verdict"), ids=lambda case: case["note"])
def test_recorded_case(case):
    verdict = replayed(pv.verify(pv.Weights(case["w"], case["shift_weights"])))
    assert verdict.status == ("psd" if case["psd"] else "not_psd")


@settings(max_examples=200)
@given(some.positions(least=-1), some.shifts())
def test_small_weights_agree_with_the_characteristic_polynomial(positions, shifts):
    assert_right(positions, shifts)


@given(st.lists(some.wide_floats, min_size=1, max_size=6), some.shifts(weights=some.wide_floats))
def test_weights_of_any_magnitude(positions, shifts):
    assert_right(positions, shifts)


@settings(max_examples=150)
@given(
    st.lists(st.floats(0.1, 10), min_size=5, max_size=12),
    some.shifts(weights=st.floats(0.1, 1) | st.floats(-1, -0.1)),
    st.integers(-4, 4) | st.integers(-3000, 3000),
)
def test_within_ulps_of_the_boundary(positions, shifts, ulps):
    factor = pv.margin(pv.Weights(positions, shifts)).value * (1 + ulps * 2.0**-52)
    assert_right(positions, {s: weight * factor for s, weight in shifts.items()})


@given(some.positions(least=1), some.shifts(), st.data())
def test_a_psd_verdict_gives_psd_gram_matrices_on_real_strings(positions, shifts, data):
    weights = pv.Weights(positions, pv.OfMargin(shifts, 1))
    assert pv.verify(weights).status == "psd"
    rows = st.lists(st.integers(-3, 3), min_size=2, max_size=2)
    features = {letter: np.array(data.draw(rows)) for letter in "ACGTNDRS"}
    start = data.draw(st.integers(0, 3000))
    strings = [s[25 : 25 + len(positions)] for s in datasets.load_splice().sequences[start:][:10]]

    def k(a, b):
        return int(features[a] @ features[b])

    assert is_psd(
        [[equation5(x, y, positions, weights.shifts, k) for y in strings] for x in strings]
    )


@given(some.positions(max_size=4), some.shifts())
def test_lemma1_both_ways_on_all_strings_over_two_letters(positions, shifts):
    strings = [f"{n:0{len(positions)}b}" for n in range(2 ** len(positions))]
    gram = [
        [equation5(x, y, positions, shifts, lambda a, b: 1 if a == b else -1) for y in strings]
        for x in strings
    ]
    assert is_psd(gram) == (pv.verify(pv.Weights(positions, shifts)).status == "psd")


@pytest.mark.parametrize(("sign", "status"), [(-1, "psd"), (1, "not_psd")])
@pytest.mark.parametrize("digits", [30, 300])
def test_long_weights_far_closer_to_the_boundary_than_floats_reach(sign, status, digits):
    with mpmath.workdps(digits + 30):
        bound = Fraction(str(1 / (2 * mpmath.cos(mpmath.pi / 1001))))
    weights = pv.Weights([1] * 2000, {2: bound + Fraction(sign, 10**digits)})
    assert replayed(pv.verify(weights)).status == status


def test_a_long_singular_matrix():
    positions = [Fraction(3 + i % 3, 3) for i in range(400)]
    pivot = positions[0]
    for before, weight in pairwise(positions):
        pivot = weight - before**2 / 16 / pivot
    last = positions[-1] ** 2 / 16 / pivot
    singular = pv.verify(pv.Weights([*positions, last], {1: "1/4"}))
    assert replayed(singular).status == "psd"
    assert singular.certificate["premises"][0]["kind"] == "matrices.Elimination"
    below = pv.verify(pv.Weights([*positions, last - Fraction(1, 10**200)], {1: "1/4"}))
    assert replayed(below).status == "not_psd"


def test_a_refusal_says_where_and_gives_a_short_witness(tmp_path):
    verdict = pv.verify(pv.Weights([1] * 40 + [0] * 20, {1: "0.1"}))
    assert "the weight drops to 0 at position 41" in verdict.reason
    verdict.witness.to_fasta(tmp_path / "witness.fasta")
    assert pv.io.read_fasta(tmp_path / "witness.fasta").sequences == verdict.witness.inputs
    assert len(verdict.witness.inputs) == 3


def test_extreme_weights_print():
    verdict = pv.verify(pv.Weights(["1e4000", "1e-4000"], {1: "1e4000"}))
    assert "e-8000" in repr(verdict.margin)
    assert "coefficients=[" in str(verdict.witness)
    assert "1.00000001 of shift 1" in pv.verify(pv.Weights([1, 1], {1: "1.00000001"})).reason


@pytest.mark.parametrize("weight", ["1/2", 1])
def test_a_verdict_crosses_processes(weight):
    verdict = pv.verify(pv.Weights([1] * 5, {1: weight}))
    copy = pickle.loads(pickle.dumps(verdict))
    assert (str(copy), copy.witness) == (str(verdict), verdict.witness)
    replayed(copy)


def test_a_verdict_is_not_a_boolean():
    with pytest.raises(TypeError, match="three values"):
        bool(pv.verify(pv.Weights([1])))


def test_a_verdict_does_not_follow_later_changes_to_the_array():
    positions = np.ones(5)
    verdict = pv.verify(pv.Weights(positions, {1: 0.5}))
    positions[:] = -1
    assert replayed(verdict).status == "psd"


@pytest.mark.parametrize("profile", [profiles.raetsch, profiles.shogun, profiles.linear])
@pytest.mark.parametrize("count", [1, 2, 3, 10, 40])
def test_published_shift_weights_hold_at_every_length(profile, count):
    assert replayed(pv.verify(pv.Weights(None, profile(count)))).status == "psd"


@pytest.mark.parametrize(("sign", "status"), [(-1, "psd"), (1, "not_psd")])
def test_every_length_beside_a_double_root(sign, status):
    weights = pv.Weights(None, profiles.linear(6)).scaled(1 + Fraction(sign, 10**30))
    assert replayed(pv.verify(weights)).status == status


@settings(max_examples=100)
@given(some.shifts(max_shift=6))
def test_every_length_agrees_with_the_sampled_symbol(shifts):
    angles = np.linspace(0, math.pi, 5001)
    least = (1 + 2 * sum(float(w) * np.cos(s * angles) for s, w in shifts.items())).min()
    verdict = pv.verify(pv.Weights(None, shifts))
    replayed(verdict)
    assume(abs(least) > 0.02)
    assert verdict.status == ("psd" if least > 0 else "not_psd")
    if least < 0:
        ones = [1] * len(verdict.witness.inputs[0])
        assert form(verdict.witness, partial(equation5, positions=ones, shifts=shifts)) < 0


def test_small_weights_on_long_shifts_need_no_factorisation():
    verdict = pv.verify(pv.Weights(np.ones(20_000), {1: "1/4", 19_000: "-1/4"}))
    assert str(replayed(verdict)).startswith("PSD")
    assert verdict.margin is None


def test_a_band_past_the_limit_is_refused():
    with pytest.raises(ValueError, match="past the limits"):
        pv.verify(pv.Weights(np.ones(10**6), {1: 0.4, 5000: 0.4}))
