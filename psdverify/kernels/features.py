"""The one engine for kernels that are products of sparse features: ΦΦᵀ and Φ(C⊗I)Φᵀ.

Keys that many inputs hold go to a dense table, and the others to an inverted index. Products of
counts are exact. Other values are added in the order in which an input lists its keys.
"""

from __future__ import annotations

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from psdverify.kernels.driver import Blocks, Floats, Integers
from psdverify.kernels.memory import require_memory
from psdverify.kernels.parameters import as_floats
from psdverify.theory.coefficients import CoefficientMatrix, coefficients_of
from psdverify.theory.weights import Weights

#: The rows, the columns and the values of some entries of a sparse matrix.
Entries = tuple[Integers, Integers, Floats]

_SPARE_CELLS = 4096  # An array with a cell for every possible key may waste this many.
_TABLE_BYTES_PER_POSTING = 32  # Streaming this much of the table takes as long as one posting.


@dataclass(frozen=True, eq=False)
class Features:
    """Input i holds the items ``starts[i]:stops[i]``. Each has a key ≥ 0 and a value, by default 1.

    Keys may repeat within an input, and need not be consecutive.
    """

    starts: Integers
    stops: Integers
    keys: Integers
    values: Floats | None = None

    @classmethod
    def from_sizes(cls, sizes: Any, keys: Any, values: Any = None) -> Features:
        """The inputs' items one after another, ``sizes[i]`` of them for input i."""
        stops = np.cumsum(sizes, dtype=np.int64)
        floats = None if values is None else np.ascontiguousarray(values, np.float64)
        return cls(stops - np.asarray(sizes, np.int64), stops, np.asarray(keys, np.int64), floats)

    def unsigned(self) -> Features:
        """These features, or if some values are negative a copy with their sizes."""
        if self.values is None or self.values.min(initial=0) >= 0:
            return self
        return replace(self, values=np.abs(self.values))


def feature_product(features: Features) -> Blocks:
    """Σ value·value′ over the pairs of items with equal keys."""
    rows, holders, greatest = _merge(features)
    dtype: type = np.float64
    if features.values is None:  # By Cauchy–Schwarz, no sum passes the greatest squared norm.
        dtype = np.uint16 if greatest < 2**16 else np.float32 if greatest < 2**24 else np.float64
    product = _Product(rows, rows, holders, dtype)
    if (unsigned := features.unsigned()) is not features:
        product.unsigned = lambda: feature_product(unsigned)
    return product


def coupled_product(features: Features, key_count: int, entries: list[Entries]) -> Blocks:
    """Σ value·value′·M[key, key′] over all pairs of items. The entries make a symmetric M."""
    from scipy.sparse import csr_array

    down, across, values = map(np.concatenate, zip(*entries, strict=True))
    order, row_sizes = down.argsort(kind="stable"), np.bincount(down, minlength=key_count)
    starts = np.concatenate([[0], row_sizes.cumsum()])
    coupling = csr_array((values[order], across[order], starts), (key_count, key_count))
    right, holders, _ = _merge(features, key_count)
    shape = len(features.starts), key_count
    require_memory(20 * min(int(holders @ row_sizes), math.prod(shape)), "weighting the features")
    moved = csr_array((right.values, right.keys, right.offsets.astype(np.int64)), shape) @ coupling
    left = _Rows(moved.indptr.astype(np.uint64), moved.indices.astype(np.uint32), moved.data)
    product = _Product(left, right, holders, np.float64)
    if (unsigned := features.unsigned()) is not features or values.min(initial=0) < 0:
        sizes = [(down, across, np.abs(values))]
        product.unsigned = lambda: coupled_product(unsigned, key_count, sizes)
    return product


def shifted_product(
    features: Features, places: Any, weights: Weights, key_weights: Floats | None = None
) -> Blocks:
    """Σ C[place, place′]·value·value′·key_weights[key] over the pairs of items with equal keys.

    ``places`` gives each item's position, from 1 up to the length of ``weights`` if it has one.
    """
    places = np.asarray(places, np.int64)
    stride = int(places.max(initial=0))
    if places.min(initial=1) < 1 or stride > (weights.length or stride):
        raise ValueError(f"positions run from 1 to {weights.length or 'any length'}")
    if stride * (int(features.keys.max(initial=0)) + 2) >= 2**63:
        raise ValueError(f"a position is {stride}, which is too large: number them from 1")
    cells, numbers = renumber(features.keys.astype(np.int64) * stride + places - 1)
    keys, places = np.divmod(cells, max(stride, 1))
    every = np.arange(len(cells))
    entries: list[Entries] = []
    for shift, coefficients in band_entries(weights, places + 1):
        found = every
        if shift:
            found = np.minimum(np.searchsorted(cells, cells + shift), len(cells) - 1)
        low = np.flatnonzero((cells[found] == cells + shift) & (places + shift < stride))
        values = coefficients[low] * (1 if key_weights is None else key_weights[keys[low]])
        entries.append((low, found[low], values))
        if shift:
            entries.append((found[low], low, values))
    return coupled_product(replace(features, keys=numbers), len(cells), entries)


