"""Gram matrices of the kernels that weigh each pair of words by its number of mismatches."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from fractions import Fraction
from typing import Any

import numpy as np
from numpy.typing import NDArray

from psdverify.kernels.driver import Blocks, Floats
from psdverify.kernels.features import renumber
from psdverify.kernels.memory import require_memory
from psdverify.kernels.parameters import as_floats
from psdverify.kernels.products import pair_total
from psdverify.kernels.strings.aligned import LANES, aligned_empty
from psdverify.kernels.strings.mismatch_sums import MaskSums
from psdverify.kernels.strings.words import Words

_BATCH = 2**13  # Letters of the rows that pass a group together, and stay in the cache.
_FEW = 4  # So few strings leave most lanes of a group idle.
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
        self.cost = 5 + _NANOSECONDS_PER_PAIR * pairs

    def block(self, rows: range, columns: range) -> Floats:
        if len(columns) < min(len(rows), LANES):
            return self.block(columns, rows).T.copy()
        if len(columns) <= _FEW:
            return np.array([self._pairwise(range(r, r + 1), columns) for r in rows])
        out = np.empty((len(rows), len(columns)))
        for batch in self._batches(rows):
            self._fill(batch, columns, out[batch.start - rows.start : batch.stop - rows.start])
        return out

    def diag(self, rows: range) -> Floats:
        return self._pairwise(rows, rows)

    def product(self, rows: range, columns: range, vectors: Floats) -> Floats | None:
        return self.sums.product(rows, columns, vectors, self.cost * pair_total(rows, columns))

    def _pairwise(self, firsts: range, seconds: range) -> Floats:
        counts = mismatch_counts(self.words, firsts, seconds, len(self.weights))
        # In the order of the compiled loop, so that both round alike.
        terms = (self.weights * counts).T[::-1]
        return sum(terms, np.zeros(len(counts)))

    def _batches(self, rows: range) -> Iterator[range]:
        offsets, start = self.words.offsets, rows.start
        while start < rows.stop:
            fitting = np.searchsorted(offsets, offsets[start] + _BATCH) - 1
            stop = min(max(int(fitting), start + 1), rows.stop)
            yield range(start, stop)
            start = stop

    def _fill(self, rows: range, columns: range, out: Floats) -> None:
        from psdverify.kernels.loops.mismatches import weigh_pairs
        from psdverify.kernels.loops.tallies import WIDTH

        words = self.words
        pairs, moves, runs = _moves(words, rows)
        lengths = words.lengths[columns.start : columns.stop]
        longest = int(lengths.max())
        shape = longest + words.length + WIDTH, LANES
        size = LANES * (5 * shape[0] + WIDTH * len(pairs) + len(moves))
        require_memory(size, "comparing words", "cut the strings into shorter ones")
        count_type = np.int32 if longest * len(moves) < 2**31 else np.int64
        work = (
            aligned_empty(shape, words.codes.dtype),
            aligned_empty(shape, np.int8),
            aligned_empty((len(pairs), WIDTH, LANES), np.int8),
            aligned_empty((len(moves), LANES), np.int8),
            aligned_empty((len(rows), len(self.weights), LANES), count_type),
        )
        order = np.argsort(lengths, kind="stable")
        across = words.codes, words.ends, words.forward[columns.start :], order, words.letters
        down = pairs, moves * (WIDTH * LANES), runs
        weigh_pairs(down, across, words.length, self.weights[::-1].copy(), work, out)


def mismatch_counts(words: Words, firsts: range, seconds: range, kinds: int) -> NDArray[np.int64]:
    """``[pair, m]``: the pairs of words with m < ``kinds`` mismatches. The ranges broadcast."""
    from psdverify.kernels.loops.mismatches import count_pairs

    sides = words.spans[firsts.start : firsts.stop], words.forward[seconds.start : seconds.stop]
    spans = np.stack(np.broadcast_arrays(*sides), axis=1)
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
