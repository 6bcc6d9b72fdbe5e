"""The locality-improved kernel with a narrow window, by looking up patterns of matching bits."""

from __future__ import annotations

from typing import Any

from psdverify.kernels.loops.lanes import (
    add_where,
    exceeds,
    load,
    look_up,
    shift_down,
    store,
    zeros,
)
from psdverify.kernels.loops.runs import match_bits
from psdverify.kernels.loops.windows import extremes
from psdverify.kernels.strings.aligned import LANES, Job
from psdverify.runtime import compiled


@compiled(_nrt=False)
def pattern_sums(
    job: Job,
    lengths: Any,
    one: Any,
    several: Any,
    span: int,
    step: int,
) -> None:
    """Fill ``out[row, group, lane]`` with Σₚ winₚ over the windows that lie in both strings.

    ``one`` scores the ``span + 1`` bits of a window, and ``several`` those of ``step`` windows.
    """
    planes, rows, groups, diagonal, out, matches = job
    group_size = planes.shape[1] * planes.shape[2] * LANES
    for group in range(groups[0], groups[1]):
        y = group * group_size
        shortest, longest = extremes(lengths, group)
        for row in range(rows[0], rows[1]):
            x = y if diagonal else row // LANES * group_size + row % LANES
            windows = (longest if diagonal else min(longest, lengths[row])) - span
            in_every_lane = min(windows, shortest - span)
            match_bits(planes, x, diagonal, y, True, 0, (windows + span + 63) >> 6, matches)
            total = zeros()
            for first in range(0, windows, step):
                if first + step <= in_every_lane:
                    total = total + _value(several, matches, first)
                    continue
                part = zeros()
                for start in range(first, min(first + step, windows)):
                    fits = exceeds(load(lengths, group * LANES, True), start + span)
                    part = add_where(part, _value(one, matches, start), fits)
                total = total + part
            store(out, ((row - rows[0]) * out.shape[1] + group - groups[0]) * LANES, total)


@compiled(_nrt=False, forceinline=True)
def _value(table: Any, matches: Any, start: int) -> Any:
    at = (start >> 6) * LANES
    bits = shift_down(load(matches, at + LANES, True), load(matches, at, True), start)
    return look_up(table, 0, bits & (len(table) - 1))
