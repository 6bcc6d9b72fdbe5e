"""Blocks that combine other blocks value by value."""

from __future__ import annotations

from collections.abc import Callable, Sequence

import numpy as np

from psdverify.kernels.driver import Blocks, Floats
from psdverify.kernels.products import multiply


def integer_power(values: Floats, exponent: int) -> Floats:
    """By squaring, which is several times faster than ``pow`` and the same on every machine."""
    result = values
    for bit in bin(exponent)[3:]:
        result = result * result
        if bit == "1":
            result *= values
    return result


class Pointwise(Blocks):
    """A polynomial with coefficients ≥ 0 of the parts' values, which it may overwrite."""

    def __init__(self, combine: Callable[..., Floats], *parts: Blocks) -> None:
        self.combine, self.parts = combine, parts
        self.tile = min((part.tile for part in parts if part.tile), default=None)
        self.cost = sum(part.cost for part in parts) + 1
        self.symmetric = all(part.symmetric for part in parts)

    def block(self, rows: range, columns: range) -> Floats:
        return self.combine(*(np.asarray(part.block(rows, columns), float) for part in self.parts))

    def diag(self, rows: range) -> Floats:
        # A copy, since a part may hand out a diagonal that it keeps.
        return self.combine(*(np.array(part.diag(rows), float) for part in self.parts))

    def rounding(self, rows: range) -> Floats | None:
        errors = [part.rounding(rows) for part in self.parts]
        if all(error is None for error in errors):
            return super().rounding(rows)
        sizes = [np.abs(part.diag(rows), dtype=float) for part in self.parts]
        raised = [size + (0 if e is None else e) for size, e in zip(sizes, errors, strict=True)]
        return self.combine(*raised) - self.combine(*sizes)


class Combination(Pointwise):
    """A sum or a multiple, which may as well be taken after a product with vectors."""

    def __init__(self, combine: Callable[..., Floats], *parts: Blocks) -> None:
        super().__init__(combine, *parts)
        self.linear = any(part.linear for part in parts)

    def product(self, rows: range, columns: range, vectors: Floats) -> Floats:
        return self.combine(*(multiply(part, rows, columns, vectors) for part in self.parts))


class Level(Blocks):
    """The same value on every pair."""

    tile, cost, symmetric = None, 1.0, True

    def __init__(self, value: float) -> None:
        self.value = value

    def block(self, rows: range, columns: range) -> Floats:
        return np.full((len(rows), len(columns)), self.value)

    def diag(self, rows: range) -> Floats:
        return np.full(len(rows), self.value)

    def product(self, rows: range, columns: range, vectors: Floats) -> Floats:
        return np.tile(self.value * vectors.sum(axis=0), (len(rows), 1))


class _WeightedSum(Blocks):
    """Σ factor·term. Keeping the factors out of the features keeps each term's counts exact."""

    def __init__(self, terms: Sequence[tuple[float, Blocks]]) -> None:
        self.terms = terms
        self.cost = sum(term.cost for _, term in terms) + 1
        self.symmetric = all(term.symmetric for _, term in terms)

    def block(self, rows: range, columns: range) -> Floats:
        total = np.zeros((len(rows), len(columns)))
        for factor, term in self.terms:
            total += factor * term.block(rows, columns)
        return total

    def diag(self, rows: range) -> Floats:
        return sum((factor * term.diag(rows) for factor, term in self.terms), np.zeros(len(rows)))


def weighted_sum(terms: Sequence[tuple[float, Blocks]]) -> Blocks:
    """Σ factor·term, which is 0 for no terms."""
    return terms[0][1] if len(terms) == 1 and terms[0][0] == 1 else _WeightedSum(terms)
