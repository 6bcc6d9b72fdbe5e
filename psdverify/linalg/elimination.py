"""Exact LDLᵀ of a band: the only test that settles a singular matrix."""

from __future__ import annotations

from collections.abc import Iterator
from fractions import Fraction

from psdverify.linalg.band import Band
from psdverify.proof.matrices.elimination import column_work
from psdverify.terms.checks import BASE_WORK
from psdverify.terms.numerals import bit_size

#: No more than the checker allows. Pivots can grow by thousands of digits along a chain.
MAX_EXACT_WORK = BASE_WORK


class TooMuchWork(Exception):
    """The exact numbers grew past the budget."""


def first_exact_failure(band: Band) -> int | None:
    """An index through which the leading block is not PSD, or None if the band is PSD."""
    for index, (pivot, *below) in _columns(band):
        if pivot < 0:
            return index
        if pivot == 0 and any(below):
            return index + band.stride * next(k for k, value in enumerate(below, 1) if value)
    return None


def _columns(band: Band) -> Iterator[tuple[int, list[Fraction]]]:
    """Each column of the Schur complement, from its pivot down, just before it is eliminated."""
    work = band.size * (band.width + 3.0)
    if work > MAX_EXACT_WORK:
        raise TooMuchWork
    for chain in range(band.stride):
        indices = range(chain, band.size, band.stride)
        pending: list[list[Fraction]] = []
        for place, index in enumerate(indices):
            reach = min(band.width + 1, len(indices) - place)
            for later in range(place + len(pending), place + reach):
                rows = indices[later : later + band.width + 1]
                pending.append([Fraction(band.at(row, indices[later])) for row in rows])
            column = pending.pop(0)
            yield index, column
            used = [k for k in range(1, reach) if column[k]]
            work += column_work(len(used), max(map(bit_size, column)))
            if work > MAX_EXACT_WORK:
                raise TooMuchWork
            for first, left in enumerate(used):
                multiplier = column[left] / column[0]
                for row in used[first:]:
                    pending[left - 1][row - left] -= multiplier * column[row]
