"""Eq. (5) with a table: Σᵢ Σₛ ``band[i, s]`` · ``table[xᵢ, yᵢ₊ₛ]``, which is half of the kernel.

``strings[group, position, lane]`` holds the letters, padded with one whose table entries are 0.
"""

from __future__ import annotations

from typing import Any

from numba import uintp

from psdverify.kernels.loops.lanes import load, look_up, multiply_add, store, zeros
from psdverify.kernels.strings.aligned import LANES
from psdverify.runtime import compiled


@compiled(_nrt=False)
def half_block(
    strings: Any,
    letters: Any,
    groups: tuple[int, int],
    out: Any,
    profiles: Any,
    stamps: Any,
    table: Any,
    shifts: Any,
    band: Any,
) -> None:
    """Add to ``out[group, row, lane]``, where ``letters[row, position]`` spells the rows.

    What a letter scores at a position against a group is computed when a row first needs it, and
    kept in ``profiles[position in the stretch, letter]``. ``stamps`` tells which stretch it is of.
    """
    rows, length = letters.shape
    stretch, size = profiles.shape[:2]
    for group in range(groups[0], groups[1]):
        stamps[:] = -1
        for first in range(0, length, stretch):
            for row in range(rows):
                target = ((group - groups[0]) * rows + row) * LANES
                total = load(out, target, True)
                for offset in range(min(stretch, length - first)):
                    letter = letters[row, uintp(first + offset)]
                    slot = offset * size + letter
                    if stamps[uintp(slot)] != first:
                        stamps[slot] = first
                        profile = _profile(
                            strings, group, first + offset, letter, table, shifts, band
                        )
                        store(profiles, slot * LANES, profile)
                    total = total + load(profiles, slot * LANES, True)
                store(out, target, total)


@compiled(_nrt=False, forceinline=True)
def _profile(
    strings: Any, group: int, position: int, letter: int, table: Any, shifts: Any, band: Any
) -> Any:
    length = strings.shape[1]
    profile = zeros()
    for index in range(len(shifts)):
        if position + shifts[index] < length:
            others = load(strings, (group * length + position + shifts[index]) * LANES, True)
            scores = look_up(table, letter * len(table), others)
            profile = multiply_add(scores, band[position, index], profile)
    return profile


@compiled(_nrt=False)
def half_diagonal(
    strings: Any, groups: tuple[int, int], out: Any, table: Any, shifts: Any, band: Any
) -> None:
    """Fill ``out[group, lane]`` for x = y, rounding just as ``half_block`` does."""
    length = strings.shape[1]
    for group in range(groups[0], groups[1]):
        total = zeros()
        for position in range(length):
            profile = zeros()
            for index in range(len(shifts)):
                if position + shifts[index] < length:
                    for lane in range(LANES):
                        letter = strings[group, position, lane]
                        other = strings[group, position + shifts[index], lane]
                        out[group - groups[0], lane] = table[letter, other]
                    scores = load(out, (group - groups[0]) * LANES, True)
                    profile = multiply_add(scores, band[position, index], profile)
            total = total + profile
        store(out, (group - groups[0]) * LANES, total)
