import json
import math
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial import ConvexHull

import psdverify as pv
from psdverify import profiles
from psdverify.theory.spectrahedron import BandBody
from tests.oracles.semidefinite import dense

INF = math.inf


@st.composite
def regions(draw):
    """Bounded regions and slices, some of them empty."""
    weight = st.sampled_from([1, 1, 2, 5, "1/3", 0.7])
    positions = draw(st.lists(weight, min_size=6, max_size=50) | st.sampled_from([None, [1] * 20]))
    order, count = draw(st.permutations(range(1, 6))), draw(st.integers(1, 3))
    held = draw(st.lists(st.fractions(-0.75, 0.75, max_denominator=20), max_size=2))
    return pv.region(positions, order[:count], dict(zip(order[3:], held, strict=False)), rays=24)


def status(region, point):
    return pv.verify(region.weights_at(point)).status


def mixture(vertices, rng):
    """A random point of the hull, exactly."""
    shares = rng.integers(0, 10, len(vertices)) ** 8 + np.eye(len(vertices), dtype=int)[0]
    exact = np.array([[Fraction(x) for x in vertex] for vertex in vertices.tolist()])
    return list(shares.astype(object) @ exact / int(shares.sum()))


@given(regions())
def test_points_inside_the_inner_polytope_are_psd(region):
    rng = np.random.default_rng(0)
    mixed = [mixture(region.inner, rng) for _ in range(3 * bool(len(region.inner)))]
    assert all(status(region, point) == "psd" for point in [*region.inner, *mixed])


@given(regions())
def test_points_outside_the_outer_polytope_are_not_psd(region):
    rng = np.random.default_rng(0)
    if region.is_empty:
        points = rng.uniform(-0.5, 0.5, (8, len(region.shifts)))
    elif len(region.shifts) == 1:
        points = np.nextafter(region.outer, [[-INF], [INF]])
    else:
        # Each face of the outer polytope is nearest to the region where its ray ended.
        faces = ConvexHull(region.outer).equations
        heights = region.inner @ faces[:, :-1].T + faces[:, -1]
        nearest = heights.argmax(axis=1)
        points = region.inner + (1e-14 - heights.max(axis=1))[:, None] * faces[nearest, :-1]
        points = [*points, *region.outer]
    assert all(status(region, point) == "not_psd" for point in points)


@given(regions())
def test_the_conditions_lie_inside_and_the_halfspaces_hold(region):
    for name, vertices in region.conditions.items():
        assert all(status(region, vertex) == "psd" for vertex in vertices[:12]), name
    assert (region.halfspaces[:, 0] + region.inner @ region.halfspaces[:, 1:].T >= 0).all()
    assert region.area_bounds[0] <= region.area <= region.area_bounds[1]


def test_a_cut_is_within_its_stated_error_of_exact_arithmetic():
    rng = np.random.default_rng(1)
    weights = pv.Weights([Fraction(int(n), 21) for n in rng.integers(21, 41, 300)])
    body, vector = BandBody(weights, [1, 3]), rng.uniform(0.5, 1, 300)
    exact = dict(enumerate(map(Fraction, vector)))
    base = pv.coefficient_matrix(weights).form(exact)
    for shift, unit, entry in zip([1, 3], body.units, body._cut(vector), strict=True):
        form = pv.coefficient_matrix(weights.with_shifts({shift: unit})).form(exact)
        assert abs(Fraction(entry) - (form / base - 1)) < body.cut_error


@pytest.mark.parametrize(
    ("positions", "shifts", "area"),
    [
        ([1, 1, 1], (1, 2), 8 / 3),  # 2w̄₁² − 1 ≤ w̄₂ ≤ 1
        (None, (1, 2), 4 / 9 + (math.pi / 2 + math.asin(1 / 3)) * math.sqrt(2) / 8 + 1 / 18),
        ([1] * 9, 3, math.sqrt(2)),
    ],
)
def test_known_areas(positions, shifts, area):
    region = pv.region(positions, shifts)
    assert region.area_bounds[0] <= area <= region.area_bounds[1] < region.area_bounds[0] + 1e-4
    assert region.area == pytest.approx(area, rel=1e-6)


@pytest.mark.parametrize("fixed", [None, {2: "0.3"}])
def test_the_boundary_is_where_the_least_eigenvalue_is_zero(fixed):
    positions = profiles.peak(80, 30, 6)
    region = pv.region(positions, (1, 3), fixed, rays=40)
    for vertex in region.inner:
        assert 0 < np.linalg.eigvalsh(dense(positions, region.weights_at(vertex).shifts))[0] < 1e-9
    x, y = region.inner.T
    assert (x @ np.roll(y, -1) - y @ np.roll(x, -1)) / 2 == pytest.approx(region.area_bounds[0])


