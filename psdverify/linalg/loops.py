"""Compiled loops for long bands. No ``fastmath``: it would void the error bound."""

from __future__ import annotations

from collections.abc import Callable
from functools import cache

import numpy as np

from psdverify.linalg.band import Floats
from psdverify.runtime import compiled

TRIALS = 16
STEPS = 8


@cache
def streaming_elimination(width: int, varies: bool = False) -> Callable[..., int]:
    """LDLᵀ of a proportional band, giving the first bad pivot or −1. A fixed width unrolls.

    If it ``varies``, each diagonal has further factors by column in ``rows``, or an empty row.
    """
    side = width + 1

    @compiled()
    def eliminate(main: Floats, ratios: Floats, rows: tuple[Floats, ...], stride: int) -> int:
        column = np.empty(side)
        updates = np.empty(side * side)
        for chain in range(stride):
            for place in range(side * side):
                updates[place] = 0.0
            for index in range(chain, len(main), stride):
                weight = main[index]
                for row in range(side):
                    ratio = ratios[row]
                    if varies and index < len(rows[row]):
                        ratio *= rows[row][index]
                    column[row] = ratio * weight + updates[row]
                if not column[0] > 0:
                    return index
                inverse = 1 / column[0]
                for left in range(1, side):
                    multiplier = column[left] * inverse
                    for row in range(1, side):
                        if row >= left:
                            old = updates[left * side + row]
                            updates[(left - 1) * side + row - 1] = old - multiplier * column[row]
        return -1

    return eliminate


@compiled()
def largest_square(couplings: Floats, low: float, high: float) -> float:
    """Estimates the largest x in [low, high] at which γₙ₊₁ = γₙ − x·couplings[n]·γₙ₋₁ stays > 0.

    Each sweep tries ``TRIALS`` values side by side; ``len(couplings)`` is a multiple of ``STEPS``.
    """
    trials, earlier, lowest = np.empty(TRIALS), np.empty(TRIALS), np.empty(TRIALS)
    for _ in range(13):
        for lane in range(TRIALS):
            trials[lane] = low + (high - low) * (lane + 1) / (TRIALS + 1)
            earlier[lane] = lowest[lane] = 1.0
        for block in range(len(couplings) // STEPS):
            for lane in range(TRIALS):
                before, now, least = earlier[lane], 1.0, lowest[lane]
                for step in range(STEPS):
                    coupling = couplings[np.uint64(block * STEPS + step)]
                    before, now = now, now - trials[lane] * coupling * before
                    least = now if now < least else least
                earlier[lane], lowest[lane] = before / now, least
        for lane in range(TRIALS):
            if not lowest[lane] > 0:
                high = trials[lane]
                break
            low = trials[lane]
    return (low + high) / 2
