"""Position weights wᵢ and shift weights w̄ₛ."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Set
from copy import copy
from fractions import Fraction
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from psdverify.numbers import exact, exact_list, exact_or_symbolic, is_symbolic, whole_number
from psdverify.proof.fields import show_number

Floats = NDArray[np.float64]

MAX_LENGTH = 10**7


class Weights:
    """The weights of Eq. (5). Immutable.

    ``positions`` lists w₁..w_L, or is None for flat weights at every length. ``shifts`` maps each
    shift s ≥ 1 to w̄ₛ. Integers, fractions, decimals and strings such as ``"1/4"`` are exact, a
    float is its binary value, and SymPy expressions stay symbolic.
    """

    def __init__(self, positions: Iterable[Any] | None = None, shifts: Any = None) -> None:
        self._positions = None if positions is None else _read_positions(positions)
        self._set_shifts(shifts)

    def _set_shifts(self, shifts: Any) -> None:
        self._shifts: dict[int, Any] = {}
        if hasattr(shifts, "for_positions"):  # OfMargin, whose module builds on this one.
            shifts = shifts.for_positions(self)
        self._shifts = _read_shifts(shifts)
        for cached in ("is_symbolic", "_key"):
            vars(self).pop(cached, None)

    @classmethod
    def symbolic(cls, length: int, shift: int | Iterable[int] = 1) -> Weights:
        """Symbols w₁..w_L, and w̄ₛ for one shift or several."""
        from sympy import Symbol

        shifts = shift if isinstance(shift, Iterable) else [shift]
        return cls(
            [Symbol(f"w_{i}", real=True) for i in range(1, read_length(length) + 1)],
            {s: Symbol(f"wbar_{s}", real=True) for s in shifts},
        )

    @property
    def length(self) -> int | None:
        """L, or None for flat weights at every length."""
        return None if self._positions is None else len(self._positions)

    @cached_property
    def positions(self) -> tuple[Any, ...] | None:
        """w₁..w_L as fractions or SymPy expressions."""
        if isinstance(self._positions, np.ndarray):
            return tuple(map(Fraction, self._positions.tolist()))
        return self._positions

    @property
    def shifts(self) -> dict[int, Any]:
        """w̄ₛ by increasing s, as fractions or SymPy expressions."""
        return dict(self._shifts)

    @property
    def active_shifts(self) -> dict[int, Any]:
        """The shifts that reach C: those below L whose weight is not 0."""
        length = self.length
        return {s: w for s, w in self._shifts.items() if w != 0 and (length is None or s < length)}

    @cached_property
    def is_symbolic(self) -> bool:
        """Whether any weight is a SymPy expression."""
        listed = self._positions if isinstance(self._positions, tuple) else ()
        return any(type(w) is not Fraction for w in (*listed, *self._shifts.values()))

    @property
    def stored_positions(self) -> Floats | tuple[Any, ...]:
        """w₁..w_L without conversion: a read-only array if floats hold them exactly."""
        if self._positions is None:
            raise ValueError("these weights are for every length: give positions, such as [1] * 60")
        return self._positions

    def float_positions(self) -> Floats:
        """w₁..w_L, rounded."""
        try:
            return np.asarray(self.stored_positions, dtype=np.float64)
        except OverflowError:
            raise ValueError("positions are too large for floats: scale them down") from None

    def first_negative_position(self) -> int | None:
        """The first position, counted from 1, whose weight is negative."""
        if self._positions is None:
            return None
        negative = np.flatnonzero(np.asarray(self._positions) < 0)
        return int(negative[0]) + 1 if len(negative) else None

    def only_shift(self) -> tuple[int, Any]:
        """(s, w̄ₛ), for results that concern Eq. (2)."""
        if len(self._shifts) != 1:
            raise ValueError(f"this needs weights with one shift, not {len(self._shifts)}")
        return next(iter(self._shifts.items()))

    def require_numbers(self) -> Weights:
        """These weights, unless they are symbolic."""
        if self.is_symbolic:
            raise TypeError("weights must be rational numbers here: substitute for the symbols")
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
        """Every shift weight times ``factor``."""
        factor = exact_or_symbolic(factor, "factor")
        return self.with_shifts({s: w * factor for s, w in self._shifts.items()})

    @cached_property
    def _key(self) -> tuple[Any, ...]:
        stored = self._positions
        positions = stored.tobytes() if isinstance(stored, np.ndarray) else stored
        return positions, tuple(self._shifts.items())

    def __hash__(self) -> int:
        return hash(self._key)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Weights) and self._key == other._key

    def __repr__(self) -> str:
        positions = "None"
        if self._positions is not None:
            more = f", ... ({self.length} in all)" if len(self._positions) > 8 else ""
            positions = f"[{', '.join(map(_show, self._positions[:8]))}{more}]"
        shifts = ", ".join(f"{s}: {_show(w)}" for s, w in self._shifts.items())
        return f"Weights(positions={positions}, shifts={{{shifts}}})"


def require_weights(weights: Any) -> Weights:
    """The argument, which must be ``Weights``."""
    if not isinstance(weights, Weights):
        raise TypeError(f"expected Weights(positions, shifts), not {type(weights).__name__}")
    return weights


def read_length(length: Any) -> int:
    """A string length within the limit."""
    if whole_number(length, "length") > MAX_LENGTH:
        raise ValueError(f"length is {length}, and the limit is {MAX_LENGTH}")
    return int(length)


def _show(weight: Any) -> str:
    return str(weight) if is_symbolic(weight) else show_number(exact(weight, "weight"), 12)


def _read_positions(positions: Any) -> Floats | tuple[Any, ...]:
    if isinstance(positions, str | bytes | Mapping | Set) or not isinstance(positions, Iterable):
        raise TypeError(f"positions must be a list of numbers, not {positions!r:.40}")
    values: Any = positions if hasattr(positions, "__len__") else list(positions)
    if hasattr(values, "__array__"):
        if np.ma.is_masked(values) or np.ndim(values) != 1:
            raise ValueError("positions must be one-dimensional, with no value missing")
        values = np.asarray(values)
    if len(values) == 0:
        raise ValueError("positions is empty: give one weight for each position")
    read_length(len(values))
    if (floats := _as_exact_floats(values)) is None:
        numbers = exact_list(values, "position")
        # One form for each value, so that equal weights compare and hash alike.
        if not all(type(w) is Fraction and _is_float(w) for w in numbers):
            return numbers
        floats = np.array(numbers, dtype=np.float64)
    floats.flags.writeable = False
    return floats


def _is_float(number: Fraction) -> bool:
    top, bottom = number.as_integer_ratio()
    fits = bottom & (bottom - 1) == 0 and top.bit_length() - bottom.bit_length() < 1023
    return fits and (top / bottom).as_integer_ratio() == (top, bottom)


def _as_exact_floats(values: Any) -> Floats | None:
    """A float copy, where that is quick to make and surely loses nothing."""
    if isinstance(values, np.ndarray):
        if values.dtype.kind not in "iuf" or values.dtype.itemsize > 8:
            return None
        has_integers = values.dtype.kind != "f"
    elif (kinds := set(map(type, values))) <= {int, float, np.float64}:
        has_integers = int in kinds
    else:
        return None
    try:
        floats: Floats = np.add(np.asarray(values, dtype=np.float64), 0.0)  # Turns -0.0 into 0.0.
    except OverflowError:
        return None
    limit = 2.0**53 if has_integers else np.inf
    return floats if -limit < floats.min() and floats.max() < limit else None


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
        read[shift] = exact_or_symbolic(weight, f"the weight of shift {shift}")
    return dict(sorted(read.items()))
