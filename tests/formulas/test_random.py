"""Random formulas, against values that SymPy and mpmath compute from the same text."""

import math
import os
from fractions import Fraction

import mpmath
import numpy as np
import pytest
import sympy
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

import psdverify as pv
from psdverify import domains
from psdverify.formulas.refuting import LAST, REFUTING
from psdverify.formulas.search import attempt, prove, refute
from psdverify.proof.formulas.tools.boxes import Box, Sign, Span
from psdverify.proof.formulas.tools.memory import memory
from psdverify.proof.formulas.tools.setting import X
from psdverify.proof.formulas.tools.signs import is_defined, sign
from psdverify.terms.base import Claim
from psdverify.terms.formulas import Formula, Space, Sphere
from psdverify.terms.formulas.expr import expr
from psdverify.terms.formulas.functions import read
from tests.formulas.known import form, literal

EXAMPLES = int(os.environ.get("PSDVERIFY_EXAMPLES", "25"))
quick = settings(
    max_examples=EXAMPLES, deadline=None, derandomize=True, suppress_health_check=list(HealthCheck)
)

NUMBERS = st.sampled_from(["1/4", "1/3", "1/2", "1", "3/2", "2", "3"])


def filled(templates, *parts):
    return st.builds(str.format, st.sampled_from(templates), *parts)


def built(leaves, templates):
    return st.recursive(
        filled(leaves, NUMBERS, NUMBERS),
        lambda part: filled(templates, part, part, NUMBERS),
        max_leaves=3,
    )


CLOSED = ["({0}) + {2}*({1})", "({0})*({1})", "exp({0})", "({0})**2 + {2}"]
OPEN = [*CLOSED, "({0}) - ({1})/9", "({0}) - {2}*({1})", "Max({0}, {1})", "({0}) - {2}"]
#: Each is PSD in three dimensions.
IN_SPACE = [
    "exp(-{0}*r)",
    "exp(-{0}*r**2)",
    "(1 + r**(3/2))**(-{0})",
    "Max(0, 1 - {0}*r)**(2 + {1})",
    "Max(0, 1 - {0}*r)**4*(1 + 4*{0}*r)",
    "(1 + {0}*r)*exp(-{0}*r)",
    "sin({0}*r)/r",
    "r**({0})*besselk({0}, {1}*r)",
    "Piecewise((1 - 3*r/2 + r**3/2, r < 1), (0, True))",
    "Piecewise(({0}, Eq(r, 0)), (0, True))",
]
ANY_RADIAL = [
    *IN_SPACE,
    "exp(-r**({0}))",
    "exp(-{1}*r)*cos({0}*r)",
    "(1 - {0}*r**2)*exp(-{1}*r**2)",
    "Max(0, 1 - r**({1}))**({0})",
    "Piecewise((1 - {0}*r, r < {1}), (0, True))",
    "Piecewise((2 - r, r <= 1), (exp({0} - {0}*r), True))",
]
#: Each is PSD on the sphere of three dimensions.
ON_SPHERE = [
    "t",
    "t**2 - 1/3",
    "exp(-{0}*acos(t))",
    "2 - sqrt(2 - 2*t)",
    "Max(0, {0} - acos(t))**2",
]
ANY_DOT = [*ON_SPHERE, "t**3 - {0}*t", "{0} - acos(t)", "Max(t, {0} - 1)", "exp(-{0}*acos(t)**2)"]
ON_INTERVAL = [
    "Min(x, y)**({0})",
    "(x*y)**2",
    "1/({0} + x + y)",
    "cos({0}*(x - y))",
    "2 - Max(x, y)",
]
ANY_PAIR = [*ON_INTERVAL, "{0} - Abs(x - y)**({1})", "x + y", "Min(x, y) - {0}*x*y", "x*y**({0})"]


def least_eigenvalue(formula, points):
    kernel = literal(formula)
    with mpmath.workdps(100):
        gram = np.array([[float(kernel(x, y)) for y in points] for x in points])
    assert np.allclose(gram, gram.T)
    return np.linalg.eigvalsh(gram)[0] / (np.abs(gram).max() + 1e-30)


