"""The matrix that a verdict is about: the symmetric part of A, with its diagonal raised."""

from __future__ import annotations

import math
from collections.abc import Iterator
from fractions import Fraction
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from psdverify.linalg.band import (
    Band,
    Floats,
    Integers,
    Rational,
    Split,
    Vector,
    split_number,
    split_numbers,
)
from psdverify.linalg.cholesky import UNIT_ROUNDOFF
from psdverify.linalg.matrix.reading import Stored, block, is_dense, nonzero_entries, rational

_TILE = 192  # A tile and its mirror image stay in the cache.


class Allowance(NamedTuple):
    """What is added to a diagonal entry aᵢᵢ: ``relative``·aᵢᵢ + ``absolute``."""

    relative: Rational = 0
    absolute: Rational = 0


class Symmetric(Band):
    """(A + Aᵀ)/2 plus an allowance on the diagonal, where a negative entry counts as 0."""

    def __init__(self, values: Stored, allowance: Allowance) -> None:
        super().__init__(values.shape[0], range(1, half_bandwidth(values) + 1))
        self.values, self.allowance, self._main = values, allowance, values.diagonal()

    def entry(self, column: int, offset: int) -> Rational:
        if offset == 0:
            relative, absolute = self.allowance
            return max(rational(self._main[column]), 0) * (1 + relative) + absolute
        here, there = self._stored(column + offset, column), self._stored(column, column + offset)
        return rational(here) if here == there else Fraction(rational(here) + rational(there), 2)

    def split(self, offset: int) -> Split:
        assert offset == 0, "the other diagonals are scaled together, by ``scaled``"
        return self._main_split

    def form(self, vector: Vector) -> Fraction:
        raised = (c * c * (self.entry(i, 0) - rational(self._main[i])) for i, c in vector.items())
        return exact_form(self.values, vector) + sum(raised)

    @property
    def halves(self) -> NDArray[np.int32]:
        """``scaled`` divides row and column i by 2^halves[i]."""
        return self._main_split[1] >> 1

    @cached_property
    def scaled(self) -> Any:
        """In float64, with a diagonal in [1/2, 2). Only an indefinite matrix can overflow."""
        values, powers = self.values, -self.halves
        main = np.ldexp(self._main_split[0], self._main_split[1] & 1)
        if not is_dense(values):
            listed = values.tocoo()
            listed.data = _scale(listed.data, powers[listed.row], powers[listed.col])
            floats = (listed + listed.T) / 2
            floats.setdiag(main)
            return floats
        floats = np.empty(values.shape)
        for rows, columns in _tiles(self.size):
            tile, mirror = values[rows, columns], values[columns, rows].T
            here = _scale(tile, powers[rows, None], powers[columns])
            if (tile != mirror).any():
                here = (here + _scale(mirror, powers[rows, None], powers[columns])) / 2
            floats[rows, columns], floats[columns, rows] = here, here.T
        np.fill_diagonal(floats, main)
        return floats

    @cached_property
    def _main_split(self) -> Split:
        relative, absolute = self.allowance
        main = np.maximum(self._main, 0)
        if main.dtype == object:
            mantissas, exponents = split_numbers(main)
        else:
            mantissas, exponents = np.frexp(main.astype(working_type(main)))
        mantissas = mantissas.astype(np.float64) * float(1 + relative)
        if absolute:
            added, power = split_number(absolute)
            top = np.where(mantissas > 0, np.maximum(exponents, power), power)
            mantissas = np.ldexp(mantissas, exponents - top) + np.ldexp(added, power - top)
            exponents = top
        mantissas, carries = np.frexp(mantissas)
        return mantissas, (exponents + carries).astype(np.int32)

    def _stored(self, row: int, column: int) -> Any:
        if is_dense(self.values):
            return self.values[row, column]
        return self._listed.get((row, column), 0)

    @cached_property
    def _listed(self) -> dict[tuple[int, int], Rational]:
        return {(i, j): value for i, j, value in nonzero_entries(self.values)}


