"""Our own position-aware kernels, written out as polynomials in comparisons."""

from __future__ import annotations

import math
from collections.abc import Iterable
from fractions import Fraction
from itertools import product
from typing import Literal

from psdverify.terms.checks import arithmetic_work, spend
from psdverify.terms.codon import CODON, Codon
from psdverify.terms.comparisons import Piece
from psdverify.terms.lifts import Subsequences, Table
from psdverify.terms.matrices import Rational
from psdverify.terms.programs import Node, Pair, extract
from psdverify.terms.weights import Coefficients

#: A node, and the number by which it is divided.
_Part = tuple[int, int]


class _Writer:
    def __init__(self) -> None:
        self._places: dict[Node, int] = {}

    def _place(self, kind: Literal["equal", "plus", "times"], pairs: Iterable[Pair]) -> int:
        spend(30)
        return self._places.setdefault((kind, tuple(pairs)), len(self._places))

    def equal(self, a: int, b: int) -> _Part:
        return self._place("equal", [(max(a, b), min(a, b))]), 1

    def match(self, i: int, j: int) -> _Part:
        return self.equal(2 * i, 2 * j + 1)

    def plus(self, terms: Iterable[tuple[_Part, Rational]]) -> _Part:
        scaled, common = [], 1
        for (node, over), c in terms:
            spend(3 * arithmetic_work(common.bit_length() + over.bit_length()))
            scaled.append((node, Fraction(c, over)))
            common = math.lcm(common, scaled[-1][1].denominator)
        return self._place("plus", [(node, int(c * common)) for node, c in scaled if c]), common

    def times(self, *parts: _Part, power: int = 1) -> _Part:
        if len(parts) == power == 1:
            return parts[0]
        over = math.prod(over for _, over in parts)
        spend(arithmetic_work(power * over.bit_length()))
        return self._place("times", [(node, power) for node, _ in parts]), over**power

    def piece(self, root: _Part, length: int) -> Piece:
        return Piece((length, length), extract(list(self._places), root[0]), root[1])


def write_codon(kernel: Codon, length: int) -> Piece:
    """Section 2.3, as published or confined."""
    write, width = _Writer(), len(kernel.weights)
    spend(length * width * 10)

    def window(start: int) -> _Part:
        terms: list[tuple[_Part, Rational]] = []
        for i, weight in enumerate(kernel.weights, start):
            terms.append((write.match(i, i), weight))
            if i + CODON < (start + width if kernel.confined else length):
                moved = write.match(i + CODON, i), write.match(i, i + CODON)
                terms += [(match, weight * kernel.shift_weight) for match in moved]
        return write.times(write.plus(terms), power=kernel.d1)

    total = write.plus((window(start), 1) for start in range(length - width + 1))
    return write.piece(write.times(total, power=kernel.d2), length)


def write_table(coefficients: Coefficients, table: Table) -> Piece:
    """Eq. (5), with a table as its character kernel."""
    write, letters = _Writer(), range(table.size)

    def score(i: int, j: int) -> _Part:
        return write.plus(
            (
                write.times(write.equal(2 * i, -1 - a), write.equal(2 * j + 1, -1 - b)),
                table.rows[a][b],
            )
            for a, b in product(letters, letters)
        )

    total = write.plus((score(i, j), c) for i, j, c in _entries(coefficients))
    return write.piece(total, coefficients.size)


def write_subsequences(coefficients: Coefficients, base: Subsequences) -> Piece:
    """Eq. (6): common subsequences, each weighted by C at its two first positions."""
    write, size = _Writer(), coefficients.size
    spend(size**2 * len(base.betas) * 100)
    places = list(product(range(size - 1, -1, -1), repeat=2))
    # The numbers of common subsequences of the present order that start at i and j.
    starting = {(i, j): write.match(i, j) for i, j in places}
    terms = []
    for beta in base.betas:
        terms += [(starting[i, j], beta * c) for i, j, c in _entries(coefficients)]
        in_row: dict[Pair, _Part] = {}  # Those that start at i, and at j or later.
        later: dict[Pair, _Part] = {}  # Those that start at i or later, and at j or later.
        none = write.plus([])
        for i, j in places:
            in_row[i, j] = write.plus([(starting[i, j], 1), (in_row.get((i, j + 1), none), 1)])
            later[i, j] = write.plus([(in_row[i, j], 1), (later.get((i + 1, j), none), 1)])
        starting = {
            (i, j): write.times(write.match(i, j), later.get((i + 1, j + 1), none))
            for i, j in places
        }
    return write.piece(write.plus(terms), size)


def _entries(coefficients: Coefficients) -> Iterable[tuple[int, int, Rational]]:
    spend(coefficients.size * (1 + len(coefficients.offsets)))
    for offset in (0, *coefficients.offsets):
        for i, value in enumerate(coefficients.diagonal(offset)):
            yield i, i + offset, value
            if offset:
                yield i + offset, i, value
