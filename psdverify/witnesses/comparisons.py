"""Strings on which a polynomial in comparisons has a negative form."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from fractions import Fraction
from itertools import product
from typing import Any

from psdverify.proof.comparisons.coefficient_matrix import OneBlock
from psdverify.proof.comparisons.enumeration import Enumeration
from psdverify.proof.comparisons.strings import Asymmetry, NegativeForm
from psdverify.proof.comparisons.trace import Trace
from psdverify.proof.comparisons.written_out import WrittenOut
from psdverify.proof.derivation import Derivation
from psdverify.terms.comparisons import Polynomial
from psdverify.terms.contrasts import Row, contrasts
from psdverify.terms.programs import Word
from psdverify.witnesses.base import Witness, build, witness_of
from psdverify.witnesses.matrices import negative_vector

MAX_LETTERS = 5 * 10**6

#: For some positions, a weight for each letter. The other positions hold the first letter.
_Mixture = dict[int, dict[int, int]]


def as_input(word: Word, alphabet: Sequence[str]) -> Any:
    """A string if all letters are characters, and otherwise a tuple of tokens."""
    letters = [getattr(name, "letter", name) for name in alphabet]
    is_text = all(isinstance(letter, str) and len(letter) == 1 for letter in letters)
    spelled = (letters[a] for a in word)
    return "".join(spelled) if is_text else tuple(spelled)


def _witness(step: Derivation, words: Any, coefficients: Any, value: Fraction) -> Witness:
    term = step.claim.term
    assert isinstance(term, Polynomial)
    return Witness([as_input(word, term.alphabet) for word in words], list(coefficients), value)


@build.register
def _(rule: Trace | WrittenOut | Enumeration, step: Derivation) -> Witness | None:
    return witness_of(step.premises[0])


@build.register
def _(rule: NegativeForm, step: Derivation) -> Witness:
    term: Any = step.claim.term
    return _witness(
        step, rule.strings, rule.coefficients, term.form(rule.strings, rule.coefficients)
    )


@build.register
def _(rule: Asymmetry, step: Derivation) -> Witness:
    term: Any = step.claim.term
    gap = term.value(rule.x, rule.y) - term.value(rule.y, rule.x)
    return _witness(step, (rule.x, rule.y), (), -abs(gap))


@build.register
def _(rule: OneBlock, step: Derivation) -> Witness | None:
    term: Any = step.claim.term
    block, negative = term.coefficient_blocks[rule.block], negative_vector(step.premises[0])
    if negative is None:
        return None
    vector, form = negative
    rows = {block.rows[index]: c for index, c in vector.items()}
    if term.conditional:
        rows[(), term.lengths[0]] = -sum(c for (feature, _), c in rows.items() if not feature)
    letters, supports = len(term.alphabet), _supports(term)
    mixtures = [
        (length, Fraction(c * count, letters ** len(mixture)), mixture)
        for (feature, length), c in rows.items()
        if c
        for mixture, count in _mixtures((feature, length), supports[length], letters)
    ]
    if sum(n * math.prod(map(len, mixture.values())) for n, _, mixture in mixtures) > MAX_LETTERS:
        return None
    scale = math.lcm(*(weight.denominator for _, weight, _ in mixtures))
    found: Counter[Word] = Counter()
    for length, weight, mixture in mixtures:
        word, whole = [0] * length, int(weight * scale)
        for choice in product(*(weights.items() for weights in mixture.values())):
            for position, (letter, _) in zip(mixture, choice, strict=True):
                word[position] = letter
            found[tuple(word)] += whole * math.prod(value for _, value in choice)
    common = math.gcd(*found.values())
    kept = {word: c // common for word, c in found.items() if c}
    return _witness(step, kept, kept.values(), form * block.unit * Fraction(scale, common) ** 2)


def _supports(term: Polynomial) -> dict[int, set[frozenset[int]]]:
    """For each length, the sets of positions of one string that some product looks at."""
    supports: dict[int, set[frozenset[int]]] = {length: set() for length in term.lengths}
    for lengths, monomials in term.monomials.items():
        for monomial, (side, length) in product(monomials, enumerate(lengths)):
            operands = (a for pair in monomial for a in pair if a >= 0 and a % 2 == side)
            supports[length].add(frozenset(a // 2 for a in operands))
    return supports


def _mixtures(
    row: Row, supports: set[frozenset[int]], letters: int
) -> Iterator[tuple[_Mixture, int]]:
    """Mixtures whose sum no product can tell from the row's feature, spread over all strings.

    A product that misses a position of the feature gives 0 either way. Each other product must see
    uniform letters at its remaining positions, which inclusion and exclusion arranges.
    """
    own = {code // letters: contrasts(letters)[code % letters] for code in row[0]}
    counts: dict[frozenset[int], int] = {frozenset(): 1}
    for support in sorted((s for s in supports if s >= own.keys()), key=len, reverse=True):
        uniform = support.difference(own)
        changed = Counter(counts)
        changed[uniform] += 1
        for other, count in counts.items():
            changed[other & uniform] -= count
        counts = {positions: count for positions, count in changed.items() if count}
    for positions, count in counts.items():
        yield own | dict.fromkeys(sorted(positions), contrasts(letters)[0]), count
