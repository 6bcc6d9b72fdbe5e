import math
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import psdverify as pv
from psdverify import profiles
from tests.oracles import semidefinite

POSITIONS = st.lists(st.sampled_from([0, 1, 1, 1, 2, 7, "1/3", 0.01]), min_size=1, max_size=60)
SHIFTS = st.dictionaries(
    st.integers(1, 7), st.fractions(-2, 2, max_denominator=50), min_size=1, max_size=4
)


def distance(one, other):
    return math.dist(one.shifts.values(), other.shifts.values())


def added(before, after):
    return float(sum(after.positions) - sum(before.positions))


def random_weights(seed, length, shifts):
    rng = np.random.default_rng(seed)
    positions = np.ones(length) if seed % 2 else rng.uniform(0.2, 2, length)
    return pv.Weights(positions, {s: rng.uniform(-0.4, 1) for s in shifts})


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize(
    ("length", "shifts"), [(8, range(1, 8)), (70, (1, 2, 3, 5)), (90, (2, 4, 6))]
)
def test_the_distance_is_that_of_an_sdp_solver(seed, length, shifts):
    weights = random_weights(seed, length, shifts)
    repaired = pv.repair(weights)
    least = semidefinite.least_distance(weights.positions, weights.shifts)
    assert -1e-7 < distance(weights, repaired) - least < 1e-6
    assert repaired.positions == weights.positions
    assert pv.verify(repaired).status == "psd"


@pytest.mark.parametrize("shifts", [{1: 1, 2: 1, 5: -0.3}, {2: 0.7, 4: 0}, profiles.linear(6)])
def test_the_distance_at_every_length_is_that_of_an_sdp_solver(shifts):
    weights = pv.Weights(None, shifts).scaled(2)
    repaired = pv.repair(weights)
    least = semidefinite.least_distance_at_every_length(weights.shifts)
    assert -1e-7 < distance(weights, repaired) - least < 1e-6
    assert repaired.length is None and pv.verify(repaired).status == "psd"


@pytest.mark.parametrize(
    ("positions", "shifts"),
    [
        ([0, 0, 1, 1, 1, 1, 0, 0, 0, 0], {1: 0.25, 2: 0.125}),
        ([1, 0.1, 2, 0.1, 0.1, 3, 0.01, 1], {1: 0.4, 3: -0.2}),
        ([1] * 40 + [0.01] + [1] * 90 + [0] * 3, {1: 0.3}),
        ([1] * 8, {2: 0.8}),
    ],
)
def test_the_added_weight_is_that_of_an_sdp_solver(positions, shifts):
    weights = pv.Weights(positions, shifts)
    least = semidefinite.least_added_weight(positions, shifts)
    assert added(weights, pv.repair(weights, "positions")) == pytest.approx(least, 2e-6, 1e-6)


@given(st.none() | POSITIONS, SHIFTS, st.sampled_from(["nearest", "scale", "positions"]))
def test_every_repair_verifies_and_is_final(positions, shifts, method):
    weights = pv.Weights(positions, shifts)
    method = "nearest" if positions is None and method == "positions" else method
    repaired = pv.repair(weights, method)
    assert pv.verify(repaired).status == "psd"
    assert pv.repair(repaired, method) is repaired
    if method == "positions":
        assert repaired.shifts == weights.shifts
        assert all(a <= b for a, b in zip(weights.positions, repaired.positions, strict=True))
    else:
        assert repaired.positions == weights.positions
        assert repaired.shifts.keys() == weights.shifts.keys()


@given(POSITIONS, SHIFTS)
def test_the_nearest_point_is_no_further_than_the_rescaled_one(positions, shifts):
    weights = pv.Weights(positions, shifts)
    rescaled = distance(weights, pv.repair(weights, "scale"))
    assert distance(weights, pv.repair(weights)) <= rescaled + 1e-6


def test_answers_are_short_and_reach_an_exact_boundary():
    assert pv.repair(pv.Weights([1, 1], {1: -3})).shifts == {1: -1}
    assert pv.repair(pv.Weights(None, {4: 2})).shifts == {4: Fraction(1, 2)}
    assert pv.repair(pv.Weights(None, {4: 2}), "scale").shifts == {4: Fraction(1, 2)}
    repaired = pv.repair(pv.Weights([1] * 60, profiles.raetsch(10)).scaled(4))
    assert all(10**8 % weight.denominator == 0 for weight in repaired.shifts.values())


