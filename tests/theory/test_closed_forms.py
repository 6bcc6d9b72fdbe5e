"""Exact margins, the geometric family, and regions as inequalities."""

import math
from fractions import Fraction
from itertools import product

import pytest
import sympy as sp
from hypothesis import given, settings
from hypothesis import strategies as st

import psdverify as pv
from psdverify import Weights, profiles
from psdverify.theory.families import geometric_bound

positions = st.lists(st.integers(0, 9), min_size=1, max_size=9)
shift_weights = st.fractions(-2, 2, max_denominator=6)
shifts = st.dictionaries(st.integers(1, 4), shift_weights, min_size=1, max_size=3)
u, v = sp.symbols("wbar_1 wbar_2", real=True)


def assert_in_bracket(exact, margin):
    if margin.upper == math.inf:
        assert exact == sp.oo
    else:
        value = sp.N(exact, 30)
        assert sp.Rational(margin.lower) <= value <= sp.Rational(margin.upper)


def holds(condition, axes, point):
    symbols = [sp.Symbol(f"wbar_{shift}", real=True) for shift in axes]
    return bool(condition.xreplace(dict(zip(symbols, map(sp.Rational, point), strict=True))))


@pytest.mark.parametrize(
    ("given_positions", "shift", "expected"),
    [
        ([1, 2, 3, 4], 1, "sqrt(23 - sqrt(313))/3"),
        ([1] * 3, 1, "sqrt(2)/2"),
        ([1] * 119, 2, "1/(2*cos(pi/61))"),
        ([1] * 10**6, 1, "1/(2*cos(pi/1000001))"),
        ([4**i for i in range(6)], 1, "1/cos(pi/7)"),
        ([0, 0, 1, 1], 1, "1"),
        (None, 3, "1/2"),
        ([1, 0], 1, "0"),
        ([1], 1, "oo"),
    ],
)
def test_short_forms(given_positions, shift, expected):
    assert str(pv.shift_bound(given_positions, shift).exact) == expected


@settings(max_examples=60)
@given(st.none() | positions, shifts)
def test_an_exact_margin_lies_in_its_bracket(listed, given_shifts):
    margin = pv.margin(Weights(listed, given_shifts))
    assert_in_bracket(margin.exact, margin)


def test_the_root_is_that_of_sympys_own_determinant():
    weights, t = Weights([3, 1, 4, 1, 5, 9, 2], {1: "1/2", 2: "-1/3"}), sp.Symbol("t")
    determinant = pv.coefficient_matrix(weights.scaled(t)).to_sympy().det()
    least = min(root for root in sp.real_roots(determinant) if root > 0)
    assert sp.minimal_polynomial(pv.margin(weights).exact, t) == sp.minimal_polynomial(least, t)
    assert abs(sp.N(pv.margin(weights).exact - least, 40, chop=True)) < 1e-35


def test_roots_closer_than_the_bracket_are_told_apart():
    tiny = Fraction(1, 10**30)
    assert pv.shift_bound([1, 1, 4, (2 - tiny) ** 2], 2).exact == 2 - tiny
    # Both ends of [−1, 1] nearly tie, and either may be the one that binds.
    for sign in (1, -1):
        exact = pv.margin(Weights(None, {1: sign * tiny, 2: "-1/2"})).exact
        assert exact == 1 / (1 + 2 * tiny)


def test_too_large_a_polynomial_is_refused():
    with pytest.raises(ValueError, match="lower"):
        _ = pv.shift_bound(range(1, 10**4)).exact


def test_the_family_in_symbols():
    family = geometric_bound()
    r, s, length = family.ratio, family.shift, family.length
    assert family.exact == r ** (s / 2) / (2 * sp.cos(sp.pi / (sp.ceiling(length / s) + 1)))
    assert (family.corollary1, family.every_length) == (r**s / (1 + r**s), r ** (s / 2) / 2)


