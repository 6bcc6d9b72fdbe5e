"""The subset-tree kernel of Collins and Duffy, and the slides' variant of it."""

from __future__ import annotations

from collections import defaultdict
from dataclasses import dataclass
from typing import Annotated, Any

import numpy as np

from psdverify.alphabets import Alphabet
from psdverify.kernels.algebra import Kernel
from psdverify.kernels.driver import Blocks, Floats
from psdverify.kernels.inputs import Inputs, read_once
from psdverify.kernels.parameters import Decay, Option, Scale, as_floats, one_of
from psdverify.kernels.trees.forest import read_forest
from psdverify.numbers import is_symbolic
from psdverify.terms.base import Term


@dataclass(eq=False)
class SubsetTree(Kernel):
    """The subset-tree kernel, which counts the fragments that two trees share.

    Its value is Σ Δ(u, v) over the vertices of x and y, with Δ(u, v) = λ ∏ⱼ (1 + Δ(uⱼ, vⱼ)).

    uⱼ is the j-th child of u, λ is ``decay``, and Δ is 0 unless u and v match. With
    ``match="production"`` they match if they have children, and their labels and those of their
    children agree (Collins and Duffy). With ``match="label"`` they match if their labels and their
    numbers of children agree, so equal leaves count too (the slides).
    """

    compares = "trees"

    decay: Annotated[Decay, Scale] = 1
    match: Annotated[
        str, one_of("production", "label"), Option("What tree nodes share: production or label.")
    ] = "production"

    def _term(self, length: int | None, alphabet: Alphabet | None) -> Term:
        return self._inner_product("the weighted counts of subset trees")

    def _prepare(self, inputs: list[Any]) -> Blocks:
        return _Runs(inputs, self.match, *as_floats([self.decay], "decay"))

    def pair(self, x: Any, y: Any) -> Any:
        """One value: exact and of any size for an exact decay, symbolic for a symbol."""
        decay, runs = self.decay, _Runs(Inputs([x, y], 1), self.match)
        if not is_symbolic(decay) and decay.denominator == 1:
            decay = runs.decay = decay.numerator
            # Every step is then a whole number no greater than the sum, which floats hold exactly.
            if decay < 2**53 and (value := runs.block(range(1), range(1, 2))[0, 0]) < 2**53:
                return int(value)
        return runs.exact(decay)


class _Runs(Blocks):
    """The vertices that count, sorted by what must match and then by tree."""

    tile = 256

    def __init__(self, inputs: list[Any], match: str, decay: float = 1.0) -> None:
        forest = read_once(inputs, read_forest)
        first, listed = forest.children
        arities = np.diff(first)
        by_label = match == "label"
        keys = forest.classes(np.zeros_like(forest.labels) if by_label else forest.labels)
        counted = np.arange(len(keys)) if by_label else np.flatnonzero(arities)
        # The smallest type lets NumPy sort by radix.
        narrow = keys[counted].astype(np.min_scalar_type(keys.max()))
        vertices = counted[np.argsort(narrow, kind="stable")]
        slot_of = np.full(len(keys), -1)
        slot_of[vertices] = np.arange(len(vertices))
        sizes = np.bincount(narrow)
        ends = np.cumsum(sizes)

        self.decay = decay
        self.starts, self.slots = np.searchsorted(counted, forest.starts), slot_of[counted]
        self.runs = np.repeat(np.column_stack([ends - sizes, ends]), sizes, axis=0)
        self.owners = forest.owners[vertices]
        self.first = np.concatenate([[0], np.cumsum(arities[vertices])])
        offsets = np.repeat(first[vertices] - self.first[:-1], arities[vertices])
        self.children = slot_of[listed[offsets + np.arange(len(listed))]]
        self.cost = 5 + 4 * float(np.square(sizes, dtype=np.float64).sum()) / len(inputs) ** 2

    def block(self, rows: range, columns: range) -> Floats:
        return self._filled(rows, columns.start, 0, len(columns))

    def diag(self, rows: range) -> Floats:
        return self._filled(rows, rows.start, 1, 1)[:, 0]

    def _filled(self, rows: range, column: int, slope: int, width: int) -> Floats:
        from psdverify.kernels.loops.subset_tree import fill_rows

        out = np.zeros((len(rows), width))
        arrays = self.starts, self.slots, self.runs, self.owners, self.first, self.children
        fill_rows(*arrays, float(self.decay), rows.start, column, slope, out)
        return out

    def exact(self, decay: Any) -> Any:
        """k on the first two trees, in the arithmetic of ``decay``.

        Big numbers are slow, so each Δ is named by the names of its factors and computed once.
        """
        first, children = self.first.tolist(), self.children.tolist()
        names: dict[tuple[int, ...], int] = {}
        uses: dict[int, int] = defaultdict(int)
        rows: dict[int, dict[int, int]] = {}
        for u in reversed(self.slots[: self.starts[1]].tolist()):
            low, high = self.runs[u].tolist()
            low += int(np.searchsorted(self.owners[low:high], 1))
            arity = first[u + 1] - first[u]
            # Each child's row, read at the same child of every vertex in the run.
            factors = [
                [row.get(child, -1) for child in children[first[low] + k : first[high] : arity]]
                for k in range(arity)
                if (row := rows.pop(children[first[u] + k], None))
            ]
            recipes = zip(*factors, strict=True) if factors else [()] * (high - low)
            found = [names.setdefault(recipe, len(names)) for recipe in recipes]
            rows[u] = dict(enumerate(found, low))
            for name in found:
                uses[name] += 1
        values: list[Any] = []
        for recipe in names:
            value = decay
            for name in recipe:
                value *= 1 + values[name] if name >= 0 else 1
            values.append(value.expand() if is_symbolic(value) else value)
        return sum(times * values[name] for name, times in uses.items())
