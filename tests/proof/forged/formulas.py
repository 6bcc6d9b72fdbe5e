"""Nearly all of these claims are false, and each forged proof lacks one hypothesis."""

from fractions import Fraction

from psdverify.formulas.search import prove
from psdverify.proof.derivation import Step
from psdverify.proof.formulas.anchor import Anchor
from psdverify.proof.formulas.asymmetry import Asymmetry
from psdverify.proof.formulas.average import Average
from psdverify.proof.formulas.basic import Basic
from psdverify.proof.formulas.constant import Constant
from psdverify.proof.formulas.cosine_series import CosineSeries
from psdverify.proof.formulas.derivative import Derivative
from psdverify.proof.formulas.descent import Descent
from psdverify.proof.formulas.difference import Difference
from psdverify.proof.formulas.features import Features
from psdverify.proof.formulas.gegenbauer import Gegenbauer
from psdverify.proof.formulas.geodesic import Geodesic
from psdverify.proof.formulas.hat import Hat
from psdverify.proof.formulas.knot import Knot
from psdverify.proof.formulas.markov import Markov
from psdverify.proof.formulas.mixed_derivative import MixedDerivative
from psdverify.proof.formulas.mixture import Mixture
from psdverify.proof.formulas.multiple import Multiple
from psdverify.proof.formulas.negative_coefficient import NegativeCoefficient
from psdverify.proof.formulas.negative_density import NegativeDensity
from psdverify.proof.formulas.negative_derivative import NegativeDerivative
from psdverify.proof.formulas.negative_form import NegativeForm
from psdverify.proof.formulas.negative_integral import NegativeIntegral
from psdverify.proof.formulas.origin import Origin
from psdverify.proof.formulas.polya import Polya
from psdverify.proof.formulas.power_series import PowerSeries
from psdverify.proof.formulas.quotient import Quotient
from psdverify.proof.formulas.separable import Separable
from psdverify.proof.formulas.spectrum import Spectrum
from psdverify.proof.formulas.subinterval import Subinterval
from psdverify.proof.formulas.subset import Subset
from psdverify.proof.formulas.sum import Sum
from psdverify.proof.formulas.tools.memory import memory
from psdverify.proof.formulas.truncated_powers import TruncatedPowers
from psdverify.proof.formulas.varying_scale import VaryingScale
from psdverify.terms.base import Claim
from psdverify.terms.formulas import Falling, Formula, Line, Range, Rising, Space, Sphere

LINE, PLANE, ALL = Space(1), Space(2), Space(None)
UNIT, BOTH_SIDES = Line(Range("0", "1")), Line(Range("-1", "1"))
CIRCLE, GLOBE, SPHERES = Sphere(2), Sphere(3), Sphere(None)
FALLING = Falling()
DENTED = "Piecewise((0, Eq(r, 0)), ({}, True))"
DENTED_AT_POLE = "Piecewise((0, Eq(t, 1)), ({}, True))"


def valid(text, domain, negative=False, parameters=()):
    """An honest proof of a premise. It is found on import, while all checks are on."""
    with memory():
        step = prove(Claim(Formula(text, parameters, negative), domain, "psd"), 10**7)
    assert step, text
    return step


def forged(text, domain, rule, *premises, status="psd", negative=False, parameters=()):
    return lambda: (
        Claim(Formula(text, parameters, negative), domain, status),
        Step(rule, premises),
    )


def refuted(text, domain, rule, *premises, **others):
    return forged(text, domain, rule, *premises, status="not_psd", **others)


def negative(text, domain, rule, *premises):
    return forged(text, domain, rule, *premises, negative=True)


def points(*numbers):
    return tuple((Fraction(number),) for number in numbers)


def a_in(low, high):
    return (("a", Range(low, high)),)


DECAY = valid("exp(-s_)", FALLING)
SQUARE = valid("r**2", ALL, True)
GAUSSIAN = valid("exp(-r**2)", LINE)