def band_entries(weights: Weights, places: Integers) -> Iterator[tuple[int, Floats]]:
    """For s = 0 and each shift that fits among the places: s, and C[i, i+s] at each place i."""
    term, reach = coefficients_of(weights), places.max(initial=1)
    matrix = None if term.length is None else CoefficientMatrix(weights)
    for shift in (0, *(shift for shift in term.offsets if shift < reach)):
        if matrix is None:  # Flat weights: every position is alike, however far they reach.
            yield shift, np.repeat(as_floats([term.entry(0, shift)], "shifts"), len(places))
        else:
            with np.errstate(over="ignore"):
                diagonal = np.append(np.ldexp(*matrix.split(shift)), np.zeros(shift))
            yield shift, diagonal[places - 1]


def renumber(keys: Integers) -> tuple[Integers, Integers]:
    """The distinct keys in order, and each key's place among them."""
    if (key_count := int(keys.max(initial=0)) + 1) > len(keys) + _SPARE_CELLS:
        return np.unique(keys, return_inverse=True)
    occurs = np.zeros(key_count, bool)
    occurs[keys] = True
    return occurs.nonzero()[0], (occurs.cumsum() - 1)[keys]


class _Rows(NamedTuple):
    offsets: NDArray[np.uint64]
    keys: NDArray[np.uint32]
    values: Floats


class _Product(Blocks):
    def __init__(self, left: _Rows, right: _Rows, holders: Integers, dtype: type) -> None:
        from psdverify.kernels.loops.features import index

        count, itemsize = len(right.offsets) - 1, np.dtype(dtype).itemsize
        common = holders > count * itemsize // _TABLE_BYTES_PER_POSTING
        slots, height = common.cumsum() * common - 1, int(np.count_nonzero(common))
        bounds = np.concatenate([holders * ~common, [0]]).cumsum()
        require_memory(itemsize * height * count + 12 * int(bounds[-1]), "the index of features")
        table: NDArray[Any] = np.zeros((height, count), dtype)
        postings = bounds, np.empty(bounds[-1], np.uint32), np.empty(bounds[-1], dtype)
        index(tuple(right), slots, table, postings)
        self.arrays = tuple(left), slots, table, postings
        self.symmetric = dtype is not np.float64
        steps = holders @ np.minimum(holders, count * itemsize / _TABLE_BYTES_PER_POSTING)
        self.cost = 1 + float(steps) / max(count, 1) ** 2

    def block(self, rows: range, columns: range) -> Floats:
        return self._multiply(rows, columns, step=0)

    def diag(self, rows: range) -> Floats:
        return self._multiply(rows, range(rows.start, rows.start + 1), step=1).ravel()

    def _multiply(self, rows: range, columns: range, step: int) -> Floats:
        from psdverify.kernels.loops.features import multiply

        out = np.empty((len(rows), len(columns)))
        multiply(*self.arrays, rows.start, columns.start, step, out)
        return out


def _merge(features: Features, key_count: int | None = None) -> tuple[_Rows, Integers, float]:
    from psdverify.kernels.loops.features import merge

    keys = features.keys
    if key_count is None:
        key_count = int(keys.max(initial=0)) + 1
        if key_count > len(keys) + _SPARE_CELLS:
            distinct, keys = renumber(keys)
            key_count = len(distinct)
    starts, stops = (np.ascontiguousarray(a, np.int64) for a in (features.starts, features.stops))
    sizes = stops - starts
    size = int(np.minimum(sizes, key_count).sum() + sizes.max(initial=0)) + 1
    require_memory(12 * size, "the list of features")
    rows = _Rows(np.zeros(len(starts) + 1, np.uint64), np.empty(size, np.uint32), np.empty(size))
    values = np.empty(0) if features.values is None else features.values
    holders = np.zeros(key_count, np.int64)
    keys = np.ascontiguousarray(keys, np.uint32)
    greatest = merge(starts, stops, keys, values, tuple(rows), holders)
    used = int(rows.offsets[-1])
    return _Rows(rows.offsets, rows.keys[:used], rows.values[:used]), holders, greatest