def test_rescaling_keeps_the_proportions():
    weights = pv.Weights([1] * 60, profiles.raetsch(10)).scaled(4)
    repaired = pv.repair(weights, "scale")
    (factor,) = {repaired.shifts[s] / weight for s, weight in weights.shifts.items()}
    assert factor == pytest.approx(pv.margin(weights).value, abs=1e-6)


@pytest.mark.parametrize("tolerance", [1e-2, 1e-9])
def test_the_tolerance_is_kept(tolerance):
    repaired = pv.repair(pv.Weights([1] * 100, {1: 1}), tolerance=tolerance)
    assert 0 <= 0.5 / math.cos(math.pi / 101) - repaired.shifts[1] <= tolerance


def test_only_the_shifts_that_a_zero_forbids_are_dropped():
    repaired = pv.repair(pv.Weights([1, 0, 1, 0, 1], {1: 0.3, 2: 0.3, 9: 50}))
    assert repaired.shifts == {1: 0, 2: Fraction(0.3), 9: 50}


def test_a_long_hard_window_gets_a_tail_and_nothing_else():
    weights = pv.Weights([0] * 50 + [1] * 3000 + [0] * 2000, {1: "1/4"})
    repaired = pv.repair(weights, "positions")
    assert repaired.positions[:3050] == weights.positions[:3050]
    assert repaired.positions[-1] == Fraction(1, 10**9)
    short = semidefinite.least_added_weight([1] * 20 + [0] * 25, {1: 0.25})
    assert added(weights, repaired) == pytest.approx(short, abs=3e-6)


@pytest.mark.parametrize(
    ("positions", "weight", "bound"),
    [
        (["1e900", "1e-900"], 1, "1e-900"),
        (["1e-900", "1e900"], "1e1000", "1e900"),
        ([1, 1], "1e2000", 1),
        ([1, 1], "1.000000000000000000001", 1),
    ],
)
@pytest.mark.parametrize("method", ["nearest", "scale"])
def test_any_magnitude(positions, weight, bound, method):
    repaired = pv.repair(pv.Weights(positions, {1: weight}), method)
    assert 1 - 1e-5 < repaired.shifts[1] / Fraction(bound) <= 1


def test_several_shifts_at_extreme_magnitudes():
    tiny = pv.repair(pv.Weights(["1e900", 1, "1e-900"], {1: 1, 2: 0})).shifts
    assert float(tiny[1] * 10**450) == pytest.approx(1, abs=1e-4)
    far = pv.repair(pv.Weights([1, 1, 1], {1: "1e2000", 2: "-1e2000"})).shifts
    assert float(far[1] - far[2]) == pytest.approx(9 / 8, abs=2e-6)  # On w̄₂ = 2w̄₁² − 1.


def test_a_negative_position_weight_can_only_be_raised():
    weights = pv.Weights([1, -1, 1], {2: "1/2"})
    with pytest.raises(ValueError, match=r'position 2 is negative.*"positions"'):
        pv.repair(weights)
    assert pv.repair(weights, "positions").positions == (1, 0, 1)


@pytest.mark.parametrize(
    ("weights", "options", "complaint"),
    [
        ({1: 2}, {}, "expected Weights"),
        (pv.Weights([1, 1], {1: 2}), {"method": "rescale"}, "method must be"),
        (pv.Weights([1, 1], {1: 2}), {"tolerance": 0}, "tolerance must"),
        (pv.Weights(None, {1: 2}), {"method": "positions"}, "no positions to raise"),
        (pv.Weights([1] * 5000, {1: 2}), {"method": "positions"}, "1500 positions"),
        (pv.Weights([1] * 500, {1: 2}), {"method": "positions"}, "would have to grow"),
        (pv.Weights([1] * 300, dict.fromkeys(range(1, 250), 1)), {}, "200 shifts"),
    ],
)
def test_refusals_name_the_cause(weights, options, complaint):
    with pytest.raises((ValueError, TypeError), match=complaint):
        pv.repair(weights, **options)


@pytest.mark.parametrize("unit", [Fraction(10**400), Fraction(1, 10**400)])
def test_positions_beyond_the_range_of_floats(unit):
    raised = pv.repair(pv.Weights([unit, unit], {1: 2}), "positions").positions
    assert [float(weight / unit) for weight in raised] == pytest.approx([1, 4], rel=1e-5)
