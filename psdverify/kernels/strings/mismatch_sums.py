"""Ways to a kernel of mismatches that never compare two words, and their costs in nanoseconds.

The kernel is Σₖ aₖ times the number of pairs of words that agree on a *mask* of k positions, over
all masks, so it can count keys as the spectrum kernel does. On a small alphabet, a product with
vectors can also pass through a table of all words.
"""

from __future__ import annotations

from collections.abc import Sequence
from fractions import Fraction
from functools import partial, reduce
from itertools import combinations
from math import comb, inf

import numpy as np

from psdverify.kernels.driver import Floats
from psdverify.kernels.features import Features
from psdverify.kernels.parameters import as_floats
from psdverify.kernels.strings.word_counts import (
    Keyed,
    WordCounts,
    compact,
    fits_a_table,
    keyed_product,
    value_cost,
)
from psdverify.kernels.strings.words import Words
from psdverify.terms.words import eigenvalues, mask_weights

_MOST_CELLS = 2**24  # In a table of all words, which holds 12 letters of DNA or 5 of protein.
_MOST_INDEXED = 2**25  # Keys of all masks together: about a gigabyte.
_SIDE = 64  # The greatest size of a matrix that transforms several positions of a table at once.
_CALL, _KEY, _SORTED_KEY, _INDEXED_KEY, _SUMMED_KEY, _CELL = 40_000.0, 6.0, 90.0, 20.0, 2.0, 4.0


class MaskSums:
    """The kernel with these weights by mismatches, on these words."""

    def __init__(self, words: Words, weights: Sequence[Fraction]) -> None:
        self.words, self.weights = words, weights
        self.count = int(np.count_nonzero(words.ends))
        factors = enumerate(mask_weights(words.length, weights))
        # Words on both strands meet each other twice.
        self.factors = {k: factor / words.strands for k, factor in factors if factor}
        self.masks = [(comb(words.length, k), max(words.letters, 1) ** k) for k in self.factors]

    def by_masks(self) -> WordCounts:
        """The kernel as a sum over masks."""
        words, rounded = self.words, as_floats(self.factors.values(), "weights")

        def keys(mask: tuple[int, ...], bound: int) -> tuple[Features, int]:
            return compact(words.keys(mask), bound)

        terms = [
            Keyed(factor, bound, partial(keys, mask, bound))
            for k, factor, (_, bound) in zip(self.factors, rounded, self.masks, strict=True)
            for mask in combinations(range(words.length), k)
        ]
        return WordCounts(terms, len(words.lengths), self.count)

    def matrix_cost(self, values: int) -> float:
        """What so many values take by masks."""
        strings = len(self.words.lengths)
        indexed = sum(masks * min(self.count, strings * bound) for masks, bound in self.masks)
        if indexed > _MOST_INDEXED or self._listing_cost() == inf:
            return inf
        each = sum(masks * value_cost(bound, self.count / strings) for masks, bound in self.masks)
        return self._listing_cost() + _INDEXED_KEY * indexed + values * each

    def product(self, rows: range, columns: range, vectors: Floats, limit: float) -> Floats | None:
        """The product by the cheaper way, unless both cost more than ``limit``."""
        words, sums = self.words, _SUMMED_KEY * self.count * vectors.shape[1]
        cells = words.letters**words.length
        by_masks = self._listing_cost() + sums * sum(masks for masks, _ in self.masks)
        by_table = inf
        if 1 < words.letters <= _SIDE and cells <= _MOST_CELLS:
            transforms = _CELL * cells * words.length * vectors.shape[1]
            by_table = _CALL * words.length + transforms + 3 * (_KEY * self.count + sums)
        if limit < min(by_masks, by_table):
            return None
        if by_masks <= by_table:
            return self.by_masks().product(rows, columns, vectors)
        whole = words.keys(tuple(range(words.length)))
        results = [  # One vector at a time, since the table is large.
            keyed_product(whole, cells, rows, columns, vector[:, None], self._weigh)
            for vector in vectors.T
        ]
        return np.hstack(results) / words.strands

    def _listing_cost(self) -> float:
        if any(bound >= 2**63 for _, bound in self.masks):
            return inf
        return sum(
            masks
            * (_CALL + self.count * (_KEY if fits_a_table(bound, self.count) else _SORTED_KEY))
            for masks, bound in self.masks
        )

    def _weigh(self, table: Floats) -> Floats:
        """The matrix of the weights of all pairs of words, times the table.

        At each position, a reflection turns the sum over the letters into the first coordinate.
        The matrix is then diagonal, with λⱼ where j coordinates are not the first.
        """
        letters, length = self.words.letters, self.words.length
        spectrum = as_floats(eigenvalues(length, self.weights, letters), "weights")
        is_other = np.minimum(np.arange(letters), 1).astype(np.uint8)
        others = reduce(np.add.outer, [is_other] * length).ravel()
        reflected = _reflect(table.ravel(), letters, length)
        reflected *= spectrum[others]
        return _reflect(reflected, letters, length).reshape(-1, 1)


def _reflect(table: Floats, letters: int, length: int) -> Floats:
    """Apply the reflection at every position. Each pass moves the positions it did to the end."""
    normal = np.full(letters, letters**-0.5)
    normal[0] -= 1
    normal *= np.sqrt(2 / (normal @ normal))
    reflection = np.eye(letters) - np.outer(normal, normal)
    step = max(n for n in range(1, length + 1) if letters**n <= _SIDE)
    for done in range(0, length, step):
        matrix = reduce(np.kron, [reflection] * min(step, length - done))
        table = (table.reshape(len(matrix), -1).T @ matrix).ravel()
    return table
