"""Exact numbers in FLINT's form. ``numbers.to_fraction`` converts them back."""

from __future__ import annotations

from fractions import Fraction

from flint import arb, fmpq


def to_flint(number: Fraction | float) -> fmpq:
    """The same rational number, as FLINT's."""
    return fmpq(*number.as_integer_ratio())


def midpoint(ball: arb) -> fmpq:
    """The centre of a ball, exactly."""
    mantissa, exponent = ball.mid().man_exp()
    return mantissa * fmpq(2) ** int(exponent)
