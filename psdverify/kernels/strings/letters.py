"""Strings over any alphabet as integer codes, and the check that their lengths agree."""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain
from typing import Any

import numpy as np
from numpy.typing import NDArray

from psdverify.alphabets import Alphabet
from psdverify.kernels.errors import KernelError, Setting
from psdverify.kernels.inputs import biopython_letters, is_ordered, read_once, record_name

_UNSEEN = 255


@dataclass(frozen=True, eq=False)
class Encoded:
    """String i is ``codes[offsets[i]:offsets[i + 1]]``, and code c stands for ``alphabet[c]``.

    The alphabet is sorted. With ``has_blanks`` the first unused code stands for a *blank*, which
    takes up a position and matches nothing. Codes are uint8 where they fit, and else int32.
    """

    codes: NDArray[Any]
    offsets: NDArray[np.int64]
    alphabet: Alphabet
    has_blanks: bool = False

    def __len__(self) -> int:
        return len(self.offsets) - 1

    def __getitem__(self, index: int) -> NDArray[Any]:
        return self.codes[self.offsets[index] : self.offsets[index + 1]]

    def apart(self) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
        """The first two strings, with codes that are equal only where letters match."""
        first, second = self[0].astype(np.int64), self[1].astype(np.int64)
        return first, np.where(second == len(self.alphabet), -1, second)

    @cached_property
    def lengths(self) -> NDArray[np.int64]:
        """The length of each string."""
        return self.offsets[1:] - self.offsets[:-1]

    @cached_property
    def longest(self) -> int:
        """The greatest length."""
        return int(self.lengths.max(initial=0))


def encode(inputs: list[Any]) -> Encoded:
    """Encode strings, whose letter case matters, Biopython sequences or lists of tokens."""
    return read_once(inputs, _encode)


def _encode(inputs: list[Any]) -> Encoded:
    strings = inputs
    try:
        text: str | None = "".join(strings)
    except TypeError:
        strings = [as_letters(inputs, index) for index in range(len(inputs))]
        text = "".join(strings) if all(isinstance(x, str) for x in strings) else None
    offsets = np.zeros(len(strings) + 1, np.int64)
    np.cumsum(np.fromiter(map(len, strings), np.int64, len(strings)), out=offsets[1:])
    if text is None:
        codes, alphabet = _encode_tokens(strings)
    else:
        codes, alphabet = _encode_ascii(text) if text.isascii() else _encode_unicode(text)
    dtype = np.uint8 if len(alphabet) <= 256 else np.int32
    return Encoded(codes.astype(dtype, copy=False), offsets, alphabet)


def as_letters(inputs: list[Any], index: int) -> str | tuple[Hashable, ...]:
    """One record as a ``str`` or a tuple of tokens."""
    record = inputs[index]
    if hasattr(record, "reverse_complement"):  # Biopython's Seq, or its SeqRecord.
        return biopython_letters(record)
    if isinstance(record, str):
        return record
    if isinstance(record, bytes | bytearray):
        if not record.isascii():
            raise KernelError(record_name(inputs, index), " holds bytes beyond ASCII: decode it")
        return record.decode()
    if not is_ordered(record) or hasattr(record, "adj"):
        raise TypeError(
            f"{record_name(inputs, index)} must be a string or a list of tokens, "
            f"not {record!r:.40}: remove or convert it"
        )
    if isinstance(record, list) and len(record) == 1 and _is_long_word(record[0]):
        raise KernelError(
            record_name(inputs, index),
            " is a list that holds one whole sequence: pass the "
            "string itself, or if it is one token, a tuple",
        )
    tokens = tuple(record.tolist() if isinstance(record, np.ndarray) else record)
    try:
        distinct = set(tokens)
    except TypeError as error:
        raise TypeError(
            f"{record_name(inputs, index)} holds a token of {error}: use strings, numbers or tuples"
        ) from None
    if any(token != token for token in distinct):
        raise KernelError(record_name(inputs, index), " holds NaN: give missing tokens a name")
    return tokens


def _is_long_word(token: Any) -> bool:
    return isinstance(token, str) and len(token) >= 20 and token.isascii() and token.isalpha()


def aligned_length(
    inputs: list[Any], lengths: NDArray[np.int64], align: Any, positions: int | None = None
) -> int:
    """L for a position-aware kernel: the number of position weights, or else the greatest length.

    Every string must have that length, or with ``align="left"`` at most that length.
    """
    length = positions or int(lengths.max() if align else lengths[0])
    if not (wrong := lengths > length if align else lengths != length).any():
        return length
    expected: tuple[Any, ...] = (f"positions has {length} weights",)
    if not positions:  # Blame the odd one out, even if it comes first.
        values, firsts, counts = np.unique(lengths, return_index=True, return_counts=True)
        usual = np.lexsort((firsts, -counts))[0]
        wrong = lengths != values[usual]
        expected = record_name(inputs, firsts[usual]), f" has {values[usual]}"
    index = int(wrong.argmax())
    fault = record_name(inputs, index), f" has length {lengths[index]}, but ", *expected
    if positions and (lengths[index] > length or lengths.min() == lengths.max()):
        raise KernelError(*fault, ": give one weight for each position")
    cure = ": cut the strings to one length, or pass ", Setting("align", "left")
    raise KernelError(*fault, *cure, " to compare them from their starts")


def _encode_ascii(text: str) -> tuple[NDArray[Any], Alphabet]:
    data = bytearray(text, "ascii")
    # The start of a text usually shows every letter, which saves a pass over it.
    seen = set(data[:256])
    while True:
        letters = bytes(sorted(seen))
        table = bytearray([_UNSEEN]) * 256
        for code, letter in enumerate(letters):
            table[letter] = code
        codes = data.translate(table)
        if _UNSEEN not in codes:
            break
        rest = data.translate(None, letters)
        seen.update(np.flatnonzero(np.bincount(np.frombuffer(rest, np.uint8))).tolist())
    return np.frombuffer(codes, np.uint8), tuple(letters.decode())


def _encode_unicode(text: str) -> tuple[NDArray[Any], Alphabet]:
    points = np.frombuffer(text.encode("utf-32-le", "surrogatepass"), "<u4")
    occurs = np.zeros(points.max() + 1, bool)
    occurs[points] = True
    ranks = np.cumsum(occurs, dtype=np.int32) - 1
    return ranks[points], tuple(map(chr, np.flatnonzero(occurs).tolist()))


def _encode_tokens(strings: Sequence[Any]) -> tuple[NDArray[Any], Alphabet]:
    tokens = list(chain.from_iterable(strings))
    distinct = set(tokens)
    try:
        alphabet = sorted(distinct)
    except TypeError:
        alphabet = sorted(distinct, key=lambda token: (type(token).__name__, repr(token)))
    code_of = {token: code for code, token in enumerate(alphabet)}
    return np.fromiter(map(code_of.__getitem__, tokens), np.int32, len(tokens)), tuple(alphabet)