READING = [
    forged("1", Line(Range("1/0", None)), Constant("1")),
    forged("a", LINE, Constant("a"), parameters=a_in("1", "1")),
    forged("r", LINE, Constant("r"), parameters=(("r", Range("1", "2")),)),
    forged("r", LINE, Constant("r")),
    forged("1/a", LINE, Constant("-1/a"), parameters=a_in("0", "1"), negative=True),
    forged(
        DENTED.format("exp(-r**2)"),
        ALL,
        Mixture("Piecewise((0, Eq(s_, 0)), (exp(-s_), True))", "r**2"),
        valid("Piecewise((0, Eq(s_, 0)), (exp(-s_), True))", FALLING),
        SQUARE,
    ),
    forged("r**2", LINE, Separable("r")),
    forged("1/(x*y)", BOTH_SIDES, Separable("1/x")),
    forged(
        "exp((x2 - y2)**2 - (x1 - y1)**2)",
        PLANE,
        Features("exp(-r**2)", (("1", "x1"), ("-1", "x2"))),
        GAUSSIAN,
    ),
    forged("-1", LINE, Constant("1")),
    refuted("exp(r**2)*exp(2*t)", LINE, Origin()),
]

CLOSURE = [
    forged("-1", LINE, Constant("-1")),
    forged("-t", ALL, Multiple("-1", "t"), valid("t", ALL)),
    forged("1/r**2", ALL, Mixture("1/s_", "r**2"), valid("1/s_", FALLING), SQUARE),
    forged(
        "1/(1 - t)",
        PLANE,
        PowerSeries("1/(1 - z_)", "t", "1"),
        valid("1/(1 - z_)", Rising("1")),
        valid("t", PLANE),
    ),
    forged("cos(r)", PLANE, Subset(1), valid("cos(r)", LINE)),
    forged(
        "Min(x, y)", BOTH_SIDES, Subinterval("0"), valid("Min(x, y)", Line(Range("0", None, False)))
    ),
    forged("1 - r", LINE, Anchor(None), valid("r - 1", LINE, True)),
    forged("t", UNIT, Basic("inner product")),
    forged("-r**2", LINE, Basic("squared distance")),
    forged("-sin(r)/r", LINE, Basic("sinc", scale="-1")),
    forged("Max(0, 1 - r)", PLANE, Basic("Askey")),
    forged(
        "-exp((x - y)**2)",
        UNIT,
        VaryingScale("exp(-s_)", "-1", (("1", "x"), ("0", "x"))),
        DECAY,
        valid("-1", UNIT, True),
    ),
    forged(
        "1/r**2",
        LINE,
        VaryingScale("1/s_", "1", ()),
        valid("1/s_", FALLING),
        valid("1", LINE, True),
    ),
    forged(
        "log(x**2 + y**2) - log((x - y)**2)",
        UNIT,
        Difference("log(s_)", "x**2 + y**2", "(x - y)**2"),
        valid("log(s_)", FALLING, True),
        valid("x**2 + y**2", UNIT, True),
        valid("x**2 + y**2 - (x - y)**2", UNIT),
    ),
]

FUNCTIONS = [
    forged("exp(-s_) - 1", FALLING, Derivative(), DECAY),
    negative("log(-s_)", FALLING, Derivative(), valid("1/s_", FALLING)),
    forged("-1/s_", FALLING, Average("1"), valid("0", FALLING)),
    forged(
        "(s_ - 1)/(s_**2 - 1)",
        FALLING,
        Average("1"),
        Step(Sum(("(1 + s_)**(-2)",)), [valid("(1 + s_)**(-2)", FALLING)]),
    ),
    forged("1/z_", Rising("1"), Quotient(), valid("1", Rising("1"))),
]

INTERVALS = [
    forged(
        "Piecewise((2, Min(x, y) < 1/2), (1, True))",
        UNIT,
        Markov("Piecewise((2, x < 1/2), (1, True))", "1"),
    ),
    forged("Min(x, y)", BOTH_SIDES, Markov("x", "1")),
    forged("1 - Min(x, y)", UNIT, Markov("1 - x", "1")),
    forged(
        "Piecewise((2*Abs(Min(x, y)), Min(x, y) < 0), (Abs(Min(x, y)), True))*Abs(Max(x, y))",
        BOTH_SIDES,
        Markov("Piecewise((2*Abs(x), x < 0), (Abs(x), True))", "Abs(x)"),
    ),
    forged("Min(x, y) - 1", UNIT, MixedDerivative("x - 1"), valid("0", UNIT)),
    negative("1/x + 1/y", BOTH_SIDES, MixedDerivative("-1/x - 1/y"), valid("0", UNIT)),
    negative("Min(x, y)", UNIT, MixedDerivative("-x"), valid("0", UNIT)),
]

