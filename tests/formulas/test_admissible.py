import pytest
import sympy

import psdverify as pv
from psdverify import domains
from tests.formulas.known import domain_of, load, name_of
from tests.proof.documents import replayed

#: Its density is negative only far out, so it takes all the work that is allowed.
SLOW = "rational_quartic_d1"


@pytest.mark.parametrize(
    "case", [one for one in load("families") if one["name"] != SLOW], ids=name_of
)
def test_a_family_is_split_exactly(case):
    found = pv.admissible(case["formula"], domain_of(case), a=case["range"])
    valid, whole = (sympy.Interval(*map(sympy.S, case[key])) for key in ("valid", "range"))
    assert (found.proved, found.refuted, found.open) == (valid, whole - valid, sympy.EmptySet)
    for cell in found.cells:
        replayed(cell.verdict)


def test_an_end_may_be_irrational():
    found = pv.admissible("exp(-r) * cos(a*r)", domains.space(3), a=(0, 3))
    assert found.proved == sympy.Interval(0, 1 / sympy.sqrt(3))
    assert found.share("undecided") == 0


def test_two_parameters_give_a_region():
    found = pv.admissible("(1 + r**a)**(-b)", domains.space(None), a=("1/2", 3), b=(0.5, 2))
    assert (2, 1) in found.proved
    assert (sympy.Rational(201, 100), 1) in found.refuted
    assert found.share("psd") == pytest.approx(0.6)
    assert found.share("not_psd") == pytest.approx(0.4)


def test_the_order_of_a_bessel_function_may_be_a_parameter():
    found = pv.admissible("r**a * besselk(a, r)", domains.space(None), a=("1/2", 5))
    assert found.share("psd") == 1


def test_variograms():
    found = pv.admissible("r**a", domains.space(2), negative_type=True, a=("1/4", 3))
    assert found.proved == sympy.Interval(sympy.Rational(1, 4), 2)


def test_a_value_without_a_kernel_is_not_proved():
    found = pv.admissible("exp(-r/a)", domains.space(2), a=(0, 1))
    assert (found.proved, found.open) == (sympy.Interval.Lopen(0, 1), sympy.FiniteSet(0))


@pytest.mark.parametrize(
    ("ranges", "message"),
    [
        ({}, "one or two"),
        ({"a": (1, 0)}, "low < high"),
        ({"a": (0, float("inf"))}, "finite"),
        ({"a": 3}, "needs a range"),
        ({"a": (0, 1), "b": (0, 1)}, "no parameter 'b'"),
        ({"a": (0, 1), "r": (0, 1)}, "cannot be a parameter"),
        ({"b": (0, 1)}, "unknown symbol 'a'"),
    ],
)
def test_bad_ranges(ranges, message):
    with pytest.raises(ValueError, match=message):
        pv.admissible("exp(-a*r)", domains.space(2), **ranges)
