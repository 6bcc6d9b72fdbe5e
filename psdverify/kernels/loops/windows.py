"""The sliding-window kernels, on ``LANES`` pairs at a time.

``strings[group, position, lane]`` holds letters or scores. Three positions of padding, which
equals no letter, end each string.
"""

from __future__ import annotations

from typing import Any

from psdverify.kernels.aligned import LANES
from psdverify.kernels.loops.lanes import (
    add_where,
    exceeds,
    load,
    multiply_add,
    similarity,
    store,
    zeros,
)
from psdverify.runtime import compiled


@compiled(_nrt=False)
def window_sums(
    strings: Any,
    rows: tuple[int, int],
    groups: tuple[int, int],
    diagonal: bool,
    out: Any,
    recent: Any,
    lengths: Any,
    window: Any,
    shift_weight: float,
    last_shifted: int,
    exponent: int,
) -> None:
    """Fill ``out[row, group, lane]`` with Σₚ winₚ over the windows that lie in both strings.

    ``recent`` holds two rings of the latest positions' terms, with shifted pairs and without.
    A window takes the former up to the offset ``last_shifted`` from its centre.
    """
    half = len(window) - 1
    ring = len(recent) // 2
    wrap = ring - 1
    group_size = strings.shape[1] * LANES
    for group in range(groups[0], groups[1]):
        y = group * group_size
        shortest = longest = lengths[group * LANES]
        for lane in range(LANES):
            shortest = min(shortest, lengths[group * LANES + lane])
            longest = max(longest, lengths[group * LANES + lane])
        for row in range(rows[0], rows[1]):
            x = y if diagonal else row // LANES * group_size + row % LANES
            target = ((row - rows[0]) * out.shape[1] + group - groups[0]) * LANES
            total = zeros()
            for end in range(longest if diagonal else min(longest, lengths[row])):
                at = end * LANES
                here, there = load(strings, x + at, diagonal), load(strings, y + at, True)
                term = similarity(here, there)
                if shift_weight:
                    store(recent, ring + (at & wrap), term)
                    forward = similarity(load(strings, x + at + 3 * LANES, diagonal), there)
                    backward = similarity(here, load(strings, y + at + 3 * LANES, True))
                    term = multiply_add(forward + backward, shift_weight, term)
                store(recent, at & wrap, term)
                if end < 2 * half:
                    continue
                centre = at - half * LANES
                plain = ring if last_shifted < 0 else 0
                score = load(recent, plain + (centre & wrap), True) * window[0]
                for k in range(1, half + 1):
                    before = (ring if last_shifted < -k else 0) + ((centre - k * LANES) & wrap)
                    after = (ring if last_shifted < k else 0) + ((centre + k * LANES) & wrap)
                    pair = load(recent, before, True) + load(recent, after, True)
                    score = multiply_add(pair, load(window, k, False), score)
                power = _power(score, exponent)
                if end < shortest:
                    total = total + power
                else:
                    total = add_where(
                        total, power, exceeds(load(lengths, group * LANES, True), end)
                    )
            store(out, target, total)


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
    while exponent := exponent >> 1:
        if exponent & 1:
            result = result * square
        square = square * square
    return result
