"""A block of a Gram matrix times a few vectors, without ever holding the block."""

from __future__ import annotations

import numpy as np

from psdverify.kernels.driver import Blocks, Floats
from psdverify.runtime import in_threads

_HEIGHT, _WIDTH = 64, 2048  # A tile of a megabyte, which stays in the cache.


def multiply(blocks: Blocks, rows: range, columns: range, vectors: Floats) -> Floats:
    """``blocks.block(rows, columns) @ vectors``, by the kernel's own shortcut if it has one."""
    if (shortcut := blocks.product(rows, columns, vectors)) is not None:
        return shortcut

    def strip(top: int) -> Floats:
        down = rows[top : top + _HEIGHT]
        total = np.zeros((len(down), vectors.shape[1]))
        with np.errstate(over="ignore", invalid="ignore"):
            for left in range(0, len(columns), _WIDTH):
                span = slice(left, left + _WIDTH)
                total += blocks.block(down, columns[span]) @ vectors[span]
        return total

    return np.concatenate(in_threads(strip, range(0, len(rows), _HEIGHT)))
