"""The engine of both subsequence kernels: Σₙ βₙ Σ C[i₁, j₁]·λ^(span(i) + span(j))·δ(x[i], y[j]).

Small alphabets list each string's words once. Otherwise each pair takes O(k·|x|·|y|) steps.
"""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

import numpy as np

from psdverify.kernels.driver import Blocks, Floats, Integers
from psdverify.kernels.features import Features, feature_product, shifted_product
from psdverify.kernels.inputs import pair_count
from psdverify.kernels.memory import require_memory
from psdverify.kernels.pointwise import weighted_sum
from psdverify.kernels.strings.diagonals import float_diagonals
from psdverify.kernels.strings.letters import Encoded
from psdverify.terms.weights import coupling
from psdverify.theory.weights import Weights

_LANES = 64  # Pairs of strings that go through the recursion side by side.
_SHORT = 512  # With fewer cells in a row than this, more lanes fit in the cache.
_ALONE, _LOOP, _CALL = 6, 16, 100_000  # In lanes: one pair, an inner loop; in cells: a call.
_MOST_WORDS = 2**25  # About a gigabyte. A larger Gram matrix allows a word for each value.
# Rough nanoseconds for each kind of step, which choose between the two methods.
_CELL, _WORD_UPDATE, _WORD_LISTED, _WORD_PRODUCT, _NEGLIGIBLE = 0.4, 0.5, 25.0, 0.25, 1e6


def subsequence_blocks(
    inputs: list[Any], strings: Encoded, betas: Floats, decay: float, weights: Weights | None
) -> Blocks:
    """The kernel on these encoded inputs. With no ``weights``, C is all ones."""
    betas = np.trim_zeros(betas[: strings.longest], "b")
    if not len(betas):
        return weighted_sum([])
    lengths = (np.flatnonzero(betas) + 1).tolist()
    sizes = _sizes_if_listing_pays(strings, lengths, weights, pair_count(inputs))
    if sizes is None:
        return _Recursion(strings, betas, decay, weights)
    terms = zip(lengths, sizes, strict=True)
    return weighted_sum(
        [(betas[n - 1], _listed(strings, n, size, decay, weights)) for n, size in terms]
    )


def exact_sums(strings: Encoded, order: int, decay: Any, weights: Weights | None) -> list[Any]:
    """The value on two strings for each length up to ``order``, in the ring of the parameters."""
    from psdverify.kernels.loops.subsequences import sum_matches

    band: tuple[Any, ...] = (), ()
    if weights is not None:
        positions = weights.positions or [1] * strings.longest
        diagonals = {
            shift: [
                coupling(w, weight, i) for i, w in enumerate(positions[: len(positions) - shift])
            ]
            for shift, weight in ({0: 1} | weights.active_shifts).items()
            if shift < len(positions)
        }
        band = _both_sides(list(diagonals), list(diagonals.values()))
    order = min(order, int(strings.lengths.min()))
    plain = getattr(sum_matches, "py_func", sum_matches)
    xs, ys = (codes.astype(object)[:, None] for codes in strings.apart())
    return list(_run(plain, xs, ys, order, decay, band, object)[:, 0])


def _run(loop: Any, xs: Any, ys: Any, order: int, decay: Any, band: Any, dtype: type) -> Any:
    width, count = ys.shape
    require_memory(8 * order * width * count, "matching subsequences", "use a smaller k")
    shapes = (width, order, count), (2 * order, count), (order, count)
    tails, runs, totals = (np.zeros(shape, dtype) for shape in shapes)
    tails[:, :1] = 1
    # The length of a tuple is compiled in, which rids a single pair of its inner loops.
    lanes = (0,) if count == 1 else np.empty(count)
    if order:
        loop(xs, ys, lanes, decay, band, (tails, runs, totals))
    return totals


def _both_sides(shifts: list[int], diagonals: list[Any]) -> tuple[list[int], list[Any]]:
    """Each j − i in the band of C, and its diagonal."""
    return shifts + [-shift for shift in shifts[1:]], diagonals + diagonals[1:]


def _sizes_if_listing_pays(
    strings: Encoded, lengths: list[int], weights: Weights | None, pairs: int
) -> list[int] | None:
    """For each length a bound on the number of words listed, or None if the recursion is better."""
    from psdverify.kernels.loops.subsequences import count_letters

    letters, order, count = len(strings.alphabet), lengths[-1], len(strings)
    if letters**order * (strings.longest + 1) >= 2**62:
        return None
    own = np.zeros(count)
    count_letters(strings.codes, strings.offsets, letters, own)
    own[strings.lengths < lengths[0]] = 0
    starts = own if weights is None else strings.lengths
    spread = 1 if weights is None else 2 + 2 * len(weights.stored_shifts)
    sizes = [float((starts * own ** (n - 1)).sum()) for n in lengths]
    updates = sum(float((strings.lengths * own ** (n - 1)).sum()) * 3 for n in lengths)
    words = sum(sizes) * spread
    listing = _WORD_UPDATE * updates + words * (_WORD_LISTED + _WORD_PRODUCT * pairs / count)
    recursion = _CELL * order * float(strings.lengths.mean()) ** 2 * max(pairs, _ALONE)
    if words > max(_MOST_WORDS, pairs) or listing > recursion + _NEGLIGIBLE:
        return None
    return [int(size) for size in sizes]