def half_bandwidth(values: Stored) -> int:
    """The greatest distance of a stored entry from the diagonal."""
    if is_dense(values):
        return len(values) - 1
    listed = values.tocoo(copy=False)
    return int(np.abs(listed.row - listed.col).max(initial=0))


def asymmetric_pair(values: Stored, allowance: Allowance) -> tuple[int, int] | None:
    """A place i < j at which |aᵢⱼ − aⱼᵢ| exceeds the geometric mean of the two rows' allowances."""
    main, (relative, absolute) = values.diagonal(), allowance
    for rows, columns, here, there in _unequal_parts(values):
        doubtful = here != there
        if values.dtype.kind == "f" and main.itemsize <= 8:  # Floats clear most pairs at once.
            roots = np.sqrt(np.abs(main, dtype=float) * float(relative) + float(absolute))
            limit = roots[rows] * roots[columns] * (1 - 16 * UNIT_ROUNDOFF)
            sure = np.minimum(roots[rows], roots[columns]) > 1e-150  # Nothing underflowed.
            doubtful &= ~(sure & (np.abs(np.subtract(here, there, dtype=float)) < limit))
        rows, columns = np.broadcast_arrays(rows, columns)
        for i, j in zip(map(int, rows[doubtful]), map(int, columns[doubtful]), strict=True):
            left, right = (relative * abs(Fraction(rational(main[k]))) + absolute for k in (i, j))
            if (rational(values[i, j]) - rational(values[j, i])) ** 2 > left * right:
                return min(i, j), max(i, j)
    return None


def exact_form(values: Stored, vector: Vector) -> Fraction:
    """cᵀAc, exactly."""
    part = block(values, list(vector))
    c = np.array(list(vector.values()), dtype=object)
    if is_dense(part):
        return Fraction(sum(left * _dot(row, c) for left, row in zip(c, part, strict=True)))
    listed = part.tocoo()
    return Fraction(_dot(listed.data, c[listed.row] * c[listed.col]))


def working_type(values: Stored) -> np.dtype[Any]:
    """A float type that holds the range of these values."""
    return np.promote_types(values.dtype, np.float64)


def _tiles(size: int) -> Iterator[tuple[slice, slice]]:
    for top in range(0, size, _TILE):
        for left in range(0, top + 1, _TILE):
            yield slice(top, top + _TILE), slice(left, left + _TILE)


def _unequal_parts(values: Stored) -> Iterator[tuple[Integers, Integers, Any, Any]]:
    """Rows, columns, entries and mirrored entries, for parts that are not symmetric."""
    if not is_dense(values):
        rows, columns = (values != values.T).nonzero()
        if len(rows):
            yield rows, columns, values[rows, columns], values[columns, rows]
        return
    indices = np.arange(len(values))
    for down, across in _tiles(len(values)):
        tile, mirror = values[down, across], values[across, down].T
        if (tile != mirror).any():
            yield indices[down, None], indices[across], tile, mirror


def _dot(entries: NDArray[Any], integers: NDArray[Any]) -> Any:
    if entries.dtype.kind != "f" or entries.itemsize > 8 or not len(entries):
        return sum(rational(v) * c for v, c in zip(entries.tolist(), integers, strict=True))
    mantissas, powers = np.frexp(entries.astype(np.float64))
    least = int(powers.min())
    tops = (np.ldexp(mantissas, 53).astype(np.int64).astype(object) * integers) << (powers - least)
    return tops.sum() * Fraction(2) ** (least - 53)


def _scale(values: NDArray[Any], left: NDArray[Any], right: NDArray[Any]) -> Floats:
    """values·2^(left + right) with one rounding."""
    if values.dtype == object:
        return np.asarray(np.frompyfunc(_scale_rational, 2, 1)(values, left + right), np.float64)
    one = working_type(values).type(1)
    scaled = values * np.ldexp(one, left)
    scaled *= np.ldexp(one, right)
    return np.asarray(scaled, dtype=np.float64)


def _scale_rational(value: Fraction, power: int) -> float:
    top, bottom = value.as_integer_ratio()
    try:
        return (top << power) / bottom if power >= 0 else top / (bottom << -power)
    except OverflowError:
        return math.inf if top > 0 else -math.inf
