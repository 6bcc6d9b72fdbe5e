"""The Gram matrix of dense feature vectors, with the same bits in any block."""

from __future__ import annotations

import numpy as np

from psdverify.kernels.driver import Blocks, Floats
from psdverify.runtime import in_threads

_STRIP = 64


class InnerProducts(Blocks):
    """Between the columns of ``features``: one column for each input."""

    symmetric = True

    def __init__(self, features: Floats) -> None:
        self.features = _padded(features)
        self.cost = 1 + len(features) / 8

    def block(self, rows: range, columns: range) -> Floats:
        from psdverify.kernels.loops.inner_products import multiply

        values = np.zeros((len(rows), len(columns)))
        multiply(self.features, rows.start, self.features, columns.start, values)
        return values

    def diag(self, rows: range) -> Floats:
        from psdverify.kernels.loops.inner_products import squares

        values = np.zeros(len(rows))
        squares(self.features, rows.start, values)
        return values


def project(directions: Floats, features: Floats) -> Floats:
    """``directions.T @ features``, where no column of the result depends on the others."""
    from psdverify.kernels.loops.inner_products import multiply

    values = np.zeros((directions.shape[1], features.shape[1]))
    left, right = _padded(directions), _padded(features)
    in_threads(
        lambda top: multiply(left, top, right, 0, values[top : top + _STRIP]),
        range(0, len(values), _STRIP),
    )
    return values


def _padded(features: Floats) -> Floats:
    from psdverify.kernels.loops.inner_products import STRIDE

    padded = np.zeros((-(-len(features) // STRIDE) * STRIDE, features.shape[1]))
    padded[: len(features)] = features
    return padded
