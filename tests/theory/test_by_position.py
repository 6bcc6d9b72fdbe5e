"""Shift weights with a weight for each position."""

import pickle
from fractions import Fraction

import numpy as np
import pytest
import sympy as sp

import psdverify as pv
from psdverify import Weights, profiles


def test_a_list_is_read_exactly():
    weights = Weights([1] * 4, {1: ["1/3", 0, 0.5], 2: "1/8", 3: [0]})
    assert weights.shifts == {1: (Fraction(1, 3), 0, Fraction(1, 2)), 2: Fraction(1, 8), 3: (0,)}
    assert list(weights.active_shifts) == [1, 2]
    assert weights.by_position
    assert not weights.is_symbolic
    assert weights.scaled(3).shifts[1] == (1, 0, Fraction(3, 2))
    assert Weights([1, 1], {1: [sp.Symbol("t")]}).is_symbolic


@pytest.mark.parametrize("weight", ["1/4", "-1/4", "1/3", 0])
@pytest.mark.parametrize("reach", [[1, 0, 2, 0], [0, 0, 0, 1]])
def test_equal_weights_are_equal_however_they_are_given(weight, reach):
    typed = Weights([1] * 4, {1: [weight if greatest else 0 for greatest in reach[:-1]]})
    for other in (
        Weights(None, profiles.limited({1: weight}, reach)),
        Weights(None, typed.shifts),
        pickle.loads(pickle.dumps(typed)),
    ):
        assert other == typed
        assert hash(other) == hash(typed)
        assert np.ldexp(*other.shifts[1].split).tolist() == list(map(float, typed.shifts[1]))


@pytest.mark.parametrize(
    ("shifts", "message"),
    [
        ({1: [1] * 4}, "shift 1 has 4 weights, but at length 4 it needs 3"),
        ({5: [1]}, "needs 0"),
        ({1: []}, "list of shift 1 is empty"),
        ({2: [1, "x"]}, "shift 2 at position 2"),
        ({1: np.ones((3, 1))}, "one-dimensional"),
    ],
)
def test_a_wrong_list_is_refused(shifts, message):
    with pytest.raises(ValueError, match=message):
        Weights([1] * 4, shifts)


def test_a_list_cannot_pass_for_one_weight():
    weights = Weights([1] * 3, {1: [1, 2]})
    with pytest.raises(TypeError, match="one weight for each shift"):
        2 * weights.shifts[1]
    with pytest.raises(ValueError, match="shift 1 has a weight for each position"):
        pv.gamma(weights, 1, 2)


def test_limited_keeps_the_shifts_within_reach():
    half, quarter = Fraction(1, 2), Fraction(1, 4)
    expected = {1: (half, 0, half), 2: (quarter, 0), 3: (0,)}
    assert profiles.limited(profiles.shogun(9), [2, 0, 1, 5]) == expected


@pytest.mark.parametrize("reach", [3, "12", [], [1, -1], [1.5, 1], [[1]], [1, None], [np.nan]])
def test_a_wrong_reach_is_refused(reach):
    with pytest.raises((TypeError, ValueError), match="reach"):
        profiles.limited(profiles.shogun(2), reach)
