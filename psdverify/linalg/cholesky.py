"""Floating-point Cholesky factorisation as a proof.

With D the diagonal of A and c = ``slack(width)``: if the factorisation of A − cD runs to its end
then A is PSD, and if that of A + cD breaks down then A is not. docs/math/matrices.md derives c.
"""

from __future__ import annotations

import math
import sys
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from itertools import count
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from psdverify.linalg.band import Band, Floats, Integers, ProportionalBand, Split
from psdverify.proof.matrices.factor import Factor

UNIT_ROUNDOFF = 2.0**-53
FACTOR_BITS = 60
# An off-diagonal entry cut to this exponent still exceeds both diagonal entries.
_LARGEST_EXPONENT = 4
# Scaling a zero diagonal entry as if it were this small makes any other entry of its row huge.
_ZERO_HALF_EXPONENT = -(10**6)
_EIGENVECTOR_UP_TO = 200
_STREAM_FROM_SIZE = 100_000
_STREAM_UP_TO_WIDTH = 32
_STREAM_RANGE = 2.0**200
# Loading Numba takes as long as LAPACK does for a few bands of this many entries.
_UNCOMPILED_ENTRIES, _UNCOMPILED_CALLS = 6 * 10**6, 4
_streamed_calls = count()


Proposal = dict[int, Fraction]


class Floating(Protocol):
    """A symmetric matrix in floats, as the ladder in ``banded`` uses it."""

    @property
    def slack(self) -> float:
        """The shift that outweighs all rounding."""

    def first_failure(self, shift: float) -> int | None:
        """The index at which the factorisation of A + shift·D breaks down."""

    def negative_vector(self) -> Proposal | None:
        """Proposes v with vᵀAv < 0."""

    def factor(self, shift: float) -> Factor | None:
        """The factor of A + shift·D, if the factorisation runs to its end."""


def slack(width: int, size: float = math.inf) -> float:
    """Twice a bound on the backward error, relative to the diagonal, at this half-bandwidth."""
    return 2 * min(2 * width + 1, size) * (width + 10) * UNIT_ROUNDOFF


def failing_pivot(pivots: Floats, info: int) -> int | None:
    """The first pivot that is not positive, from LAPACK's answer, which lets NaN pass."""
    unsound = np.flatnonzero(~np.isfinite(pivots[: info or None]))
    return int(unsound[0]) if len(unsound) else info - 1 if info else None


def in_fixed_point(factor: Floats) -> Integers:
    """The entries of a factor, times 2^FACTOR_BITS."""
    return np.rint(np.ldexp(factor, FACTOR_BITS)).astype(np.int64)


def factor_rule(exponents: list[int], stride: int, diagonals: list[list[int]]) -> Factor:
    """The evidence for a factor in integers, whose diagonals may be padded at their ends."""
    trimmed = (tuple(row[: len(exponents) - k * stride]) for k, row in enumerate(diagonals))
    return Factor(tuple(exponents), stride, tuple(trimmed))


def unscaled(indices: Integers, values: Floats, halves: NDArray[np.int32]) -> Proposal | None:
    """A direction of a scaled matrix, as a vector of the given one."""
    if not np.isfinite(values).all():
        return None
    triples = zip(indices.tolist(), values.tolist(), halves[indices].tolist(), strict=True)
    return {i: Fraction(value) / Fraction(2) ** half for i, value, half in triples if value}


def cholesky(storage: Floats, shift: float, factor: float = 1.0) -> tuple[Floats, int | None]:
    """Factor (1 + shift)·D + factor·(A − D), held in LAPACK's lower band storage.

    Gives the factor, and the index of the first pivot that is not positive, if there is one.
    """
    from scipy.linalg.lapack import dpbtrf

    work = np.multiply(storage, factor, order="F")
    work[0] = storage[0] * (1 + shift)
    lower, info = dpbtrf(work, lower=1, overwrite_ab=1)
    return lower, failing_pivot(lower[0], info)


def _negative_direction(window: Floats, lower: Floats) -> Floats:
    """For a band whose factorisation ``lower`` broke down at the last row."""
    from scipy.linalg import eig_banded
    from scipy.linalg.lapack import dtbtrs

    end = lower.shape[1]
    if end < _EIGENVECTOR_UP_TO:  # It costs more, but rounds to the smallest integers.
        return np.ravel(eig_banded(window, lower=True, select="i", select_range=(0, 0))[1])
    column = np.zeros(end)
    for offset in range(1, len(window)):
        column[end - offset] = -window[offset, end - offset]
    for transpose in "NT":
        column = dtbtrs(lower, column, uplo="L", trans=transpose)[0]
    return np.append(column, 1.0)


