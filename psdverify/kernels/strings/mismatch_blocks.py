"""Gram matrices of the kernels that weigh each pair of words by its number of mismatches."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from fractions import Fraction
from math import comb
from typing import Any

import numpy as np
from numpy.typing import NDArray

from psdverify.kernels.driver import Blocks, Floats, Integers
from psdverify.kernels.features import renumber
from psdverify.kernels.memory import require_memory
from psdverify.kernels.parameters import as_floats
from psdverify.kernels.products import pair_total
from psdverify.kernels.strings.aligned import LANES, aligned_empty
from psdverify.kernels.strings.mismatch_sums import MaskSums
from psdverify.kernels.strings.words import Words
from psdverify.runtime import in_threads

_BATCH = 2**13  # Letters of the rows that pass a group together, and stay in the cache.
_LONG = 512  # From this length on, a string on its own is worth all the lanes.
_NANOSECONDS_PER_PAIR = 0.018  # Of two words.


class MismatchBlocks(Blocks):
    """Counts the pairs of words exactly, so that no value depends on the batch or the order."""

    tile = 64
    symmetric = True
    linear = True

    def __init__(self, words: Words, weights: Sequence[Fraction]) -> None:
        self.words, self.weights = words, as_floats(weights, "weights")
        self.sums = MaskSums(words, weights)
        pairs = words.strands * float(words.lengths.mean()) ** 2
        self.cost = 5 + _NANOSECONDS_PER_PAIR * pairs * _slowdown(words, len(weights))

    def block(self, rows: range, columns: range) -> Floats:
        if len(columns) < min(len(rows), LANES):
            return self.block(columns, rows).T.copy()
        out, lanes = np.empty((len(rows), len(columns))), _lanes(self.words, columns)
        for batch in self._batches(rows):
            self._fill(batch, *lanes, out[batch.start - rows.start : batch.stop - rows.start])
        return out

    def diag(self, rows: range) -> Floats:
        indices = np.arange(rows.start, rows.stop)
        is_long = self.words.lengths[indices] >= _LONG
        counts = mismatch_counts(
            self.words, indices[~is_long], indices[~is_long], len(self.weights)
        )
        values = np.empty(len(rows))
        # In the order of the compiled loop, so that both round alike.
        values[~is_long] = sum((self.weights * counts).T[::-1], np.zeros(len(counts)))
        alone = [range(index, index + 1) for index in indices[is_long]]
        values[is_long] = in_threads(lambda one: self.block(one, one)[0, 0], alone)
        return values

    def product(self, rows: range, columns: range, vectors: Floats) -> Floats | None:
        return self.sums.product(rows, columns, vectors, self.cost * pair_total(rows, columns))

    def _batches(self, rows: range) -> Iterator[range]:
        offsets, start = self.words.offsets, rows.start
        while start < rows.stop:
            fitting = np.searchsorted(offsets, offsets[start] + _BATCH) - 1
            stop = min(max(int(fitting), start + 1), rows.stop)
            yield range(start, stop)
            start = stop

    def _fill(self, rows: range, spans: Integers, owners: Integers, out: Floats) -> None:
        from psdverify.kernels.loops.mismatches import weigh_pairs
        from psdverify.kernels.loops.tallies import WIDTH

        words = self.words
        pairs, moves, runs = _moves(words, rows)
        longest = int((spans[:, 1] - spans[:, 0]).max())
        shape = longest + words.length + WIDTH, LANES
        size = LANES * (5 * shape[0] + WIDTH * len(pairs) + len(moves))
        require_memory(size, "comparing words", "cut the strings into shorter ones")
        count_type = np.int32 if LANES * longest * len(moves) < 2**31 else np.int64
        work = (
            aligned_empty(shape, words.codes.dtype),
            aligned_empty(shape, np.int8),
            aligned_empty((len(pairs), WIDTH, LANES), np.int8),
            aligned_empty((len(moves), LANES), np.int8),
            aligned_empty((len(rows), len(self.weights), LANES), count_type),
        )
        down = pairs, moves * (WIDTH * LANES), runs
        across = words.codes, words.ends, spans, owners, words.letters
        weigh_pairs(down, across, words.length, self.weights[::-1].copy(), work, out)


def _slowdown(words: Words, kinds: int) -> float:
    """The loop counts more slowly where one of its 320 pairs is very close, as on few letters."""
    length, q = words.length, max(words.letters, 1)
    close = sum(comb(length, m) * (q - 1) ** m for m in range(kinds - 3)) / q**length
    return 1 + 0.7 * kinds * min(1, 320 * close)


def _lanes(words: Words, columns: range) -> tuple[Integers, Integers]:
    """The span of each lane, and its column.

    A group waits for its longest string. So strings of like lengths share one, and the longest
    are each cut into pieces that fill a group, where the overlap of the pieces costs less.
    """
    order = np.argsort(words.lengths[columns.start : columns.stop], kind="stable")
    spans = words.forward[columns.start + order]
    lengths, overlap = spans[:, 1] - spans[:, 0], words.length - 1
    counts = np.append(np.arange(0, len(order), LANES), len(order))
    shared = np.append(0, np.cumsum(lengths[counts[1:] - 1]))
    apart = np.append(np.cumsum(lengths[::-1] / LANES + overlap + 10)[::-1], 0)[counts]
    count = counts[np.argmin(shared + apart)]
    steps = -(-lengths[count:, None] // LANES)
    starts = spans[count:, :1] + steps * np.arange(LANES)
    pieces = np.minimum(np.stack([starts, starts + steps + overlap], -1), spans[count:, None, 1:])
    owners = np.concatenate([order[:count], np.repeat(order[count:], LANES)])
    return np.concatenate([spans[:count], pieces.reshape(-1, 2)]), owners


def mismatch_counts(words: Words, firsts: Any, seconds: Any, kinds: int) -> NDArray[np.int64]:
    """``[pair, m]``: the pairs of words with m < ``kinds`` mismatches."""
    from psdverify.kernels.loops.mismatches import count_pairs

    spans = np.stack([words.spans[firsts], words.forward[seconds]], axis=1)
    counts = np.zeros((len(spans), kinds), np.int64)
    count_pairs(words.codes, words.ends, spans, words.length, np.empty(LANES, np.int8), counts)
    return counts[:, ::-1]


def _moves(words: Words, rows: range) -> tuple[NDArray[Any], NDArray[Any], NDArray[np.int64]]:
    """The rows as ``loops.mismatches`` takes them: the distinct moves, each letter's, and runs."""
    offsets = words.offsets[rows.start : rows.stop + 1]
    entering = words.codes[offsets[0] : offsets[-1]].astype(np.int64)
    nothing, base = words.letters + 1, words.letters + 2  # It matches no letter, blank or padding.
    entering[entering == words.letters] = nothing
    leaving = np.concatenate([np.full(words.length, nothing), entering])[: len(entering)]
    distinct, moves = renumber(entering * base + leaving)
    pairs = np.stack(np.divmod(distinct, base), axis=1).astype(words.codes.dtype)

    owners = np.repeat(np.arange(len(rows)), np.diff(offsets))
    owners[words.ends[offsets[0] : offsets[-1]] == 0] = -1
    bounds = np.flatnonzero(np.diff(owners, prepend=-2, append=-2))
    return pairs, moves, np.stack([bounds[:-1], bounds[1:], owners[bounds[:-1]]], axis=1)