def test_the_conditions_are_the_papers():
    positions = [1, 2, 4, 4, 5, 9]
    region = pv.region(positions, (1, 2))
    bounds = [pv.shift_bound(positions, shift) for shift in (1, 2)]
    areas = region.condition_areas
    assert areas["theorem2"] == pytest.approx(2 * bounds[0].value * bounds[1].value)
    assert areas["theorem2_corollary1"] == pytest.approx(
        2 * math.prod(b.corollary1 for b in bounds)
    )
    assert areas["corollary2"] == pytest.approx(0.5)
    for vertex in region.conditions["dominance"]:
        matrix = dense(positions, region.weights_at(vertex).shifts)
        assert (2 * matrix.diagonal() - abs(matrix).sum(axis=1)).min() == pytest.approx(0, abs=1e-9)
    assert "every_length" not in areas
    assert "corollary2" not in pv.region(positions[::-1], (1, 2)).conditions
    limit = pv.region([3] * 7, (1, 2)).condition_areas["every_length"]
    assert limit == pytest.approx(pv.region(None, (1, 2)).area, rel=1e-4)


def test_a_slice_need_not_hold_the_origin():
    region = pv.region([1, 1, 1], 2, {1: "0.9"})
    assert region.inner.ravel() == pytest.approx([2 * 0.81 - 1, 1])
    assert len(region.conditions["theorem2"]) == 0


@pytest.mark.parametrize(
    ("positions", "shifts", "fixed"),
    [
        ([1] * 60, (2, 3), {1: "0.9"}),
        ([1] * 3, 2, {1: "1.00001"}),
        ([1] * 60, 2, {1: "1e500"}),
        (None, (2, 3), {1: "0.9"}),
        ([1, 0, 1], 2, {1: "0.001"}),
        ([1, -1, 1], (1, 2), None),
        ([1, 1], 5, {1: 2}),
    ],
)
def test_empty_regions(positions, shifts, fixed):
    region = pv.region(positions, shifts, fixed)
    assert region.is_empty and len(region.inner) == region.area == 0
    assert "empty" in str(region)


def test_slices_that_only_touch_the_body():
    point = pv.region([1] * 4, (2, 3), {1: 1})
    assert point.inner.tolist() == [[1, 1]] and point.area < 1e-12
    assert pv.region([1] * 3, 1, {2: 1}).inner.tolist() == [[-1], [1]]
    barely_empty = pv.region([1] * 3, 2, {1: "1.00000000000000000001"})
    assert len(barely_empty.inner) == 0 and "no point of it is proved" in str(barely_empty)


def test_unbounded_and_flat_regions():
    strip = pv.region([1, 1], (1, 5))
    assert strip.outer == pytest.approx(np.array([[-1, -INF], [1, -INF], [1, INF], [-1, INF]]))
    assert (strip.area, strip.unbounded) == (INF, (5,))
    assert pv.region([0, 0, 0], (1, 2)).unbounded == (1, 2)
    line = pv.region([1, 0], (1, 2))
    assert (line.inner.tolist(), line.area) == ([[0, -INF], [0, INF]], 0)
    assert pv.region([1, 1, 0, 0], (1, 2)).outer.tolist() == [[0, 0]]
    assert json.loads(json.dumps(strip.to_json(), allow_nan=False))["area"] == "inf"


def test_axes_of_very_different_size():
    region = pv.region([1e-60, 1, 1e60], (1, 2))
    assert region.area == pytest.approx(8 / 3 * 1e90, rel=1e-6)


def test_the_table_for_jupyter():
    table = pv.region([1] * 60, (1, 3), {2: "1/8"})._repr_html_()
    assert all(text in table for text in ("<table", "Area", "2 = 1/8", "Corollary 2"))


@pytest.mark.parametrize(
    ("arguments", "complaint"),
    [
        ({"shifts": (1, 2, 3, 4)}, "one, two or three"),
        ({"shifts": (1, 1)}, "different shifts"),
        ({"shifts": {1: 0.5}}, "shifts to vary"),
        ({"shifts": (0, 1)}, "at least 1"),
        ({"fixed": {1: 0.1}}, "both vary and be fixed"),
        ({"rays": 3}, "rays must be at least 8"),
        ({"positions": np.ones(10**6), "shifts": (1, 100)}, "fewer rays"),
        ({"positions": ["1e900", 1, 1]}, "range of floats"),
    ],
)
def test_refusals_name_the_cause(arguments, complaint):
    with pytest.raises((ValueError, TypeError), match=complaint):
        pv.region(**{"positions": [1] * 9, **arguments})
