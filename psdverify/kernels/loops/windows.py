"""The sliding-window kernels, on ``LANES`` pairs at a time.

``strings[group, position, lane]`` holds scores, or letters followed by at least three zeros. The
letter 0 matches nothing.
"""

from __future__ import annotations

from typing import Any

from psdverify.kernels.loops.lanes import (
    add_where,
    exceeds,
    load,
    multiply_add,
    similarity,
    store,
    zeros,
)
from psdverify.kernels.strings.aligned import LANES, Job
from psdverify.runtime import compiled


@compiled(_nrt=False)
def window_sums(
    job: Job,
    lengths: Any,
    window: Any,
    taps: Any,
    shift_weight: float,
    exponent: int,
) -> None:
    """Fill ``out[row, group, lane]`` with Σₚ winₚ over the windows that lie in both strings.

    ``terms[0]`` holds what each position of a stretch adds, and ``terms[1]``, if present, the same
    without shifted pairs. ``taps[k]`` says where in ``terms`` the first window of the stretch
    finds its two terms at distance k from the centre.
    """
    strings, rows, groups, diagonal, out, terms = job
    span = 2 * (len(window) - 1)
    stretch = terms.shape[1] - span
    group_size = strings.shape[1] * LANES
    for group in range(groups[0], groups[1]):
        y = group * group_size
        shortest, longest = extremes(lengths, group)
        for row in range(rows[0], rows[1]):
            x = y if diagonal else row // LANES * group_size + row % LANES
            windows = (longest if diagonal else min(longest, lengths[row])) - span
            total = zeros()
            for first in range(0, windows, stretch):
                count, at = min(stretch, windows - first), first * LANES
                _fill_terms(strings, x + at, diagonal, y + at, count + span, shift_weight, terms)
                for start in range(count):
                    power = _power(_score(terms, start * LANES, window, taps), exponent)
                    end = first + start + span
                    if end < shortest:
                        total = total + power
                    else:
                        fits = exceeds(load(lengths, group * LANES, True), end)
                        total = add_where(total, power, fits)
            store(out, ((row - rows[0]) * out.shape[1] + group - groups[0]) * LANES, total)


@compiled(_nrt=False)
def extremes(lengths: Any, group: int) -> tuple[int, int]:
    """The least and the greatest length in a group."""
    shortest = longest = lengths[group * LANES]
    for index in range(group * LANES, (group + 1) * LANES):
        shortest, longest = min(shortest, lengths[index]), max(longest, lengths[index])
    return shortest, longest


@compiled(_nrt=False, forceinline=True)
def _fill_terms(
    strings: Any, x: int, x_whole: bool, y: int, count: int, shift_weight: float, terms: Any
) -> None:
    for position in range(count):
        at = position * LANES
        here, there = load(strings, x + at, x_whole), load(strings, y + at, True)
        term = similarity(here, there)
        if shift_weight:
            if len(terms) == 2:
                store(terms, terms.shape[1] * LANES + at, term)
            forward = similarity(load(strings, x + at + 3 * LANES, x_whole), there)
            backward = similarity(here, load(strings, y + at + 3 * LANES, True))
            term = multiply_add(forward + backward, shift_weight, term)
        store(terms, at, term)


@compiled(_nrt=False, forceinline=True)
def _score(terms: Any, at: int, window: Any, taps: Any) -> Any:
    score = load(terms, at + taps[0, 0], True) * window[0]
    for k in range(1, len(window)):
        pair = load(terms, at + taps[k, 0], True) + load(terms, at + taps[k, 1], True)
        score = multiply_add(pair, load(window, k, False), score)
    return score


@compiled(_nrt=False, forceinline=True)
def _power(base: Any, exponent: int) -> Any:
    if exponent == 1:
        return base
    square = base * base
    if exponent == 2:
        return square
    if exponent == 3:
        return square * base
    result = base if exponent & 1 else zeros() + 1.0
    while exponent > 1:
        exponent >>= 1
        if exponent & 1:
            result = result * square
        square = square * square
    return result
