"""Programs that compute a polynomial in comparisons of letters, with integer coefficients.

A program lists nodes, and its value is that of the last. A node is a kind and a list of pairs:

- ``"equal"`` is 1 if each pair of operands is the same letter, and otherwise 0. The operand 2i is
  the letter xᵢ, 2i + 1 is yᵢ, and −1 − a is the letter at place a of the alphabet.
- ``"plus"`` sums coefficient·node over its pairs (place of an earlier node, coefficient).
- ``"times"`` multiplies node**power over its pairs (place of an earlier node, power).
"""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from fractions import Fraction
from itertools import pairwise
from typing import Literal

from psdverify.terms.checks import require, spend
from psdverify.terms.numerals import show_number

Pair = tuple[int, int]
Node = tuple[Literal["equal", "plus", "times"], tuple[Pair, ...]]
Program = tuple[Node, ...]
#: A string, as the places of its letters in the alphabet.
Word = tuple[int, ...]
#: The coefficient of each product of comparisons.
Monomials = dict[frozenset[Pair], int]

ONE: Node = ("equal", ())
#: Integers of this size still have a decimal spelling, which a proof file needs.
MAX_VALUE_BITS = 14_000
_SPELLED_DEPTH = 6
_SPELLED_TERMS = 4


def bound_of(node: Node, bounds: Sequence[int]) -> int:
    """A bound of at least 1 on the absolute value of a node, from those of the earlier nodes."""
    kind, pairs = node
    if kind == "equal":
        return 1
    if kind == "plus":
        bound = sum(abs(c) * bounds[child] for child, c in pairs) or 1
    else:
        bits = sum(power * bounds[child].bit_length() for child, power in pairs)
        require(bits <= MAX_VALUE_BITS, "a product is too large")
        bound = math.prod(bounds[child] ** power for child, power in pairs)
    require(bound.bit_length() <= MAX_VALUE_BITS, "a sum is too large")
    return bound


def extract(nodes: Sequence[Node], root: int) -> Program:
    """The program that computes one of these nodes."""
    needed, waiting = set(), [root]
    while waiting:
        if (place := waiting.pop()) not in needed:
            needed.add(place)
            kind, pairs = nodes[place]
            waiting += [] if kind == "equal" else [child for child, _ in pairs]
    moved = {old: new for new, old in enumerate(sorted(needed))}
    return tuple(
        (kind, pairs if kind == "equal" else tuple((moved[child], n) for child, n in pairs))
        for kind, pairs in map(nodes.__getitem__, moved)
    )


def evaluate(program: Program, x: Word, y: Word) -> int:
    """The program's value on two strings."""
    letters = [0] * (2 * max(len(x), len(y)))
    letters[0 : 2 * len(x) : 2], letters[1 : 2 * len(y) : 2] = x, y
    values: list[int] = []
    for kind, pairs in program:
        value = 1
        if kind == "equal":
            for left, right in pairs:
                if letters[left] != (letters[right] if right >= 0 else -1 - right):
                    value = 0
                    break
        elif kind == "plus":
            value = sum([c * values[child] for child, c in pairs if values[child]])
        else:
            value = math.prod([values[child] ** power for child, power in pairs])
        values.append(value)
    return values[-1]


def multiply_out(program: Program, bounds: Sequence[int]) -> Monomials:
    """The program as a sum of products of comparisons. A comparison is its own square."""
    expanded: list[Monomials] = []
    for (kind, pairs), bound in zip(program, bounds, strict=True):
        cost = 3 + bound.bit_length() / 200
        if kind == "equal":
            result = {frozenset(pairs): 1}
        elif kind == "plus":
            spend(sum(len(expanded[child]) for child, _ in pairs) * cost / 3)
            result = defaultdict(int)
            for child, factor in pairs:
                for monomial, c in expanded[child].items():
                    result[monomial] += factor * c
        else:
            result = {frozenset(): 1}
            for child in (child for child, power in pairs for _ in range(power)):
                result = _product(result, expanded[child], cost)
        expanded.append({monomial: c for monomial, c in result.items() if c})
    return expanded[-1]


def _product(first: Monomials, second: Monomials, cost: float) -> Monomials:
    # The charge is for memory as much as for time: each new product is a set of its own.
    sizes = sum(map(len, first)) * len(second) + sum(map(len, second)) * len(first)
    spend(1 + len(first) * len(second) * cost + sizes)
    result: Monomials = defaultdict(int)
    for left, a in first.items():
        for right, b in second.items():
            result[left | right] += a * b
    return result


def as_words(monomial: frozenset[Pair]) -> tuple[Word, Word] | None:
    """Rising positions i and j such that it says x[i₁] = y[j₁], x[i₂] = y[j₂], …, if it does."""
    places = []
    for a, b in monomial:
        if b < 0 or a % 2 == b % 2:
            return None
        places.append((b // 2, a // 2) if a % 2 else (a // 2, b // 2))
    places.sort()
    for (i, j), (next_i, next_j) in pairwise(places):
        if i == next_i or j >= next_j:
            return None
    return tuple(zip(*places, strict=True)) if places else ((), ())  # type: ignore[return-value]


def spell(program: Program, alphabet: Sequence[str], factor: Fraction) -> Iterator[str]:
    """The program times a factor, piece by piece, with [a = b] for a comparison."""

    def operand(number: int) -> str:
        letter = alphabet[-1 - number] if -len(alphabet) <= number < 0 else "?"
        return f"{'xy'[number % 2]}{number // 2}" if number >= 0 else f"{letter!r:.20}"

    def terms(place: int, factor: Fraction, depth: int) -> Iterator[tuple[int, Fraction]]:
        kind, pairs = program[place]
        if kind != "plus" or depth > _SPELLED_DEPTH:
            yield place, factor
        else:
            for child, c in pairs:
                yield from terms(child, factor * c, depth + 1)

    def total(place: int, factor: Fraction, depth: int) -> Iterator[str]:
        count = 0
        for count, (child, c) in enumerate(terms(place, factor, depth), 1):
            yield (" − " if c < 0 else " + ") if count > 1 else "−" * (c < 0)
            if depth and count > _SPELLED_TERMS:
                yield "…"
                return
            if abs(c) != 1 or program[child] == ONE:
                yield show_number(abs(c)) + "·" * (program[child] != ONE)
            yield from factors(child, depth)
        yield "" if count else "0"

    def factors(place: int, depth: int) -> Iterator[str]:
        kind, pairs = program[place]
        if kind == "equal":
            for pair in pairs:
                left, right = sorted(pair, key=lambda number: (number < 0, number % 2, number))
                yield f"[{operand(left)} = {operand(right)}]"
        elif depth >= _SPELLED_DEPTH or kind == "plus":
            yield "(…)"
        else:
            for child, power in pairs:
                yield "("
                yield from total(child, Fraction(1), depth + 1)
                yield f")^{power}" if power > 1 else ")"

    return total(len(program) - 1, factor, 0)
