"""A formula for those who compute it: as a SymPy expression, and as a function of two points."""

from __future__ import annotations

import math
from collections.abc import Callable
from fractions import Fraction
from typing import Any

import numpy as np

from psdverify.explain.symbolic import sympy_of
from psdverify.formulas.reading import read_formula, text_of
from psdverify.proof.formulas.tools.balls import precision
from psdverify.proof.formulas.tools.memory import memory
from psdverify.proof.formulas.tools.points import ball_values, pair_keys
from psdverify.proof.formulas.tools.setting import setting
from psdverify.terms.checks import allowance
from psdverify.terms.formulas import Sphere
from psdverify.terms.formulas.syntax import parse


def to_sympy(formula: Any) -> Any:
    """The formula as it was written, in real symbols. Its text is parsed, and never run."""
    return sympy_of(parse(text_of(formula)))


def evaluator(formula: Any, domain: Any) -> Callable[[Any, Any], float]:
    """The function k(x, y), for vectors or numbers, to double precision.

    It is slow, as it works in ball arithmetic. A removable singularity takes its limit, and an
    undefined value is NaN. On a sphere, x and y stand for their directions.
    """
    at = setting(*read_formula(formula, domain))
    on_sphere = isinstance(at.domain, Sphere)

    def kernel(x: Any, y: Any) -> float:
        points = [tuple(map(Fraction, np.atleast_1d(one).tolist())) for one in (x, y)]
        with allowance(), memory():
            keys, table = pair_keys(at, points)
            key = keys[table[0][1]]
            if on_sphere and key:
                key = (_cosine(key[0], keys[table[0][0]][0] * keys[table[1][1]][0]),)
            for bits in 128, 512, 4096:
                with precision(bits):
                    (found,) = ball_values(at, [key], {})
                    if found.rel_accuracy_bits() > 55 or found.rad() < 2.0**-300:
                        break
        return float(found)

    return kernel


def _cosine(inner: Fraction, squares: Fraction) -> Fraction:
    size = Fraction(math.isqrt(inner**2 * 4**200 // squares), 2**200)
    return size if inner >= 0 else -size
