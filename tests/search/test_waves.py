"""Lattices and waves, and the domains on which the search finds the kernel's scale."""

import math
import pickle
from fractions import Fraction
from itertools import product

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.spatial import KDTree
from scipy.spatial.distance import cdist

import psdverify as pv
from psdverify import domains
from psdverify.proof.samples.recorded_wave import RecordedWave
from psdverify.terms.samples import Lattice
from tests.cases.zoo import dot
from tests.search.radial_zoo import (
    FORMULAS,
    MODELS,
    OUT_OF_REACH,
    UNSEEN,
    ball_overlap,
    radial,
    spherical,
    tapered,
)

CASES = FORMULAS | MODELS | UNSEEN
VALID = [name for name, case in CASES.items() if case.psd]
INVALID = [name for name, case in CASES.items() if not case.psd and name not in OUT_OF_REACH]


@pytest.mark.parametrize("name", INVALID)
def test_an_invalid_model_is_refuted(name):
    assert pv.falsify(CASES[name].k, CASES[name].domain, seconds=None).status == "not_psd"


@pytest.mark.parametrize("name", VALID)
def test_a_valid_model_passes(name):
    verdict = pv.falsify(CASES[name].k, CASES[name].domain, budget=40_000, seconds=None)
    assert verdict.details["finding"] in ("nothing", "numerically_unstable")


@settings(max_examples=40, deadline=None, derandomize=True, database=None)
@given(
    st.lists(st.lists(st.integers(-5, 5), min_size=1, max_size=4), min_size=1, max_size=3),
    st.booleans(),
    st.data(),
)
def test_the_checker_sums_over_all_pairs_of_cells(factors, by_distance, data):
    sides = tuple(map(len, factors))
    keys = st.tuples(*[st.integers(0, 5)] * (1 if by_distance else len(sides)))
    values, far = data.draw(st.dictionaries(keys, st.integers(-9, 9))), Fraction(2, 3)

    def term(x, y):
        gap = tuple(abs(a - b) for a, b in zip(x, y, strict=True))
        weight = math.prod(f[a] * f[b] for f, a, b in zip(factors, x, y, strict=True))
        return weight * values.get((sum(g * g for g in gap),) if by_distance else gap, far)

    cells = list(product(*map(range, sides)))
    lattice = Lattice(sides, by_distance, tuple(values.items()), far)
    form = RecordedWave(tuple(map(tuple, factors))).form(lattice)
    assert form == sum(term(x, y) for x in cells for y in cells)


def askey(gaps):
    return np.maximum(0, 1 - np.linalg.norm(gaps, axis=-1)) ** 1.3


def skewed(gaps):
    """It depends on differences, and on no distance."""
    return askey(gaps) * np.exp(-np.abs(gaps @ [0.05, 0.02]))


@pytest.mark.parametrize(
    ("profile", "options"),
    [(askey, {}), (skewed, {}), (lambda gaps: 7 - askey(gaps), {"negative_type": True})],
)
def test_a_wave_is_a_witness_on_real_points(profile, options, tmp_path):
    def kernel(X, Y):
        return profile(X[:, None] - Y)

    domain = domains.vectors(2, [0, 5], [9, 15])
    verdict = pv.falsify(kernel, domain, seconds=None, **options)
    assert "lattice" in verdict.details
    assert "300 random pairs" in verdict.covers
    witness = pickle.loads(pickle.dumps(verdict)).witness
    assert len(witness.inputs) < 30_000
    points, c = list(witness.inputs), np.array(witness.coefficients)
    assert all(point in domain for point in points)
    assert abs(c.sum()) < 1e-9

    # Beyond a distance of 1 the kernels are constant, which adds nothing since c sums to zero.
    points, far = np.array(points), profile(np.array([9.0, 9.0]))
    i, j = KDTree(points).query_pairs(1, output_type="ndarray").T
    form = 2 * c[i] * c[j] @ (profile(points[i] - points[j]) - far)
    form += c @ c * (profile(np.zeros(2)) - far)
    assert (-form if options else form) == pytest.approx(witness.value, rel=1e-6)

    printed = []
    exec(verdict.details["snippet"], {"kernel": kernel, "print": printed.append})
    assert printed[0] == pytest.approx(witness.value, rel=1e-4)
    verdict.save(tmp_path / "wave.json")
    assert pv.replay(tmp_path / "wave.json").status == "not_psd"


