"""A Gram matrix cut into blocks, each of which is one ordinary call of the kernel."""

from __future__ import annotations

import math
from copy import deepcopy
from typing import Any, NamedTuple

from psdverify.kernels.algebra import Constant, Kernel, Normalized, Power, Product, Scaled, Sum
from psdverify.kernels.driver import Floats
from psdverify.kernels.errors import KernelError, Record
from psdverify.kernels.guard import Standing
from psdverify.kernels.inputs import Inputs
from psdverify.kernels.strings.letters import encode
from psdverify.kernels.strings.spectrum import Spectrum
from psdverify.kernels.strings.subsequence import Subsequence
from psdverify.numbers import whole_number

_BLOCK_NANOSECONDS = 1e9
_SMALLEST_BLOCK, _LARGEST_BLOCK = 32, 2000


class Piece(NamedTuple):
    """Consecutive inputs, and the name and index in the user's list of the first of them."""

    inputs: list[Any]
    argument: str
    start: int

    @property
    def span(self) -> slice:
        """Where these inputs stand."""
        return slice(self.start, self.start + len(self.inputs))


class Job:
    """The matrix of X by Y, or the symmetric one of X, after a check of the whole input."""

    def __init__(self, kernel: Kernel, inputs: Inputs, block_size: int | None) -> None:
        self.kernel = deepcopy(kernel)  # A later set_params must not change half of the blocks.
        self.inputs = inputs
        self.shape, self.symmetric = inputs.shape, inputs.first_column is None
        rows, columns = (inputs[side.start : side.stop] for side in inputs.sides)
        self.standing, cost = Standing.UNKNOWN, 1.0
        if 0 not in self.shape:
            self.standing, cost = check_inputs(self.kernel, self.inputs)
        if block_size is None:
            side = int(math.sqrt(_BLOCK_NANOSECONDS / max(cost, 1.0)))
            block_size = min(max(side, _SMALLEST_BLOCK), _LARGEST_BLOCK)
        self.block_size = whole_number(block_size, "block_size")
        self.down = _cut(rows, "X", self.block_size)
        self.across = self.down if self.symmetric else _cut(columns, "Y", self.block_size)

    def blocks(self) -> list[tuple[Piece, Piece]]:
        """The blocks to compute, row by row: all, or the lower triangle of a symmetric matrix."""
        return [
            (down, across)
            for index, down in enumerate(self.down)
            for across in (self.across[: index + 1] if self.symmetric else self.across)
        ]

    def is_mirrored(self, down: Piece, across: Piece) -> bool:
        """Whether this block also stands, transposed, on the other side of the diagonal."""
        return self.symmetric and down.start != across.start


def compute_block(kernel: Kernel, down: Piece, across: Piece) -> Floats:
    """One block of the matrix."""
    symmetric = down.argument == across.argument
    if symmetric and down.start < across.start:
        # As in memory, the upper triangle mirrors the lower one bit for bit.
        return compute_block(kernel, across, down).T
    try:
        if symmetric and down.start == across.start:
            return kernel(down.inputs)
        return kernel(down.inputs, across.inputs)
    except KernelError as error:

        def in_whole(record: Record) -> Record:
            piece = down if record.argument == "X" else across
            return Record(piece.argument, piece.start + record.place)

        error.restate(Record, in_whole)
        raise


def check_inputs(kernel: Kernel, inputs: Inputs) -> tuple[Standing, float]:
    """Raise what the kernel would on the whole input. Give its standing, and a value's cost."""
    inputs = inputs.unread()  # Its encodings must not stay in memory.
    standing = kernel._admit(inputs)
    step = -(-len(inputs) // _LARGEST_BLOCK)
    if step == 1:
        return standing, kernel._blocks(inputs).cost
    if _takes_any_strings(kernel):
        encode(inputs)
    else:  # No block by itself would notice that lengths differ, or see the whole alphabet.
        kernel._blocks(inputs)
    return standing, kernel._blocks(Inputs(inputs[::step])).cost


def _takes_any_strings(kernel: Kernel) -> bool:
    """These have no condition across inputs, and their features of all inputs can be huge."""
    parts = [kernel, *kernel.get_params().values()]
    kinds = {Spectrum, Subsequence, Constant, Sum, Product, Scaled, Power, Normalized}
    return all(type(part) in kinds for part in parts if isinstance(part, Kernel))


def _cut(inputs: list[Any], argument: str, size: int) -> list[Piece]:
    return [Piece(inputs[at : at + size], argument, at) for at in range(0, len(inputs), size)]
