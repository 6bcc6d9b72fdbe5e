"""The kernels that weigh each pair of words by its mismatches, such as the gapped k-mer kernel."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import KW_ONLY, dataclass, replace
from fractions import Fraction
from math import comb
from typing import Annotated, Any, Self, get_args

from psdverify.alphabets import Alphabet, read_alphabet
from psdverify.kernels.driver import Blocks
from psdverify.kernels.inputs import Inputs, pair_count
from psdverify.kernels.parameters import (
    AllowIndefinite,
    Count,
    Kind,
    Numbers,
    Option,
    WordLength,
    as_floats,
)
from psdverify.kernels.strings.letters import encode
from psdverify.kernels.strings.mismatch_blocks import MismatchBlocks, mismatch_counts
from psdverify.kernels.strings.string_kernel import BothStrands, StringKernel
from psdverify.kernels.strings.words import Words
from psdverify.mismatch_weights import ForLength, leslie, lsgkm
from psdverify.terms.base import DNA, Term
from psdverify.terms.words import MAX_WORD_LENGTH, Mismatches, eigenvalues

_NAMED: dict[str, Callable[..., Any]] = {"lsgkm": lsgkm, "leslie": leslie}
_SIGNED_LIST: Kind = get_args(Numbers)[1]


def _parse_weights(text: str) -> Any:
    """A list as on the command line, or published weights with their arguments: leslie:5,1."""
    name, _, arguments = text.strip().lower().partition(":")
    if not (named := _NAMED.get(name)):
        return _SIGNED_LIST.parse(text)
    try:
        return named(*map(int, arguments.split(",") if arguments else ()))
    except TypeError as error:
        raise ValueError(str(error)) from None


MismatchWeights = Annotated[
    Any,
    replace(_SIGNED_LIST, parse=_parse_weights),
    Option(
        "A weight for 0, 1, ... mismatches, as 15,5,1; or lsgkm:L,K,D,TYPE; or leslie:K,M,LETTERS.",
        "mismatch_weights",
    ),
]


class _WordPairs(StringKernel):
    length: int
    reverse_complement: bool

    @property
    def _by_mismatches(self) -> tuple[Any, ...]:
        """The weight of each number of mismatches from 0 on."""
        raise NotImplementedError

    @property
    def _weights(self) -> tuple[Any, ...]:
        if self.length > MAX_WORD_LENGTH:
            raise ValueError(f"length is {self.length}, and the limit is {MAX_WORD_LENGTH}")
        weights = self._by_mismatches
        return weights[: 1 + max((m for m, weight in enumerate(weights) if weight), default=0)]

    def pair(self, x: Any, y: Any) -> Any:
        """One value: exact for exact weights, and a SymPy expression for symbolic ones."""
        weights, words = self._weights, self._words(Inputs([x, y], 1))
        (counts,) = mismatch_counts(words, [0], [1], len(weights)).tolist()
        return sum(weight * count for weight, count in zip(weights, counts, strict=True))

    def _words(self, inputs: list[Any]) -> Words:
        return Words(self._strings(inputs), self.length, self.reverse_complement)

    def _prepare(self, inputs: list[Any]) -> Blocks:
        as_floats(weights := self._weights, "weights")
        blocks, values = MismatchBlocks(self._words(inputs), weights), pair_count(inputs)
        if blocks.sums.matrix_cost(values) < blocks.cost * values:
            return blocks.sums.by_masks()
        return blocks

    def _as_term(self, alphabet: Alphabet | None) -> Term:
        term = Mismatches(self.length, self._weights, self.reverse_complement)
        return self._ignoring(term, alphabet)

    def _extent(self, inputs: list[Any]) -> tuple[int | None, Alphabet | None]:
        strings = encode(inputs)
        return strings.longest if strings.longest < self.length else None, strings.alphabet


@dataclass(eq=False)
class Mismatch(_WordPairs):
    """A kernel that weighs each pair of words by the number of their mismatches.

    It adds ``weights[m]`` for each pair of words of this ``length``, one from each string.

    Here m is the number of positions at which the two words differ, and weights that are not
    listed are 0. ``profiles.lsgkm`` and ``profiles.leslie`` give published weights. Strings may
    have any lengths. With ``reverse_complement``, the words of the second string's reverse
    complement count too, and words that hold a letter outside ACGT are left out. Weights that are
    proved not PSD on the letters of the inputs raise ``NotPSDError`` unless ``allow_indefinite``.
    """

    length: WordLength
    weights: MismatchWeights
    reverse_complement: BothStrands = False
    _: KW_ONLY
    allow_indefinite: AllowIndefinite = False

    @property
    def _by_mismatches(self) -> tuple[Any, ...]:
        given = self._original.weights
        if isinstance(given, ForLength) and given.length != self.length:
            raise ValueError(
                f"these weights are for words of length {given.length}, not {self.length}: give "
                "the kernel and its weights the same length"
            )
        if len(self.weights) > self.length + 1:
            raise ValueError(
                f"weights has {len(self.weights)} entries, but words of length {self.length} have "
                f"0 to {self.length} mismatches: give at most {self.length + 1}"
            )
        return tuple(self.weights)

    def _term(self, length: int | None, alphabet: Alphabet | None) -> Term:
        return self._as_term(alphabet)

    def eigenvalues(self, alphabet: Any = "ACGT") -> list[Fraction]:
        """λ₀..λ_length, exactly. The kernel is PSD on this alphabet if none is negative."""
        kernel = self._checked()
        as_floats(kernel._weights, "weights")
        letters = DNA if kernel.reverse_complement else kernel._kept(read_alphabet(alphabet))
        return eigenvalues(kernel.length, kernel._weights, len(letters))

    def repaired(self, alphabet: Any = "ACGT") -> Self:
        """A copy that is PSD on this alphabet, with ``weights[0]`` raised by just enough."""
        first, *others = self._checked().weights
        deficit = max(-min(self.eigenvalues(alphabet)), Fraction(0))
        return replace(self, weights=[first + deficit, *others], allow_indefinite=False)


@dataclass(eq=False)
class GappedKmer(_WordPairs):
    """The number of gapped k-mers that two strings share, with k = ``kept``.

    A gapped k-mer is a word of this ``length`` of which only ``kept`` positions are read. This is
    ``Mismatch`` with the weights C(length − m, kept), and is PSD on every alphabet.
    """

    length: WordLength
    kept: Annotated[Count, Option("The letters of a word that are read; the others are gaps.")]
    reverse_complement: BothStrands = False

    @property
    def _by_mismatches(self) -> tuple[Any, ...]:
        if self.kept > self.length:
            raise ValueError(f"kept must be at most length, {self.length}, but is {self.kept}")
        return tuple(Fraction(comb(self.length - m, self.kept)) for m in range(self.length + 1))

    def _term(self, length: int | None, alphabet: Alphabet | None) -> Term:
        return self._as_term(alphabet)
