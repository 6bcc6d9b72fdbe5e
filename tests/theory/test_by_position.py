"""Shift weights with a weight for each position."""

import json
import math
import pickle
from fractions import Fraction
from itertools import product

import numpy as np
import pytest
import sympy as sp
from hypothesis import given, settings
from hypothesis import strategies as st

import psdverify as pv
from psdverify import Weights, profiles
from psdverify.cli.weight_options import weights_from_options
from psdverify.paper.audit import shogun_kernel
from tests.oracles.weights import is_psd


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


def entries(weights):
    """C from its definition."""
    size, positions = weights.length, weights.positions
    matrix = [[positions[i] * (i == j) for j in range(size)] for i in range(size)]
    for s, weight in weights.shifts.items():
        for i in range(size - s):
            factor = weight[i] if isinstance(weight, tuple) else weight
            matrix[i][i + s] = matrix[i + s][i] = factor * positions[i]
    return matrix


@st.composite
def varying(draw, least=0):
    positions = draw(st.lists(st.integers(least, 5), min_size=3, max_size=9))
    weight = st.sampled_from([Fraction(n, 6) for n in (-3, -1, 0, 0, 1, 2, 3, 4)])
    shifts = {}
    for s in draw(st.lists(st.integers(1, len(positions) - 1), min_size=1, max_size=3)):
        row = st.lists(weight, min_size=len(positions) - s, max_size=len(positions) - s)
        shifts[s] = draw(row | weight if shifts else row)
    return Weights(positions, shifts)


@given(varying())
def test_verdict_and_margin_agree_with_the_matrix(weights):
    assert (pv.verify(weights).status == "psd") == is_psd(entries(weights))
    margin = pv.margin(weights)
    if 0 < margin.upper < math.inf:
        assert is_psd(entries(weights.scaled(margin.lower)))
        assert not is_psd(entries(weights.scaled(margin.upper)))
        assert margin.lower <= float(margin.exact) <= margin.upper


