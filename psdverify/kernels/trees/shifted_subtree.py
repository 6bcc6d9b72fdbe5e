"""The paper's tree kernel: equal complete subtrees, weighted by position and shift."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from psdverify.kernels import guard
from psdverify.kernels.base import Kernel
from psdverify.kernels.driver import Blocks
from psdverify.kernels.features import Features, shifted_product
from psdverify.kernels.inputs import Inputs, record_name
from psdverify.kernels.parameters import like_parameters, read_weights
from psdverify.kernels.trees.forest import Forest, Integers, read_forest
from psdverify.theory.formula import Alphabet, Formula
from psdverify.theory.weights import Weights


@dataclass(eq=False)
class ShiftedSubtree(Kernel):
    """k(x, y) = Σ w_min(i,j) · w̄_|i−j| over the pairs of equal complete subtrees of x and y.

    i and j are the positions of their roots: the depth with ``by="depth"``, and the place in
    pre-order with ``by="preorder"``. A tree's root is at position 1, and w̄₀ = 1.
    """

    by: str = "depth"
    positions: Iterable[Any] | None = None
    shifts: Mapping[Any, Any] | None = None
    allow_indefinite: bool = False

    def _formula(self, length: int | None, alphabet: Alphabet | None) -> Formula:
        return Formula("ShiftedSubtree", {"by": self.by}, self._weights())

    def _prepare(self, inputs: list[Any]) -> Blocks:
        weights = self._weights().require_numbers()
        forest, places = self._placed(inputs, weights)
        features = Features(forest.starts[:-1], forest.starts[1:], forest.classes())
        return shifted_product(features, places, weights)

    def pair(self, x: Any, y: Any) -> Any:
        """One value: exact for exact weights, and symbolic for symbols."""
        weights = self._weights()
        forest, places = self._placed(Inputs([x, y], 1), weights)
        parts = list(zip(forest.classes().tolist(), places.tolist(), strict=True))
        ours, theirs = Counter(parts[: forest.starts[1]]), Counter(parts[forest.starts[1] :])
        shifts = {0: 1, **weights.active_shifts}
        matches: Counter[tuple[int, int]] = Counter()  # By the lesser position and the shift.
        for (subtree, i), times in ours.items():
            for shift in shifts:
                for j in {i - shift, i + shift}:
                    if others := theirs.get((subtree, j)):
                        matches[min(i, j), shift] += times * others
        positions = weights.positions
        value = sum(
            times * (positions[i - 1] if positions else 1) * shifts[shift]
            for (i, shift), times in matches.items()
        )
        return like_parameters(value, self.positions, self.shifts)

    def _weights(self) -> Weights:
        if not isinstance(self.by, str) or self.by not in ("depth", "preorder"):
            raise ValueError(f'by must be "depth" or "preorder", not {self.by!r:.40}')
        return read_weights(self.positions, self.shifts)

    def _placed(self, inputs: list[Any], weights: Weights) -> tuple[Forest, Integers]:
        """The trees and the position of each vertex, once the weights are known to suit them."""
        forest = read_forest(inputs)
        places = forest.depths
        if self.by == "preorder":
            places = np.arange(1, len(places) + 1) - forest.starts[forest.owners]
        reach = int(places.max())
        length = weights.length or reach
        if reach > length:
            raise ValueError(
                f"{record_name(inputs, int(forest.owners[places.argmax()]))} reaches position "
                f"{reach} by {self.by}, but positions has {length} weights: "
                f"give at least {reach}, or None for flat weights"
            )
        if not (self.allow_indefinite or weights.is_symbolic):
            guard.refuse_indefinite(self._formula(length, None), length, None)
        return forest, places
