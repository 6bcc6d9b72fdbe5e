"""What the position-aware kernels share: strings of one length, laid side by side in groups."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from psdverify.kernels.driver import Blocks, Floats
from psdverify.kernels.memory import require_memory
from psdverify.kernels.strings.letters import Encoded

#: The strings of a group, which the compiled loops compare with one string all at once.
LANES = 32

#: One call of a loop: the strings, the ranges of rows and of groups, whether each lane meets its
#: own string instead of a row, the output, and working memory.
Job = tuple[Any, tuple[int, int], tuple[int, int], bool, Any, Any]


def side_by_side(
    values: NDArray[Any], lengths: NDArray[np.int64], width: int, padding: int
) -> NDArray[Any]:
    """The concatenated ``values`` as ``[group, lane, position]``, filled up with ``padding``."""
    count, longest = len(lengths), int(lengths.max())
    groups = -(-count // LANES)
    require_memory(3 * groups * LANES * width * values.itemsize, "aligning the strings")
    rows = np.full((groups * LANES, width), padding, values.dtype)
    if len(values) == count * longest:
        rows[:count, :longest] = values.reshape(count, longest)
    else:
        rows[:count][np.arange(width) < lengths[:, None]] = values
    return rows.reshape(groups, LANES, width)


def padded_letters(strings: Encoded, width: int) -> NDArray[Any]:
    """The codes as ``[group, lane, position]``, filled up with blanks."""
    unused = len(strings.alphabet)
    codes = strings.codes.astype(np.uint8 if unused < 256 else np.int32, copy=False)
    return side_by_side(codes, strings.lengths, width, unused)


def bit_planes(strings: Encoded) -> NDArray[np.uint64]:
    """The layout that ``loops.runs`` describes."""
    words = -(-max(strings.longest, 1) // 64) + 1
    codes = side_by_side(strings.codes, strings.lengths, 64 * (words - 1), 0)
    bits = max(len(strings.alphabet) - 1, 0).bit_length()
    planes = aligned_empty((len(codes), words, 1 + bits, LANES), np.uint64)
    planes[:, -1] = 0
    lengths = np.zeros((len(codes), 1, LANES), np.int64)
    lengths.flat[: len(strings)] = strings.lengths
    missing = 64 * np.arange(1, words)[:, None] - lengths
    planes[:, :-1, 0] = ~np.uint64(0) >> np.maximum(missing, 0).astype(np.uint64)

    def pack(is_set: NDArray[Any]) -> NDArray[np.uint64]:
        packed = np.packbits(is_set, bitorder="little").view("<u8")
        return packed.reshape(len(codes), LANES, -1).transpose(0, 2, 1)

    for bit in range(bits):
        planes[:, :-1, 1 + bit] = pack(codes & (1 << bit))
    if strings.has_blanks:
        planes[:, :-1, 0] &= pack(codes != len(strings.alphabet))
    return planes


def aligned_empty(shape: tuple[int, ...], dtype: DTypeLike) -> NDArray[Any]:
    """An array that starts a cache line, as vector loads prefer."""
    size = math.prod(shape) * np.dtype(dtype).itemsize
    spare = np.empty(size + 63, np.uint8)
    return spare[-spare.ctypes.data % 64 :][:size].view(dtype).reshape(shape)


def group_range(strings: range) -> tuple[int, int]:
    """The groups that hold these strings."""
    return strings.start // LANES, -(-strings.stop // LANES)


class LaneBlocks(Blocks):
    """Blocks from a loop that compares each row with whole groups."""

    tile = 64
    symmetric = True

    def __init__(
        self,
        loop: Callable[..., None],
        strings: NDArray[Any],
        scratch_shape: tuple[int, ...],
        *settings: Any,
    ) -> None:
        self.loop, self.strings = loop, strings
        self.scratch_shape, self.settings = scratch_shape, settings

    def block(self, rows: range, columns: range) -> Floats:
        return self.values(rows, columns, diagonal=False)

    def diag(self, rows: range) -> Floats:
        return self.values(range(1), rows, diagonal=True).ravel()

    def values(self, rows: range, columns: range, diagonal: bool) -> Floats:
        """A block, or with ``diagonal`` one row that holds each column against itself."""
        groups = group_range(columns)
        out = np.zeros((len(rows), groups[1] - groups[0], LANES))
        holds_bits = self.strings.dtype == np.uint64
        scratch = aligned_empty(self.scratch_shape, np.uint64 if holds_bits else np.float64)
        job = self.strings, (rows.start, rows.stop), groups, diagonal, out, scratch
        self.loop(job, *self.settings)
        return out.reshape(len(rows), -1)[:, columns.start % LANES :][:, : len(columns)]
