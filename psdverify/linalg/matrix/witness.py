"""Turns a direction of negative curvature into few rows and small integer coefficients."""

from __future__ import annotations

import math
from collections.abc import Iterator
from fractions import Fraction
from typing import Any

import numpy as np
from numpy.typing import NDArray

from psdverify.linalg.band import Floats, Integers, Vector
from psdverify.linalg.matrix.reading import Stored, block, is_dense, rational
from psdverify.linalg.matrix.scaled import UNIT, Scaled

_SIZES = (3, 4, 6, 8, 12, 16, 24, 32, 48, 64, 128, 256, 512, 1024)
_MAX_PRUNED = 48
_STRIP = 64  # Rows that stay in the cache.
_SCALES = (*range(1, 13), 15, 20, 30, 50, 100, 300, *(10**k for k in range(3, 17)))


def exact_form(values: Stored, vector: Vector, tolerance: Fraction = Fraction(0)) -> Fraction:
    """cᵀ(A + τ·diag(A))c, exactly."""
    part = block(values, list(vector))
    c = np.array(list(vector.values()), dtype=object)
    if is_dense(part):
        form = sum(left * _dot(row, c) for left, row in zip(c, part, strict=True))
    else:
        listed = part.tocoo()
        form = _dot(listed.data, c[listed.row] * c[listed.col])
    return Fraction(form + tolerance * _dot(part.diagonal(), c * c))


def _dot(entries: NDArray[Any], integers: NDArray[Any]) -> Any:
    if entries.dtype.kind != "f" or entries.itemsize > 8 or not len(entries):
        return sum(rational(v) * c for v, c in zip(entries.tolist(), integers, strict=True))
    mantissas, powers = np.frexp(entries.astype(np.float64))
    least = int(powers.min())
    tops = (np.ldexp(mantissas, 53).astype(np.int64).astype(object) * integers) << (powers - least)
    return tops.sum() * Fraction(2) ** (least - 53)


def short_vector(scaled: Scaled, direction: Floats, tolerance: Fraction) -> Vector:
    """A negative vector, as short and plain as we can find. ``direction`` is proved negative."""
    shift = float(tolerance)
    found = [places for places in _supports(scaled, direction, shift) if places is not None]
    for places in sorted((_pruned(scaled, places, shift) for places in found), key=len):
        least = np.linalg.eigh(scaled.correlations(places))[1][:, 0]
        least /= np.sqrt(scaled.floats.diagonal()[places])
        if vector := _rounded(scaled, places, least, tolerance):
            return vector
    places = np.flatnonzero(direction)
    rounded = _rounded(scaled, places, direction[places], tolerance)
    return rounded or as_integers(scaled, places, direction[places])


def as_integers(scaled: Scaled, places: Integers, direction: Floats) -> Vector:
    """A direction of the scaled matrix, without rounding, as a vector of the given one."""
    rows = scaled.order[places]
    mantissas, powers = np.frexp(direction)
    powers = powers + scaled.exponents[rows]
    tops = np.ldexp(mantissas, 53).astype(np.int64).astype(object) << (powers - powers.min())
    return _lowest_terms(rows, tops.tolist())


def _lowest_terms(rows: Integers, coefficients: list[int]) -> Vector:
    pairs = sorted(pair for pair in zip(rows.tolist(), coefficients, strict=True) if pair[1])
    common = math.gcd(*coefficients) * (1 if pairs[0][1] > 0 else -1)
    return {row: value // common for row, value in pairs}


def _rounded(
    scaled: Scaled, places: Integers, direction: Floats, tolerance: Fraction
) -> Vector | None:
    rows, floats = scaled.order[places], block(scaled.floats, places)
    powers = scaled.exponents[rows]
    # Round the coefficients themselves if the rows are of like size, else their scaled values.
    alike = np.ptp(powers) <= 8
    units = np.ldexp(1.0, powers - powers.max()) if alike else np.ones(len(rows))
    proposal = direction * units
    proposal /= np.abs(proposal).max()
    for scale in _SCALES:
        trial = np.rint(proposal * scale) / units
        if trial @ (floats @ trial + float(tolerance) * floats.diagonal() * trial) < 0:
            vector = as_integers(scaled, places, trial)
            if exact_form(scaled.values, vector, tolerance) < 0:
                return vector
    return None


def _is_indefinite(least: float, size: int, shift: float) -> bool:
    return least < -shift - 4 * size * UNIT


def _first_indefinite(scaled: Scaled, ranked: Integers, shift: float) -> Integers | None:
    for size in sorted({min(size, len(ranked)) for size in _SIZES}):
        if _is_indefinite(np.linalg.eigvalsh(scaled.correlations(ranked[:size]))[0], size, shift):
            return ranked[:size]
    return None


def _supports(scaled: Scaled, direction: Floats, shift: float) -> Iterator[Integers | None]:
    """Small sets of places on which the matrix looks indefinite."""
    pair = _first_indefinite(scaled, strongest_pair(scaled), shift)
    yield pair
    if pair is None:
        yield _first_indefinite(scaled, np.argsort(-np.abs(direction)), shift)
        if is_dense(scaled.floats):
            yield _first_indefinite(scaled, _spread_out(scaled.floats, shift), shift)


def strongest_pair(scaled: Scaled) -> Integers:
    """The two places with the largest correlation."""
    inverse = 1 / np.sqrt(scaled.floats.diagonal())
    if is_dense(scaled.floats):
        peak = (-1.0, 0, 0)
        for top in range(0, len(inverse), _STRIP):
            end = top + _STRIP
            sizes = np.abs(scaled.floats[top:end, top:])
            sizes *= inverse[top:]
            np.fill_diagonal(sizes, -1)
            peaks = sizes.max(axis=1) * inverse[top:end]
            row = int(peaks.argmax())
            peak = max(peak, (peaks[row], -top - row, top + int(sizes[row].argmax())))
        return np.array([-peak[1], peak[2]])
    listed = scaled.floats.tocoo(copy=False)
    sizes = np.abs(listed.data) * inverse[listed.row] * inverse[listed.col]
    best = np.where(listed.row == listed.col, -1, sizes).argmax()
    return np.array([listed.row[best], listed.col[best]])


def _spread_out(floats: Floats, shift: float) -> Integers:
    """Cholesky's pivots, each the row least explained so far, and then the most overexplained.

    On a smooth kernel these are far-apart points, which show a defect in few rows.
    """
    main = floats.diagonal()
    left, columns = main * (1 + 2 * shift), np.empty((0, len(main)))
    places: list[int] = []
    while len(places) < _MAX_PRUNED - 1 and (left / main).min() > -1e-9 and left.max() > 0:
        places.append(place := int((left / main).argmax()))
        column = (floats[place] - columns[:, place] @ columns) / math.sqrt(left[place])
        columns, left = np.vstack([columns, column]), left - column * column
        left[places] = 0
    return np.array([*dict.fromkeys([*places, int((left / main).argmin())])])


def _pruned(scaled: Scaled, places: Integers, shift: float) -> Integers:
    """Drops the row that is missed least, for as long as the block stays indefinite."""
    while 2 < len(places) <= _MAX_PRUNED:
        size, unit = len(places), scaled.correlations(places)
        others = np.nonzero(~np.eye(size, dtype=bool))[1].reshape(size, size - 1)
        least = np.linalg.eigvalsh(unit[others[:, :, None], others[:, None, :]])[:, 0]
        if not _is_indefinite(least.min(), size, shift):
            break
        places = places[others[least.argmin()]]
    return places
