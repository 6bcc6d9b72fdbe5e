"""What the kernels on strings share: letters to ignore, and the two strands of DNA."""

from __future__ import annotations

from collections.abc import Hashable
from dataclasses import dataclass, field
from fractions import Fraction
from typing import Annotated, Any, ClassVar

import numpy as np
from numpy.typing import NDArray

from psdverify.alphabets import Alphabet
from psdverify.kernels.algebra import Kernel
from psdverify.kernels.inputs import read_once
from psdverify.kernels.parameters import Flag, Kind, Option
from psdverify.kernels.strings.letters import Encoded, encode
from psdverify.terms.base import DNA, Term, letter_names
from psdverify.terms.closure import Constant
from psdverify.terms.codon import Codon
from psdverify.terms.lifts import LeftAligned, Lift
from psdverify.terms.words import Ignoring, Mismatches

_ONLY_IN_PROTEINS = set("EFILPQ")


def _read_letters(letters: Any, name: str) -> str | tuple[Hashable, ...]:
    if isinstance(letters, str):
        return letters
    is_list = isinstance(letters, list | tuple | set | frozenset)
    if not is_list or not all(isinstance(letter, Hashable) for letter in letters):
        raise TypeError(
            f'{name} must be letters, such as "N", or a list of tokens, not {letters!r:.40}'
        )
    return tuple(sorted(set(letters), key=repr))


Ignore = Annotated[Any, Kind(_read_letters), Option("Letters that match nothing, such as N.")]
BothStrands = Annotated[Flag, Option("Count the words of both strands of DNA.")]


@dataclass(eq=False)
class StringKernel(Kernel):
    """A kernel on strings. The letters in ``ignore`` match nothing, not even themselves."""

    compares: ClassVar[str | None] = "strings"

    ignore: Ignore = field(default=None, kw_only=True)

    def _strings(self, inputs: list[Any]) -> Encoded:
        """The inputs, with a blank for each letter that does not count."""
        return read_once(inputs, self._without_ignored)

    def _without_ignored(self, inputs: list[Any]) -> Encoded:
        strings, is_dna = encode(inputs), getattr(self, "reverse_complement", False)
        if not (self.ignore or is_dna):
            return strings
        kept = self._kept(strings.alphabet)
        if not is_dna:
            return _recoded(strings, kept, {letter: code for code, letter in enumerate(kept)})
        _require_dna(kept, strings)
        codes = {a: code for code, base in enumerate(DNA) for a in (base, base.lower())}
        return _recoded(strings, DNA, {letter: codes[letter] for letter in kept if letter in codes})

    def _kept(self, alphabet: Alphabet) -> Alphabet:
        """The letters that are not ignored."""
        has_words = any(isinstance(token, str) and len(token) > 1 for token in alphabet)
        if has_words and isinstance(self.ignore, str) and len(self.ignore) > 1:
            raise ValueError(
                f"ignore={self.ignore!r} could be one token or several letters: on lists of "
                f"tokens, give a list such as {[self.ignore]}"
            )
        ignored = set(self.ignore or ())
        return tuple(letter for letter in alphabet if letter not in ignored)

    def _ignoring(
        self, term: Lift | LeftAligned | Codon | Mismatches, alphabet: Alphabet | None
    ) -> Term:
        """The kernel's term on this alphabet, from the one that it has with no letter ignored."""
        if not self.ignore:
            return term
        if alphabet is None:
            names = letter_names(tuple(dict.fromkeys(self.ignore)))
        else:
            if not (kept := set(self._kept(alphabet))):
                return Constant(Fraction(0))
            named = zip(alphabet, letter_names(alphabet), strict=True)
            names = tuple(name for letter, name in named if letter not in kept)
        return Ignoring(term, names) if names else term


def _require_dna(kept: Alphabet, strings: Encoded) -> None:
    """Stray letters are left out, but of other sequences that would leave next to nothing."""
    capitals = {letter.upper() for letter in kept if isinstance(letter, str)}
    uracil = {"U", "u"}.intersection(kept)
    # String by string, as RNA to be predicted comes together with the DNA of the training set.
    if uracil and (_holding(strings, uracil) & ~_holding(strings, {"T", "t"})).any():
        fault = "include one with U but no T: write T for U"
    elif len(capitals & _ONLY_IN_PROTEINS) > 3:
        fault = "look like proteins: compute them on one strand"
    elif kept and not any(isinstance(letter, str) for letter in strings.alphabet):
        fault = "hold no letters: write them in A, C, G and T"
    else:
        return
    raise ValueError(
        f"reverse_complement is for DNA, but these strings {fault}, or list what is to be left "
        "out in ignore"
    )


def _holding(strings: Encoded, letters: set[str]) -> NDArray[np.bool_]:
    """For each string, whether it holds one of these letters."""
    is_one = np.array([letter in letters for letter in strings.alphabet])
    return np.diff(np.flatnonzero(is_one[strings.codes]).searchsorted(strings.offsets)) > 0


def _recoded(strings: Encoded, alphabet: Alphabet, codes: dict[Any, int]) -> Encoded:
    """The strings over another alphabet. Letters without a code become blanks."""
    if alphabet == strings.alphabet and len(codes) == len(alphabet):
        return strings
    table = [codes.get(letter, len(alphabet)) for letter in strings.alphabet]
    recoded = np.array(table, np.uint8 if len(alphabet) < 256 else np.int32)[strings.codes]
    return Encoded(recoded, strings.offsets, alphabet, len(alphabet) in table)
