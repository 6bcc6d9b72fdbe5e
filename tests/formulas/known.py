"""Formulas with known answers, all model-labelled, and an independent way to compute them."""

import json
from pathlib import Path

import mpmath
import sympy

from psdverify import domains


def load(name):
    return json.loads((Path(__file__).parents[1] / "cases" / f"{name}.json").read_text())


def domain_of(case):
    if case["kind"] == "pair":
        return domains.interval(case["low"], case["high"])
    return (domains.space if case["kind"] == "radial" else domains.sphere)(case["dim"])


def name_of(case):
    return case.get("name") or f"{case['formula']}-{case.get('low') or case['dim']}"


def literal(formula):
    """The kernel by SymPy's own reader and mpmath. A tiny step passes removable singularities."""
    names = sympy.symbols("r t xx yy x y x1 y1 x2 y2 x3 y3")
    function = sympy.lambdify(names, sympy.sympify(formula, rational=True), "mpmath")

    def kernel(first, second):
        p, q = (
            [mpmath.mpmathify(c) for c in (v if isinstance(v, tuple) else (v,))]
            for v in (first, second)
        )
        r, t = mpmath.norm([a - b for a, b in zip(p, q, strict=True)]), mpmath.fdot(p, q)
        rest = [c for pair in zip([*p, 0, 0][:3], [*q, 0, 0][:3], strict=True) for c in pair]
        for step in 0, mpmath.mpf(10) ** -60:
            try:
                value = function(
                    r + step,
                    t - step,
                    mpmath.fdot(p, p),
                    mpmath.fdot(q, q),
                    p[0] + step,
                    q[0],
                    *rest,
                )
            except (ZeroDivisionError, ValueError):
                continue
            if mpmath.isfinite(value):
                return mpmath.re(value)
        raise ValueError(f"{formula} has no value at {first} and {second}")

    return kernel


@mpmath.workdps(150)
def form(formula, witness):
    kernel, pairs = literal(formula), list(zip(witness.inputs, witness.coefficients, strict=True))
    return sum(a * b * kernel(x, y) for x, a in pairs for y, b in pairs)
