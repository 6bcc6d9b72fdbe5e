import math
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

import psdverify as pv
from psdverify import profiles
from tests.oracles.weights import dense, is_psd
from tests.theory import strategies as some


@pytest.mark.parametrize("case", some.cases("bound"), ids=lambda case: case["note"])
def test_recorded_bound(case):
    bound = pv.shift_bound(case["w"], case["s"])
    if case["b"] == "inf":
        assert bound.value == bound.lower == bound.upper == bound.corollary1 == math.inf
    else:
        assert bound.lower <= Fraction(case["b"]) <= bound.upper
        assert bound.upper - bound.lower <= 1e-12 * bound.lower
        assert bound.corollary1 == Fraction(case["corollary1"])


@given(st.lists(st.floats(0.01, 100) | some.wide_floats, min_size=4, max_size=8), st.integers(1, 3))
def test_the_bracket_is_proved_and_corollary1_lies_below(positions, shift):
    bound = pv.shift_bound(positions, shift)
    assert is_psd(dense(positions, {shift: bound.lower}))
    assert not is_psd(dense(positions, {shift: bound.upper}))
    assert bound.upper - bound.lower <= bound.lower / 10**12
    exact = list(map(Fraction, positions))
    assert bound.corollary1 == min(b / (a + b) for a, b in zip(exact, exact[shift:], strict=False))
    assert is_psd(dense(positions, {shift: bound.corollary1}))


@given(some.positions(), some.shifts())
def test_the_margin_brackets_the_boundary(positions, shifts):
    weights = pv.Weights(positions, shifts)
    margin = pv.margin(weights)
    inside = 10**6 if margin.lower == math.inf else margin.lower
    assert is_psd(dense(positions, weights.scaled(inside).shifts))
    assume(margin.upper < math.inf)
    assert not is_psd(dense(positions, weights.scaled(margin.upper or "1e-50").shifts))
    assert margin.upper - margin.lower <= 1e-12 * margin.upper


@pytest.mark.parametrize(("length", "shift"), [(200_000, 1), (150_001, 7), (30_000, 1), (999, 4)])
def test_flat_weights_have_the_closed_form(length, shift):
    bound = pv.shift_bound(np.ones(length), shift)
    assert bound.lower < 0.5 / math.cos(math.pi / (math.ceil(length / shift) + 1)) < bound.upper
    assert bound.upper - bound.lower < 1e-12 * bound.lower


def test_a_bound_beyond_floats_is_a_fraction():
    bound = pv.shift_bound(["1e-400", "1e400"])
    assert bound.lower <= 10**400 <= bound.upper
    assert "1e+400" in str(bound)


def test_the_margin_at_every_length_is_the_limit_of_long_ones():
    weights = pv.Weights(None, profiles.raetsch(10))
    limit, long = pv.margin(weights), pv.margin(weights.at_length(4000))
    assert limit.upper < long.lower < limit.lower * (1 + 1e-4)
    assert pv.verify(weights.scaled(limit.lower)).status == "psd"
    assert pv.verify(weights.scaled(limit.upper)).status == "not_psd"


@given(st.none() | some.positions(), some.shifts(), some.fractions(0, 1))
def test_every_fraction_of_the_margin_is_psd(positions, shifts, fraction):
    assume(pv.margin(pv.Weights(positions, shifts)).upper > 0)
    weights = pv.Weights(positions, pv.OfMargin(shifts, fraction))
    assert pv.verify(weights).status == "psd"
    if weights.active_shifts and pv.margin(weights).value < math.inf:
        assert pv.margin(weights).value == pytest.approx(1 / fraction, rel=1e-8)


def test_a_margin_of_one_is_not_rounded_below_one():
    assert "Margin: 1 to within rounding" in str(pv.verify(pv.Weights([1, 1], {1: 1})))


def test_no_margin_with_a_negative_position_or_past_one():
    with pytest.raises(ValueError, match="position 2 is negative"):
        pv.shift_bound([1, -1])
    with pytest.raises(ValueError, match=r"\[0, 1\]"):
        pv.Weights([1, 1], pv.OfMargin({1: 1}, 1.5))


def test_a_fraction_of_a_zero_margin_is_refused():
    with pytest.raises(ValueError, match="position 3 has weight 0, and shift 1"):
        pv.Weights([1, 1, 0, 1], pv.OfMargin({1: 1, 2: 1}, 0.5))
    assert pv.Weights([1, 1, 0, 1], pv.OfMargin({1: 1}, 0)).shifts == {1: 0}
