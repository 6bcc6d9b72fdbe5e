"""The terms of an expansion that keep a function of the distance from being smooth."""

from __future__ import annotations

from psdverify.proof.formulas.tools.series import LOG_H, Expansion, Series
from psdverify.proof.formulas.tools.signs import near
from psdverify.terms.formulas.expr import ZERO, Expr, add


def without(series: Series, step: int) -> Series:
    """Without its plain powers whose exponents are 0, step, 2·step and so on."""
    kept = {}
    for exponent, coefficient in series.terms.items():
        if exponent.is_integer and exponent.coefficient >= 0 and exponent.coefficient % step == 0:
            coefficient = add(*(one for one in coefficient.terms if one.has(LOG_H)))
        if coefficient != ZERO:
            kept[exponent] = coefficient
    return Series(kept, series.order)


def local(at: Expansion, profile: Expr, variable: Expr, point: Expr, side: int) -> Series:
    """The expansion at point + side·h."""
    return at.plain(at.of(near(profile, variable, point, side)))


def rough_part(at: Expansion, profile: Expr, variable: Expr, point: Expr, side: int) -> Series:
    """At 0, or at the angle π, a smooth function has even powers alone."""
    return without(local(at, profile, variable, point, side), 2)