def patched(x, y):
    """Valid, and the same as a radial kernel except in thin slices of the space."""
    heights = (1 + 0.5 * (point[0] % 1 < 0.004) for point in (x, y))
    return math.prod(heights) * radial(ball_overlap(2))(x, y)


def boxed(x, y):
    """Valid, and the same as a radial kernel except across the walls of large cells."""
    return radial(ball_overlap(2))(x, y) * (x[0] // 40 == y[0] // 40)


@pytest.mark.parametrize("seed", [1, 2, 3])  # With these, the first look takes it for radial.
@pytest.mark.parametrize("kernel", [patched, boxed])
def test_a_kernel_that_is_only_nearly_radial_is_not_accused(kernel, seed):
    verdict = pv.falsify(kernel, domains.space(2), seed=seed, budget=100_000, seconds=None)
    assert verdict.details["samples"]["lattices and waves"]
    assert verdict.status == "undecided"


@pytest.mark.parametrize("across", [(1, 0), (0, 1), (1, 1), (1, -2)])
@pytest.mark.parametrize("width", [1e-9, 0.01, 1])
def test_a_part_that_ignores_one_direction_is_not_accused(across, width):
    def zonal(X, Y):
        ridge = np.exp(-((((X[:, None] - Y) @ across) / width) ** 2))
        return np.exp(-(cdist(X, Y) ** 2)) + 0.1 * ridge

    assert pv.falsify(zonal, domains.space(2), seconds=None).status == "undecided"


def test_every_dimension_names_one_that_fails():
    verdict = pv.falsify(radial(tapered(1, 1), 1e5), domains.space(None), seconds=None)
    assert "on space(2)" in verdict.covers
    assert len(verdict.witness.inputs[0]) == 2


@pytest.mark.parametrize("length", [1e-14, 1e-10, 1e9, 1e14])
def test_the_unit_of_length_does_not_matter(length):
    options = {"budget": 30_000, "seconds": None}
    assert pv.falsify(radial(spherical, length), domains.space(3), **options).status == "undecided"
    assert pv.falsify(radial(spherical, length), domains.space(4), **options).status == "not_psd"


@pytest.mark.parametrize("reach", [30, 300])
def test_a_long_range_part_does_not_hide_a_short_one(reach):
    def nested(X, Y):
        r = cdist(X, Y)
        return np.exp(-((r / reach) ** 2)) + 0.01 * np.maximum(0, 1 - r) ** 2 * (1 + r / 2)

    assert pv.falsify(nested, domains.space(3), seconds=None).status == "undecided"
    assert pv.falsify(nested, domains.space(4), seconds=None).status == "not_psd"


def test_many_settings_in_every_dimension_leave_room_for_waves():
    def model(length, sill, mean):
        return lambda x, y: sill * radial(spherical, length)(x, y) + mean

    params = {"length": (1e-3, 1e3), "sill": (0.1, 10), "mean": (0, 1)}
    assert pv.falsify(model, domains.space(None), params=params, seconds=None).status == "not_psd"


def test_a_variogram_has_a_scale_too():
    def variogram(x, y):
        return 1 - radial(spherical, 500)(x, y)

    options = {"negative_type": True, "budget": 100_000, "seconds": None}
    assert pv.falsify(variogram, domains.space(3), **options).status == "undecided"
    assert pv.falsify(variogram, domains.space(4), **options).status == "not_psd"


@pytest.mark.parametrize(("low", "high"), [("-oo", -2), ("1/3", "oo"), ("1/3", "2/3"), (1e9, "oo")])
def test_the_kernel_sees_only_numbers_of_the_interval(low, high):
    interval, seen = domains.interval(low, high), []

    def kernel(x, y):
        seen.extend([x, y])
        return math.exp(-abs(x - y))

    assert pv.falsify(kernel, interval, budget=20_000, seconds=None).status == "undecided"
    assert set(map(type, seen)) == {float}
    assert interval.low <= min(seen) and max(seen) <= interval.high


def test_a_whole_space_is_searched_short_of_overflow():
    verdict = pv.falsify(lambda x, y: math.exp(x @ y), domains.space(4), budget=20_000)
    assert verdict.details["finding"] == "nothing"


@pytest.mark.parametrize("dim", [2, 3, 7])
def test_an_arccosine_needs_no_clipping_on_the_sphere(dim):
    def kernel(x, y):
        return 1 - math.acos(dot(x, y)) / math.pi

    finding = pv.falsify(kernel, domains.sphere(dim), budget=30_000).details["finding"]
    assert finding in ("nothing", "numerically_unstable")
