"""The one block driver: cuts a Gram matrix into tiles and fills them on the thread pool."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from psdverify.kernels.errors import KernelError
from psdverify.kernels.inputs import Inputs, record_name
from psdverify.runtime import in_threads, thread_count

Floats = NDArray[np.float64]
Integers = NDArray[np.integer[Any]]

#: A generous bound on the error of a computed sum, relative to the sum of its terms' sizes.
ROUNDING = 2.0**-44
#: Floats below this have lost digits to underflow.
SMALLEST = float(np.finfo(float).tiny)

_WORTH_THREADS = 400_000  # Nanoseconds of work, below which waking the pool costs more.
_TILE_VALUES = 2**17  # A megabyte, which stays in the cache while it is checked and copied.
_MIRROR_ROWS = 128


class Blocks(ABC):
    """A kernel on one encoded list of inputs, ready to give any block of their Gram matrix."""

    #: Most rows of a tile. None asks for a single call, for work that BLAS already spreads out.
    tile: int | None = 128
    #: Roughly the nanoseconds that one value takes; small jobs then stay on the calling thread.
    cost: float = 1000.0
    #: Whether ``block(r, r)`` is symmetric bit for bit. If not, its lower triangle is mirrored.
    symmetric: bool = False
    #: Whether ``product`` can be much faster than the blocks, at least for a part of a sum.
    linear: bool = False
    #: Builds the same kernel with every term made positive, or gives None if they all are.
    unsigned: Callable[[], Blocks | None] | None = None

    @abstractmethod
    def block(self, rows: range, columns: range) -> Floats:
        """A new array of the values between these inputs. Called from several threads."""

    @abstractmethod
    def diag(self, rows: range) -> Floats:
        """k(x, x) for these inputs."""

    def product(self, rows: range, columns: range, vectors: Floats) -> Floats | None:
        """``block(rows, columns) @ vectors`` as a new array, or None if blocks are faster."""
        return None

    def rounding(self, rows: range) -> Floats | None:
        """A bound on the error of k(x, x), if its terms can cancel and leave only that error."""
        unsigned = self.unsigned() if self.unsigned else None
        return None if unsigned is None else ROUNDING * unsigned.diag(rows)


def gram(blocks: Blocks, inputs: Inputs) -> Floats:
    """The matrix of X by Y, or the symmetric one if the inputs are X alone. Neither is empty."""
    symmetric, shape = inputs.first_column is None, inputs.shape
    all_rows, all_columns = inputs.sides
    first = all_columns.start

    def compute(down: range, across: range) -> Floats:
        with np.errstate(over="ignore", invalid="ignore"):
            values = np.asarray(blocks.block(down, across), dtype=np.float64)
        if symmetric and across.stop == down.stop and not blocks.symmetric:
            _mirror(values[:, -len(down) :])
        if not np.isfinite(values).all():
            i, j = np.argwhere(~np.isfinite(values))[0]
            raise _not_finite(inputs, down[i], across[j])
        return values

    def fill(tile: tuple[range, range]) -> None:
        down, across = tile
        values = compute(down, across)
        result[down.start : down.stop, across.start - first : across.stop - first] = values
        if symmetric and (stop := min(across.stop, down.start)) > across.start:
            result[across.start : stop, down.start : down.stop] = values[:, : stop - across.start].T

    threads = thread_count() if blocks.cost * shape[0] * shape[1] > _WORTH_THREADS else 1
    if blocks.tile is None or (threads == 1 and shape[0] <= blocks.tile):
        return np.ascontiguousarray(compute(all_rows, all_columns))
    result = np.empty(shape)
    tiles = _tiles(all_rows, None if symmetric else all_columns, blocks.tile, threads)
    if threads == 1:
        for tile in tiles:
            fill(tile)
    else:
        in_threads(fill, tiles)
    return result


def finite_diagonal(blocks: Blocks, inputs: list[Any]) -> Floats:
    """The diagonal over all the ``inputs`` from which ``blocks`` was prepared."""
    with np.errstate(over="ignore", invalid="ignore"):
        values = np.asarray(blocks.diag(range(len(inputs))), dtype=np.float64)
    if not (finite := np.isfinite(values)).all():
        raise _not_finite(inputs, int(finite.argmin()), int(finite.argmin()))
    return values


def _tiles(
    rows: range, columns: range | None, height: int, threads: int
) -> list[tuple[range, range]]:
    """Tiles that cover the block, or with no ``columns`` the lower triangle, the largest first."""
    if columns is None:
        height = min(height, -(-len(rows) // (2 * threads)))
    strips = _cut(rows, height)
    width = max(height, _TILE_VALUES // len(strips[0]))
    if columns is not None:
        if len(strips) < 4 * threads:  # Too few rows to keep every thread busy to the end.
            width = min(width, -(-len(columns) // threads))
        return [(down, across) for down in strips for across in _cut(columns, width)]
    # Cut from the right, so that one tile holds the whole square on the diagonal.
    return [
        (down, range(max(0, stop - width), stop))
        for down in reversed(strips)
        for stop in range(down.stop, 0, -width)
    ]


def _cut(whole: range, size: int) -> list[range]:
    return [whole[start : start + size] for start in range(0, len(whole), size)]


def _mirror(square: Floats) -> None:
    """Copy the lower triangle over the upper one."""
    for strip in _cut(range(len(square)), _MIRROR_ROWS):
        start, stop = strip.start, strip.stop
        square[:start, start:stop] = square[start:stop, :start].T
        corner = square[start:stop, start:stop]
        np.copyto(corner, corner.T.copy(), where=_upper_triangle()[: len(strip), : len(strip)])


@cache
def _upper_triangle() -> NDArray[np.bool_]:
    return ~np.tri(_MIRROR_ROWS, dtype=np.bool_)


def _not_finite(inputs: list[Any], row: int, column: int) -> KernelError:
    pair = record_name(inputs, row), " and ", record_name(inputs, column)
    cure = " overflows or is not a number: use smaller weights, decays or exponents"
    return KernelError("the kernel's value on ", *pair, cure)
