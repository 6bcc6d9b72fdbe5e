"""The words of one length in a list of strings, on one strand or on both."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import NDArray

from psdverify.kernels.strings.aligned import LANES
from psdverify.kernels.strings.letters import Encoded


class Words:
    """The strings end to end, followed with ``both_strands`` by the reverse complement of it all.

    ``ends`` is −1 at each letter that ends a word, which holds no blank. Both strands need the
    alphabet ACGT, on which the complement of the code c is 3 − c.
    """

    def __init__(self, strings: Encoded, length: int, both_strands: bool) -> None:
        from psdverify.kernels.loops.mismatches import mark_words

        self.length, self.letters = length, len(strings.alphabet)
        self.strands, self.lengths = 1 + both_strands, strings.lengths
        codes, offsets = [strings.codes], strings.offsets
        if both_strands:
            codes.append(np.array([3, 2, 1, 0, 4], np.uint8)[strings.codes[::-1]])
            offsets = np.concatenate([offsets, 2 * offsets[-1] - offsets[-2::-1]])
        dtype = np.uint8 if self.letters < 255 else np.int32  # With room for two more codes.
        self.codes: NDArray[Any] = np.concatenate([*codes, np.zeros(LANES, dtype)], dtype=dtype)
        self.offsets = offsets
        self.ends = np.zeros(len(self.codes), np.int8)
        mark_words(self.codes, offsets, length, self.letters, self.ends)

    def strands_of(self, strings: range) -> list[NDArray[np.int64]]:
        """For each strand, the indices into ``offsets`` of these strings."""
        forward = np.arange(strings.start, strings.stop)
        return [forward, 2 * len(self.lengths) - 1 - forward][: self.strands]

    def spans(self, indices: NDArray[np.int64]) -> NDArray[np.int64]:
        """Where each of these strands starts and stops."""
        return np.stack([self.offsets[indices], self.offsets[indices + 1]], axis=-1)
