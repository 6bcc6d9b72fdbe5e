"""Gram matrices in floats and in balls, which screen goals and propose witnesses."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Sequence
from itertools import accumulate, islice
from typing import Any

import numpy as np
from flint import arb, arb_mat, arb_series
from numpy.typing import NDArray

from psdverify.formulas.layouts import screening_sets
from psdverify.proof.formulas.tools.algebra import diff
from psdverify.proof.formulas.tools.balls import ball, fraction, precision
from psdverify.proof.formulas.tools.boxes import within
from psdverify.proof.formulas.tools.memory import remembered
from psdverify.proof.formulas.tools.points import Key, ball_values, pair_keys
from psdverify.proof.formulas.tools.setting import XX, Cones, R, S, Setting, Y, Z, setting
from psdverify.terms.base import Claim
from psdverify.terms.checks import spend
from psdverify.terms.formulas import Falling, Formula, Line, Rising, Sphere
from psdverify.terms.formulas.expr import Expr

_PRECISE_BITS = 400


def setting_of(claim: Claim) -> Setting:
    assert isinstance(claim.term, Formula) and isinstance(claim.domain, Cones)
    return setting(claim.term, claim.domain)


def parameter_samples(at: Setting, count: int = 3) -> list[dict[str, Any]]:
    """Values of the parameters: one inside, then some near the ends."""
    with precision():
        return [
            {k: v.mid() for k, v in one.items()} for one in islice(at.parameters.samples(), count)
        ] or [{}]


def sample_value(at: Setting, e: Expr, **point: float) -> float:
    """At a typical point of the diagonal, unless some variables are given."""
    with precision():
        values = parameter_samples(at)[0]
        for one in at.variables(e):
            own = within(at.box[one], 0.61, values) if one != R else arb(2.0**-12)
            values[one.text] = arb(point[one.text]) if one.text in point else own
        if not isinstance(at.domain, Line) and "t" not in point:
            values["t"] = (
                arb(1 - 2.0**-12) if isinstance(at.domain, Sphere) else within(at.box[XX], 0.61)
            )
        if isinstance(at.domain, Line) and "y" in values and "y" not in point:
            values["y"] = within(at.box[Y], 0.6101)
        return float(ball(e, values))


@remembered
def is_plausible(at: Setting) -> bool:
    """False if a few values show that the claim of being PSD is wrong."""
    if not at.variables(at.kernel):
        return at.is_conditional or not sample_value(at, at.kernel) < 0
    if isinstance(at.domain, Falling | Rising):
        return all(_has_right_derivatives(at, values) for values in parameter_samples(at, 1))
    for points in filter(None, screening_sets(at)):
        keys, table = pair_keys(at, points)
        for values in parameter_samples(at, 1):
            matrix = float_matrix(at, keys, table, values)
            if np.isfinite(matrix).all() and (not is_symmetric(matrix) or float_vector(at, matrix)):
                return False
    return True


def _has_right_derivatives(at: Setting, values: dict[str, Any]) -> bool:
    is_falling = isinstance(at.domain, Falling)
    variable, side = (S, -1) if is_falling else (Z, 1)
    with precision():
        for centre in (2.0**-10, 1, 20, 2.0**10) if is_falling else (0,):
            series = ball(at.kernel, values | {variable.text: arb_series([centre, side])})
            if type(series) is arb_series and series[0].is_finite():
                found = series.coeffs()
            else:  # Arb has no series for Bessel functions.
                slopes = accumulate(
                    range(3), lambda f, _: side * diff(f, variable), initial=at.kernel
                )
                found = [
                    ball(one, values | {variable.text: arb(centre or 2.0**-20)}) for one in slopes
                ]
            if any(one < 0 for one in found[at.is_conditional :]):
                return False
    return True


def float_matrix(
    at: Setting, keys: Sequence[Key], table: Sequence[Sequence[int]], values: dict[str, Any]
) -> NDArray[np.float64]:
    with precision():
        entries = np.array(
            [
                0.0 if one.is_finite() and one.contains(0) else float(one)
                for one in ball_values(at, keys, values)
            ]
        )
    return np.take(entries, table)


def is_symmetric(matrix: NDArray[np.float64]) -> bool:
    return bool(np.allclose(matrix, matrix.T, rtol=1e-12, atol=1e-25 * np.abs(matrix).max()))


def float_vector(
    at: Setting, matrix: NDArray[np.float64], shorten: bool = False
) -> list[int] | None:
    """Small integers with a clearly negative form, on the first few points if ``shorten``."""
    spend(100 + len(matrix) ** 3 // 1000)
    if not np.isfinite(matrix).all() or not (size := np.abs(matrix).max()) > 1e-280:
        return None
    matrix = (matrix / size + matrix.T / size) / 2

    def least(count: int) -> tuple[float, NDArray[np.float64]]:
        centring = np.eye(count) - at.is_conditional / count
        values, vectors = np.linalg.eigh(centring @ matrix[:count, :count] @ centring)
        return values[0], vectors[:, 0]

    count, (value, vector) = len(matrix), least(len(matrix))
    if not value < -1e-11:
        return None
    if shorten:
        count = 1 + bisect_left(
            range(1, count), True, key=lambda n: least(n)[0] < min(value / 50, -1e-11)
        )
        value, vector = least(count)
    for bits in range(24):
        whole = np.round(vector / np.abs(vector).max() * 2**bits)
        whole[np.abs(whole).argmax()] -= whole.sum() * at.is_conditional
        if whole @ matrix[:count, :count] @ whole < value * (0.5 if shorten else 0.97) * (
            whole @ whole
        ):
            return [int(one) for one in whole]
    return None


def precise_vector(
    at: Setting, keys: Sequence[Key], table: Sequence[Sequence[int]], values: dict[str, Any]
) -> list[int] | None:
    """By elimination in balls, for a defect far below the rounding of floats."""
    size = len(table)
    spend(2 * size**3)
    with precision(_PRECISE_BITS):
        entries = ball_values(at, keys, values)
        matrix = arb_mat([[entries[place] for place in row] for row in table])
        basis: list[tuple[Any, Any]] = []
        for index in range(at.is_conditional, size):
            start = [int(i == index) - int(at.is_conditional and i == 0) for i in range(size)]
            vector = arb_mat([start])
            for earlier, image in basis:
                vector = (vector - earlier * (vector * image)[0, 0]).mid()
            image = matrix * vector.transpose()
            form = (vector * image)[0, 0]
            if form < 0:
                return _rounded(at, vector.entries()[: index + 1], matrix)
            if form > 0:
                basis.append((vector, image * (1 / form)))
    return None


def _rounded(at: Setting, vector: list[Any], matrix: Any) -> list[int] | None:
    largest = max(abs(one) for one in vector)
    for bits in range(4, _PRECISE_BITS // 2, 6):
        whole = [round(fraction(one / largest) * 2**bits) for one in vector]
        whole[0] -= sum(whole) * at.is_conditional
        row = arb_mat([whole + [0] * (matrix.nrows() - len(whole))])
        if (row * matrix * row.transpose())[0, 0] < 0:
            return whole
    return None
