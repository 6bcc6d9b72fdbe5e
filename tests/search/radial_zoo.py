"""Covariance models as plain float functions, on whole spaces, spheres and intervals.

``FORMULAS`` holds the cases of formulas.json. ``MODELS`` holds other families, whose greatest valid
dimension or parameter is classical, at scales that the search has to find.
"""

import json
import math
from functools import cache
from pathlib import Path

import numpy as np
import sympy
from scipy import special

from psdverify import domains
from tests.cases.zoo import Entry, dot

exp, cos, sin, pi = math.exp, math.cos, math.sin, math.pi


def radial(profile, scale=1.0):
    return lambda x, y: float(profile(r / scale)) if (r := math.dist(x, y)) else 1.0


def compact(profile):
    return lambda r: profile(r) if r < 1 else 0.0


def tapered(power, *coefficients):
    """(1 − r)₊ to a power, times a polynomial."""
    return compact(lambda r: (1 - r) ** power * sum(c * r**n for n, c in enumerate(coefficients)))


def ball_overlap(dim):
    """The volume that two balls of this dimension share."""
    return compact(lambda r: special.betainc((dim + 1) / 2, 0.5, 1 - r * r))


def matern(order):
    return lambda r: 2 ** (1 - order) / math.gamma(order) * r**order * special.kv(order, r)


cubic = compact(lambda r: 1 - 7 * r**2 + 35 / 4 * r**3 - 7 / 2 * r**5 + 3 / 4 * r**7)
bohman = compact(lambda r: (1 - r) * cos(pi * r) + sin(pi * r) / pi)
parzen = compact(lambda r: 1 - 6 * r**2 + 6 * r**3 if r < 0.5 else 2 * (1 - r) ** 3)
spherical = tapered(2, 1, 1 / 2)

#: Each with the greatest dimension in which it is valid.
_LIMITED = {
    "cubic": (cubic, 3),
    "bohman": (bohman, 1),
    "parzen": (parzen, 1),
    "tetraspherical": (ball_overlap(4), 4),
    "pentaspherical": (ball_overlap(5), 5),
    "askey_2": (tapered(2, 1), 3),
    "askey_2.4": (tapered(2.4, 1), 3),
    "askey_2.8": (tapered(2.8, 1), 4),
    "wendland_3_1": (tapered(4, 1, 4), 3),
    "wendland_1_2": (tapered(5, 1, 5, 8), 1),
    "wendland_3_2": (tapered(6, 1, 6, 35 / 3), 3),
    "wendland_3_3": (tapered(8, 1, 8, 25, 32), 3),
    "wendland_5_1": (tapered(5, 1, 5), 5),
    "wu_0_2": (tapered(5, 1, 5, 9, 5, 1), 1),
    "wu_1_3": (tapered(6, 1, 6, 41 / 3, 12, 5, 5 / 6), 3),
    "damped_cosine_0.6": (lambda r: exp(-r) * cos(0.6 * r), 2),
    "damped_cosine_0.43": (lambda r: exp(-r) * cos(0.43 * r), 3),
    "hole_0.35": (lambda r: (1 - 0.35 * r) * exp(-r), 2),
    "mexican_hat_0.52": (lambda r: (1 - 0.52 * r * r) * exp(-r * r), 3),
    "bessel_1": (lambda r: 2 * special.j1(r) / r, 4),
    "two_exponentials": (lambda r: (exp(-r) - 0.14 * exp(-r / 2)) / 0.86, 2),
}
_NEVER = {
    "hann": compact(lambda r: (1 + cos(pi * r)) / 2),
    "tricube": compact(lambda r: (1 - r**3) ** 3),
    "stable_2.02": lambda r: exp(-(r**2.02)),
    "cauchy_2.05": lambda r: (1 + r**2.05) ** -3,
    "erfc_of_square": lambda r: math.erfc(r * r),
    "bump": compact(lambda r: exp(1 - 1 / (1 - r * r))),
    "exponential_cut_at_6": lambda r: exp(-r) * (r < 6),
}
_ALWAYS = {
    "matern_0.3": matern(0.3),
    "matern_4": matern(4),
    "erfc": math.erfc,
    "sech": lambda r: 2 * exp(-r) / (1 + exp(-2 * r)),
    "slow_cauchy": lambda r: (1 + r) ** -0.1,
    "logarithmic": lambda r: math.log1p(r) / r,
    "nugget": lambda r: 0.5 * exp(-r * r),
    "rounded_cauchy": lambda r: round(1 / (1 + r * r), 4) * 0.9,
    "rounded_sinc": lambda r: round(sin(r) / r, 3),
    "single_exponential": lambda r: np.float32(exp(-r)),
}

