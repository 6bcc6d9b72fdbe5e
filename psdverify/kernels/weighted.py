"""What the kernels with position and shift weights share."""

from __future__ import annotations

from functools import cached_property
from typing import Any, Self

import numpy as np

from psdverify.kernels.base import Kernel
from psdverify.theory.weights import Weights


class WeightedKernel(Kernel):
    """A kernel that declares ``positions: Positions`` and ``shifts: Shifts``."""

    positions: Any
    shifts: Any

    @cached_property
    def _weights(self) -> Weights:
        return Weights(self.positions, self.shifts)

    def _unsigned(self) -> Self | None:
        kernel, weights = super()._unsigned(), self._weights
        rows = weights.stored_shifts.values()
        if weights.first_negative_position() is None and all(np.min(row) >= 0 for row in rows):
            return kernel
        kernel = kernel or self._changed(lambda _, value: value)
        positions = None if weights.length is None else np.abs(weights.stored_positions)
        kernel._weights = Weights(positions, weights.map_shifts(abs).shifts)
        return kernel
