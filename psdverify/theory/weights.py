"""Position weights wᵢ and shift weights w̄ₛ."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Mapping
from copy import copy
from fractions import Fraction
from functools import cached_property
from typing import Any

import numpy as np

from psdverify.linalg.band import Floats
from psdverify.numbers import exact, exact_or_symbolic, is_symbolic, whole_number
from psdverify.terms.numerals import show_number
from psdverify.theory.weight_lists import (
    ByPosition,
    Decimals,
    ExactList,
    Stored,
    is_list,
    read_length,
    read_list,
)


class Weights:
    """The position weights and shift weights of the paper's Eq. (5). They cannot be changed.

    ``positions`` lists w₁..w_L, or is None for flat weights at every length. ``shifts`` maps each
    shift s ≥ 1 to w̄ₛ. Integers, fractions, decimals and strings such as ``"1/4"`` are exact, a
    float is its binary value, and SymPy expressions stay symbolic.

    A shift may have a list in place of one weight, with a weight for each position i ≤ L − s. Then
    C[i, i+s] = w̄ₛ[i]·wᵢ. Such a list fixes the length, so without ``positions`` they are flat.
    """

    def __init__(self, positions: Iterable[Any] | None = None, shifts: Any = None) -> None:
        self._positions = None
        if positions is not None:
            self._positions = read_list(positions, "positions", "position")
        self._set_shifts(shifts)

    def _set_shifts(self, shifts: Any) -> None:
        self._shifts: dict[int, Any] = {}
        if hasattr(shifts, "for_positions"):  # OfMargin, whose module builds on this one.
            shifts = shifts.for_positions(self)
        self._shifts = _read_shifts(shifts)
        for shift, row in self._rows().items():
            if self._positions is None:
                self._positions = read_list(np.ones(len(row) + shift), "positions", "position")
            if len(row) != len(self._positions) - shift:
                raise ValueError(
                    f"shift {shift} has {len(row)} weights, but at length {self.length} it needs "
                    f"{max(len(self._positions) - shift, 0)}: one for each position i ≤ L − {shift}"
                )
        for cached in ("is_symbolic", "_key", "_exact_shifts", "_active"):
            vars(self).pop(cached, None)

    def _rows(self) -> dict[int, Any]:
        return {s: w for s, w in self._shifts.items() if isinstance(w, tuple | np.ndarray)}

    @classmethod
    def symbolic(cls, length: int, shift: int | Iterable[int] = 1) -> Weights:
        """Weights that are SymPy symbols: w₁..w_L, and w̄ₛ for one shift or several."""
        from sympy import Symbol

        shifts = shift if isinstance(shift, Iterable) else [shift]
        return cls(
            [Symbol(f"w_{i}", real=True) for i in range(1, read_length(length) + 1)],
            {s: shift_symbol(s) for s in shifts},
        )

    @property
    def length(self) -> int | None:
        """The number L of positions, or None for flat weights at every length."""
        return None if self._positions is None else len(self._positions)

    @cached_property
    def positions(self) -> tuple[Any, ...] | None:
        """w₁..w_L as fractions or SymPy expressions."""
        if isinstance(self._positions, np.ndarray):
            return tuple(map(Fraction, self._positions.tolist()))
        return tuple(self._positions) if isinstance(self._positions, Decimals) else self._positions

    @property
    def shifts(self) -> dict[int, Any]:
        """w̄ₛ by increasing s, as fractions or SymPy expressions, or tuples of them by position."""
        return dict(self._exact_shifts)

    @cached_property
    def _exact_shifts(self) -> dict[int, Any]:
        return {
            shift: ByPosition.exactly(weight) if isinstance(weight, np.ndarray) else weight
            for shift, weight in self._shifts.items()
        }

    @property
    def active_shifts(self) -> dict[int, Any]:
        """The shifts that reach C: those below L whose weight is not 0 throughout.

        :meta private:
        """
        return {shift: self._exact_shifts[shift] for shift in self.stored_shifts}

    @property
    def stored_shifts(self) -> dict[int, Any]:
        """``active_shifts`` without conversion: a list is an array if floats hold it exactly.

        :meta private:
        """
        return dict(self._active)

    @cached_property
    def _active(self) -> dict[int, Any]:
        length = self.length or math.inf
        return {s: w for s, w in self._shifts.items() if s < length and not _is_zero(w)}

    @property
    def by_position(self) -> bool:
        """Whether some shift has a weight for each position."""
        return bool(self._rows())

    @cached_property
    def is_symbolic(self) -> bool:
        """Whether any weight is a SymPy expression."""
        return any(map(_has_symbols, (self._positions, *self._shifts.values())))

    @property
    def stored_positions(self) -> Stored:
        """w₁..w_L without conversion: a read-only array if floats hold them exactly.

        :meta private:
        """
        if self._positions is None:
            raise ValueError("these weights are for every length: give positions, such as [1] * 60")
        return self._positions

    def float_positions(self) -> Floats:
        """The position weights, rounded to floats."""
        try:
            return np.asarray(self.stored_positions, dtype=np.float64)
        except OverflowError:
            raise ValueError("positions are too large for floats: scale them down") from None

    def first_negative_position(self) -> int | None:
        """The first position, counted from 1, whose weight is negative.

        :meta private:
        """
        if self._positions is None:
            return None
        stored = self._positions
        negative = np.flatnonzero(
            stored.negatives() if isinstance(stored, ExactList | Decimals) else stored < 0
        )
        return int(negative[0]) + 1 if len(negative) else None

    def only_shift(self) -> tuple[int, Any]:
        """(s, w̄ₛ), for results that concern Eq. (2).

        :meta private:
        """
        if len(self._shifts) != 1:
            raise ValueError(f"this needs weights with one shift, not {len(self._shifts)}")
        return next(iter(self.require_uniform("Eq. (2)").shifts.items()))

    def require_uniform(self, what: str) -> Weights:
        """These weights, unless a shift has a weight for each position, which ``what`` lacks.

        :meta private:
        """
        if rows := self._rows():
            raise ValueError(
                f"{what} takes one weight for each shift, but shift {min(rows)} has a weight for "
                "each position"
            )
        return self

    def require_numbers(self) -> Weights:
        """These weights, unless they are symbolic.

        :meta private:
        """
        if self.is_symbolic:
            raise TypeError(
                "weights must be rational numbers here: substitute for the symbols, and round "
                "irrational numbers"
            )
        return self

    def at_length(self, length: int | None) -> Weights:
        """These weights for strings of this length, which must agree with ``positions``."""
        if length is None or length == self.length:
            return self
        if self.length is not None:
            raise ValueError(f"positions has {self.length} weights, but the length is {length}")
        return Weights(np.ones(read_length(length)), self._shifts)

    def with_shifts(self, shifts: Any) -> Weights:
        """The same positions with other shift weights."""
        other = copy(self)
        other._set_shifts(shifts)
        return other

    def scaled(self, factor: Any) -> Weights:
        """These weights with every shift weight multiplied by ``factor``."""
        factor = exact_or_symbolic(factor, "factor")
        return self.map_shifts(lambda weight: weight * factor)

    def shift_values(self) -> list[Any]:
        """Every shift weight in one list, by shift and then by position.

        :meta private:
        """
        rows = (w if isinstance(w, tuple) else (w,) for w in self.shifts.values())
        return [weight for row in rows for weight in row]

    def map_shifts(self, change: Callable[[Any], Any]) -> Weights:
        """The same positions, with ``change`` applied to every shift weight."""
        return self.with_shifts(
            {
                shift: list(map(change, weight)) if isinstance(weight, tuple) else change(weight)
                for shift, weight in self.shifts.items()
            }
        )

    @cached_property
    def _key(self) -> tuple[Any, ...]:
        return _hashable(self._positions), *((s, _hashable(w)) for s, w in self._shifts.items())

    def __hash__(self) -> int:
        return hash(self._key)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Weights) and self._key == other._key

    def __repr__(self) -> str:
        positions = "None" if self._positions is None else show_weight(self._positions)
        shifts = ", ".join(f"{s}: {show_weight(w)}" for s, w in self._shifts.items())
        return f"Weights(positions={positions}, shifts={{{shifts}}})"


def shift_symbol(shift: int) -> Any:
    """w̄ₛ as a real SymPy symbol."""
    from sympy import Symbol

    return Symbol(f"wbar_{shift}", real=True)


def require_weights(weights: Any) -> Weights:
    """The argument, which must be ``Weights``."""
    if not isinstance(weights, Weights):
        raise TypeError(f"expected Weights(positions, shifts), not {type(weights).__name__}")
    return weights


def show_weight(weight: Any) -> str:
    """A weight, or the first few of a list of them."""
    if is_list(weight):
        more = f", ... ({len(weight)} in all)" if len(weight) > 8 else ""
        return f"[{', '.join(map(show_weight, weight[:8]))}{more}]"
    return str(weight) if is_symbolic(weight) else show_number(exact(weight, "weight"), 12)


def _hashable(stored: Any) -> Any:
    return stored.tobytes() if isinstance(stored, np.ndarray) else stored


def _is_zero(stored: Any) -> bool:
    if isinstance(stored, np.ndarray):
        return not stored.any()
    # A list of zeros alone is stored as an array.
    return not isinstance(stored, tuple) and bool(stored == 0)


def _has_symbols(stored: Any) -> bool:
    return stored.is_symbolic if isinstance(stored, ExactList) else is_symbolic(stored)


def _read_shifts(shifts: Any) -> dict[int, Any]:
    if shifts is None:
        return {}
    if not isinstance(shifts, Mapping):
        raise TypeError(f'shifts must be a mapping such as {{1: "1/4"}}, not {shifts!r:.40}')
    read: dict[int, Any] = {}
    for key, weight in shifts.items():
        spelled = isinstance(key, str) and key.strip().removeprefix("-").isdecimal()
        shift = whole_number(int(key) if spelled else key, "a shift")
        if shift in read:
            raise ValueError(f"shift {shift} is given twice")
        name = f"the weight of shift {shift}"
        if is_list(weight):
            each = f"{name} at position"
            read[shift] = read_list(weight, f"the list of shift {shift}", each, ByPosition)
        else:
            read[shift] = exact_or_symbolic(weight, name)
    return dict(sorted(read.items()))
