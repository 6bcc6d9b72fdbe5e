"""Sums of any kernel over pairs of parts: Φ(C⊗G)Φᵀ, where G is the parts' own Gram matrix."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import count, pairwise, product
from typing import Any

import numpy as np

from psdverify.kernels.algebra import Kernel
from psdverify.kernels.driver import ROUNDING, Blocks, Floats, Integers
from psdverify.kernels.features import Entries, Features, band_entries, coupled_product, renumber
from psdverify.kernels.inputs import pair_count
from psdverify.kernels.pointwise import weighted_sum
from psdverify.theory.weights import Weights

_MOST_TABULATED = 2**23  # Entries of G, and of C⊗G on the parts that occur.
_CHUNK = 512
_PYTHON_CALL, _NUMPY_CALLS = 1000, 50_000  # Nanoseconds for a user's function, and for a chunk.


def _number_hashable(keys: list[Any]) -> tuple[list[Any], Integers] | None:
    """The distinct keys and each key's place among them, or None if some key has no hash."""
    # Equal keys may differ to the base, as 1 and 1.0 do, or one instant in two time zones.
    is_plain = set(map(type, keys)) in ({str}, {int})
    marks = keys if is_plain else zip(keys, map(repr, keys), strict=True)
    places: dict[Any, int] = defaultdict(count().__next__)
    try:
        numbers = np.fromiter(map(places.__getitem__, marks), np.int64, len(keys))
    except TypeError:
        return None
    return list(places) if is_plain else [key for key, _ in places], numbers


def part_pairs(
    inputs: list[Any],
    base: Kernel,
    parts: list[Any],
    items: Features,
    places: Integers,
    weights: Weights,
) -> Blocks:
    """Σ C[place, place′]·value·value′·base(part, part′), for the items ``parts``.

    ``base`` is tabulated if parts repeat often enough, and else called chunk by chunk.
    """
    if not parts:
        return weighted_sum([])
    if numbered := _number_hashable(parts):
        distinct, numbers = numbered
        cells, keys = renumber(places * len(distinct) + numbers)
        band = _Band(cells // len(distinct), weights)
        needed = _Band(np.sort(places), weights).size * pair_count(inputs) / len(inputs) ** 2
        if len(distinct) ** 2 <= min(2 * needed, _MOST_TABULATED) and band.size <= _MOST_TABULATED:
            every = range(len(distinct))
            table = np.asarray(_prepare(base, distinct).block(every, every), np.float64)
            coupling = _coupling(table, cells % len(distinct), band)
            return coupled_product(replace(items, keys=keys), len(cells), coupling)
    return _Chunks(base, parts, items, places, weights)


class _Band:
    """The nonzero entries of C, each with its two runs of equal places in a sorted list."""

    def __init__(self, places: Integers, weights: Weights) -> None:
        distinct, starts = np.unique(places, return_index=True)
        bounds = pairwise([*starts.tolist(), len(places)])
        runs = {place: range(*run) for place, run in zip(distinct.tolist(), bounds, strict=True)}
        self.entries: list[tuple[range, range, float]] = []
        for shift, coefficients in band_entries(weights, distinct):
            for (place, run), entry in zip(runs.items(), coefficients.tolist(), strict=True):
                if other := runs.get(place + shift):
                    self.entries.append((run, other, entry))
                    if shift:
                        self.entries.append((other, run, entry))
        self.size = sum(len(down) * len(across) for down, across, _ in self.entries)


def _coupling(table: Floats, numbers: Integers, band: _Band) -> list[Entries]:
    entries: list[Entries] = []
    for down, across, coefficient in band.entries:
        block = coefficient * table[np.ix_(numbers[down], numbers[across])]
        i, j = np.nonzero(block)
        entries.append((i + down.start, j + across.start, block[i, j]))
    return entries


def _prepare(base: Kernel, parts: list[Any]) -> Blocks:
    try:
        return base._blocks(parts)
    except (TypeError, ValueError) as error:
        error.add_note("while base read the parts: its records are parts, not whole inputs")
        raise


class _Chunks(Blocks):
    """Sorts parts by place and then by input, so that the parts of a block lie side by side."""

    def __init__(
        self, base: Kernel, parts: list[Any], items: Features, places: Integers, weights: Weights
    ) -> None:
        order, count = np.argsort(places, kind="stable"), len(items.starts)
        self.owners = np.repeat(np.arange(count), items.stops - items.starts)[order]
        self.values = None if items.values is None else items.values[order]
        self.band = _Band(places[order], weights)
        self.base = _prepare(base, [parts[index] for index in order.tolist()])
        self.cost = self.base.cost * self.band.size / count**2
        # The diagonal comes from squares just large enough to outweigh the calls that they take.
        each = (self.base.cost or _PYTHON_CALL) * self.band.size / len(self.band.entries)
        self.batch = 1 + int(count * (_NUMPY_CALLS / each) ** 0.5)

    def block(self, rows: range, columns: range, unsigned: bool = False) -> Floats:
        total = np.zeros((len(rows), len(columns)))
        size: Callable[[Any], Any] = abs if unsigned else lambda values: values
        for first, second, coefficient in self.band.entries:
            for down, across in product(self._chunks(first, rows), self._chunks(second, columns)):
                values = np.asarray(self.base.block(down, across), np.float64)
                if self.values is not None:
                    values = values * self.values[down.start : down.stop, None]
                    values *= self.values[across.start : across.stop]
                i, values = self._add_rows(size(values), down)
                j, values = self._add_rows(values.T, across)
                total[np.ix_(i - rows.start, j - columns.start)] += size(coefficient) * values.T
        return total

    def diag(self, rows: range, unsigned: bool = False) -> Floats:
        squares = (rows[start : start + self.batch] for start in range(0, len(rows), self.batch))
        return np.concatenate([self.block(some, some, unsigned).diagonal() for some in squares])

    def rounding(self, rows: range) -> Floats:
        return ROUNDING * self.diag(rows, unsigned=True)

    def _chunks(self, run: range, inputs: range) -> Iterator[range]:
        """The parts in this run that belong to these inputs."""
        low, high = self.owners[run.start : run.stop].searchsorted([inputs.start, inputs.stop])
        # Cutting at fixed places keeps the rounding the same for any tiles and threads.
        cuts = range(low - low % _CHUNK, high, _CHUNK) if low < high else ()
        return (run[max(cut, low) : min(cut + _CHUNK, high)] for cut in cuts)

    def _add_rows(self, values: Floats, chunk: range) -> tuple[Integers, Floats]:
        """The inputs that own this chunk of parts, and the sum of each one's rows."""
        owners = self.owners[chunk.start : chunk.stop]
        starts = np.flatnonzero(np.append(True, owners[1:] != owners[:-1]))
        if len(starts) == len(owners):
            return owners, values
        return owners[starts], np.add.reduceat(values, starts)
