"""A block of a Gram matrix times a few vectors, without ever holding the block."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import reduce
from typing import Any, TypeVar

import numpy as np

from psdverify.kernels.driver import Blocks, Floats
from psdverify.runtime import in_threads, thread_count

Task = TypeVar("Task")

_HEIGHT, _WIDTH = 64, 2048  # A tile of a megabyte, which stays in the cache.
_MOST_VECTORS = 16  # A shortcut keeps tables with a column for each vector.


def multiply(blocks: Blocks, rows: range, columns: range, vectors: Floats) -> Floats:
    """``blocks.block(rows, columns) @ vectors``, by the kernel's own shortcut if that is faster."""
    with np.errstate(over="ignore", invalid="ignore"):
        shortcut = blocks.product(rows, columns, vectors)
        return _by_tiles(blocks, rows, columns, vectors) if shortcut is None else shortcut


def pair_total(rows: range, columns: range) -> int:
    """The number of values that a product by blocks computes."""
    return len(rows) * len(columns) // (2 if rows == columns else 1)


def in_slabs(vectors: Floats) -> list[tuple[Floats, Any]]:
    """The vectors a few at a time, each slab with the ``width`` that compiled loops take."""
    starts = range(0, vectors.shape[1], _MOST_VECTORS)
    slabs = [np.array(vectors[:, start : start + _MOST_VECTORS], order="C") for start in starts]
    return [(slab, (0,) if slab.shape[1] == 1 else np.empty(slab.shape[1])) for slab in slabs]


def sum_in_threads(add_up: Callable[[Sequence[Task]], Floats], tasks: Sequence[Task]) -> Floats:
    """The sum of ``add_up`` over the threads' shares of the tasks. It may overflow unreported."""

    def quietly(share: Sequence[Task]) -> Floats:
        with np.errstate(over="ignore", invalid="ignore"):
            return add_up(share)

    threads = max(1, min(thread_count(), len(tasks)))
    return reduce(np.add, in_threads(quietly, [tasks[n::threads] for n in range(threads)]))


def _by_tiles(blocks: Blocks, rows: range, columns: range, vectors: Floats) -> Floats:
    symmetric = rows == columns  # Then the tiles left of the diagonal also serve above it.
    tiles = []
    for top in range(0, len(rows), _HEIGHT):
        down, stop = slice(top, top + _HEIGHT), top if symmetric else len(columns)
        tiles += [(down, slice(left, min(left + _WIDTH, stop))) for left in range(0, stop, _WIDTH)]
        tiles += [(down, down)] if symmetric else []

    def add_up(share: Sequence[tuple[slice, slice]]) -> Floats:
        total = np.zeros((len(rows), vectors.shape[1]))
        for down, across in share:
            values = blocks.block(rows[down], columns[across])
            total[down] += values @ vectors[across]
            if symmetric and down != across:
                total[across] += values.T @ vectors[down]
        return total

    # Neighbours differ in size, so the shares are dealt from the sorted tiles.
    tiles.sort(key=lambda tile: tile[1].stop - tile[1].start)
    return sum_in_threads(add_up, tiles)