@dataclass(frozen=True)
class ScaledBand:
    """A band in floats, chain after chain, scaled by powers of two to a diagonal in [1/2, 2).

    Index i is scaled by 2^−halves[i], and the off-diagonal part by a further 2^−exponent.
    A zero on the diagonal is stored as 1, which changes nothing if its row is zero.
    """

    storage: Floats
    order: Integers
    halves: NDArray[np.int32]
    is_zero: NDArray[np.bool_]
    exponent: int = 0
    stride: int = 1

    @classmethod
    def of(cls, band: Band, normalise: bool = False) -> ScaledBand:
        """``normalise`` brings the largest off-diagonal entry near 1."""
        band.require_within_limits()
        mantissas, exponents = band.split(0)
        is_zero = mantissas == 0
        halves = np.where(is_zero, _ZERO_HALF_EXPONENT, exponents >> 1).astype(np.int32)

        def scaled(offset: int) -> Split:
            values, powers = band.split(offset)
            return values, powers - halves[:-offset] - halves[offset:]

        exponent = 0
        if normalise:
            used = (powers[values != 0] for values, powers in map(scaled, band.offsets))
            exponent = max((int(powers.max()) for powers in used if len(powers)), default=0)
        storage = np.zeros((band.width + 1, band.size))
        storage[0] = np.where(is_zero, 1, np.ldexp(mantissas, exponents & 1))
        with np.errstate(under="ignore"):
            for offset in band.offsets:
                values, powers = scaled(offset)
                row = storage[offset // band.stride, :-offset]
                np.ldexp(values, np.minimum(powers - exponent, _LARGEST_EXPONENT), out=row)
        order = band.chain_order()
        storage = storage[:, order] if band.stride > 1 else storage
        return cls(storage, order, halves, is_zero, exponent, band.stride)

    @property
    def slack(self) -> float:
        """The shift that outweighs all rounding."""
        return slack(len(self.storage) - 1, len(self.order))

    def factor(self, shift: float) -> Factor | None:
        """The factor of A + shift·D, if the factorisation runs to its end."""
        lower, failure = cholesky(self.storage, shift)
        if failure is not None:
            return None
        natural: Integers = np.empty(lower.shape, np.int64)
        natural[:, self.order] = in_fixed_point(lower)
        natural[0, self.is_zero] = 0
        exponents = np.where(self.is_zero, 0, FACTOR_BITS - self.halves).tolist()
        return factor_rule(exponents, self.stride, natural.tolist())

    def first_failure(self, shift: float, factor: float = 1.0) -> int | None:
        """The index of A at which ``cholesky`` breaks down."""
        place = cholesky(self.storage, shift, factor)[1]
        return None if place is None else int(self.order[place])

    def negative_vector(self) -> Proposal | None:
        """Proposes v with vᵀAv < 0, on the shortest window that ends at the first breakdown."""
        shift = self.slack
        if (last := cholesky(self.storage, shift)[1]) is None:
            return None
        backwards = np.zeros((min(len(self.storage), last + 1), last + 1))
        for offset, row in enumerate(backwards):
            row[: last + 1 - offset] = self.storage[offset, last - offset :: -1]
        storage, order = backwards, self.order[last::-1]
        lower, end = cholesky(storage, shift)
        if end is None:  # Rounding fell the other way in this direction.
            storage, order, end = self.storage, self.order, last
            lower = cholesky(storage, shift)[0]
        values = _negative_direction(storage[: end + 1, : end + 1], lower[:, :end])
        indices = order[: end + 1]
        return unscaled(indices, np.where(self.is_zero[indices], 0, values), self.halves)


@dataclass(frozen=True)
class StreamedBand:
    """A long proportional band, factored by a compiled loop that stores no matrix."""

    band: Band
    main: Floats
    ratios: Floats
    #: For each diagonal, its ratio in each column if that varies, and else nothing.
    rows: tuple[Floats, ...]
    exponent = 0

    @classmethod
    def of(cls, band: Band) -> StreamedBand | None:
        """None unless the band is long, narrow, and safe from underflow without scaling."""
        if not isinstance(band, ProportionalBand) or band.size < _STREAM_FROM_SIZE:
            return None
        if not 0 < band.width <= _STREAM_UP_TO_WIDTH:
            return None
        given = [band.ratios.get(k * band.stride, 0) for k in range(band.width + 1)]
        lists = [ratio if isinstance(ratio, tuple | np.ndarray) else () for ratio in given]
        ratios = [1 if len(listed) else ratio for ratio, listed in zip(given, lists, strict=True)]
        try:
            main, *rows = (
                np.ascontiguousarray(listed, np.float64) for listed in (band.main, *lists)
            )
        except OverflowError:
            return None
        # A listed ratio below this range is negligible, and one above it is a true failure.
        sizes = [main.min(), main.max(), *(abs(ratio) for ratio in ratios if ratio)]
        if not all(1 / _STREAM_RANGE < size < _STREAM_RANGE for size in sizes):
            return None
        for listed in (main, *rows):
            listed.flags.writeable = False  # One array type, so one compilation.
        return cls(band, main, np.array(ratios, dtype=np.float64), tuple(rows))

    @property
    def varies(self) -> bool:
        """Whether some ratio varies along its diagonal."""
        return any(map(len, self.rows))

    @property
    def slack(self) -> float:
        """The shift that outweighs all rounding."""
        return slack(self.band.width)

    def negative_vector(self) -> Proposal | None:
        """As for ``ScaledBand``."""
        return self._stored.negative_vector()

    def factor(self, shift: float) -> Factor | None:
        """As for ``ScaledBand``, which rounds differently and so may just fail."""
        return self._stored.factor(shift)

    def first_failure(self, shift: float, factor: float = 1.0) -> int | None:
        """As for ``ScaledBand``."""
        is_brief = self.band.size * len(self.ratios) <= _UNCOMPILED_ENTRIES
        if is_brief and "numba" not in sys.modules and next(_streamed_calls) < _UNCOMPILED_CALLS:
            return self._stored.first_failure(shift, factor)
        from psdverify.linalg.loops import streaming_elimination

        ratios = self.ratios * factor
        ratios[0] = 1 + shift
        eliminate = streaming_elimination(len(ratios) - 1, self.varies)
        index = eliminate(self.main, ratios, self.rows, self.band.stride)
        return None if index < 0 else int(index)

    @cached_property
    def _stored(self) -> ScaledBand:
        return ScaledBand.of(self.band)
