"""Kernels that weigh pairs of words by their mismatches, and kernels that ignore letters."""

from __future__ import annotations

from collections.abc import Sequence
from fractions import Fraction
from math import comb
from typing import Annotated

from psdverify.terms.base import DNA, Inputs, Letters, Term, show_letters
from psdverify.terms.checks import arithmetic_work, spend
from psdverify.terms.codon import Codon
from psdverify.terms.lifts import LeftAligned, Lift
from psdverify.terms.numerals import bit_size, common_denominator, scaled_to_integers

MAX_WORD_LENGTH = 100
WordLength = Annotated[int, lambda length: 1 <= length <= MAX_WORD_LENGTH]


class Mismatches(Term):
    """Σ ``weights[m]`` over the pairs of words, one from each string, with m mismatches.

    On ``both_strands``, the words of the second string's reverse complement count as well. Small
    letters are then read as capitals, and words that hold a letter outside ACGT are left out.
    """

    length: WordLength
    weights: tuple[Fraction, ...]
    both_strands: bool = False

    def describe(self) -> str:
        return f"the kernel of mismatches between words of {self.length} letters"

    def fits_in(self, domain: Inputs) -> bool:
        """Whether the domain has strings that are long enough to hold a word."""
        return domain.length is None or domain.length >= self.length

    def bases(self, domain: Inputs) -> set[str]:
        """The letters of ACGT that the domain has, as capitals or not."""
        return {base for base in DNA if {base, base.lower()} & set(domain.alphabet or DNA)}

    def letter_count(self, domain: Inputs) -> int | None:
        """The number of letters that words are made of. None is any number."""
        if self.both_strands:
            return len(DNA)
        return None if domain.alphabet is None else len(domain.alphabet)


class Ignoring(Term):
    """The string kernel ``part``, in which these letters match nothing, not even themselves.

    They keep their places. Words that hold one are left out, and a table counts them as 0.
    """

    part: Annotated[Lift, lambda lift: lift.is_on_strings] | LeftAligned | Codon | Mismatches
    letters: Letters

    @property
    def lift(self) -> Lift | None:
        """The part's lift, if any. To it, a shorter string is one that ends in ignored letters."""
        inner = self.part.part if isinstance(self.part, LeftAligned) else self.part
        return inner if isinstance(inner, Lift) else None

    def kept(self, domain: Inputs) -> tuple[str, ...] | None:
        """The domain's letters that are not ignored. None stands for any letters."""
        if domain.alphabet is None:
            return None
        return tuple(letter for letter in domain.alphabet if letter not in self.letters)

    def describe(self) -> str:
        return f"{self.part.describe()}, ignoring {show_letters(self.letters)}"


def krawtchouk(length: int, letters: int, point: int) -> list[int]:
    """K₀(j), ..., K_l(j) at j = ``point``: the coefficients of (1 + (q − 1)z)^(l − j)·(1 − z)^j."""
    values = [1]
    for factor in [letters - 1] * (length - point) + [-1] * point:
        values = [a + factor * b for a, b in zip([*values, 0], [0, *values], strict=True)]
    return values


def eigenvalues(length: int, weights: Sequence[Fraction], letters: int) -> list[Fraction]:
    """λ₀..λ_l of the matrix of the weights of all pairs of words. One letter has λ₀ alone."""
    rows = (krawtchouk(length, letters, j) for j in range(length + 1 if letters > 1 else 1))
    spend(length**3 / 10 * (1 + letters.bit_length() / 8))
    return _combinations(list(rows), weights[: length + 1])


def mask_weights(length: int, weights: Sequence[Fraction]) -> list[Fraction]:
    """a₀..a_l such that ``weights[m]`` = Σₖ aₖ·C(l − m, k) for every m."""
    rows = [
        [(-1) ** ((k + length - m) % 2) * comb(k, length - m) for m in range(length + 1)]
        for k in range(length + 1)
    ]
    return _combinations(rows, weights[: length + 1])


def _combinations(rows: list[list[int]], weights: Sequence[Fraction]) -> list[Fraction]:
    scale = common_denominator(weights)
    whole = scaled_to_integers(weights, scale)
    bits = max(map(bit_size, [scale, *whole]))
    spend(len(rows) * (arithmetic_work(bits) + len(whole) * (1 + bits / 1000)))
    return [Fraction(sum(a * b for a, b in zip(row, whole, strict=False)), scale) for row in rows]
