"""Blocks for kernels that are plain Python: one call for each pair, or one for each block."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np

from psdverify.kernels.driver import Blocks, Floats

_ASYMMETRY = 1e-6  # Relative to the largest value; single precision stays within it.


class Pairs(Blocks):
    """Calls a function of two inputs."""

    tile = 16  # Squares on the diagonal are computed whole, and small ones waste little.
    cost = 0.0  # Python code gains nothing from threads.

    def __init__(self, function: Callable[[Any, Any], Any], inputs: list[Any]) -> None:
        self.function, self.inputs = function, inputs

    def block(self, rows: range, columns: range) -> Floats:
        down, across = (self.inputs[part.start : part.stop] for part in (rows, columns))
        values = self._floats([[self.function(x, y) for y in across] for x in down], 2)
        if columns.start <= rows.start and columns.stop == rows.stop:
            _require_symmetric(values[:, -len(rows) :], down)
        return values

    def diag(self, rows: range) -> Floats:
        return self._floats([self.function(x, x) for x in self.inputs[rows.start : rows.stop]], 1)

    def _floats(self, values: list[Any], dimensions: int) -> Floats:
        array = np.array(values)
        if array.ndim != dimensions or array.dtype.kind not in "biufO":
            raise TypeError(f"a kernel's value must be one real number, not {array.flat[0]!r:.40}")
        try:
            return array.astype(np.float64)
        except OverflowError:
            raise ValueError("the kernel's value overflows a float: scale it down") from None


class Calls(Blocks):
    """Calls a kernel whose class has a ``__call__`` of its own."""

    cost = 0.0

    def __init__(self, kernel: Callable[..., Any], inputs: list[Any]) -> None:
        self.kernel, self.inputs = kernel, inputs

    def block(self, rows: range, columns: range) -> Floats:
        down, across = (self.inputs[part.start : part.stop] for part in (rows, columns))
        return np.array(self.kernel(down, across), np.float64)

    def diag(self, rows: range) -> Floats:
        return np.array([self.kernel([self.inputs[i]])[0][0] for i in rows], np.float64)


def _require_symmetric(square: Floats, inputs: list[Any]) -> None:
    scale = np.abs(square[np.isfinite(square)]).max(initial=0)
    if (uneven := np.abs(square - square.T) > _ASYMMETRY * scale).any():
        i, j = np.argwhere(uneven)[0]
        raise ValueError(
            f"a kernel must be symmetric, but this one gives {square[i, j]:g} on "
            f"{inputs[i]!r:.40} and {inputs[j]!r:.40}, and {square[j, i]:g} the other way round"
        )
