"""Squared distances by differences, and a function of them from a table of polynomials."""

from __future__ import annotations

from typing import Any

import numpy as np

from psdverify.runtime import compiled

_COLUMNS = 256  # Their sums stay in the first cache.


@compiled(fastmath={"contract"})
def squared_distances(rows: Any, coordinates: Any, first: int, out: Any) -> None:
    """Set ``out[i, j]`` to that of ``rows[i]`` and ``coordinates[:, first + j]``."""
    size = len(coordinates)
    for start in range(0, out.shape[1], _COLUMNS):
        width = min(_COLUMNS, out.shape[1] - start)
        low, high = first + start, first + start + width
        for i in range(len(rows)):
            x, sums = rows[i], out[i, start : start + width]
            sums[:] = 0.0
            for n in range(0, size - 3, 4):
                a, b = coordinates[n, low:high], coordinates[n + 1, low:high]
                c, d = coordinates[n + 2, low:high], coordinates[n + 3, low:high]
                p, q, u, v = x[n], x[n + 1], x[n + 2], x[n + 3]
                for j in range(width):
                    sums[j] += (a[j] - p) ** 2 + (b[j] - q) ** 2 + (c[j] - u) ** 2 + (d[j] - v) ** 2
            for n in range(size - size % 4, size):
                a, p = coordinates[n, low:high], x[n]
                for j in range(width):
                    sums[j] += (a[j] - p) ** 2


@compiled(fastmath={"contract"})
def look_up(bits: Any, table: Any, first: int, shift: int, out: Any) -> None:
    """The floats with these ``bits`` choose a row by their high bits, and u in [0, 1) by the rest.

    A row holds a polynomial of degree 5 in u. The last row is for all that have none.
    """
    mask, unit, last = (1 << shift) - 1, 0.5**shift, np.uint64(len(table) - 1)
    for j in range(len(bits)):
        row = min(np.uint64((bits[j] >> shift) - first), last)
        u = (bits[j] & mask) * unit
        high = (table[row, 5] * u + table[row, 4]) * u + table[row, 3]
        out[j] = ((high * u + table[row, 2]) * u + table[row, 1]) * u + table[row, 0]
