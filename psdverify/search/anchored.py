"""Negative type as a question about a kernel.

A symmetric d has negative type exactly when d(x, o) + d(y, o) − d(x, y) − d(o, o) is PSD, where
the anchor o is any one point (Berg, Christensen and Ressel 1984, Lemma 3.2.1).
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from psdverify.search.blackbox import BlackBox, Values
from psdverify.search.judge import Refutation, refutation


class Anchored(BlackBox):
    """Gives that kernel's Gram matrices. ``value`` and ``row`` still give the distance itself."""

    sign, terms = -1, 4

    def __init__(self, distance: Any, points: Sequence[Any], *rest: Any) -> None:
        super().__init__(distance, points, *rest)
        self._anchor = points[0]

    def gram(self, points: Sequence[Any], known: Values | None = None) -> Values:
        return _anchored(super().gram([self._anchor, *points]))

    def full(self, points: Sequence[Any]) -> Values:
        return _anchored(super().full([self._anchor, *points]))

    def cost(self, size: int) -> int:
        return super().cost(size + 1)

    def _apart(self, first: float, second: float, between: float) -> float:
        return between - (first + second) / 2

    def similarity(self, x: Any, others: Sequence[Any]) -> list[float]:
        distances = self.row(x, others) - self.value(x, x)
        return list(1 - distances / (np.abs(distances).max() or 1))

    def restored(self, found: Refutation) -> Refutation | None:
        """The refutation in terms of −d, with coefficients that sum to zero."""
        if not found.coefficients:
            return replace(found, values=super().full(found.points))
        points, coefficients = [*found.points], [*found.coefficients]
        if not any(point is self._anchor for point in points):
            points, coefficients = [*points, self._anchor], [*coefficients, 0]
        place = next(i for i, point in enumerate(points) if point is self._anchor)
        coefficients[place] -= sum(coefficients)
        return refutation(points, -super().full(points), coefficients, found.noise)


def _anchored(distances: Values) -> Values:
    away = distances[1:, 0]
    values: Values = away[:, None] + away - distances[1:, 1:] - distances[0, 0]
    return values
