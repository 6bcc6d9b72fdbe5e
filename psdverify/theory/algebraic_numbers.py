"""SymPy's algebraic numbers as the checker's: a root of a polynomial, between two fractions."""

from __future__ import annotations

import math
from fractions import Fraction
from functools import lru_cache
from typing import Any

import sympy as sp
from flint import fmpq_poly

from psdverify.terms.algebraic import RealCoefficients
from psdverify.terms.checks import ProofError
from psdverify.terms.roots import Algebraic, Real, Root
from psdverify.theory.flint_numbers import to_flint
from psdverify.theory.periodic import PeriodicWeights
from psdverify.theory.real_roots import RealRoot, real_roots
from psdverify.theory.weights import Weights

MAX_DEGREE = 256
_X = sp.Symbol("x")
_TRIGONOMETRIC = (sp.cos, sp.sin, sp.tan)


def real_coefficients(weights: Weights | PeriodicWeights) -> RealCoefficients:
    """The weights as a proof states them."""

    def pattern(given: Any) -> tuple[Real, ...]:
        listed = given if isinstance(given, tuple) else (given,)
        is_constant = all(weight == listed[0] for weight in listed)
        return tuple(map(as_real, listed[:1] if is_constant else listed))

    patterns = ((shift, pattern(weight)) for shift, weight in weights.shifts.items())
    shifts = tuple((s, p) for s, p in patterns if any(p) and s < (weights.length or math.inf))
    return RealCoefficients(weights.length, pattern(weights.positions or Fraction(1)), shifts)


def as_real(number: Any) -> Real:
    """A fraction or a SymPy number. Rational multiples of one number share its root."""
    if isinstance(number, Fraction):
        return number
    if number.free_symbols:
        raise TypeError("weights must be numbers here: substitute for the symbols")
    exact = number.xreplace({part: sp.Rational(part) for part in number.atoms(sp.Float)})
    constant, rest = exact.as_coeff_Add()
    factor, core = rest.as_coeff_Mul()
    return _irrational(core) * Fraction(factor) + Fraction(constant)


@lru_cache(maxsize=4096)
def _irrational(number: Any) -> Real:
    if _degree_bound(number) > MAX_DEGREE:
        raise ValueError(
            f"the weight {number!s:.60} may have an algebraic degree above {MAX_DEGREE}, which is "
            "the limit: round it to a fraction"
        )
    try:
        polynomial = sp.minimal_polynomial(number, _X, polys=True)
    except (sp.polys.polyerrors.NotAlgebraic, NotImplementedError):
        raise TypeError(
            f"weights must be rational or algebraic numbers, and {number!s:.60} is not known to be "
            "one: round it to a fraction"
        ) from None
    return _located(number, polynomial)


def _located(number: Any, polynomial: Any) -> Real:
    """The root of its minimal polynomial that the number is."""
    coefficients = tuple(map(Fraction, polynomial.all_coeffs()[::-1]))
    if len(coefficients) == 2:
        return -coefficients[0] / coefficients[1]
    roots = real_roots([fmpq_poly(list(map(to_flint, coefficients)))])
    digits = 30
    while len(roots) > 1:
        estimate = sp.re(number.evalf(digits, strict=True, maxn=10**4))
        value = to_flint(Fraction(sp.Rational(estimate)))
        error = abs(value) / 10 ** (digits - 5)
        roots = [root for root in roots if root.low - error <= value <= root.high + error]
        for root in roots * 64:
            root.refine()
        digits += 20
    return Algebraic(stated_root(*roots), (Fraction(0), Fraction(1)))


def stated_root(root: RealRoot) -> Root:
    """The root between the shortest decimals that the checker accepts."""
    coefficients = tuple(Fraction(int(c)) for c in root.polynomial.numer().coeffs())
    digits = 3
    while True:
        while (root.high - root.low) * 10**digits > 1:
            root.refine()
        low, high = (root.low * 10**digits).floor(), (root.high * 10**digits).floor() + 1
        try:
            return Root(
                coefficients, Fraction(int(low), 10**digits), Fraction(int(high), 10**digits)
            )
        except ProofError:
            digits *= 2


def _degree_bound(number: Any) -> int:
    """The product of the degrees of the radicals, cosines and roots in an expression."""
    degrees = [power.exp.q for power in number.atoms(sp.Pow) if power.exp.is_Rational]
    degrees += [root.poly.degree() for root in number.atoms(sp.CRootOf)]
    turns = (wave.args[0] / sp.pi for wave in number.atoms(*_TRIGONOMETRIC))
    return int(math.prod(degrees) * math.prod(turn.q for turn in turns if turn.is_Rational))