def _listed(
    strings: Encoded, length: int, size: int, decay: float, weights: Weights | None
) -> Blocks:
    from psdverify.kernels.loops.subsequences import list_words

    require_memory(24 * size, "the list of subsequences")
    offsets = np.zeros(len(strings) + 1, np.int64)
    keys, values = np.empty(size, np.int64), np.empty(size)
    places = np.empty(0 if weights is None else size, np.int64)
    out = offsets[1:], keys, values, places
    list_words(strings.codes, strings.offsets, len(strings.alphabet), length, decay, out)
    used = offsets[-1]
    words = Features(offsets[:-1], offsets[1:], keys[:used], values[:used])
    if weights is None:
        return feature_product(words)
    return shifted_product(words, places[:used], weights)


class _Recursion(Blocks):
    symmetric = True

    def __init__(
        self, strings: Encoded, betas: Floats, decay: float, weights: Weights | None
    ) -> None:
        self.strings, self.betas, self.decay = strings, betas, decay
        self.cost = _CELL * len(betas) * float(strings.lengths.mean()) ** 2 + 100
        self.band = np.empty(0, np.int64), np.empty((0, 0))
        if weights is not None:
            diagonals = float_diagonals(weights, strings.longest)
            offsets, rows = _both_sides(diagonals.shifts.tolist(), list(diagonals.band().T))
            self.band = np.array(offsets, np.int64), np.array(rows)
        # An order that no batch changes decides which string of a pair is x, and so the rounding.
        texts = [
            (len(x), x.astype(">u4").tobytes())
            for x in map(strings.__getitem__, range(len(strings)))
        ]
        holder = {text: index for index, text in enumerate(texts)}
        rank = {text: place for place, text in enumerate(sorted(holder))}
        self.ranks = np.array([rank[text] for text in texts])
        self.by_rank = np.array([holder[text] for text in rank])

    def block(self, rows: range, columns: range) -> Floats:
        down, across = (self.ranks[part.start : part.stop] for part in (rows, columns))
        return self._values(down[:, None], across)

    def diag(self, rows: range) -> Floats:
        ranks = self.ranks[rows.start : rows.stop]
        return self._values(ranks, ranks)

    def _values(self, first: Integers, second: Integers) -> Floats:
        from psdverify.kernels.loops.subsequences import sum_matches

        codes = np.maximum(first, second) * len(self.by_rank) + np.minimum(first, second)
        distinct, where = np.unique(codes, return_inverse=True)
        longer, shorter = (self.by_rank[ranks] for ranks in np.divmod(distinct, len(self.by_rank)))
        values = np.zeros(len(distinct))
        lengths = self.strings.lengths
        for some in _groups(lengths[longer], lengths[shorter], len(self.betas)):
            xs, ys = self._lanes(longer[some], -1), self._lanes(shorter[some], -2)
            totals = _run(sum_matches, xs, ys, len(self.betas), self.decay, self.band, np.float64)
            for n in np.flatnonzero(self.betas):
                values[some] += self.betas[n] * totals[n]
        return values[where].reshape(codes.shape)

    def _lanes(self, indices: Integers, padding: int) -> Floats:
        """These strings as columns. Floats compare in the lanes in which the sums are made."""
        lengths = self.strings.lengths[indices]
        places = np.arange(lengths.max())[:, None]
        letters = self.strings.codes.take(self.strings.offsets[indices] + places, mode="clip")
        is_letter = (places < lengths) & (letters != len(self.strings.alphabet))
        return np.where(is_letter, letters, np.float64(padding))


def _groups(heights: Integers, widths: Integers, order: int) -> Iterator[Integers]:
    """Pairs of like sizes, to go side by side: each lane waits for the longest strings."""

    def cost(some: Integers) -> int:
        lanes = _ALONE if len(some) == 1 else len(some) + _LOOP
        return order * int(heights[some].max()) * int(widths[some].max()) * lanes + _CALL

    ranked = np.lexsort((widths, (3 * np.log2(heights + 8)).astype(int)))
    step = _LANES * max(1, _SHORT // (order * int(heights.max()) + 1))
    waiting = [ranked[start : start + step] for start in range(0, len(ranked), step)]
    while waiting:
        some = waiting.pop()
        halves = some[: len(some) // 2], some[len(some) // 2 :]
        if len(some) > 1 and sum(map(cost, halves)) < cost(some):
            waiting += halves
        else:
            yield some