#: Invalid in the stated dimension. They were written after the search was, and did not shape it.
_UNSEEN = {
    "gneiting_bohman": (
        compact(lambda r: (1 - r) * np.sinc(2 * r) + sin(pi * r) ** 2 / (pi * pi * r)),
        4,
    ),
    "wu_1_2": (tapered(4, 1, 4, 3, 3 / 4), 4),
    "wu_0_1": (tapered(3, 1, 3, 1), 2),
    "wu_2_3": (tapered(5, 1, 5, 6, 25 / 8, 5 / 8), 6),
    "buhmann": (
        compact(lambda r: 1 - 12 * r**2 + 32 * r**3 - 21 * r**4 + 12 * r**4 * math.log(r)),
        5,
    ),
    "hexaspherical": (ball_overlap(6), 7),
    "askey_1.75": (tapered(1.75, 1), 3),
    "askey_2.5": (tapered(2.5, 1), 6),
    "biweight": (compact(lambda r: (1 - r * r) ** 2), 1),
    "sixth_weight": (compact(lambda r: (1 - r * r) ** 6), 2),
    "blackman": (compact(lambda r: 0.42 + 0.5 * cos(pi * r) + 0.08 * cos(2 * pi * r)), 1),
    "tent_times_exponential": (compact(lambda r: (1 - r) * exp(-r / 2)), 3),
    "two_spherical_ranges": (lambda r: (spherical(r) + spherical(r / 3)) / 2, 4),
    "two_circular_ranges": (lambda r: (ball_overlap(2)(r) + ball_overlap(2)(r / 5)) / 2, 3),
    "spherical_with_nugget": (lambda r: 0.99 * spherical(r), 4),
    "tent_with_nugget": (lambda r: 0.9 * max(0, 1 - r), 2),
    "gaussian_cosine": (lambda r: exp(-r * r) * cos(1.5 * r), 3),
    "matern_cosine": (lambda r: (1 + r) * exp(-r) * cos(0.7 * r), 2),
    "cauchy_cosine": (lambda r: cos(r) / (1 + r * r), 2),
    "rational_hole": (lambda r: (1 - 1.8 * r * r) / (1 + r * r) ** 4, 3),
    "shifted_exponential": (lambda r: min(1.0, exp(0.02 - r)), 1),
    "matern_slip": (lambda r: (1 + r + 0.4 * r * r) * exp(-r), 3),
    "logistic_of_square": (lambda r: 1 - math.tanh(r * r), 2),
    "sinc_times_gaussian": (lambda r: sin(3 * r) / (3 * r) * exp(-r * r / 4), 5),
}


def _in_space(name, kernel, dim, psd):
    return Entry(f"{name}_d{dim}", kernel, domains.space(dim), psd, "", "")


def _rotated(x, y):
    stretch = np.array([[2, 1, 0, 0], [0, 30, 5, 0], [0, 0, 0.1, 0], [1, 0, 0, 1]])
    return spherical(math.hypot(*stretch[: len(x), : len(x)] @ np.subtract(x, y)))


def _product(x, y):
    return tapered(1, 1)(abs(x[0] - y[0]) / 3) * tapered(1.3, 1)(math.dist(x[1:], y[1:]))


def _models():
    for place, (name, (profile, dim)) in enumerate(_LIMITED.items()):
        kernel = radial(profile, (1, 4000, 0.003)[place % 3])
        yield _in_space(name, kernel, dim, True)
        yield _in_space(name, kernel, dim + 1, False)
    yield from (_in_space(name, radial(f, 70), 2, False) for name, f in _NEVER.items())
    yield from (_in_space(name, radial(f, 0.2), 3, True) for name, f in _ALWAYS.items())
    offset = radial(lambda r: 0.25 + 0.75 * cubic(r))
    for name, kernel, dim in (
        ("rotated", _rotated, 3),
        ("product", _product, 2),
        ("offset", offset, 3),
    ):
        yield _in_space(name, kernel, dim, True)
        yield _in_space(name, kernel, dim + 1, False)


@cache
def _compiled(formula, variables):
    bessels = {"besselk": special.kv, "besselj": special.jv, "Max": max, "Min": min}
    return sympy.lambdify(variables, sympy.sympify(formula), [bessels, "math"])


def _formula(case):
    text, kind = case["formula"], case["kind"]

    def kernel(x, y):
        if kind == "pair":
            return _compiled(text, ("x", "y"))(x, y)
        if kind == "dot":
            return _compiled(text, "t")(max(-1.0, min(1.0, dot(x, y))))
        # Formulas such as sin(r)/r have only a limit at 0.
        return float(_compiled(text, "r")(math.dist(x, y) or 1e-100))

    if kind == "pair":
        domain = domains.interval(case["low"], case["high"])
    else:
        domain = (domains.sphere if kind == "dot" else domains.space)(case["dim"])
    return Entry(case["name"], kernel, domain, case["psd"], "", "")


_CASES = json.loads((Path(__file__).parents[1] / "cases" / "formulas.json").read_text("utf-8"))
FORMULAS = {entry.name: entry for entry in map(_formula, _CASES)}
MODELS = {entry.name: entry for entry in _models()}
UNSEEN = {name: _in_space(name, radial(f, 2.5), dim, False) for name, (f, dim) in _UNSEEN.items()}
#: Their spectra are positive up to a frequency of 1,500 over the support, or until they fall below
#: 1e-17 of their peak. No lattice within the budget, or within double precision, shows the defect.
OUT_OF_REACH = {
    "askey_1.47_d2",
    "askey_1.96_d3",
    "askey_2.4_d4",
    "askey_2.8_d5",
    "wendland_3_2_d4",
    "wendland_3_3_d4",
    "wendland_5_1_d6",
}
