"""Symmetric banded matrices with rational entries, and their exact quadratic form."""

from __future__ import annotations

import math
from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Mapping, Sequence
from fractions import Fraction
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Integers = NDArray[np.int64]
Rational = Fraction | int
#: Mantissas m and exponents e: each m·2ᵉ is its number within three roundings, at any magnitude.
Split = tuple[Floats, NDArray[np.int32]]
#: A sparse vector: the coefficient at each index, counted from 0.
Vector = dict[int, int]

MAX_BAND_ENTRIES = 120_000_000
MAX_BAND_OPERATIONS = 10**12


class Band(ABC):
    """A symmetric matrix that is zero off the diagonal but at the distances ``offsets``."""

    def __init__(self, size: int, offsets: Sequence[int]) -> None:
        self.size = size
        self.offsets = tuple(sorted(offset for offset in offsets if 0 < offset < size))
        #: Indices couple only within a class modulo the stride: a chain.
        self.stride = math.gcd(*self.offsets) or 1
        #: The half-bandwidth once the chains are laid end to end.
        self.width = max(self.offsets, default=0) // self.stride

    @abstractmethod
    def entry(self, column: int, offset: int) -> Rational:
        """The entry at (column + offset, column), for 0 or one of ``offsets``."""

    @abstractmethod
    def split(self, offset: int) -> Split:
        """One whole diagonal in floats. Signs and zeros are exact."""

    @cached_property
    def _stored_offsets(self) -> frozenset[int]:
        return frozenset((0, *self.offsets))

    def at(self, row: int, column: int) -> Rational:
        """Any entry."""
        offset = abs(row - column)
        return self.entry(min(row, column), offset) if offset in self._stored_offsets else 0

    def chain_order(self) -> Integers:
        """The indices, chain after chain."""
        depth = -(-self.size // self.stride)
        order = np.arange(depth * self.stride).reshape(depth, self.stride).T.ravel()
        return order[order < self.size]

    def form(self, vector: Vector) -> Fraction:
        """vᵀAv, exactly."""
        sums: defaultdict[int, int] = defaultdict(int)
        for offset in self._stored_offsets:
            for index, value in vector.items():
                if partner := vector.get(index + offset):
                    top, bottom = self.entry(index, offset).as_integer_ratio()
                    sums[bottom] += top * value * partner * (2 if offset else 1)
        return sum((Fraction(top, bottom) for bottom, top in sums.items()), Fraction(0))

    def require_within_limits(self) -> None:
        """Refuse a band too large to factor."""
        entries = self.size * (self.width + 1)
        if entries > MAX_BAND_ENTRIES or entries * self.width > MAX_BAND_OPERATIONS:
            raise ValueError(
                f"length {self.size} with bandwidth {self.width} is past the limits: length × "
                f"bandwidth ≤ {MAX_BAND_ENTRIES:.1e} and length × bandwidth² ≤ "
                f"{MAX_BAND_OPERATIONS:.0e}"
            )


class RationalBand(Band):
    """``unit`` times a band given by its lower diagonals; offset 0 is the main one."""

    def __init__(
        self, size: int, diagonals: Mapping[int, Sequence[Rational]], unit: Rational = 1
    ) -> None:
        super().__init__(size, [offset for offset, values in diagonals.items() if any(values)])
        self._diagonals = diagonals
        self._unit = unit

    def entry(self, column: int, offset: int) -> Rational:
        value = self._diagonals[offset][column]
        return value if self._unit == 1 else value * self._unit

    def split(self, offset: int) -> Split:
        return _times(split_numbers(self._diagonals[offset]), self._unit, self.size - offset)


class ProportionalBand(Band):
    """A band whose lower diagonals are multiples of the main one: A[i+s, i] = ratios[s]·A[i, i]."""

    def __init__(self, main: Floats | Sequence[Any], ratios: Mapping[int, Any]) -> None:
        super().__init__(len(main), list(ratios))
        self.main = main
        self.ratios = ratios

    def entry(self, column: int, offset: int) -> Any:
        value = self.main[column]
        value = Fraction(value) if isinstance(value, float) else value
        return value * self.ratios[offset] if offset else value

    @cached_property
    def _main_split(self) -> Split:
        return split_numbers(self.main)

    def split(self, offset: int) -> Split:
        if offset == 0:
            return self._main_split
        return _times(self._main_split, self.ratios[offset], self.size - offset)


def _times(numbers: Split, factor: Rational, count: int) -> Split:
    """The first ``count`` numbers times the factor, with mantissas back in [1/2, 1)."""
    mantissa, exponent = split_number(factor)
    mantissas, carries = np.frexp(numbers[0][:count] * mantissa)
    return mantissas, numbers[1][:count] + carries + exponent


def split_number(number: Rational) -> tuple[float, int]:
    """``math.frexp`` of a rational of any magnitude, with one rounding."""
    top, bottom = number.as_integer_ratio()
    exponent = top.bit_length() - bottom.bit_length()
    mantissa, rest = math.frexp((top << max(-exponent, 0)) / (bottom << max(exponent, 0)))
    return mantissa, exponent + rest


def split_numbers(numbers: Floats | Sequence[Rational]) -> Split:
    """``split_number`` of each."""
    if isinstance(numbers, np.ndarray) and numbers.dtype == np.float64:
        return np.frexp(numbers)
    mantissas, exponents = zip(*map(split_number, numbers), strict=True)
    return np.array(mantissas), np.array(exponents, dtype=np.int32)
