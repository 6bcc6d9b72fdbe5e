"""Refutes a polynomial that is too large to expand, on strings that differ in a few letters."""

from __future__ import annotations

from collections.abc import Iterator
from fractions import Fraction
from itertools import combinations, count, cycle, islice, product
from random import Random
from typing import Any

import numpy as np

from psdverify.proof.comparisons.strings import Asymmetry, NegativeForm
from psdverify.search.forms import Floats, Noise, few_rows, whole_coefficients
from psdverify.terms.comparisons import Piece, Polynomial
from psdverify.terms.contrasts import groups_of
from psdverify.terms.programs import Pair, Word

_MOST_STRINGS = 130
_ASYMMETRY_TRIES = 40
_MOST_KEPT_NUMBERS = 2 * 10**7
_OWN_ROUNDING = 2.0**-50


def refutations(
    polynomial: Polynomial, rounding: float, families: int
) -> Iterator[NegativeForm | Asymmetry]:
    """Proposals from so many families of strings of the greatest length.

    Each holds even if the values are off by ``rounding``, as a share of their bound.
    """
    length = polynomial.lengths[-1]
    piece = polynomial.by_lengths[length, length]
    noise = Noise(0.0, max(rounding, _OWN_ROUNDING), "rounding")
    for words in islice(_families(length, len(polynomial.alphabet), _motifs(piece)), families):
        if (values := gram(piece, words)) is None:
            continue
        i, j = np.unravel_index(np.abs(values - values.T).argmax(), values.shape)
        if abs(values[i, j] - values[j, i]) > 8 * noise.absolute:
            yield Asymmetry(words[i], words[j])
        if polynomial.conditional:  # Each string stands for its difference from the first.
            values = (values - values[:1] - values[:, :1] + values[0, 0]) / 4
        if rows := few_rows(values, noise):
            found = whole_coefficients(values[np.ix_(rows, rows)], noise)
            chosen = dict(zip(rows, found, strict=False))
            if polynomial.conditional:
                chosen[0] = chosen.get(0, 0) - sum(found)
            if kept := {words[row]: c for row, c in chosen.items() if c}:
                yield NegativeForm(tuple(kept), tuple(kept.values()))


def asymmetries(polynomial: Polynomial, rounding: float) -> Iterator[Asymmetry]:
    """Pairs that make a product 1 whose coefficient differs from that of its mirror image."""
    rng, letters, monomials = Random(0), range(len(polynomial.alphabet)), polynomial.monomials
    suspects = (
        ((m, n), monomial)
        for (m, n), own in monomials.items()
        for monomial, c in own.items()
        if abs(c - monomials[n, m].get(_mirrored(monomial), 0)) > abs(c) * Fraction(rounding)
    )
    for (m, n), monomial in islice(cycle(suspects), _ASYMMETRY_TRIES):
        pair = [rng.choices(letters, k=m), rng.choices(letters, k=n)]
        for group in groups_of(monomial):
            letter = -1 - min(group) if min(group) < 0 else rng.choice(letters)
            for operand in filter((0).__le__, group):
                pair[operand % 2][operand // 2] = letter
        x, y = map(tuple, pair)
        allowed = 8 * Fraction(rounding) * polynomial.by_lengths[m, n].bound
        if abs(polynomial.value(x, y) - polynomial.value(y, x)) > allowed:
            yield Asymmetry(x, y)


def _mirrored(monomial: frozenset[Pair]) -> frozenset[Pair]:
    swapped = ((a ^ 1, b ^ 1 if b >= 0 else b) for a, b in monomial)
    return frozenset((max(pair), min(pair)) for pair in swapped)


def gram(piece: Piece, words: list[Word]) -> Floats | None:
    """The values over their bound, in floats; None if that takes too much memory.

    A node that only looks at letters which all the strings share costs one number, not a matrix.
    """
    columns = [own[0] if len(set(own)) == 1 else np.array(own) for own in zip(*words, strict=True)]
    letters = [a for own in columns for a in (own if type(own) is int else own[:, None], own)]
    bounds, kept = piece.bounds, 0
    values: list[Any] = []
    for (kind, pairs), bound in zip(piece.program, bounds, strict=True):
        value: Any = 0.0 if kind == "plus" else 1.0
        for a, b in pairs:
            if kind == "equal":
                value = value * (letters[a] == (letters[b] if b >= 0 else -1 - b))
            elif kind == "plus":
                value = value + b * bounds[a] / bound * values[a]
            else:
                value = value * values[a] ** b
        values.append(value)
        if (kept := kept + getattr(value, "size", 0)) > _MOST_KEPT_NUMBERS:
            return None
    return np.zeros((len(words),) * 2) + values[-1]  # type: ignore[no-any-return]


def _motifs(piece: Piece) -> list[dict[int, int]]:
    """The letters by position that a product asks for, which chance would miss; longest first."""
    comparisons = (pairs for kind, pairs in piece.program if kind == "equal")
    fixed = ({a // 2: -1 - b for a, b in pairs if b < 0} for pairs in comparisons)
    return sorted((motif for motif in fixed if len(motif) > 1), key=len, reverse=True)


def _families(length: int, letters: int, motifs: list[dict[int, int]]) -> Iterator[list[Word]]:
    """A fixed string, and its variants in a stretch of positions at one end or anywhere.

    Every other string holds one of the motifs, while they last.
    """
    rng = Random(0)
    for turn in count():
        used = rng.sample(range(letters), min(letters, 2 + turn % 3))
        base = [used[0] if turn % 2 == 0 else rng.choice(used) for _ in range(length)]
        if turn % 2 and turn // 2 < len(motifs):
            base = [motifs[turn // 2].get(position, a) for position, a in enumerate(base)]
        # How many positions are free, within what stretch, and how many change at once.
        shapes = [(15, 15, 2), (7, 7, 7), (128, 128, 1), (7, 12, 7), (9, 16, 3)]
        free, stretch, changes = shapes[turn % len(shapes)]
        start = rng.choice([0, max(length - stretch, 0), rng.randint(0, max(length - stretch, 0))])
        window = range(start, min(start + stretch, length))
        others = {
            position: [rng.choice([a for a in used if a != base[position]] or used)]
            for position in sorted(rng.sample(window, min(free, len(window))))
        }
        if len(others) <= 4:
            others = {position: [a for a in used if a != base[position]] for position in others}
        words = []
        for chosen in (c for size in range(changes + 1) for c in combinations(others, size)):
            for choice in product(*map(others.__getitem__, chosen)):
                word = base.copy()
                for position, letter in zip(chosen, choice, strict=True):
                    word[position] = letter
                words.append(tuple(word))
        yield words[:_MOST_STRINGS]
