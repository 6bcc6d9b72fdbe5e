"""A formula's values at rational points."""

from __future__ import annotations

from collections.abc import Sequence
from fractions import Fraction
from math import lcm
from operator import mul
from typing import Any

from psdverify.proof.formulas.tools.balls import ball, rational
from psdverify.proof.formulas.tools.boxes import Sign
from psdverify.proof.formulas.tools.memory import remembered
from psdverify.proof.formulas.tools.pieces import TIED, is_finite, value
from psdverify.proof.formulas.tools.setting import XX, YY, R, Setting, T, X, swapped
from psdverify.proof.formulas.tools.signs import is_defined, simplified
from psdverify.terms.checks import spend
from psdverify.terms.formulas import Cuboid, Line, Space, Sphere
from psdverify.terms.formulas.expr import HALF, NAN, ZERO, Expr, expr, symbol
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
            return (dimension or max(len(point), 1)) == len(point) and (has_zero or any(point))
    return False


@remembered
def _key_variables(at: Setting) -> tuple[Expr, ...]:
    """The kernel's own, and the coordinates that a limit needs if those cannot move singly."""
    own = at.variables(at.kernel)
    if len(own) < 2 or TIED.isdisjoint(own) or is_defined(at.kernel, at.box):
        return own
    coordinates = [one for one in own if one not in TIED] or [symbol("x1")]
    return tuple(dict.fromkeys([*own, *coordinates, *map(swapped, coordinates)]))


def pair_keys(at: Setting, points: Sequence[Point]) -> tuple[list[Key], list[list[int]]]:
    """The keys that occur, and for each pair of points the place of its key."""
    unit = lcm(*(x.denominator for point in points for x in point))
    names = [variable.text for variable in _key_variables(at)]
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
    """``NAN`` if it is not found. A singularity is removed by moving one of the two points."""
    pair = dict(zip(_key_variables(at), map(expr, key), strict=True))
    found = simplified(at.kernel, at.parameters, _with_distance(pair), checked=True)
    for variable, number in pair.items():
        if not is_finite(found) and (len(pair) == 1 or variable not in TIED):
            path = at.kernel if len(pair) == 1 else replace(at.kernel, _moved(pair, variable))
            found = value(path, variable, number**HALF if variable == R else number, at.box)
    return found if is_finite(found) else NAN


def _moved(pair: dict[Expr, Expr], coordinate: Expr) -> dict[Expr, Expr]:
    """The variables as functions of one coordinate, which r², t and a squared norm follow."""
    start, other = pair[coordinate], pair.get(swapped(coordinate), ZERO)
    steps = {
        coordinate: coordinate - start,
        R: (coordinate - other) ** 2 - (start - other) ** 2,
        T: (coordinate - start) * other,
        XX if coordinate.text[0] == "x" else YY: coordinate**2 - start**2,
    }
    return _with_distance({one: own + steps.get(one, ZERO) for one, own in pair.items()})


def _with_distance(pair: dict[Expr, Expr]) -> dict[Expr, Expr]:
    return {one: own**HALF if one == R else own for one, own in pair.items()}


def ball_values(at: Setting, keys: Sequence[Key], parameters: dict[str, Any]) -> list[Any]:
    """The kernel at each key."""
    names = [variable.text for variable in _key_variables(at)]
    found = []
    for key in keys:
        point = dict(zip(names, map(rational, key), strict=True))
        if "r" in point:
            point["r"] = point["r"].sqrt()
        one = ball(at.kernel, point | parameters)
        is_sharp = one.is_finite() and one.rad() <= (1 + abs(one.mid())) * 2.0**-40
        found.append(one if is_sharp else ball(exact_value(at, key), parameters))
    return found
