"""Inner products summed in index order, so that unlike BLAS no value depends on the block."""

from __future__ import annotations

from typing import Any

import numpy as np

from psdverify.runtime import compiled

STRIDE = 8
_COLUMNS = 256  # With STRIDE features each, they stay in the first cache.


@compiled(fastmath={"contract"})
def multiply(left: Any, top: int, right: Any, first: int, out: Any) -> None:
    """Add ``left[:, top + i] @ right[:, first + j]`` to each ``out[i, j]``."""
    for start in range(0, out.shape[1], _COLUMNS):
        width = min(_COLUMNS, out.shape[1] - start)
        for n in range(0, len(left), STRIDE):
            for i in range(out.shape[0]):
                row = top + i
                a0, a1, a2, a3 = left[n, row], left[n + 1, row], left[n + 2, row], left[n + 3, row]
                a4, a5 = left[n + 4, row], left[n + 5, row]
                a6, a7 = left[n + 6, row], left[n + 7, row]
                for j in range(width):
                    # Unsigned indices spare the test for negative ones, which blocks vectorising.
                    here, column = np.uint64(start + j), np.uint64(first + start + j)
                    total = out[i, here] + a0 * right[n, column]
                    total += a1 * right[n + 1, column]
                    total += a2 * right[n + 2, column]
                    total += a3 * right[n + 3, column]
                    total += a4 * right[n + 4, column]
                    total += a5 * right[n + 5, column]
                    total += a6 * right[n + 6, column]
                    out[i, here] = total + a7 * right[n + 7, column]


@compiled(fastmath={"contract"})
def squares(features: Any, first: int, out: Any) -> None:
    """Add the squared norm of ``features[:, first + j]`` to each ``out[j]``."""
    for n in range(len(features)):
        for j in range(len(out)):
            out[j] += features[n, first + j] * features[n, first + j]
