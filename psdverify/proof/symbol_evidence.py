"""Checks the sign of f(θ) = 1 + 2Σ w̄ₛ cos sθ, which settles flat weights at every length."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from fractions import Fraction
from operator import mul

from psdverify.proof.fields import read_field, read_number, read_numbers, require, require_keys
from psdverify.proof.verdict import Json, Status

MAX_SYMBOL_DEGREE = 2000
_MAX_BITS = 4 * 10**6


def check_symbol(shifts: Mapping[int, Fraction], status: Status, evidence: Json) -> str:
    """Why f ≥ 0 holds or fails. Angles are multiplied by the gcd of the (non-zero) shifts."""
    stride = math.gcd(*shifts) or 1
    degree = max(shifts, default=0) // stride
    require(degree <= MAX_SYMBOL_DEGREE, "a shift is past the limit for every length")
    cosines = [Fraction(1), *(shifts.get(k * stride, Fraction(0)) for k in range(1, degree + 1))]
    expected = "symbol_factor" if status == "psd" else "symbol_point"
    require(read_field(evidence, "kind", str) == expected, f"the evidence must be a {expected}")
    if status == "psd":
        _check_factor(cosines, evidence)
        return "1 + 2Σ w̄ₛ cos sθ is a sum of squares, in exact arithmetic"
    _check_point(cosines, evidence)
    return "1 + 2Σ w̄ₛ cos sθ is negative at some θ, in exact arithmetic"


def _check_point(cosines: list[Fraction], evidence: Json) -> None:
    require_keys(evidence, "kind", "cosine")
    top, bottom = read_number(evidence.get("cosine")).as_integer_ratio()
    require(abs(top) <= bottom, "the cosine is outside [-1, 1]")
    require(bottom.bit_length() * len(cosines) <= _MAX_BITS, "the cosine has too many digits")
    (total, *weights), _ = _over_one_denominator(cosines)
    # Chebyshev's recurrence for bottomˢ·cos sθ, summed by Horner's rule.
    before, now = 1, top
    for weight in weights:
        total = total * bottom + 2 * weight * now
        before, now = now, 2 * top * now - bottom * bottom * before
    require(total < 0, "f is not negative at that cosine")


def _check_factor(cosines: list[Fraction], evidence: Json) -> None:
    """On the unit circle f = |common|²·rest, and rest − |factor|² has a dominant constant term."""
    require_keys(evidence, "kind", "common", "rest", "factor")
    common, rest, factor = (read_numbers(evidence, key) for key in ("common", "rest", "factor"))
    fits = common and rest and len(common) + len(rest) - 1 == len(cosines)
    require(fits and len(factor) <= len(rest), "the factors do not fit the shifts")
    product = _times(_times(common, common[::-1]), rest[:0:-1] + rest)
    require(product == cosines[:0:-1] + cosines, "the factors do not multiply to f")
    factor += [Fraction(0)] * (len(rest) - len(factor))
    square = _times(factor, factor[::-1])[len(rest) - 1 :]
    constant, *others = (value - part for value, part in zip(rest, square, strict=True))
    require(constant >= 2 * sum(map(abs, others)), "the factor's residual is not dominant")


def _times(left: Sequence[Fraction], right: Sequence[Fraction]) -> list[Fraction]:
    (firsts, scale), (seconds, other_scale) = map(_over_one_denominator, (left, right[::-1]))
    padded = [0] * (len(seconds) - 1) + firsts
    sums = (sum(map(mul, padded[start:], seconds)) for start in range(len(padded)))
    return [Fraction(total, scale * other_scale) for total in sums]


def _over_one_denominator(values: Sequence[Fraction]) -> tuple[list[int], int]:
    scale = 1
    for value in values:
        scale = math.lcm(scale, value.denominator)
        require(scale.bit_length() * len(values) <= 4 * _MAX_BITS, "the numbers are too long")
    return [value.numerator * (scale // value.denominator) for value in values], scale