SPHERE_RULES = [
    forged(
        DENTED_AT_POLE.format("pi - acos(t)"), CIRCLE, Geodesic(), valid("Max(0, pi - r)", LINE)
    ),
    forged("-acos(t)", CIRCLE, Geodesic(), valid("Max(0, pi - r)", LINE)),
    forged("exp(-t)", GLOBE, Gegenbauer("0"), valid("0", GLOBE, True)),
    forged(
        "1 + t + Piecewise((1, Eq(t, 1)), (0, True))",
        GLOBE,
        Gegenbauer("Piecewise((1, Eq(t, 1)), (0, True))"),
        valid("-Piecewise((1, Eq(t, 1)), (0, True))", GLOBE, True),
    ),
    forged("t**2 - 1/2", GLOBE, Gegenbauer("0"), valid("0", GLOBE, True)),
    forged(DENTED_AT_POLE.format("pi - acos(t)"), CIRCLE, CosineSeries(1)),
    forged("-acos(t)", CIRCLE, CosineSeries(1)),
    forged("acos(t)", CIRCLE, CosineSeries(1)),
]

RADIAL = [
    forged(DENTED.format("exp(-r)"), LINE, Spectrum()),
    forged("exp(-r) - 1", LINE, Spectrum()),
    forged("(1 - r)*exp(-r)", PLANE, Spectrum()),
    forged(DENTED.format("Max(0, 1 - r**(3/2))**2"), LINE, TruncatedPowers(32)),
    forged("Max(0, 1 - sqrt(r))**2", PLANE, TruncatedPowers(16)),
    forged("Max(0, 1 - r**(49/25))", LINE, TruncatedPowers(1)),
    forged("Max(0, 1 - r**(79/50))**2", LINE, TruncatedPowers(64)),
    forged("-r", LINE, Polya()),
    negative("-Piecewise((2 - r, r < 1), (0, True))", LINE, Polya()),
    negative("-Max(0, 1 - r)", Space(3), Polya()),
    negative("-r", LINE, Polya()),
    negative("Piecewise((r**2, r < 1), (1, True))", LINE, Polya()),
    negative("sqrt(r**2 - 2*r + 1)", LINE, Polya()),
    forged("exp(-r**2) - 1", LINE, Descent(), valid("2*exp(-r**2)", Space(3))),
    negative("-" + DENTED.format("exp(-r**2)"), LINE, Descent(), valid("2*exp(-r**2)", Space(3))),
    forged("Max(0, 1 - r) - 1", LINE, Hat("1", "0", "1")),
    negative("-Piecewise((2 - r, r < 1), (0, True))", LINE, Hat("1", "0", "1")),
    negative("Min(r, 1)", PLANE, Hat("1", "0", "1")),
    negative("Min(r**2, 1)", LINE, Hat("1", "0", "1")),
]

REFUTATIONS = [
    refuted("Min(x, y)", UNIT, NegativeForm(points(-1), (1,))),
    refuted("1", UNIT, NegativeForm(points(0), (1,)), negative=True),
    refuted("Min(x, y)", UNIT, NegativeForm(points(0, 1), (1, -1))),
    refuted("x", UNIT, Asymmetry(points(0, 2))),
    refuted("x*y", UNIT, Asymmetry(points(0, 1))),
    refuted("exp(-r)", LINE, Origin()),
    refuted("Max(0, 1 - r)", LINE, Knot("1")),
    refuted("Abs(t)", CIRCLE, Knot("3*pi/2")),
    refuted("exp(-r)", LINE, NegativeDensity(Fraction(1))),
    refuted("exp(-r)", LINE, NegativeIntegral(Fraction(1), Fraction(1), Fraction(6), 12)),
    refuted("1", LINE, NegativeIntegral(Fraction(0), Fraction(1), Fraction(6), 12), negative=True),
    refuted("1", GLOBE, NegativeCoefficient(0, 20), negative=True),
    refuted("t", GLOBE, NegativeCoefficient(1, 20)),
    refuted("t**2 - 1/3", GLOBE, NegativeDerivative(0, Fraction(0))),
    refuted("1", ALL, NegativeDerivative(0, Fraction(0)), negative=True),
    refuted("1/(2 - t)", SPHERES, NegativeDerivative(0, Fraction(3))),
    refuted("exp(-r)", ALL, NegativeDerivative(1, Fraction(1))),
]

FORGED = [*READING, *CLOSURE, *FUNCTIONS, *INTERVALS, *SPHERE_RULES, *RADIAL, *REFUTATIONS]
