"""The coefficient matrix C of Section 5. This is the one place that knows its entries."""

from __future__ import annotations

from collections.abc import Sequence
from fractions import Fraction
from functools import cached_property
from typing import Any

from psdverify.terms.base import Length
from psdverify.terms.checks import require
from psdverify.terms.data import PositiveCount
from psdverify.terms.matrices import Band, Rational, exact_sum


class Coefficients(Band):
    """C[i, i] = wᵢ and C[i, i+s] = C[i+s, i] = w̄ₛ·wᵢ.

    Without ``positions`` every wᵢ is 1, and without a ``length`` too it stands for every length.
    ``shifts`` pairs each s with w̄ₛ, which is one number or a number for each i ≤ L − s.
    """

    length: Length | None
    positions: Sequence[Fraction] | None
    shifts: tuple[tuple[PositiveCount, Fraction | Sequence[Fraction]], ...]

    def __post_init__(self) -> None:
        super().__post_init__()
        lengths = {s + len(listed) for s, listed in self.shifts if isinstance(listed, Sequence)}
        if self.positions is not None:
            lengths.add(len(self.positions))
        require(lengths <= {self.length}, "the weights do not fit the length")
        require(len(dict(self.shifts)) == len(self.shifts), "a shift is given twice")

    @cached_property
    def active_shifts(self) -> dict[int, Fraction | Sequence[Fraction]]:
        """The shifts that reach C: those below L whose weight is not 0."""
        return {s: w for s, w in self.shifts if w and (self.length is None or s < self.length)}

    @property
    def uniform_shifts(self) -> dict[int, Fraction]:
        """``active_shifts``, for results that need one weight for each shift."""
        uniform = {s: w for s, w in self.active_shifts.items() if not isinstance(w, Sequence)}
        require(len(uniform) == len(self.active_shifts), "the shift weights vary by position")
        return uniform

    @property
    def size(self) -> int:
        require(self.length, "these weights are for every length, and not one matrix")
        return self.length or 0

    @cached_property
    def offsets(self) -> Sequence[int]:
        return list(self.active_shifts)

    def entry(self, column: int, offset: int) -> Rational:
        weight = 1 if self.positions is None else self.positions[column]
        return coupling(weight, self.active_shifts[offset], column) if offset else weight

    def diagonal(self, offset: int) -> list[Rational]:
        """The entries C[i, i + offset], for 0 or one of ``offsets``."""
        count = self.size - offset
        if self._is_constant(offset):
            return [self.entry(0, offset)] * count
        return [self.entry(column, offset) for column in range(count)]

    def total(self) -> Fraction:
        """The sum of all entries."""

        def along(offset: int) -> Rational:
            if self._is_constant(offset):
                return self.entry(0, offset) * (self.size - offset)
            return exact_sum(self.entry(column, offset) for column in range(self.size - offset))

        return along(0) + 2 * exact_sum(map(along, self.offsets))

    def has_negative_position(self) -> bool:
        """Whether some wᵢ is below 0."""
        return any(weight < 0 for weight in self.positions or ())

    def _is_constant(self, offset: int) -> bool:
        return self.positions is None and not isinstance(self.active_shifts.get(offset), Sequence)

    def leading(self, size: int | None) -> Coefficients:
        """The block on the first ``size`` positions; None is the whole."""
        if size is None or size == self.length:
            return self
        require(size <= (self.length or size), "positions is too short")
        positions = None if self.positions is None else self.positions[:size]
        shifts = tuple(
            (s, w[: size - s] if isinstance(w, Sequence) else w) for s, w in self.shifts if s < size
        )
        return Coefficients(size, positions, shifts)

    def describe(self) -> str:
        return "C at every length" if self.length is None else f"C on {self.length} positions"


def coupling(position_weight: Any, shift_weight: Any, column: int) -> Any:
    """C[i, i+s], from wᵢ and w̄ₛ. They may be numbers or symbols."""
    return position_weight * (
        shift_weight[column] if isinstance(shift_weight, Sequence) else shift_weight
    )
