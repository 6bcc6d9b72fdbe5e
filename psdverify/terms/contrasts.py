"""The coefficient matrix M of a polynomial in comparisons: docs/math/comparisons.md derives it.

The *contrasts* h₀ = 1, h₁, … are an orthogonal basis of the functions of one letter. A *feature*
is a product φ(x) = Π h_t(xᵢ), and M[φ, ψ] is the mean of K(x, y)·φ(x)·ψ(y) over all strings.
"""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Iterator
from fractions import Fraction
from functools import cache, lru_cache
from itertools import product

from psdverify.terms.checks import require, spend
from psdverify.terms.programs import Monomials, Pair, as_words

#: The pairs (i, t) with t ≥ 1, in order, each written as the one number i·q + t for q letters.
Feature = tuple[int, ...]
#: The length of a string, and a feature of such strings.
Row = tuple[Feature, int]
Matrix = dict[Row, dict[Row, int]]
#: The entries (row, column, value) in the lower triangle of a symmetric matrix.
Entries = tuple[tuple[int, int, int], ...]

NOT_SYMMETRIC = "it is not symmetric"


def empty_matrix() -> Matrix:
    """A sparse matrix of zeros."""
    return defaultdict(lambda: defaultdict(int))


@lru_cache
def contrasts(letters: int) -> list[dict[int, int]]:
    """Each contrast's values other than 0.

    Those after h₀ set one half of a run of letters against the other. The shortest come first.
    """
    runs, found = [range(letters)], []
    for run in runs:
        if len(run) > 1:
            runs += (first := run[: len(run) // 2]), (second := run[len(run) // 2 :])
            common = math.gcd(len(first), len(second))
            up, down = len(second) // common, -len(first) // common
            found.append(dict.fromkeys(first, up) | dict.fromkeys(second, down))
    return [dict.fromkeys(range(letters), 1), *sorted(found, key=len)]


def groups_of(monomial: frozenset[Pair]) -> list[set[int]]:
    """The sets of operands that the comparisons force to be one letter."""
    groups: list[set[int]] = []
    for pair in monomial:
        joined = set(pair).union(*(group for group in groups if not group.isdisjoint(pair)))
        groups = [*(group for group in groups if group.isdisjoint(pair)), joined]
    return groups


def _sums(size: int, fixed: frozenset[int], letters: int, used: int) -> dict[tuple[int, ...], int]:
    """Σₐ Π h_t(a) for each list of ``size`` contrasts, over the letters a that a group may be."""
    sums: dict[tuple[int, ...], int] = defaultdict(int)
    for a in range(letters):
        if fixed <= {-1 - a}:
            values = {t: h[a] for t, h in enumerate(contrasts(letters)[:used]) if a in h}
            spend(used + size * len(values) ** min(size, 40))
            for choice in product(values, repeat=size):
                sums[choice] += math.prod(map(values.__getitem__, choice))
    return {choice: total for choice, total in sums.items() if total}


def _features(
    group: frozenset[int], sums: dict[tuple[int, ...], int], letters: int
) -> list[tuple[Feature, Feature, int]]:
    """Each of a group's sums, with its contrasts as a feature of x and one of y."""
    operands = sorted(operand for operand in group if operand >= 0)

    def feature(choice: tuple[int, ...], side: int) -> Feature:
        chosen = zip(operands, choice, strict=True)
        return tuple(a // 2 * letters + t for a, t in chosen if t and a % 2 == side)

    return [(feature(choice, 0), feature(choice, 1), total) for choice, total in sums.items()]


def moments(pieces: dict[Pair, Monomials], letters: int) -> tuple[Matrix, int]:
    """M times an integer, and that integer, for the polynomial on each pair of lengths.

    If every product compares two words in order, M repeats the same blocks for each choice of
    contrasts. Then only the rows made of h₁ are returned.
    """
    distinct = set().union(*pieces.values())
    spend(sum(5 + len(monomial) * (5 + len(monomial)) for monomial in distinct))
    used = 2 if all(map(as_words, distinct)) else letters
    groups = {m: [frozenset(group) for group in groups_of(m)] for m in distinct}
    sums_of, sums = cache(_sums), {}
    for group in set().union(*groups.values()):
        fixed = frozenset(operand for operand in group if operand < 0)
        sums[group] = sums_of(len(group) - len(fixed), fixed, letters, used)
    # All is charged before any feature is made, so that a matrix past the limit is refused soon.
    terms = (math.prod(len(sums[g]) for g in groups[m]) for piece in pieces.values() for m in piece)
    spend(3 * min(sum(terms), 10**12) + sum(len(own) * len(group) for group, own in sums.items()))
    factors = {group: _features(group, own, letters) for group, own in sums.items()}
    counts = {m: len({operand for pair in m for operand in pair if operand >= 0}) for m in distinct}
    most = max(counts.values(), default=0)
    matrix = empty_matrix()
    for (m, n), piece in pieces.items():
        for monomial, coefficient in piece.items():
            # Groups are independent, and a mean divides by q for each letter that it involves.
            items: list[tuple[Feature, Feature, int]]
            items = [((), (), coefficient * letters ** (most - counts[monomial]))]
            for group in groups[monomial]:
                items = [(a + c, b + d, u * v) for a, b, u in items for c, d, v in factors[group]]
            for in_x, in_y, value in items:
                matrix[tuple(sorted(in_x)), m][tuple(sorted(in_y)), n] += value
    return matrix, letters**most


def symmetric_part(matrix: Matrix, tolerance: Fraction) -> Matrix:
    """M + Mᵀ, for a matrix whose entries agree with their mirrors to a relative tolerance."""
    both = empty_matrix()
    for row, entries in matrix.items():
        for column, value in entries.items():
            mirror = matrix[column].get(row, 0) if column in matrix else 0
            agrees = value == mirror or abs(value - mirror) <= tolerance * abs(value)
            require(agrees, NOT_SYMMETRIC)
            if value + mirror:
                both[row][column] = both[column][row] = value + mirror
    return both


def without_constants(matrix: Matrix, lengths: list[int]) -> Matrix:
    """A symmetric M on the coefficients that sum to 0.

    Such coefficients are spanned by the features other than 1, and by the differences between
    the mean over the strings of one length and that over the strings of the first length.
    """
    constants: list[Row] = [((), length) for length in lengths]
    first, *others = constants
    for _ in ("rows", "columns"):
        dropped = matrix.pop(first, {})
        spend(len(dropped) * len(others) + sum(map(len, matrix.values())))
        for other, (row, value) in product(others, dropped.items()):
            matrix[other][row] -= value
        transposed = empty_matrix()
        for row, entries in matrix.items():
            for other, value in entries.items():
                transposed[other][row] = value
        matrix = transposed
    return matrix


def blocks(matrix: Matrix) -> Iterator[tuple[list[Row], Entries, int]]:
    """The connected blocks of a symmetric matrix: rows, entries over their divisor, and divisor."""
    left = {row: own for row in matrix if (own := {k: v for k, v in matrix[row].items() if v})}
    while left:
        start, entries = left.popitem()
        rows, waiting = {start: entries}, list(entries)
        while waiting:
            if (row := waiting.pop()) in left:
                rows[row] = left.pop(row)
                waiting += rows[row]
        place = {row: index for index, row in enumerate(sorted(rows))}
        found = [(place[a], place[b], v) for a in place for b, v in rows[a].items() if b <= a]
        common = math.gcd(*(value for _, _, value in found))
        yield list(place), tuple(sorted((i, j, v // common) for i, j, v in found)), common
