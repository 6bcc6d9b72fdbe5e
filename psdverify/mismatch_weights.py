"""Named weights by the number of mismatches, for ``kernels.Mismatch``. All are exact."""

from __future__ import annotations

from fractions import Fraction
from itertools import takewhile
from math import comb

from psdverify.numbers import whole_number
from psdverify.terms.words import MAX_WORD_LENGTH, eigenvalues


class ForLength(list[Fraction]):
    """Weights that were derived for words of one ``length``, and mean nothing at another."""

    def __init__(self, weights: list[Fraction], length: int) -> None:
        super().__init__(weights)
        self.length = length


def lsgkm(
    length: int = 11, kept: int = 7, max_mismatches: int = 3, kind: int = 2
) -> list[Fraction]:
    """The weights of LS-GKM's kernel for DNA with ``-l length -k kept -d max_mismatches -t kind``.

    ``kind`` 0 counts gapped k-mers, 1 estimates the counts of whole words with the full filter, and
    2 with the truncated filter. All three are PSD if ``max_mismatches`` is ``length``. With the
    usual cut at 3 mismatches they need not be, and the default weights here are not.
    """
    length = _at_most(length, "length", MAX_WORD_LENGTH, least=1)
    kept = _at_most(kept, "kept", length, least=1)
    most = _at_most(max_mismatches, "max_mismatches", length)
    if _at_most(kind, "kind", 2) == 0:
        return ForLength([Fraction(comb(length - m, kept)) for m in range(most + 1)], length)
    # The filter projects onto the words' functions that depend on ``kept`` positions at a time.
    weights = _from_eigenvalues(length, [Fraction(1)] * (kept + 1), 4)
    if kind == 2:
        weights = _squared(length, list(takewhile(lambda weight: weight > 0, weights)), 4)
    return ForLength(weights[: most + 1], length)


def leslie(length: int, mismatches: int, letters: int = 4) -> list[Fraction]:
    """The weights of the (k, m)-mismatch kernel of Leslie et al., for k = ``length``.

    A pair of words counts the words that lie within ``mismatches`` of both. That depends on the
    number of ``letters`` in the alphabet, which is 4 for DNA and 20 for proteins.
    """
    length = _at_most(length, "length", MAX_WORD_LENGTH, least=1)
    most = _at_most(mismatches, "mismatches", length)
    letters = _at_most(letters, "letters", 10**9, least=2)
    weights = _squared(length, [Fraction(1)] * (most + 1), letters)
    return ForLength(weights[: 2 * most + 1], length)


def _squared(length: int, weights: list[Fraction], letters: int) -> list[Fraction]:
    """The weights of the square of the matrix that has these weights."""
    return _from_eigenvalues(
        length, [e * e for e in eigenvalues(length, weights, letters)], letters
    )


def _from_eigenvalues(length: int, values: list[Fraction], letters: int) -> list[Fraction]:
    # The Krawtchouk transform is its own inverse, but for a factor.
    return [weight / letters**length for weight in eigenvalues(length, values, letters)]


def _at_most(value: int, name: str, most: int, least: int = 0) -> int:
    if whole_number(value, name, least) > most:
        raise ValueError(f"{name} must be at most {most}, but is {value}")
    return int(value)
