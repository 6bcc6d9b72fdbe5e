"""Combinations of strings, from which the witnesses of string kernels are made."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Hashable, Iterable, Mapping, Sequence
from fractions import Fraction
from itertools import product
from typing import Any

from psdverify.terms.base import DNA
from psdverify.terms.matrices import Rational
from psdverify.witnesses.base import Witness

Alphabet = Sequence[Hashable]
#: A word over letter numbers, and its coefficient.
Weighted = tuple[tuple[int, ...], Rational]

MAX_WITNESS_LETTERS = 5 * 10**7


def spell(terms: Iterable[Weighted], value: Rational, alphabet: Alphabet) -> Witness:
    """The witness with equal words merged; its inputs are strings if the letters are characters."""
    alphabet = [getattr(name, "letter", name) for name in alphabet]  # A Token names a letter.
    are_characters = all(isinstance(letter, str) and len(letter) == 1 for letter in alphabet)
    join: Any = "".join if are_characters else tuple
    merged: defaultdict[Any, Rational] = defaultdict(int)
    for word, coefficient in terms:
        merged[join(map(alphabet.__getitem__, word))] += coefficient
    kept = {word: int(c) if c.denominator == 1 else c for word, c in merged.items() if c}
    return Witness(list(kept), list(kept.values()), Fraction(value))


def differences(word: Sequence[int], places: Iterable[int], weight: Rational) -> Iterable[Weighted]:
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