@settings(max_examples=40)
@given(st.fractions("1/5", 5, max_denominator=5), st.integers(1, 5), st.integers(1, 30))
def test_the_family_agrees_with_the_proved_bound(ratio, shift, length):
    bound = pv.shift_bound([ratio**i for i in range(length)], shift)
    family = geometric_bound(ratio, shift, length)
    assert_in_bracket(family.exact, bound)
    assert family.corollary1 == bound.corollary1
    if shift < length:
        general = geometric_bound()
        values = {general.ratio: ratio, general.shift: shift, general.length: length}
        assert_in_bracket(general.exact.subs(values), bound)


@pytest.mark.parametrize("arguments", [(0,), (-1,), ("r",), (1, 0), (1, 1, 1.5)])
def test_a_wrong_family_is_refused(arguments):
    with pytest.raises((TypeError, ValueError)):
        geometric_bound(*arguments)


@settings(max_examples=60)
@given(positions, shifts, st.integers(1, 3))
def test_inequalities_agree_with_verify(listed, point, varied):
    axes = list(point)[:varied]
    fixed = {shift: weight / 4 for shift, weight in point.items() if shift not in axes}
    region = pv.region(listed, axes, fixed, rays=8)
    condition = region.inequalities()
    for scale in (0, Fraction(1, 8), Fraction(1, 4), Fraction(1, 2), 1, 5):
        values = [point[shift] * scale for shift in axes]
        is_psd = pv.verify(region.weights_at(values)).status == "psd"
        assert holds(condition, axes, values) == is_psd


@pytest.mark.parametrize("axes", [(1, 2), (1, 3), (2, 3), (4, 2), (3, 4), (2, 5)])
def test_inequalities_at_every_length_agree_with_verify(axes):
    condition = pv.region(None, axes, rays=8).inequalities()
    for direction in product((-5, -2, 0, 1, 4), (-3, -1, 0, 1, 3)):
        if any(direction):
            margin = pv.margin(Weights(None, dict(zip(axes, direction, strict=True))))
            edge = Fraction(margin.value).limit_denominator(10**6)
            for factor in map(Fraction, ("0", "0.3", "0.9999", "1", "1.0001", "1.5", "4")):
                point = [weight * edge * factor for weight in direction]
                status = pv.verify(Weights(None, dict(zip(axes, point, strict=True)))).status
                assert holds(condition, axes, point) == (status == "psd")


def test_a_slice_at_every_length():
    condition = pv.region(None, 1, {2: "1/3"}).inequalities()
    assert condition.as_set() == sp.Interval(-sp.Rational(2, 3), sp.Rational(2, 3))


def test_the_boundary_is_in_factors():
    ellipse = 4 * v - 8 * v**2 - u**2
    assert set(pv.region(None).boundary().args) == {1 + 2 * u + 2 * v, 1 - 2 * u + 2 * v, ellipse}
    boundary = pv.region([1] * 5).boundary()
    determinant = pv.coefficient_matrix(Weights([1] * 5, {1: u, 2: v})).to_sympy().det()
    assert len(boundary.args) == 2
    assert sp.expand(boundary - determinant) == 0


@pytest.mark.parametrize("arguments", [([1] * 60, (1, 2)), (None, (1, 2, 3)), (None, (1, 11))])
def test_inequalities_past_the_limits_are_refused(arguments):
    with pytest.raises(ValueError, match="limited"):
        pv.region(*arguments, rays=8).inequalities()


def test_latex():
    assert sp.latex(pv.shift_bound([1] * 3)) == r"b^{(1)} = \frac{\sqrt{2}}{2}"
    assert sp.latex(pv.margin(Weights(None, profiles.raetsch(2)))) == r"\frac{96}{41}"
    assert sp.latex(geometric_bound(1, 1)).startswith(r"b^{(1)} = \frac{1}{2 \cos")
    assert r"\bar{w}_{1} \leq \frac{1}{2}" in sp.latex(pv.region(None, 1))
    assert r"\frac{1}{4} & 2" in sp.latex(pv.coefficient_matrix(Weights([1, 2], {1: "1/4"})))


def test_the_command_gives_the_exact_bound(run):
    assert "sqrt(23 - sqrt(313))/3" in run("bound", "--positions", "1,2,3,4", "--exact")[1]
