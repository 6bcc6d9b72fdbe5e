"""The paper's tree kernel: equal complete subtrees, weighted by position and shift."""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass
from typing import Annotated, Any

import numpy as np

from psdverify.alphabets import Alphabet
from psdverify.kernels.driver import Blocks, Integers
from psdverify.kernels.errors import KernelError
from psdverify.kernels.features import Features, shifted_product
from psdverify.kernels.inputs import Inputs, read_once, record_name
from psdverify.kernels.parameters import AllowIndefinite, Option, Positions, Shifts, one_of
from psdverify.kernels.trees.forest import Forest, read_forest
from psdverify.kernels.weighted import WeightedKernel
from psdverify.terms import lifts
from psdverify.terms.base import Term


@dataclass(eq=False)
class ShiftedSubtree(WeightedKernel):
    """The paper's tree kernel, which weighs equal complete subtrees by their positions.

    Its value is Σ w_min(i,j) · w̄_|i−j| over the pairs of such subtrees of x and y.

    i and j are the positions of their roots: the depth with ``by="depth"``, and the place in
    pre-order with ``by="preorder"``. A tree's root is at position 1, and w̄₀ = 1.
    """

    compares = "trees"

    by: Annotated[
        Any, one_of("depth", "preorder"), Option("A subtree's position: depth or preorder.")
    ] = "depth"
    positions: Positions = None
    shifts: Shifts = None
    allow_indefinite: AllowIndefinite = False

    def _term(self, length: int | None, alphabet: Alphabet | None) -> Term:
        return self._lift(lifts.Subtrees(self.by))

    def _extent(self, inputs: list[Any]) -> tuple[int | None, Alphabet | None]:
        return self._weights.length or int(read_once(inputs, self._placed)[1].max()), None

    def _prepare(self, inputs: list[Any]) -> Blocks:
        forest, places = read_once(inputs, self._placed)
        features = Features(forest.starts[:-1], forest.starts[1:], forest.classes())
        return shifted_product(features, places, self._weights.require_numbers())

    def pair(self, x: Any, y: Any) -> Any:
        """One value: exact for exact weights, and symbolic for symbols."""
        forest, places = self._placed(Inputs([x, y], 1))
        parts = list(zip(forest.classes().tolist(), places.tolist(), strict=True))
        ours, theirs = Counter(parts[: forest.starts[1]]), Counter(parts[forest.starts[1] :])
        bands = {i: list(self._band(i)) for i in {i for _, i in ours}}
        return sum(
            times * theirs[subtree, j] * entry
            for (subtree, i), times in ours.items()
            for j, entry in bands[i]
            if (subtree, j) in theirs
        )

    def _placed(self, inputs: list[Any]) -> tuple[Forest, Integers]:
        """The trees and the position of each vertex, once the weights are known to suit them."""
        forest = read_once(inputs, read_forest)
        places = forest.depths
        if self.by == "preorder":
            places = np.arange(1, len(places) + 1) - forest.starts[forest.owners]
        reach, length = int(places.max()), self._weights.length
        if length and reach > length:
            raise KernelError(
                record_name(inputs, forest.owners[places.argmax()]),
                f" reaches position {reach} by {self.by}, but positions has {length} weights: "
                f"give at least {reach}, or None for flat weights",
            )
        return forest, places
