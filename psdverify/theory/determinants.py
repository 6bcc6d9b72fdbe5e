"""Determinants of symmetric bands whose entries are FLINT polynomials."""

from __future__ import annotations

import operator
from collections import deque
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from psdverify.linalg.band import Band


def live_chains(matrix: Band) -> list[list[int]]:
    """The indices of each chain that has any, less those whose diagonal entry is 0."""
    is_live, stride = matrix.split(0)[0] != 0, matrix.stride
    chains = (np.flatnonzero(is_live[a::stride]) * stride + a for a in range(stride))
    return [chain.tolist() for chain in chains if len(chain)]


def band_determinant(size: int, width: int, entry: Callable[[int, int], Any]) -> Any:
    """The determinant, if no leading minor is the zero polynomial. At width 1 this is Eq. (3)."""
    (last,) = deque(eliminate(size, width, entry, operator.not_), maxlen=1)
    return last[0]


def eliminate(
    size: int, width: int, entry: Callable[[int, int], Any], is_zero: Callable[[Any], bool]
) -> Iterator[list[Any]]:
    """Each column from its pivot down, by Bareiss's elimination, whose divisions are all exact.

    ``entry(row, column)`` is called for row − width ≤ column ≤ row. A row whose pivot ``is_zero``
    is passed over, so each pivot is a leading minor of the matrix without those rows.
    """
    minor: Any = 1
    # The rows that the next pivot reaches, each from the pivot's column to the diagonal.
    window: list[list[Any]] = []
    for step in range(size):
        for row in range(step + len(window), min(step + width + 1, size)):
            window.append([entry(row, column) * minor for column in range(step, row + 1)])
        yield [row[0] for row in window]
        (pivot,), *below = window
        if is_zero(pivot):
            window = [row[1:] for row in below]
            continue
        window = [
            [(pivot * value - first * below[k][0]) // minor for k, value in enumerate(rest)]
            for first, *rest in below
        ]
        minor = pivot
