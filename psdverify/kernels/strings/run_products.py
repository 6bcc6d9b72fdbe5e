"""Products with the weighted-degree kernel's matrix, in time linear in both numbers of strings."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from psdverify.kernels.driver import Floats
from psdverify.kernels.products import in_slabs, sum_in_threads
from psdverify.kernels.strings.aligned import padded_letters
from psdverify.kernels.strings.diagonals import Diagonals
from psdverify.kernels.strings.letters import Encoded

_MOST_WORDS = 2**20
_MOST_CHILDREN, _DIGIT_BITS = 32, 4  # The letters of a larger alphabet are read in digits.
_PER_WORD, _PER_WORD_AND_VECTOR, _PER_POSITION = 22.0, 7.0, 10_000.0  # Rough nanoseconds.


def product_cost(length: int, shifts: int, rows: int, columns: int, vectors: int) -> float:
    """About the nanoseconds that ``run_product`` takes."""
    words = (2 * shifts - 1) * rows + columns
    return length * (_PER_POSITION + words * (_PER_WORD + _PER_WORD_AND_VECTOR * vectors))


def run_product(
    strings: Encoded,
    betas: Floats,
    diagonals: Diagonals,
    rows: range,
    columns: range,
    vectors: Floats,
) -> Floats:
    """For each position, sum the coefficients of the columns by the word that starts there."""
    from psdverify.kernels.loops.word_sums import prefix_sums

    letters, base, digits = _by_position(strings)
    spaced = np.zeros((len(betas), digits))
    spaced[:, -1] = betas
    shifts, factors, profile_of, profiles = diagonals
    offsets = np.concatenate([shifts, -shifts[1:]])
    which = np.concatenate([np.arange(len(shifts)), np.arange(1, len(shifts))])

    def job(position: int) -> tuple[int, NDArray[np.int64], Floats]:
        """The rows' positions i that meet this one, with C[i, position]."""
        inside = (offsets >= -position) & (offsets < strings.longest - position)
        starts, k = position + offsets[inside], which[inside]
        entries = factors[k] * profiles[profile_of[k], np.minimum(starts, position)]
        return digits * position, digits * starts[entries != 0], entries[entries != 0]

    def add_up(slab: Floats, width: Any, piece: range, positions: Sequence[int]) -> Floats:
        out, firsts = np.zeros((len(piece), len(width))), (piece.start, columns.start)
        for position in positions:
            prefix_sums(letters, base, spaced.ravel(), job(position), firsts, slab, width, out)
        return out

    def product(piece: range) -> list[Floats]:
        positions = range(strings.longest)
        return [sum_in_threads(partial(add_up, *slab, piece), positions) for slab in slabs]

    # The rows' words for all shifts are held at once, so the rows go in pieces. With no fewer
    # words than the columns have, the time stays linear.
    slabs, step = in_slabs(vectors), max(_MOST_WORDS, len(columns)) // len(offsets) + 1
    return np.block([product(rows[start : start + step]) for start in range(0, len(rows), step)])


def _by_position(strings: Encoded) -> tuple[NDArray[Any], int, int]:
    """``[digit of a position, string]``; the base, which also marks an end; digits to a letter."""
    letters = padded_letters(strings, strings.longest + 1).reshape(-1, strings.longest + 1).T
    if 1 < (size := len(strings.alphabet)) <= _MOST_CHILDREN:
        return np.ascontiguousarray(letters), size, 1
    base, digits = 1 << _DIGIT_BITS, max(1, -(-size.bit_length() // _DIGIT_BITS))
    spelled = np.empty((len(letters), digits, letters.shape[1]), np.uint8)
    for digit in range(digits):
        values = (letters >> _DIGIT_BITS * digit) % base
        spelled[:, digit] = np.where(letters == size, base, values)
    return spelled.reshape(-1, letters.shape[1]), base, digits
