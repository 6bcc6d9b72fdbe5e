"""The one block driver: cuts a Gram matrix into tiles and fills them on the thread pool."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from psdverify.runtime import in_threads

Floats = NDArray[np.float64]


class Blocks(ABC):
    """A kernel on one encoded list of inputs, ready to give any block of their Gram matrix."""

    #: Rows of a tile. None asks for a single call, for work that BLAS already spreads out.
    tile: int | None = 128

    @abstractmethod
    def block(self, rows: range, columns: range) -> Floats:
        """A new array of the values between these inputs. Called from several threads."""

    @abstractmethod
    def diag(self, rows: range) -> Floats:
        """k(x, x) for these inputs."""


def gram(
    prepare: Callable[[list[Any]], Blocks], rows: list[Any], columns: list[Any] | None
) -> Floats:
    """The matrix of ``rows`` by ``columns``, or the symmetric one of ``rows``."""
    inputs = rows if columns is None else rows + columns
    first = 0 if columns is None else len(rows)
    result = np.empty((len(rows), len(inputs) - first))
    if result.size == 0:
        return result
    blocks = prepare(inputs)
    step = blocks.tile or len(rows)

    def fill(start: int) -> None:
        stop = min(start + step, len(rows))
        if columns is not None:
            result[start:stop] = blocks.block(range(start, stop), range(first, len(inputs)))
            return
        values = blocks.block(range(start, stop), range(stop))
        square = values[:, start:]
        square[:] = np.tril(square) + np.tril(square, -1).T
        result[start:stop, :stop] = values
        result[:start, start:stop] = values[:, :start].T

    in_threads(fill, reversed(range(0, len(rows), step)))
    return result
