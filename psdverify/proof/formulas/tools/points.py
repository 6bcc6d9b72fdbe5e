"""A formula's values at rational points."""

from __future__ import annotations

from collections.abc import Sequence
from fractions import Fraction
from math import lcm
from operator import mul
from typing import Any

from psdverify.proof.formulas.tools.balls import ball, rational
from psdverify.proof.formulas.tools.boxes import Sign
from psdverify.proof.formulas.tools.pieces import is_finite, value
from psdverify.proof.formulas.tools.setting import R, Setting, X
from psdverify.proof.formulas.tools.signs import simplified
from psdverify.terms.checks import spend
from psdverify.terms.formulas import Cuboid, Line, Space, Sphere
from psdverify.terms.formulas.expr import HALF, NAN, Expr, expr
from psdverify.terms.formulas.functions import replace

Point = tuple[Fraction, ...]
#: The values of a kernel's variables at two points, with r² in the place of r.
Key = tuple[Fraction, ...]


def contains(at: Setting, point: Point) -> bool:
    match at.domain:
        case Line():
            low, high, has_low, has_high = at.box[X]
            gaps = [(point[0] - low, has_low)] if low else []
            gaps += [(high - point[0], has_high)] if high else []
            signs = {True: Sign.NONNEGATIVE, False: Sign.POSITIVE}
            return len(point) == 1 and all(at.has_sign(gap, signs[closed]) for gap, closed in gaps)
        case Cuboid(bounds, has_zero) if has_zero or any(point):
            sides = zip(point, bounds, strict=False)
            return len(point) == len(bounds) and all(low <= x <= high for x, (low, high) in sides)
        case Sphere(dimension):
            return dimension in (None, len(point)) and sum(x * x for x in point) == 1
        case Space(dimension, has_zero):
            return dimension in (None, len(point)) and (has_zero or any(point))
    return False


def pair_keys(at: Setting, points: Sequence[Point]) -> tuple[list[Key], list[list[int]]]:
    """The keys that occur, and for each pair of points the place of its key."""
    unit = lcm(*(x.denominator for point in points for x in point))
    names = [variable.text for variable in at.variables(at.kernel)]
    spend(
        len(points) ** 2
        * (1 + len(names))
        * (1 + max(map(len, points)) // 4)
        * (1 + unit.bit_length() // 200)
    )
    whole = [[int(x * unit) for x in point] for point in points]
    norms = [sum(map(mul, point, point)) for point in whole]

    def numerator(name: str, i: int, j: int) -> int:
        if name in ("r", "t"):
            inner: int = sum(map(mul, whole[i], whole[j]))
            return inner if name == "t" else norms[i] + norms[j] - 2 * inner
        own = i if name[0] == "x" else j
        return norms[own] if name in ("xx", "yy") else whole[own][int(name[1:] or 1) - 1] * unit

    places: dict[tuple[int, ...], int] = {}
    rows = range(len(points))
    table = [
        [
            places.setdefault(tuple([numerator(name, i, j) for name in names]), len(places))
            for j in rows
        ]
        for i in rows
    ]
    return [tuple(Fraction(one, unit * unit) for one in key) for key in places], table


def exact_value(at: Setting, key: Key) -> Expr:
    """``NAN`` if it is not found. A singularity is removed along any one variable."""
    pairs = zip(at.variables(at.kernel), map(expr, key), strict=True)
    point = {variable: number**HALF if variable == R else number for variable, number in pairs}
    found = simplified(at.kernel, at.parameters, point, checked=True)
    for variable, number in point.items():
        if not is_finite(found):
            others = {one: own for one, own in point.items() if one != variable}
            found = value(replace(at.kernel, others), variable, number, at.box)
    return found if is_finite(found) else NAN


def ball_values(at: Setting, keys: Sequence[Key], parameters: dict[str, Any]) -> list[Any]:
    """The kernel at each key."""
    names = [variable.text for variable in at.variables(at.kernel)]
    found = []
    for key in keys:
        point = dict(zip(names, map(rational, key), strict=True))
        if "r" in point:
            point["r"] = point["r"].sqrt()
        one = ball(at.kernel, point | parameters)
        is_sharp = one.is_finite() and one.rad() <= (1 + abs(one.mid())) * 2.0**-40
        found.append(one if is_sharp else ball(exact_value(at, key), parameters))
    return found
