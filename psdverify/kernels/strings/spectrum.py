"""The spectrum kernel: shared contiguous words, wherever they stand."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache, partial
from typing import Any, NamedTuple

import numpy as np

from psdverify.alphabets import Alphabet
from psdverify.kernels.driver import Blocks, Integers
from psdverify.kernels.features import Features, renumber
from psdverify.kernels.inputs import Inputs
from psdverify.kernels.memory import require_memory
from psdverify.kernels.parameters import Betas, WordLength, as_floats, read_betas
from psdverify.kernels.strings.letters import Encoded
from psdverify.kernels.strings.string_kernel import BothStrands, StringKernel
from psdverify.kernels.strings.word_counts import Keyed, WordCounts, compact
from psdverify.kernels.strings.words import with_both_strands
from psdverify.terms.base import Term

_BYTES_PER_CODE = 8


@dataclass(eq=False)
class Spectrum(StringKernel):
    """The spectrum kernel, which counts shared words of ``k`` letters wherever they stand.

    Its value is Σᵤ (occurrences of u in x)·(occurrences of u in y), over those words u.

    With ``betas`` = β₁..β_k it is Σₙ βₙ times that kernel for length n. With
    ``reverse_complement``, the words of the second string's reverse complement count too, and
    words that hold a letter outside ACGT are left out.
    """

    k: WordLength
    betas: Betas = None
    reverse_complement: BothStrands = False

    def _term(self, length: int | None, alphabet: Alphabet | None) -> Term:
        read_betas(self.betas, self.k)
        return self._inner_product("the counts of words")

    def _prepare(self, inputs: list[Any]) -> Blocks:
        betas = as_floats(read_betas(self.betas, self.k), "betas").tolist()
        strings = self._strands(inputs)
        orders = sum(beta != 0 for beta in betas[: strings.longest])
        cure = "use fewer lengths or strings"
        require_memory(_BYTES_PER_CODE * orders * len(strings.codes), "counting words", cure)
        strands = 2 if self.reverse_complement else 1
        terms = [
            Keyed(beta / strands, bound, cache(partial(compact, words, bound)))
            for beta, words, bound in _word_counts(strings, betas)
        ]
        return WordCounts(terms, len(strings), len(strings.codes))

    def pair(self, x: Any, y: Any) -> Any:
        """One value: exact for exact betas, and a SymPy expression for symbolic ones."""
        total, strings = 0, self._strands(Inputs([x, y], 1))
        for beta, words, _ in _word_counts(strings, read_betas(self.betas, self.k)):
            first, second = (
                Counter(words.keys[start:stop].tolist())
                for start, stop in zip(words.starts, words.stops, strict=True)
            )
            shared = sum(count * second[word] for word, count in first.items())
            total += beta * (shared // (1 + self.reverse_complement))
        return total

    def _strands(self, inputs: list[Any]) -> Encoded:
        strings = self._strings(inputs)
        return with_both_strands(strings) if self.reverse_complement else strings


class _Words(NamedTuple):
    """A code below ``bound`` for the word of this length at each place of the joined strings."""

    length: int
    codes: Integers
    bound: int


def _word_counts(strings: Encoded, betas: Any) -> Iterator[tuple[Any, Features, int]]:
    """Each βₙ that matters, with the strings' words of length n and a bound on their keys."""
    size = max(len(strings.alphabet), 1)
    letters = _Words(1, strings.codes, size)
    starts, stops = strings.offsets[:-1], strings.offsets[1:]
    if strings.has_blanks:  # A blank takes a letter's code, and its words are dropped below.
        is_blank = strings.codes == len(strings.alphabet)
        letters = _Words(1, np.where(is_blank, 0, strings.codes), size)
        blanks_before = np.concatenate([[0], np.cumsum(is_blank)])
    words = None
    for length, beta in enumerate(betas[: strings.longest], 1):
        if beta == 0:
            continue
        more = _repeat(letters, length - (words.length if words else 0))
        words = _join(words, more) if words else more
        found = Features(starts, np.maximum(starts, stops - length + 1), words.codes)
        if strings.has_blanks:
            whole = np.flatnonzero(blanks_before[length:] == blanks_before[:-length])
            firsts, ends = np.searchsorted(whole, [found.starts, found.stops])
            found = Features(firsts, ends, words.codes[whole])
        yield beta, found, words.bound


def _repeat(letters: _Words, length: int) -> _Words:
    """Words of this length, by doubling."""
    words = letters
    for bit in bin(length)[3:]:
        words = _join(words, words)
        if bit == "1":
            words = _join(words, letters)
    return words


def _join(head: _Words, tail: _Words) -> _Words:
    """Each word of ``head`` followed by the word of ``tail`` that comes after it."""
    if head.bound * tail.bound >= 2**63:  # Codes would collide, so number the words that occur.
        same, head = tail is head, _numbered(head)
        tail = head if same else _numbered(tail)
    bound = head.bound * tail.bound
    dtype = np.uint16 if bound < 2**16 else np.uint32 if bound < 2**32 else np.int64
    codes = np.multiply(head.codes[: -tail.length], tail.bound, dtype=dtype, casting="unsafe")
    np.add(codes, tail.codes[head.length :], out=codes, casting="unsafe")
    return _Words(head.length + tail.length, codes, bound)


def _numbered(words: _Words) -> _Words:
    distinct, codes = renumber(words.codes)
    return _Words(words.length, codes, len(distinct))
