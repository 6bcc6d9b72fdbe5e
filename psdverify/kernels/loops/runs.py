"""The weighted-degree kernel on bit planes: 64 positions of ``LANES`` pairs at a time.

``planes[group, word, plane, lane]`` holds a bit for each position: plane 0 says that the string
reaches it, and the others spell the letter's code. A word of zeros ends each string.
"""

from __future__ import annotations

from typing import Any

from psdverify.kernels.loops.lanes import (
    count_bits,
    load,
    lowest_bit,
    multiply_add,
    one_of_eight,
    shift_down,
    store,
    union,
    without,
    zeros,
)
from psdverify.kernels.strings.aligned import LANES, Job
from psdverify.runtime import compiled

_EVERY_THIRD = sum(1 << bit for bit in range(0, 63, 3)) - 2**63  # Bits 0, 3, ..., 63, signed.


@compiled(_nrt=False)
def weighted_runs(
    job: Job,
    lengths: Any,
    betas: Any,
    sums: Any,
    even: Any,
    shifts: Any,
    shift_weights: Any,
) -> None:
    """Fill ``out[row, group, lane]``.

    ``sums[word, triple, bits]`` is Σ wᵢ over three bits of a word. ``even[word]`` says that the
    word's positions weigh alike, so that counting bits will do.
    """
    planes, rows, groups, diagonal, out, matches = job
    word_size = planes.shape[2] * LANES
    group_size = planes.shape[1] * word_size
    for group in range(groups[0], groups[1]):
        y = group * group_size
        for row in range(rows[0], rows[1]):
            x = y if diagonal else row // LANES * group_size + row % LANES
            row_words = planes.shape[1] if diagonal else (lengths[row] + 63) >> 6
            total = zeros()
            for index in range(len(shifts)):
                shift = shifts[index]
                words = min(row_words, planes.shape[1] - 1 - (shift >> 6))
                # The two directions are summed apart, so that k(x, y) is k(y, x) to the last bit.
                both = zeros()
                for direction in range(2 if shift else 1):
                    if direction:
                        match_bits(planes, y, True, x, diagonal, shift, words, matches)
                    else:
                        match_bits(planes, x, diagonal, y, True, shift, words, matches)
                    both = both + _weigh(matches, words, betas, sums, even)
                total = multiply_add(both, shift_weights[index], total)
            store(out, ((row - rows[0]) * out.shape[1] + group - groups[0]) * LANES, total)


@compiled(_nrt=False, forceinline=True)
def match_bits(
    planes: Any,
    moved: int,
    moved_whole: bool,
    fixed: int,
    fixed_whole: bool,
    shift: int,
    words: int,
    matches: Any,
) -> None:
    """Set bit i of ``matches`` where the moved string at i + shift equals the fixed one at i."""
    word_size = planes.shape[2] * LANES
    moved += (shift >> 6) * word_size
    for word in range(words):
        start = word * word_size
        low = load(planes, moved + start, moved_whole)
        high = load(planes, moved + start + word_size, moved_whole)
        same = shift_down(high, low, shift) & load(planes, fixed + start, fixed_whole)
        for plane in range(1, planes.shape[2]):
            at = start + plane * LANES
            low = load(planes, moved + at, moved_whole)
            high = load(planes, moved + at + word_size, moved_whole)
            same = without(
                same, shift_down(high, low, shift) ^ load(planes, fixed + at, fixed_whole)
            )
        store(matches, word * LANES, same)
    store(matches, words * LANES, load(matches, 0, True) & 0)


@compiled(_nrt=False, forceinline=True)
def _weigh(matches: Any, words: int, betas: Any, sums: Any, even: Any) -> Any:
    """Σₙ βₙ Σᵢ wᵢ over the i at which n matches in a row start."""
    total = zeros()
    for word in range(words):
        starts = low = load(matches, word * LANES, True)
        high = load(matches, (word + 1) * LANES, True)
        is_even = even[word]
        part = zeros()
        order = 0
        while union(starts):
            if is_even:
                part = multiply_add(count_bits(starts), betas[order], part)
            elif betas[order]:
                part = multiply_add(_sum_weights(starts, sums, word), betas[order], part)
            order += 1
            if order == len(betas):
                break
            if order & 63 == 0:
                low = high
                high = load(matches, min(word + (order >> 6) + 1, words) * LANES, True)
            starts = starts & shift_down(high, low, order)
        total = multiply_add(part, sums[word, 0, 1] if is_even else 1.0, total)
    return total


@compiled(_nrt=False, forceinline=True)
def _sum_weights(starts: Any, sums: Any, word: int) -> Any:
    """Σ wᵢ over each lane's set bits, three at a time. Triples that no lane has are skipped."""
    total = zeros()
    left = union(starts)
    left = (left | left >> 1 | left >> 2) & _EVERY_THIRD
    while left:
        bit = lowest_bit(left)
        total = total + one_of_eight(
            sums, (word * 22 + bit // 3) * 8, shift_down(starts, starts, bit)
        )
        left &= left - 1
    return total
