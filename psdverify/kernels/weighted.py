"""What the kernels with position and shift weights share."""

from __future__ import annotations

import math
from collections.abc import Iterator
from functools import cached_property
from typing import Any, Self

import numpy as np

from psdverify.kernels.algebra import Kernel
from psdverify.kernels.errors import SymbolicError
from psdverify.terms import lifts
from psdverify.terms.weights import coupling
from psdverify.theory.coefficients import coefficients_of
from psdverify.theory.weights import Weights


class WeightedKernel(Kernel):
    """A kernel that declares ``positions: Positions`` and ``shifts: Shifts``."""

    positions: Any
    shifts: Any

    @cached_property
    def _weights(self) -> Weights:
        return Weights(self.positions, self.shifts)

    def _lift(self, base: Any) -> lifts.Lift:
        """The term Σᵢⱼ C[i, j]·base(the part of x at i, the part of y at j)."""
        if self._weights.is_symbolic:
            raise SymbolicError("the weights are symbolic: substitute numbers to verify the kernel")
        return lifts.Lift(coefficients_of(self._weights), base)

    def _band(self, place: int) -> Iterator[tuple[int, Any]]:
        """Each j with C[place, j], exact or symbolic, along the band. Positions count from 1."""
        positions, end = self._weights.positions, self._weights.length or math.inf
        yield place, positions[place - 1] if positions else 1
        for shift, weight in self._weights.active_shifts.items():
            for other in (place - shift, place + shift):
                if 1 <= other <= end:
                    column = min(place, other) - 1
                    yield other, coupling(positions[column] if positions else 1, weight, column)

    @cached_property
    def _has_negative_weights(self) -> bool:
        rows = self._weights.stored_shifts.values()
        return bool(self._weights.first_negative_position()) or any(np.min(row) < 0 for row in rows)

    def _unsigned(self) -> Self | None:
        kernel, weights = super()._unsigned(), self._weights
        if not self._has_negative_weights:
            return kernel
        kernel = kernel or self._changed(lambda _, value: value)
        positions = None if weights.length is None else np.abs(weights.stored_positions)
        kernel._weights = Weights(positions, weights.map_shifts(abs).shifts)
        return kernel
