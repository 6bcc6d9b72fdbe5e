"""Counts pairs of words by their mismatches, against ``LANES`` strings at a time.

The *slack* of two words is the greatest number of mismatches that has a weight, less the number
that they have. Only pairs with a slack of at least 0 count. A *gate* is what the matches of a word
are added to, to give the slack; where no word ends, it is so low that the slack stays negative.

When both words move on by a letter, the slack gains the match of the entering letters and loses
that of the leaving ones. That change is tabulated for each *move* of the row's string, which is a
pair of an entering and a leaving letter, so that one addition serves ``LANES`` pairs of words.
"""

from __future__ import annotations

from typing import Any

from numba import uintp

from psdverify.kernels.loops.lanes import load, lowest_bit, store
from psdverify.kernels.loops.tallies import (
    WIDTH,
    above,
    add_to,
    advance,
    count_equal,
    equal,
    every_lane,
    greatest,
    load_tuple,
    tally,
    unlikely,
    where_full,
    where_negative,
)
from psdverify.kernels.strings.aligned import LANES
from psdverify.runtime import compiled

_STEPS = 255 // WIDTH  # After so many steps, a byte that counts pairs may be full.
_ALL_LANES = 2**LANES - 1
_TALLIED = 16  # ``tally`` tells this many slacks apart.


@compiled(_nrt=False)
def mark_words(codes: Any, offsets: Any, length: int, blank: int, ends: Any) -> None:
    """Set ``ends`` to −1 at each letter that ends a word without a blank."""
    for string in range(len(offsets) - 1):
        run = 0
        for place in range(uintp(offsets[string]), uintp(offsets[string + 1])):
            run = 0 if codes[place] == blank else run + 1
            ends[place] = -1 if run >= length else 0


@compiled(_nrt=False)
def weigh_pairs(rows: Any, columns: Any, length: int, weights: Any, work: Any, out: Any) -> None:
    """Fill ``out[row, column]`` with Σ ``weights[slack]`` over the pairs of words.

    The letters of the rows stand end to end, each with its move. Each of ``spans`` takes a lane,
    and belongs to the column ``owners[k]``. A column has one lane, or all the lanes of a group.
    """
    codes, ends, spans, owners, padding = columns
    letters, gates, changes, edge, counts = work
    for first in range(0, len(spans), LANES):
        group, group_owners = spans[first : first + LANES], owners[first : first + LANES]
        size = _lay_out(codes, ends, group, length, len(weights), padding, letters, gates)
        counts[:] = 0
        edge[:] = gates[0, 0]
        for column in range(length, size, WIDTH):
            _tabulate(letters, gates, column, length, rows[0], changes)
            _sweep(rows, gates, column, column + WIDTH >= 2 * length, changes, edge, counts)
        lanes = 1 if group_owners[0] == group_owners[-1] else len(group)
        for row in range(len(counts)):
            for slack in range(len(weights) if lanes == 1 else 0):
                counts[row, slack, 0] = counts[row, slack].sum()
            for lane in range(lanes):
                total = 0.0
                for slack in range(len(weights)):
                    total += weights[slack] * counts[row, slack, lane]
                out[row, uintp(group_owners[lane])] = total


@compiled(_nrt=False)
def _lay_out(
    codes: Any,
    ends: Any,
    spans: Any,
    length: int,
    slacks: int,
    padding: int,
    letters: Any,
    gates: Any,
) -> int:
    """Write the group as ``[position, lane]`` after a word of padding, and say where it ends."""
    size = length
    for lane in range(len(spans)):
        size = max(size, length + spans[lane, 1] - spans[lane, 0])
    letters[: size + WIDTH] = padding
    gates[: size + WIDTH] = -1 - length
    for lane in range(len(spans)):
        for offset in range(spans[lane, 1] - spans[lane, 0]):
            place, position = uintp(spans[lane, 0] + offset), uintp(length + offset)
            letters[position, lane] = codes[place]
            if ends[place] and offset >= length - 1:
                gates[position, lane] = slacks - 1 - length
    return size


