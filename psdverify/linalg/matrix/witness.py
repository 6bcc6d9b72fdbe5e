"""Finds few rows on which a dense matrix is already indefinite."""

from __future__ import annotations

import math

import numpy as np

from psdverify.linalg.band import Floats, Integers, Vector
from psdverify.linalg.cholesky import slack, unscaled
from psdverify.linalg.matrix.reading import block
from psdverify.linalg.matrix.symmetric import Symmetric
from psdverify.linalg.vectors import in_small_integers

_SIZES = (3, 4, 6, 8, 12, 16, 24, 32, 48, 64, 128, 256, 512, 1024)
_MAX_PRUNED = 48
_STRIP = 64  # Rows that stay in the cache.


def short_vector(matrix: Symmetric, direction: Floats) -> Vector | None:
    """A negative vector on few rows. ``direction`` is a negative one of the scaled matrix."""
    floats = np.nan_to_num(matrix.scaled).clip(-16, 16)
    supports = [_first_indefinite(floats, _strongest_pair(floats))]
    if supports[0] is None:
        rankings = np.argsort(-np.abs(direction)), _spread_out(floats)
        supports = [_first_indefinite(floats, ranked) for ranked in rankings if len(ranked)]
    for rows in sorted((_pruned(floats, rows) for rows in supports if rows is not None), key=len):
        least = np.linalg.eigh(_correlations(floats, rows))[1][:, 0]
        proposal = unscaled(rows, least / np.sqrt(floats[rows, rows]), matrix.halves)
        if vector := in_small_integers(matrix, proposal):
            return vector
    return None


def _correlations(floats: Floats, rows: Integers) -> Floats:
    roots = np.sqrt(floats[rows, rows])
    unit: Floats = block(floats, rows) / roots / roots[:, None]
    return unit


def _first_indefinite(floats: Floats, ranked: Integers) -> Integers | None:
    for size in sorted({min(size, len(ranked)) for size in _SIZES}):
        if np.linalg.eigvalsh(_correlations(floats, ranked[:size]))[0] < -slack(1) * size:
            return ranked[:size]
    return None


def _strongest_pair(floats: Floats) -> Integers:
    """The two rows with the largest correlation."""
    inverse, peak = 1 / np.sqrt(floats.diagonal()), (-1.0, 0, 0)
    for top in range(0, len(inverse), _STRIP):
        end = top + _STRIP
        sizes = np.abs(floats[top:end, top:]) * inverse[top:] * inverse[top:end, None]
        np.fill_diagonal(sizes, -1)
        row, column = divmod(int(sizes.argmax()), sizes.shape[1])
        if sizes[row, column] > peak[0]:
            peak = sizes[row, column], top + row, top + column
    return np.array(peak[1:])


def _spread_out(floats: Floats) -> Integers:
    """Cholesky's pivots, each the row least explained so far, and then the most overexplained.

    On a smooth kernel these are far-apart points, which show a defect in few rows.
    """
    main = floats.diagonal()
    left, columns = main.copy(), np.empty((0, len(main)))
    places: list[int] = []
    while len(places) < _MAX_PRUNED - 1 and (left / main).min() > -1e-9 and left.max() > 0:
        places.append(place := int((left / main).argmax()))
        column = (floats[place] - columns[:, place] @ columns) / math.sqrt(left[place])
        columns, left = np.vstack([columns, column]), left - column * column
        left[places] = 0
    return np.array([*dict.fromkeys([*places, int((left / main).argmin())])])


def _pruned(floats: Floats, rows: Integers) -> Integers:
    """Drops the row that is missed least, for as long as the block stays indefinite."""
    while 2 < len(rows) <= _MAX_PRUNED:
        size, unit = len(rows), _correlations(floats, rows)
        others = np.nonzero(~np.eye(size, dtype=bool))[1].reshape(size, size - 1)
        least = np.linalg.eigvalsh(unit[others[:, :, None], others[:, None, :]])[:, 0]
        if least.min() >= -slack(1) * size:
            break
        rows = rows[others[least.argmin()]]
    return rows