def check_against(formula, domain, point_sets):
    verdict = pv.verify(formula, domain)
    if verdict.status == "psd":
        assert all(least_eigenvalue(formula, points) > -1e-9 for points in point_sets)
    elif verdict.witness and 0 < len(verdict.witness.coefficients) < 25:
        assert form(formula, verdict.witness) < 0


@quick
@given(built(ANY_RADIAL, OPEN), st.integers(1, 3))
def test_radial_verdicts_agree_with_gram_matrices(formula, dimension):
    cells = list(np.ndindex(*{1: (16,), 2: (4, 4), 3: (3, 3, 2)}[dimension]))
    grids = [[tuple(step * i for i in cell) for cell in cells] for step in (0.0625, 0.375, 0.75)]
    check_against(formula, domains.space(dimension), grids)


@quick
@given(built(ANY_DOT, OPEN))
def test_verdicts_on_a_circle_agree_with_gram_matrices(formula):
    slopes = [Fraction(math.tan(math.pi * (n + 0.5) / 16)).limit_denominator(99) for n in range(16)]
    check_against(
        formula,
        domains.sphere(2),
        [[((1 - u * u) / (1 + u * u), 2 * u / (1 + u * u)) for u in slopes]],
    )


@quick
@given(built(ANY_PAIR, OPEN))
def test_verdicts_on_an_interval_agree_with_gram_matrices(formula):
    check_against(formula, domains.interval(0, 1), [[n / 16 for n in range(17)]])


@quick
@given(built(ON_INTERVAL, CLOSED))
def test_what_is_built_from_valid_parts_is_never_refuted(formula):
    assert pv.verify(formula, domains.interval(0, 1)).status != "not_psd"


@quick
@given(
    st.tuples(built(IN_SPACE, CLOSED), st.just(Space(3)))
    | st.tuples(built(ON_SPHERE, CLOSED), st.just(Sphere(3)))
)
def test_no_obstruction_holds_against_what_is_built_from_valid_parts(case):
    formula, domain = case
    with memory():
        assert refute(Claim(Formula(formula), domain, "not_psd"), (*REFUTING, *LAST), 10**6) is None


@settings(quick, max_examples=EXAMPLES // 3)
@given(built(ANY_RADIAL, OPEN), st.integers(1, 3))
def test_no_rule_proves_what_is_refuted_even_unscreened(formula, dimension):
    if pv.verify(formula, domains.space(dimension)).status == "not_psd":
        with pytest.MonkeyPatch.context() as patch, memory():
            patch.setattr("psdverify.formulas.search.looks_true", lambda claim: True)
            patch.setattr("psdverify.formulas.closure.is_plausible", lambda at: True)
            assert prove(Claim(Formula(formula), Space(dimension), "psd"), 10**6) is None


FUNCTIONS = built(
    ["x", "x - {0}", "x**({0})", "exp(-{0}*x)", "sin({0}*x)", "log({0} + x)", "atan(x)", "{0}"],
    [
        "({0}) - ({1})",
        "({0}) + {2}*({1})",
        "({0})*({1})",
        "({0})/({1})",
        "cos({0})",
        "Abs({0}) - {2}",
        "{2} - ({0})**2",
    ],
)


@settings(quick, max_examples=8 * EXAMPLES)
@given(FUNCTIONS, st.integers(0, 2), st.sampled_from([1, 7, None]))
def test_no_sign_that_is_taken_is_left_out(text, low, width):
    box = Box().where(X, Span(expr(low), width and expr(low + width), True, bool(width)))
    with memory():
        found = attempt(lambda: is_defined(read(text), box) and sign(read(text), box))
    for step in range(21) if found else ():
        point = low + sympy.Rational(step * (width or 40), 20)
        value = sympy.sympify(text).subs("x", point).evalf(40, chop=True)
        assert not value.is_real or Sign.of(Fraction(str(value))) in found
