"""Limits and undefined values, where the form of an expression hides what it is."""

import math

import pytest
from flint import arb

import psdverify as pv
from psdverify import domains
from psdverify.formulas.values import evaluator
from psdverify.proof.formulas.anchor import Anchor
from psdverify.proof.formulas.tools.balls import ball
from psdverify.proof.formulas.tools.boxes import Box
from psdverify.proof.formulas.tools.memory import memory
from psdverify.proof.formulas.tools.setting import R, setting
from psdverify.proof.formulas.tools.signs import limit
from psdverify.terms.checks import ProofError, allowance
from psdverify.terms.formulas import Formula, Line, Range, Space
from psdverify.terms.formulas.expr import HALF, NAN, ONE
from psdverify.terms.formulas.functions import read

#: Each is PSD and tends to 1 on the diagonal, but not if one of its variables moves alone.
TIED = ["sin(r)/sqrt(xx + yy - 2*t)", "(1 - exp(-r**2))/((x1 - y1)**2 + (x2 - y2)**2)"]


@pytest.mark.parametrize("formula", TIED)
def test_variables_that_are_tied_do_not_refute_a_valid_kernel(formula):
    assert pv.verify(formula, domains.space(2)).status != "not_psd"


@pytest.mark.parametrize(
    "formula", [*TIED, "sinc(x2 - y2)*exp(-r)", "sinc(r)*t/5", "sinc(sqrt(xx + yy - 2*t))"]
)
def test_a_limit_moves_a_point(formula):
    assert evaluator(formula, domains.space(2))([1, 2], [1, 2]) == pytest.approx(1)


def test_either_point_may_move():
    kernel = evaluator("sinc(sqrt(xx))*sinc(sqrt(yy))", domains.space(None))
    assert kernel([0, 0], [3, 4]) == kernel([3, 4], [0, 0]) == pytest.approx(math.sin(5) / 5)


def test_the_diagonal_is_right_or_unknown():
    with allowance(), memory():
        at = setting(Formula("(xx + yy - 2*t)/r**2"), Space(2))
        assert at.diagonal(at.kernel) in (ONE, NAN)
        assert at.diagonal(1 / at.kernel) in (ONE, NAN)
        assert not at.equals(at.read("Piecewise((0, Eq(r, 0)), (1, True))"))
        assert at.diagonal(at.read("sinc(r)*t")) == at.read("xx")


@pytest.mark.parametrize(("shape", "value"), [("a/(a + b)", HALF), ("a/b", ONE)])
def test_one_rate_that_is_written_in_two_ways(shape, value):
    with allowance(), memory():
        a, b = read("1 + exp(r/(1 + sqrt(2)))"), read("1 + exp((sqrt(2) - 1)*r)")
        assert limit(read(shape, a=a, b=b), R, None, -1, Box()) in (value, NAN)


@pytest.mark.parametrize(
    "formula",
    [
        "sqrt(x)**2 * sqrt(y)**2",
        "(x**3)**(2/3) * (y**3)**(2/3)",
        "exp(log(x) + log(y))",
        "cos(acos(2*x*y))",
    ],
)
def test_a_part_without_a_real_value_is_refused_though_it_cancels(formula):
    with pytest.raises(ValueError, match="no finite, real value"):
        pv.verify(formula, domains.interval(-1, 1))


def test_a_branch_needs_a_value_only_where_it_is_taken():
    assert pv.verify("(1 - r)**1.5 if r < 1 else 0", domains.space(2)).status == "psd"


def test_a_limit_that_only_the_search_passes_is_not_blamed_on_the_formula():
    assert pv.verify("0**r", domains.space(2)).status != "not_psd"


@pytest.mark.parametrize(
    "formula", ["sign((-1)**(1 if r > 1 else 0))", "exp(-r)*sign(cos(pi*sign(r))**sign(r))"]
)
def test_an_exponent_may_be_odd_without_being_a_number(formula):
    assert pv.verify(formula, domains.space(1)).status == "not_psd"


def test_the_ball_of_such_a_power_holds_its_negative_values():
    with allowance():
        assert ball(read("x**y"), {"x": arb(-1, 1.5), "y": arb(3)}).contains(-8)


def test_an_anchor_at_an_end_is_approached_from_inside():
    step = "(pi/2 + atan(1/(1 - {0})) + atan(1 - {0}))"  # It is pi below 1, and 0 above.
    term = Formula(f"-{step.format('x')}*{step.format('y')}")
    with allowance(), pytest.raises(ProofError, match="constant"):
        Anchor("sin(1)**2 + cos(1)**2").check(term, Line(Range("0", "1", True, False)), "psd")