@compiled(_nrt=False, forceinline=True)
def _tabulate(letters: Any, gates: Any, column: int, length: int, pairs: Any, changes: Any) -> None:
    for offset in range(WIDTH):
        at = (column + offset) * LANES
        entering, leaving = load(letters, at, True), load(letters, at - length * LANES, True)
        opening = load(gates, at, True) - load(gates, at - LANES, True)
        for move in range(len(pairs)):
            gained = equal(entering, load(pairs, 2 * move, False))
            lost = equal(leaving, load(pairs, 2 * move + 1, False))
            store(changes, (move * WIDTH + offset) * LANES, opening + gained - lost)


@compiled(_nrt=False, forceinline=True)
def _sweep(
    rows: Any, gates: Any, column: int, has_words: bool, changes: Any, edge: Any, counts: Any
) -> None:
    """Take every letter of the rows past ``WIDTH`` columns.

    ``edge`` hands the slacks that the last column had before each letter on to the next sweep.
    The rows come as ``runs`` of letters that all end a word or all do not, each with its row.
    """
    _, moves, runs = rows
    kinds = counts.shape[1]
    tallied = 0 if kinds <= _TALLIED else -1  # No mask of lanes is −1.
    slacks = load_tuple(gates, column * LANES)
    for run in range(len(runs)):
        start, stop, row = runs[run, 0], runs[run, 1], runs[run, 2]
        if row < 0 or not has_words:
            for step in range(start, stop):
                slacks = _step(changes, moves, edge, step, slacks)
            continue
        target = row * kinds * LANES
        step = start
        while step < stop:
            last = min(step + _STEPS, stop)
            totals = highs = twos = every_lane(0)
            # Nearly all pairs that count have the three least slacks, which one byte can tally.
            while step < last:
                slacks = _step(changes, moves, edge, step, slacks)
                step += 1
                total = tally(slacks)
                if unlikely(where_full(total) != tallied):
                    highest, slack = greatest(slacks), 0
                    while where_negative(highest - slack) != _ALL_LANES:
                        found = count_equal(slacks, every_lane(slack))
                        add_to(counts, target + slack * LANES, found)
                        slack += 1
                    continue
                high = total >> 4
                totals, highs, twos = totals + total, highs + high, twos + above(high, WIDTH)
            add_to(counts, target, totals - (highs << 4))
            if kinds > 1:
                add_to(counts, target + LANES, highs - twos * (WIDTH + 1))
            if kinds > 2:
                add_to(counts, target + 2 * LANES, twos)


@compiled(_nrt=False, forceinline=True)
def _step(changes: Any, moves: Any, edge: Any, step: int, slacks: Any) -> Any:
    diagonal = load(edge, step * LANES, True)
    store(edge, step * LANES, slacks[WIDTH - 1])
    return advance(changes, moves[uintp(step)], diagonal, slacks)


@compiled(_nrt=False)
def count_pairs(codes: Any, ends: Any, spans: Any, length: int, slacks: Any, counts: Any) -> None:
    """Add to ``counts[pair, slack]``, for strings that stand at ``spans[pair, side]``.

    This compares a word with ``LANES`` words of one string. It takes more steps than
    ``weigh_pairs``, but needs no group. ``codes`` and ``ends`` go on for ``LANES`` spare places.
    """
    gate = every_lane(counts.shape[1] - 1 - length)
    for pair in range(len(spans)):
        start, stop = spans[pair, 1, 0], spans[pair, 1, 1]
        for first in range(start + length - 1, stop, LANES):
            words = where_negative(load(ends, first, True)) & (1 << min(stop - first, LANES)) - 1
            for end in range(spans[pair, 0, 0], spans[pair, 0, 1]):
                if not ends[uintp(end)]:
                    continue
                slack = gate
                for back in range(length):
                    letters = load(codes, first - back, True)
                    slack = slack + equal(letters, load(codes, end - back, False))
                store(slacks, 0, slack)
                left = words & ~where_negative(slack)
                while left:
                    counts[pair, uintp(slacks[uintp(lowest_bit(left))])] += 1
                    left &= left - 1
