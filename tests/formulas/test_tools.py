"""Closed forms and limits, against quadrature and evaluation by mpmath."""

import mpmath
import pytest

from psdverify.proof.formulas.tools.balls import ball, precision
from psdverify.proof.formulas.tools.boxes import Box
from psdverify.proof.formulas.tools.memory import memory
from psdverify.proof.formulas.tools.series import LOG_H, H
from psdverify.proof.formulas.tools.setting import R, W
from psdverify.proof.formulas.tools.signs import by_expansion, near
from psdverify.proof.formulas.tools.transforms import density
from psdverify.terms.formulas.expr import ZERO, add, expr
from psdverify.terms.formulas.functions import read, replace
from tests.formulas.known import literal


def profile(formula):
    kernel = literal(formula)
    return lambda r: kernel(r, 0)


@pytest.mark.parametrize(
    ("formula", "dimension"),
    [
        ("(1 + r**2)*exp(-2*r)", 2),
        ("r*exp(-2*r)*(cos(r) + sin(r/2))", 2),
        ("r*exp(-2*r)*sin(r)", 3),
        ("(1 - r**4)*exp(-r**2/2)", 4),
        ("r**(3/4)*besselk(3/4, 3*r)", 2),
        ("(1 - r**2)/(2 + 3*r**2)**9", 3),
        ("(2 + r**2)**(-33/4)", 2),
        ("Piecewise(((1 - r)*cos(3*r), r < 1), (0, True))", 5),
        ("Piecewise((2 - r, r < 1), (exp(3 - 3*r), True))", 3),
    ],
)
def test_a_density_is_the_hankel_transform(formula, dimension):
    phi, order = profile(formula), dimension / 2 - 1
    cuts = [0, 1, 4, 20]
    integral = mpmath.quad(lambda r: phi(r) * r ** (order + 1) * mpmath.besselj(order, 2 * r), cuts)
    with memory(), precision():
        _, spectrum = density(read(formula), dimension, Box())
        found = float(ball(replace(spectrum, {W: expr(2)})))
    assert found == pytest.approx(float(integral / 2**order), rel=1e-7)


@pytest.mark.parametrize(
    "formula",
    [
        "r**2*besselk(2, r)",
        "besselk(0, 2*r)",
        "r*besselk(1/3, r)",
        "besselj(1/4, r)/besseli(1, r)",
        "acos(1 - r) + acos(r**2 - 1)",
        "log(r + r**(3/2))*atan(1/r)",
        "(exp(r) - 1 - r)/sin(r)**2 + erfc(r)",
        "tanh(1/r)*(1 + 1/r)**(1/3)",
    ],
)
def test_an_expansion_is_as_close_as_it_says(formula):
    def expansion(at):
        at.depth = 3
        return at.plain(at.of(near(read(formula), R, ZERO, 1)))

    with memory(), precision(1000), mpmath.workdps(300):
        series = by_expansion(Box(), expansion)
        total = add(*(coefficient * H**power for power, coefficient in series.terms.items()))
        h = ball(expr(10) ** -10)
        values = {"h_": h, LOG_H.text: h.log(), "euler_": type(h).const_euler()}
        error = mpmath.mpf(ball(total, values).mid().str(290, radius=False))
        error -= profile(formula)(mpmath.mpf(10) ** -10)
    assert series.terms
    assert abs(error) < 1e3 * 1e-10 ** float(series.order)
    assert series.order >= 1


def test_the_size_of_a_root_is_not_the_root():
    assert read("Abs(sqrt(x))**2") == read("Abs(x)")
