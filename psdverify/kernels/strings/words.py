"""The words of one length in a list of strings, on one strand or on both."""

from __future__ import annotations

from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from psdverify.kernels.features import Features
from psdverify.kernels.strings.aligned import LANES
from psdverify.kernels.strings.letters import Encoded

_COMPLEMENTS = np.array([3, 2, 1, 0, 4], np.uint8)  # Of A, C, G, T and the blank.


def with_both_strands(strings: Encoded) -> Encoded:
    """Each string over ACGT, followed by a blank and by its reverse complement.

    A kernel that adds over pairs of words is then twice K(x, y) + K(x, reverse complement of y).
    """
    offsets = 2 * strings.offsets + np.arange(len(strings.offsets))
    codes = np.full(offsets[-1], len(strings.alphabet), np.uint8)
    steps = np.arange(len(strings.codes))
    codes[np.repeat(offsets[:-1] - strings.offsets[:-1], strings.lengths) + steps] = strings.codes
    mirrored = np.repeat(offsets[1:] - 1 + strings.offsets[:-1], strings.lengths) - steps
    codes[mirrored] = _COMPLEMENTS[strings.codes]
    return Encoded(codes, offsets, strings.alphabet, has_blanks=True)


class Words:
    """Strings end to end, with a mark at each letter that ends a word without a blank.

    ``spans[i]`` says where string i starts and stops, and ``forward[i]`` where its first strand
    does. Both arrays of letters go on for ``LANES`` spare places.
    """

    def __init__(self, strings: Encoded, length: int, both_strands: bool = False) -> None:
        from psdverify.kernels.loops.mismatches import mark_words

        self.length, self.letters = length, len(strings.alphabet)
        self.strands, self.lengths = 1 + both_strands, strings.lengths
        strings = with_both_strands(strings) if both_strands else strings
        self.offsets, starts = strings.offsets, strings.offsets[:-1]
        self.spans = np.stack([starts, strings.offsets[1:]], axis=1)
        self.forward = np.stack([starts, starts + self.lengths], axis=1)
        dtype = np.uint8 if self.letters < 255 else np.int32  # With room for two more codes.
        self.codes: NDArray[Any] = np.concatenate(
            [strings.codes, np.zeros(LANES, dtype)], dtype=dtype
        )
        self.ends = np.zeros(len(self.codes), np.int8)
        mark_words(self.codes, self.offsets, length, self.letters, self.ends)

    @cached_property
    def places(self) -> Features:
        """For each string, the places at which its words end."""
        places = np.flatnonzero(self.ends)
        bounds = np.searchsorted(places, self.offsets)
        return Features(bounds[:-1], bounds[1:], places)

    def keys(self, kept: tuple[int, ...]) -> Features:
        """Each word's letters at the ``kept`` positions, as the digits of one number."""
        from psdverify.kernels.loops.word_sums import spell

        places = self.places
        keys = np.empty(len(places.keys), np.int64)
        spell(self.codes, places.keys, self.length - 1 - np.array(kept, int), self.letters, keys)
        return Features(places.starts, places.stops, keys)
