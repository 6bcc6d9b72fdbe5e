"""Turns a vector with a negative form into inputs on which the kernel itself is negative."""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Hashable, Iterable, Mapping, Sequence
from fractions import Fraction
from itertools import accumulate, product
from typing import Any

from psdverify.proof.verdict import Witness

Rational = Fraction | int
Alphabet = Sequence[Hashable]
#: A word over letter numbers, and its coefficient.
Term = tuple[tuple[int, ...], Rational]

DNA = tuple("ACGT")
MAX_WITNESS_LETTERS = 5 * 10**7


def spell(terms: Iterable[Term], value: Rational, alphabet: Alphabet) -> Witness:
    """The witness with equal words merged; its inputs are strings if the letters are characters."""
    are_characters = all(isinstance(letter, str) and len(letter) == 1 for letter in alphabet)
    join: Any = "".join if are_characters else tuple
    merged: defaultdict[Any, Rational] = defaultdict(int)
    for word, coefficient in terms:
        merged[join(map(alphabet.__getitem__, word))] += coefficient
    kept = {word: int(c) if c.denominator == 1 else c for word, c in merged.items() if c}
    return Witness(list(kept), list(kept.values()), Fraction(value))


def differences(word: Sequence[int], places: Iterable[int], weight: Rational) -> Iterable[Term]:
    """The word with each subset of the places changed to letter 1, with alternating signs."""
    places = sorted(set(places))
    for changed in product((0, 1), repeat=len(places)):
        variant = list(word)
        for place, letter in zip(places, changed, strict=True):
            variant[place] = letter
        yield tuple(variant), weight if (len(places) - sum(changed)) % 2 == 0 else -weight


def mutation_witness(
    vector: Mapping[int, Rational],
    form: Rational,
    length: int,
    alphabet: Alphabet = DNA,
    distance: Rational = 2,
) -> Witness | None:
    """A constant string and its single mutations. ``distance`` is k(a,a) + k(b,b) − 2k(a,b)."""
    if (len(vector) + 1) * length > MAX_WITNESS_LETTERS:
        return None
    terms = (
        term
        for index, weight in vector.items()
        for term in differences([0] * length, [index], weight)
    )
    return spell(terms, distance * form, alphabet)


def constant_witness(
    vector: Mapping[int, Rational], value: Rational, length: int, alphabet: Alphabet
) -> Witness | None:
    """The constant string of each letter in the vector."""
    if len(vector) * length > MAX_WITNESS_LETTERS:
        return None
    return spell((((letter,) * length, c) for letter, c in vector.items()), value, alphabet)


def span_witness(
    vector: Mapping[int, Rational],
    form: Rational,
    length: int,
    alphabet: Alphabet,
    span: int,
    degree: int,
) -> Witness | None:
    """For weighted degree, from the form of M_span.

    It takes differences at both ends of the span, amid every periodic context. That makes the
    other letters of each word of up to ``degree`` letters uniform.
    """
    letters, period = len(alphabet), degree - span
    if 4 * len(vector) * letters**period * length > MAX_WITNESS_LETTERS:
        return None

    def terms() -> Iterable[Term]:
        for start, weight in vector.items():
            for context in product(range(letters), repeat=period):
                cycle = context or (0,)
                before = [cycle[k % len(cycle)] for k in range(-start, 0)]
                after = [cycle[k % len(cycle)] for k in range(length - start - span)]
                yield from differences(
                    before + [0] * span + after, (start, start + span - 1), weight
                )

    return spell(terms(), min(2 * span, 4) * letters ** (2 * period + span) * form, alphabet)


def periodic_witness(
    constant: Rational, length: int, alphabet: Alphabet, degree: int
) -> Witness | None:
    """For weighted degree, from its constant term: every string of period ``degree``."""
    if len(alphabet) ** degree * length > MAX_WITNESS_LETTERS:
        return None
    periods = product(range(len(alphabet)), repeat=degree)
    terms = (((period * (length // degree + 1))[:length], 1) for period in periods)
    return spell(terms, len(alphabet) ** (2 * degree) * constant, alphabet)


def subsequence_witness(
    vector: Mapping[int, Rational], form: Rational, length: int, alphabet: Alphabet, degree: int
) -> Witness | None:
    """For Eq. (6): differences at each index and at the last ``degree`` − 1 positions."""
    if 2**degree * len(vector) * length > MAX_WITNESS_LETTERS:
        return None
    tail = range(length - degree + 1, length)
    terms = (
        term
        for index, weight in vector.items()
        for term in differences([0] * length, [index, *tail], weight)
    )
    return spell(terms, 2**degree * form, alphabet)


def depth_witness(
    vector: Mapping[int, Rational], form: Rational, positions: Sequence[Rational]
) -> Witness | None:
    """For subtrees by depth: paths that end in so many leaves that the leaves outweigh them."""
    above = [0, *accumulate(positions)]
    paths = sum(weight * weight * above[depth] for depth, weight in vector.items())
    leaves = math.isqrt(max(paths // -form, 0)) + 1
    if sum(8 * depth + 2 * leaves for depth in vector) > MAX_WITNESS_LETTERS:
        return None
    trees = [f"(n{d} " * d + " ".join("a" * leaves) + ")" * d if d else "(a)" for d in vector]
    coefficients = [weight if depth else weight * leaves for depth, weight in vector.items()]
    return Witness(trees, coefficients, Fraction(leaves**2 * form + paths))
