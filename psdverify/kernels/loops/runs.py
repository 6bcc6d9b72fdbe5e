"""The weighted-degree kernel on bit planes: 64 positions of ``LANES`` pairs at a time.

``planes[group, word, plane, lane]`` holds a bit for each position: plane 0 says that the string
has a letter there, and the others spell its code. A word of zeros ends each string.

Both loops add to ``out[row, group, lane]``. They sum the two directions of a shift apart, so that
k(x, y) is k(y, x) to the last bit.
"""

from __future__ import annotations

from typing import Any

from numba import uint64, uintp

from psdverify.kernels.loops.lanes import (
    count_bits,
    load,
    lowest_bit,
    multiply_add,
    shift_down,
    store,
    union,
    where_not_zero,
    without,
    zeros,
)
from psdverify.kernels.strings.aligned import LANES, Job
from psdverify.runtime import compiled

#: A table scores runs of up to ``SHORT`` matches that start at ``_STRIDE`` positions in a row.
SHORT, _STRIDE = 3, 6
_PATTERNS = 1 << _STRIDE + SHORT - 1
_TABLES = -(-64 // _STRIDE)
_STRETCH = 4  # Words whose tables are kept at a time.
#: The shape of the tables that ``weigh_runs`` works in.
TABLE_SHAPE = _STRETCH, _TABLES, _PATTERNS


@compiled(_nrt=False)
def count_runs(job: Job, lengths: Any, betas: Any, shifts: Any, levels: Any, masks: Any) -> None:
    """For shifts whose weight is ``levels[k]`` at the bits of ``masks[k]``, and 0 elsewhere."""
    planes, rows, groups, diagonal, out, matches = job
    group_size = planes.shape[1] * planes.shape[2] * LANES
    for group in range(groups[0], groups[1]):
        y = group * group_size
        for row in range(rows[0], rows[1]):
            x = y if diagonal else row // LANES * group_size + row % LANES
            row_words = planes.shape[1] if diagonal else (lengths[row] + 63) >> 6
            target = ((row - rows[0]) * out.shape[1] + group - groups[0]) * LANES
            total = load(out, target, True)
            for index in range(len(shifts)):
                shift = shifts[index]
                words = min(row_words, planes.shape[1] - 1 - (shift >> 6))
                both = zeros()
                for direction in range(2 if shift else 1):
                    _match(planes, x, diagonal, y, direction, shift, words, matches)
                    both = both + _count(matches, words, betas, masks, index)
                total = multiply_add(both, levels[index], total)
            store(out, target, total)


@compiled(_nrt=False)
def weigh_runs(job: Job, lengths: Any, scores: Any, diagonals: Any, work: Any) -> None:
    """For shifts with any weights. A run of r matches from a position is worth ``scores[r]``.

    Tables give the worth of the first ``SHORT`` matches, and longer runs are rare enough to be
    visited one by one. The profiles go on with zeros to the end of their last word.
    """
    planes, rows, groups, diagonal, out, matches = job
    shifts, factors, profile_of, profiles = diagonals
    tables, sums = work
    word_size = planes.shape[2] * LANES
    group_size = planes.shape[1] * word_size
    longest = (len(scores) + 62) >> 6
    for first in range(0, planes.shape[1] - 1, _STRETCH):
        for index in range(len(shifts)):
            shift, weights = shifts[index], profiles[profile_of[index], 64 * first :]
            words = min(_STRETCH + longest, planes.shape[1] - 1 - (shift >> 6) - first)
            if index == 0 or profile_of[index] != profile_of[index - 1]:
                _tabulate(weights, scores, tables)
            for group in range(groups[0], groups[1]):
                y = group * group_size + first * word_size
                for row in range(rows[0], rows[1]):
                    x = row // LANES * group_size + row % LANES + first * word_size
                    places = (64 * planes.shape[1] if diagonal else lengths[row]) - 64 * first
                    places = min(places, 64 * min(words, _STRETCH))
                    if places <= 0:
                        continue
                    both = zeros()
                    for direction in range(2 if shift else 1):
                        _match(
                            planes,
                            y if diagonal else x,
                            diagonal,
                            y,
                            direction,
                            shift,
                            words,
                            matches,
                        )
                        _weigh(matches, places, weights, scores, tables, sums)
                        both = both + load(sums, 0, True)
                    target = ((row - rows[0]) * out.shape[1] + group - groups[0]) * LANES
                    store(out, target, multiply_add(both, factors[index], load(out, target, True)))


@compiled(_nrt=False, forceinline=True)
def _match(
    planes: Any, x: int, x_whole: bool, y: int, direction: int, shift: int, words: int, matches: Any
) -> None:
    if direction:
        match_bits(planes, y, True, x, x_whole, shift, words, matches)
    else:
        match_bits(planes, x, x_whole, y, True, shift, words, matches)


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
def _count(matches: Any, words: int, betas: Any, masks: Any, index: int) -> Any:
    """Σₙ βₙ times the number of places in the mask at which n matches in a row start."""
    total = zeros()
    for word in range(words):
        low = load(matches, word * LANES, True)
        high = load(matches, (word + 1) * LANES, True)
        starts = low & masks[index, word]
        order = 0
        while union(starts):
            total = multiply_add(count_bits(starts), betas[uintp(order)], total)
            order += 1
            if order == len(betas):
                break
            if order & 63 == 0:
                low = high
                high = load(matches, min(word + (order >> 6) + 1, words) * LANES, True)
            starts = starts & shift_down(high, low, order)
    return total


@compiled(_nrt=False)
def _tabulate(weights: Any, scores: Any, tables: Any) -> None:
    """``tables[word, k, pattern]``: the worth of the short runs that start in the kth stride."""
    for word in range(min(_STRETCH, len(weights) >> 6)):
        for k in range(_TABLES):
            table = tables[word, k]
            table[: 1 << SHORT - 1] = 0.0
            for done in range(_STRIDE):  # Each pass puts one more position in front.
                bit = (k + 1) * _STRIDE - 1 - done
                weight = weights[64 * word + bit] if bit < 64 else 0.0
                for pattern in range((1 << SHORT + done) - 1, -1, -1):
                    run = min(lowest_bit(~pattern), SHORT)
                    table[uintp(pattern)] = table[uintp(pattern >> 1)] + weight * scores[uintp(run)]


@compiled(_nrt=False, forceinline=True)
def _weigh(matches: Any, places: int, weights: Any, scores: Any, tables: Any, sums: Any) -> None:
    """Set ``sums`` to Σᵢ ``weights[i]`` times the worth of the run from i, over these places."""
    store(sums, 0, zeros())
    for word in range((places + 63) >> 6):
        strides = (places - 64 * word + _STRIDE - 1) // _STRIDE
        if strides >= _TABLES:  # As a constant, the compiler unrolls it.
            _add_short(matches, uintp(word), _TABLES, tables, sums)
        else:
            _add_short(matches, uintp(word), strides, tables, sums)
        if len(scores) > SHORT + 1:
            _add_long(matches, word, weights, scores, sums)


@compiled(_nrt=False, forceinline=True)
def _add_short(matches: Any, word: Any, strides: int, tables: Any, sums: Any) -> None:
    first = word * uintp(_TABLES * _PATTERNS)
    for lane in range(uintp(LANES)):
        bits = matches[word, lane]
        total = tables.flat[first + (bits & uint64(_PATTERNS - 1))]
        bits = bits >> uint64(_STRIDE) | matches[word + uintp(1), lane] << uint64(64 - _STRIDE)
        for k in range(1, strides):
            total += tables.flat[first + uintp(k * _PATTERNS) + (bits & uint64(_PATTERNS - 1))]
            bits >>= uint64(_STRIDE)
        sums[lane] += total


@compiled(_nrt=False, forceinline=True)
def _add_long(matches: Any, word: int, weights: Any, scores: Any, sums: Any) -> None:
    low = load(matches, word * LANES, True)
    high = load(matches, (word + 1) * LANES, True)
    starts = low
    for order in range(1, SHORT + 1):
        starts = starts & shift_down(high, low, order)
    spare = uintp(len(matches) - 1)
    store(matches, (len(matches) - 1) * LANES, starts)
    lanes = where_not_zero(starts)
    while lanes:
        lane = uintp(lowest_bit(lanes))
        left, total = matches[spare, lane], 0.0
        while left:
            place = 64 * word + lowest_bit(left)
            run = _run_length(matches, lane, place, len(scores) - 1)
            total += weights[uintp(place)] * (scores[uintp(run)] - scores[SHORT])
            left &= left - uint64(1)
        sums[lane] += total
        lanes &= lanes - 1


@compiled(_nrt=False, forceinline=True)
def _run_length(matches: Any, lane: Any, place: int, most: int) -> int:
    """The number of set bits from ``place`` on, up to ``most``."""
    word, others = place >> 6, ~matches[uintp(place >> 6), lane] >> uint64(place & 63)
    run = 0
    while not others and run < most:
        word += 1
        run, others = 64 * word - place, ~matches[uintp(word), lane]
    return min(run + lowest_bit(others) if others else run, most)
