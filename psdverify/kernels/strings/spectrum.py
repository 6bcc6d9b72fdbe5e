"""The spectrum kernel: shared contiguous words, wherever they stand."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from psdverify.alphabets import Alphabet
from psdverify.kernels.base import Kernel
from psdverify.kernels.driver import Blocks, Integers
from psdverify.kernels.features import Features, feature_product, renumber, weighted_sum
from psdverify.kernels.inputs import Inputs
from psdverify.kernels.memory import require_memory
from psdverify.kernels.parameters import Betas, WordLength, as_floats, read_betas
from psdverify.kernels.strings.letters import Encoded, encode
from psdverify.terms.base import Term

_BYTES_PER_WORD = 40


@dataclass(eq=False)
class Spectrum(Kernel):
    """Σᵤ (occurrences of u in x)·(occurrences of u in y), over the words u of length ``k``.

    With ``betas`` = β₁..β_k it is Σₙ βₙ times that kernel for length n.
    """

    compares = "strings"

    k: WordLength
    betas: Betas = None

    def _term(self, length: int | None, alphabet: Alphabet | None) -> Term:
        read_betas(self.betas, self.k)
        return self._inner_product("the counts of words")

    def _prepare(self, inputs: list[Any]) -> Blocks:
        betas = as_floats(read_betas(self.betas, self.k), "betas").tolist()
        strings = encode(inputs)
        letters, size = len(strings.alphabet), len(strings.codes)
        lengths = [n for n, beta in enumerate(betas[: strings.longest], 1) if beta]
        most = sum(min(size, len(strings) * letters ** min(n, 64)) for n in lengths)
        require_memory(_BYTES_PER_WORD * most, "counting words", "use fewer lengths or strings")
        counts = _word_counts(strings, betas)
        return weighted_sum([(beta, feature_product(words)) for beta, words in counts])

    def pair(self, x: Any, y: Any) -> Any:
        """One value: exact for exact betas, and a SymPy expression for symbolic ones."""
        total = 0
        for beta, words in _word_counts(encode(Inputs([x, y], 1)), read_betas(self.betas, self.k)):
            first, second = (
                Counter(words.keys[start:stop].tolist())
                for start, stop in zip(words.starts, words.stops, strict=True)
            )
            total += beta * sum(count * second[word] for word, count in first.items())
        return total


class _Words(NamedTuple):
    """A code below ``bound`` for the word of this length at each place of the joined strings."""

    length: int
    codes: Integers
    bound: int


def _word_counts(strings: Encoded, betas: Any) -> Iterator[tuple[Any, Features]]:
    """Each βₙ that matters, with the strings' words of length n."""
    letters = _Words(1, strings.codes, len(strings.alphabet))
    starts, stops = strings.offsets[:-1], strings.offsets[1:]
    words = None
    for length, beta in enumerate(betas[: strings.longest], 1):
        if beta != 0:
            more = _repeat(letters, length - (words.length if words else 0))
            words = _join(words, more) if words else more
            yield beta, Features(starts, np.maximum(starts, stops - length + 1), words.codes)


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
