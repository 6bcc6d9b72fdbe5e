"""The file in which an unfinished matrix waits.

It is laid out as a .npy file whose header is still zeros, so that nothing loads it, followed by
one byte for each block. That byte is set only when the block's values have reached the disk.
"""

from __future__ import annotations

import io
import os
import shutil
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from psdverify.io.gram_files import write_npy_header
from psdverify.kernels.driver import Floats

_MIRROR_ROWS = 64
_STRIP_VALUES = 2**21


class PartialMatrix:
    """Opens the file, or creates it. One thread may write blocks while another commits them."""

    def __init__(self, path: Path, shape: tuple[int, int], blocks: int) -> None:
        header = io.BytesIO()
        write_npy_header(header, shape)
        self.path, self.shape, self._header = path, shape, header.getvalue()
        self._end = len(self._header) + 8 * shape[0] * shape[1]
        path.touch()
        if not path.stat().st_size:
            self.require_room("write it elsewhere, or use scale.gram_operator or sklearn.Nystroem")
        self._values, self._marks = path.open("rb+", buffering=0), path.open("rb+", buffering=0)
        self._values.truncate(self._end + blocks)  # A file cut short has lost its marks first.
        self._marks.seek(self._end)
        self.done = {number for number, mark in enumerate(self._marks.readall()) if mark}
        self._written: list[int] = []

    def require_room(self, cure: str) -> None:
        """Refuse to go on unless the disk has room for a matrix of this size."""
        if self._end > (free := shutil.disk_usage(self.path.parent).free):
            raise OSError(
                f"a matrix of {self.shape[0]:,} by {self.shape[1]:,} needs {self._end / 1e9:,.1f} "
                f"GB, and {free / 1e9:,.1f} GB is free in {self.path.parent}: {cure}"
            )

    def write(self, number: int, row: int, column: int, values: Floats, mirrored: bool) -> None:
        """Put a block at this row and column, and if ``mirrored`` across the diagonal too."""
        self._put(row, column, values)
        if mirrored:
            for start in range(0, values.shape[1], _MIRROR_ROWS):
                self._put(column + start, row, values[:, start : start + _MIRROR_ROWS].T)
        self._written.append(number)

    def commit(self) -> None:
        """Flush the blocks written so far, then mark them as done."""
        numbers = self._written[:]
        del self._written[: len(numbers)]
        os.fsync(self._marks.fileno())
        for number in numbers:
            self._marks.seek(self._end + number)
            self._marks.write(b"\1")
        self.done.update(numbers)

    def strips(self) -> Iterator[Floats]:
        """The finished matrix, some whole rows at a time."""
        rows, columns = self.shape
        step = max(1, _STRIP_VALUES // columns)
        self._values.seek(len(self._header))
        for start in range(0, rows, step):
            height = min(step, rows - start)
            yield np.fromfile(self._values, "<f8", height * columns).reshape(height, columns)

    def mapped(self) -> Floats:
        """The finished matrix as an array whose values stay on the disk."""
        return np.memmap(self.path, "<f8", "r", len(self._header), self.shape)

    def become(self, target: Path) -> None:
        """Turn the finished and committed matrix into the .npy file ``target``."""
        self._values.seek(0)
        self._values.write(self._header)
        self._values.truncate(self._end)
        os.fsync(self._values.fileno())
        self.close()
        self.path.replace(target)

    def close(self) -> None:
        """Leave the file as it is."""
        self._values.close()
        self._marks.close()

    def _put(self, row: int, column: int, values: Floats) -> None:
        # Writes, unlike a memory map, add nothing to the memory of the process.
        stride = 8 * self.shape[1]
        offset = len(self._header) + row * stride + 8 * column
        for line in np.ascontiguousarray(values, dtype="<f8"):
            self._values.seek(offset)
            if self._values.write(line.data) != line.nbytes:
                raise OSError(f"cannot write all of {self.path}: is the disk full?")
            offset += stride
