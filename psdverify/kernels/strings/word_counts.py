"""Kernels that add up, with factors, the number of pairs of words that have the same key."""

from __future__ import annotations

import threading
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from psdverify.kernels.driver import Blocks, Floats
from psdverify.kernels.features import Features, feature_product, renumber
from psdverify.kernels.memory import require_memory
from psdverify.kernels.pointwise import weighted_sum
from psdverify.kernels.products import in_slabs, sum_in_threads

_BYTES_PER_WORD = 40
# Rough nanoseconds: for a value's own sum, a key that all strings hold, and a rare key's match.
_VALUE, _COMMON_KEY, _RARE_MATCH = 2.0, 0.06, 1.5


class Keyed(NamedTuple):
    """One term: its factor, a bound on its keys, and a function that lists them, ``compact``."""

    factor: float
    bound: int
    features: Callable[[], tuple[Features, int]]


def value_cost(bound: int, words: float) -> float:
    """The nanoseconds that one term takes for two strings with so many words."""
    return _VALUE + min(_COMMON_KEY * min(bound, words**2), _RARE_MATCH * words**2 / bound)


def fits_a_table(bound: int, words: int) -> bool:
    """Whether a cell for every possible key costs less than sorting the keys that occur."""
    return bound <= 4 * words + 4096


def compact(features: Features, bound: int) -> tuple[Features, int]:
    """The same features with keys that can index a table, and the size of that table."""
    if fits_a_table(bound, len(features.keys)):
        return features, bound
    distinct, keys = renumber(features.keys)
    return replace(features, keys=keys), len(distinct)


def keyed_product(
    features: Features,
    size: int,
    rows: range,
    columns: range,
    vectors: Floats,
    couple: Callable[[Floats], Floats] = lambda table: table,
) -> Floats:
    """Sum the columns' coefficients by key, ``couple`` the keys, and read off the rows' sums."""
    from psdverify.kernels.loops.word_sums import collect, spread

    down, across = (
        (features.starts[part.start : part.stop], features.stops[part.start : part.stop])
        for part in (rows, columns)
    )
    results = []
    for slab, width in in_slabs(vectors):
        require_memory(8 * size * len(width), "summing the coefficients by word")
        table = np.zeros((size, len(width)))
        spread(*across, features.keys, slab, width, table)
        results.append(np.zeros((len(rows), len(width))))
        collect(*down, features.keys, couple(table), width, results[-1])
    return np.hstack(results)


class WordCounts(Blocks):
    """Blocks need an index of all the words, which is built only if one is asked for."""

    linear = True
    symmetric = True

    def __init__(self, terms: Sequence[Keyed], strings: int, words: int) -> None:
        self.terms = terms
        self.cost = 1 + sum(value_cost(term.bound, words / strings) for term in terms)
        self.index_size = _BYTES_PER_WORD * sum(min(words, strings * t.bound) for t in terms)
        self._index: Blocks | None = None
        self._lock = threading.Lock()

    def block(self, rows: range, columns: range) -> Floats:
        with self._lock:
            if self._index is None:
                require_memory(self.index_size, "counting words", "use fewer lengths or strings")
                products = [
                    (term.factor, feature_product(term.features()[0])) for term in self.terms
                ]
                self._index = weighted_sum(products)
        return self._index.block(rows, columns)

    def diag(self, rows: range) -> Floats:
        from psdverify.kernels.loops.word_sums import equal_pairs

        total, pairs = np.zeros(len(rows)), np.empty(len(rows))
        for term in self.terms:
            features, size = term.features()
            starts, stops = (a[rows.start : rows.stop] for a in (features.starts, features.stops))
            equal_pairs(starts, stops, features.keys, np.zeros(size, np.int64), pairs)
            total += term.factor * pairs
        return total

    def product(self, rows: range, columns: range, vectors: Floats) -> Floats:
        def add_up(share: Sequence[Keyed]) -> Floats:
            total = np.zeros((len(rows), vectors.shape[1]))
            for term in share:
                total += term.factor * keyed_product(*term.features(), rows, columns, vectors)
            return total

        return sum_in_threads(add_up, self.terms)