@pytest.mark.parametrize("tiny", [0, 1e-320, Fraction(1, 10**400)])
@pytest.mark.parametrize("spoiler", [2, Fraction(7, 3), 1e300])
def test_long_lists_are_read_at_the_right_position(tiny, spoiler):
    length = 100_002
    row = [tiny, 0.25] * (length // 2 - 1)
    assert pv.verify(Weights(None, {2: row, 4: "1/8"})).status == "psd"
    assert pv.margin(Weights(None, {2: row})).value == pytest.approx(2)
    row[70_000] = spoiler
    verdict = pv.verify(Weights(None, {2: row, 4: "1/8"}))
    assert (verdict.status, verdict.details) == ("not_psd", {"position": 70_003})


@settings(max_examples=25)
@given(varying(), st.sampled_from(["nearest", "scale", "positions"]))
def test_a_repair_is_psd_and_keeps_the_zeros_of_a_list(weights, method):
    repaired = pv.repair(weights, method)
    assert is_psd(entries(repaired))
    for shift, row in weights.shifts.items():
        if isinstance(row, tuple):
            assert all(old or not new for old, new in zip(row, repaired.shifts[shift], strict=True))
    assert repaired.shifts == weights.shifts or repaired.positions == weights.positions


@settings(max_examples=12)
@given(varying(least=1))
def test_the_nearest_point_is_that_of_an_sdp_solver(weights):
    cp = pytest.importorskip("cvxpy")
    weights = weights.scaled(2)
    goal = np.array(weights.shift_values(), dtype=float)
    point, base = cp.Variable(len(goal)), np.diag(weights.float_positions())
    matrix, constraints = base, []
    for place, unit in enumerate(np.eye(len(goal), dtype=int).tolist()):
        values = iter(unit)
        alone = weights.map_shifts(lambda _, values=values: next(values))
        matrix = matrix + point[place] * (np.array(entries(alone), dtype=float) - base)
        if not goal[place] and isinstance(alone.shifts[min(alone.active_shifts)], tuple):
            constraints.append(point[place] == 0)
    least = cp.Problem(cp.Minimize(cp.norm(point - goal)), [matrix >> 0, *constraints])
    found = np.array(pv.repair(weights).shift_values(), dtype=float)
    assert np.linalg.norm(found - goal) == pytest.approx(least.solve(cp.CLARABEL), abs=2e-6)


def test_a_repair_leaves_distant_weights_exactly_as_they_were():
    row = [Fraction(1, 6)] * 99
    row[50] = 2
    repaired = pv.repair(Weights(None, {1: row})).shifts[1]
    assert repaired[:30] == tuple(row[:30])
    assert 0.9 < repaired[50] < 1


@pytest.mark.parametrize("name", ["w.toml", "w.json"])
@pytest.mark.parametrize("positions", [None, [1, 2, "1/3", 4]])
def test_files_hold_lists(tmp_path, name, positions):
    weights = Weights(positions, {1: ["1/3", 0, 0.1], 2: "1/8"})
    pv.io.write_weights(weights, tmp_path / name)
    assert pv.io.read_weights(tmp_path / name) == weights


def test_a_reach_in_a_file_and_on_the_command_line(tmp_path, run):
    (tmp_path / "w.toml").write_text("reach = [2, 0, 1, 1]\n[shifts]\n1 = 0.5\n2 = 0.25\n")
    expected = Weights(None, {1: ["1/2", 0, "1/2"], 2: ["1/4", 0]})
    assert pv.io.read_weights(tmp_path / "w.toml") == expected
    assert weights_from_options(shifts=["shogun:2", "reach:2,0,1,1"]) == expected
    assert weights_from_options(None, 4, "1,1,1,1", ["1=[1/2,0,1/2]", "2=[1/4, 0]"]) == expected
    code, out, _ = run("repair", "--shift", "1=[2,0]")
    assert (code, "Shift 1 at position 1: 2 -> 1\n" in out) == (0, True)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("check --shift 1=0,5", "finite number"),
        ("check --length 5 --shift 1=[1,1]", "at length 5 it needs 4"),
        ("check --length 5 --shift 1=1 --shift reach:1,1", "lists 2 positions, but there are 5"),
        ("check --shift 1=1 --shift reach:1,x", "each reach"),
        ("check --shift reach:1,1", "needs the shift weights"),
        ("region --shift 1=[1,1]", "a weight for each position"),
        ("region --shift 1=[1,1] --shifts 2", "a weight for each position"),
    ],
)
def test_the_command_line_refuses(run, arguments, message):
    code, _, error = run(*arguments.split())
    assert (code, message in error) == (2, True)


def test_the_papers_conditions_and_regions_refuse_lists():
    weights = Weights([1] * 4, {1: [0, 1, 0]})
    refusing = (pv.theorem1, pv.theorem2, pv.corollary1, pv.corollary2)
    for refuse in (*refusing, pv.region([1] * 4, 1).weights_at):
        with pytest.raises(ValueError, match="a weight for each position"):
            refuse(weights)


def test_shoguns_shift_vector(real_data):
    for case in json.loads((real_data / "shogun_shifts.json").read_text()):
        strings, degree, length = case["inputs"], case["degree"], len(case["inputs"][0])
        reach = np.broadcast_to(case["reach"], length).tolist()
        positions = case["positions"] or [1] * length
        if not case["positions"]:
            shifts = profiles.limited(profiles.shogun(max(reach)), reach)
            kernel = pv.kernels.WeightedDegree(degree, shifts=shifts, allow_indefinite=True)
            np.testing.assert_allclose(kernel(strings), case["gram"], rtol=1e-12)
        by_formula = np.zeros((2, 2))
        for n, (a, b) in product(range(1, degree + 1), product(range(2), repeat=2)):
            count, beta = length - n + 1, 2 * (degree - n + 1) / (degree * (degree + 1))
            x, y = ([text[i : i + n] for i in range(count)] for text in (strings[a], strings[b]))
            by_formula[a, b] += beta * shogun_kernel(x, y, positions[:count], reach[:count])
        np.testing.assert_allclose(by_formula, np.array(case["gram"])[:2, :2], rtol=1e-12)
