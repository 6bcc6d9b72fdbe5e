"""The paper's character-base kernel with weighted shifts."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property, lru_cache, partial
from itertools import chain
from typing import Annotated, Any

import numpy as np

from psdverify.alphabets import Alphabet
from psdverify.kernels.driver import Blocks, Floats
from psdverify.kernels.inputs import Inputs
from psdverify.kernels.parameters import (
    UNREAD,
    AllowIndefinite,
    Option,
    Positions,
    Shifts,
    as_floats,
    as_value,
    refuse_symbols,
)
from psdverify.kernels.strings.aligned import (
    LANES,
    aligned_empty,
    group_range,
    padded_letters,
)
from psdverify.kernels.strings.diagonals import float_diagonals
from psdverify.kernels.strings.letters import Encoded
from psdverify.kernels.strings.positional import AlignedLift
from psdverify.kernels.strings.run_blocks import RunBlocks, RunWeights, run_weights
from psdverify.kernels.strings.substitution import Table, tabulate
from psdverify.kernels.strings.weighted_degree import exact_runs
from psdverify.terms import closure, lifts
from psdverify.terms.base import Term, letter_names
from psdverify.terms.weights import coupling
from psdverify.theory.weights import Weights

_PROFILES = 128  # As many as fit in the L1 cache.


@dataclass(eq=False)
class Shifted(AlignedLift):
    """The paper's Eq. (2) and (5), which compare single letters at equal or nearby positions.

    Its value is Σᵢ wᵢ [k(xᵢ, yᵢ) + Σₛ w̄ₛ (k(xᵢ₊ₛ, yᵢ) + k(xᵢ, yᵢ₊ₛ))].

    ``base`` is the character kernel k: None for δ, a table keyed by pairs, a dict of dicts, a
    Biopython matrix, or a function of two letters. The other parameters are ``WeightedDegree``'s.
    """

    base: Annotated[Any, UNREAD, Option("A substitution table: BLOSUM62, or a file.", "table")] = (
        None
    )
    positions: Positions = None
    shifts: Shifts = None
    allow_indefinite: AllowIndefinite = False

    def pair(self, x: Any, y: Any) -> Any:
        """One value: exact for exact parameters, symbolic for symbolic ones."""
        strings, _ = self._aligned(Inputs([x, y], 1))
        if self.base is None:
            return exact_runs(strings, (1,), self._weights)
        table, _, is_rounded = self._table(strings.alphabet)
        return as_value(_exact_sum(strings, table, self._weights), is_rounded)

    def _term(self, length: int | None, alphabet: Alphabet | None) -> Term:
        if self.base is None:
            return self._with_options(self._lift(lifts.Words()), alphabet)
        if callable(self.base) and alphabet is None:
            return closure.Opaque("a function of letters, with no alphabet given")
        if not (letters := self._kept(alphabet or self._table(None)[1])):
            return closure.Constant(Fraction(0))
        table, _, _ = self._table(letters)
        refuse_symbols("base", *chain.from_iterable(table))
        return self._with_options(self._lift(lifts.Table(letter_names(letters), table)), alphabet)

    def _prepare(self, inputs: list[Any]) -> Blocks:
        strings, _ = self._aligned(inputs)
        if self.base is None:
            return RunBlocks(strings, self._run_weights(strings.longest))
        return _TableBlocks(strings, self._table(strings.alphabet)[0], self._weights)

    def _unsigned_blocks(self, inputs: list[Any]) -> Blocks | None:
        strings, _ = self._aligned(inputs)
        table = () if self.base is None else self._table(strings.alphabet)[0]
        if all(entry >= 0 for row in table for entry in row):
            return super()._unsigned_blocks(inputs)
        sizes = tuple(tuple(map(abs, row)) for row in table)
        return _TableBlocks(strings, sizes, (self._unsigned() or self)._weights)

    @cached_property
    def _run_weights(self) -> Callable[[int], RunWeights]:
        return run_weights((1,), self._weights)

    @cached_property
    def _table(self) -> Callable[[Alphabet | None], tuple[Table, Alphabet, bool]]:
        """The guard and the blocks share one reading of ``base`` on each alphabet."""
        return lru_cache(maxsize=8)(partial(tabulate, self.base))


def _exact_sum(pair: Encoded, table: Table, weights: Weights) -> Any:
    x, y = pair[0].tolist(), pair[1].tolist()
    positions = weights.positions or (1,) * pair.longest

    def along(moved: list[int], fixed: list[int], shift_weight: Any) -> Any:
        return sum(
            coupling(positions[i], shift_weight, i) * table[a][b]
            for i, (a, b) in enumerate(zip(moved, fixed, strict=False))
            if max(a, b) < len(table)  # Neither is a blank.
        )

    shifts = weights.active_shifts.items()
    return along(x, y, 1) + sum(along(x[s:], y, w) + along(y[s:], x, w) for s, w in shifts)


class _TableBlocks(Blocks):
    """h(x, y) + h(y, x), where h counts the shifts in one direction and half of the rest."""

    tile = 512
    symmetric = True

    def __init__(self, strings: Encoded, table: Table, weights: Weights) -> None:
        letters = len(table)
        padded = np.zeros((letters + 1, letters + 1))
        padded[:-1, :-1] = as_floats(chain.from_iterable(table), "base").reshape(letters, letters)
        diagonals = float_diagonals(weights, strings.longest)
        diagonals.factors[0] = 0.5
        self.settings = padded, diagonals.shifts, diagonals.band()
        rows = padded_letters(strings, strings.longest)
        self.rows = rows.reshape(len(rows) * LANES, strings.longest)
        self.strings = rows.transpose(0, 2, 1).copy()
        self.cost = 1 + strings.longest / 8

    def block(self, rows: range, columns: range) -> Floats:
        forward = self._half(rows, columns)
        values: Floats = forward + (forward if rows == columns else self._half(columns, rows)).T
        return values

    def diag(self, rows: range) -> Floats:
        from psdverify.kernels.loops.profiles import half_diagonal

        groups = group_range(rows)
        out = np.empty((groups[1] - groups[0], LANES))
        half_diagonal(self.strings, groups, out, *self.settings)
        return 2 * out.ravel()[rows.start % LANES :][: len(rows)]

    def _half(self, rows: range, columns: range) -> Floats:
        from psdverify.kernels.loops.profiles import half_block

        letters = self.rows[rows.start : rows.stop]
        groups, size = group_range(columns), len(self.settings[0])
        out = aligned_empty((groups[1] - groups[0], len(rows), LANES), np.float64)
        out[:] = 0
        stretch = max(1, _PROFILES // size)
        profiles = aligned_empty((stretch, size, LANES), np.float64)
        scratch = profiles, np.empty(stretch * size, np.int64)
        half_block(self.strings, letters, groups, out, *scratch, *self.settings)
        values = out.transpose(1, 0, 2).reshape(len(rows), -1)
        return values[:, columns.start % LANES :][:, : len(columns)]
