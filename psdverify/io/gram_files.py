"""Gram matrices as .npy, CSV, TSV and LIBSVM's precomputed format."""

from __future__ import annotations

import math
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
import orjson
from numpy.typing import ArrayLike

from psdverify.files import PathLike, atomic_path
from psdverify.linalg.band import Floats

FORMATS = ("npy", "csv", "tsv", "libsvm")
_SUFFIXES = {f".{name}": name for name in FORMATS} | {".svm": "libsvm"}
# What a spreadsheet would turn into a formula, a number, a date (SEPT2) or a truth value.
_NOT_TEXT = re.compile(
    r"[\W\d]|(true|false)$|(jan|feb|ma[ry]|apr|ju[nl]|aug|sep|oct|nov|dec)"
    r"(uary|ruary|ch|il|e|y|ust|t|tember|ober|ember)?[-/ .]?\d[-/ ,\d]*$",
    re.IGNORECASE,
)


def write_gram(
    path: PathLike,
    matrix: ArrayLike,
    *,
    format: str | None = None,
    names: Sequence[str] | None = None,
    column_names: Sequence[str] | None = None,
    labels: Sequence[Any] | None = None,
) -> None:
    """Write a matrix, whole or not at all, in the ``format`` that the suffix implies.

    CSV and TSV get ``names`` down the side and ``column_names``, by default the same, along the
    top. LIBSVM gets the numeric ``labels``, by default 0. Every value reads back bit for bit.
    """
    if np.iscomplexobj(matrix) or np.ndim(matrix) != 2:
        raise ValueError("matrix must be two-dimensional and real")
    values = np.ascontiguousarray(matrix, dtype=np.float64)
    if values.size and not np.isfinite([values.min(), values.max()]).all():
        i, j = np.argwhere(~np.isfinite(values))[0]
        raise ValueError(f"matrix[{i}, {j}] is {values[i, j]}: a Gram matrix must be finite")
    shape = len(values), values.shape[1]
    layout = Layout.plan(gram_format(path, format), shape, names, column_names, labels)
    with atomic_path(path) as scratch:
        layout.write(scratch, [values])


def gram_format(path: PathLike, format: str | None = None) -> str:
    """The format asked for, or else the one that the suffix implies."""
    chosen = _SUFFIXES.get(Path(path).suffix.lower()) if format is None else format.lower()
    if chosen is None:
        raise ValueError(
            f"cannot tell the format of {path}: end its name in {', '.join(_SUFFIXES)}, "
            "or give format= (--format)"
        )
    if chosen not in FORMATS:
        raise ValueError(f"format must be one of {', '.join(FORMATS)}, not {format!r}")
    return chosen


@dataclass(frozen=True)
class Layout:
    """All of an output but its values, so that a mistake shows before they are computed."""

    format: str
    shape: tuple[int, int]
    top: bytes
    row_starts: list[bytes] | None

    @classmethod
    def plan(
        cls,
        format: str,
        shape: tuple[int, int],
        names: Sequence[str] | None,
        column_names: Sequence[str] | None,
        labels: Sequence[Any] | None,
    ) -> Layout:
        """Check the arguments of ``write_gram`` against the shape."""
        top, starts = b"", None
        if format == "libsvm":
            given = [0] * shape[0] if labels is None else _counted(labels, shape[0], "labels")
            starts = [b"%b 0:%d" % (_label(label, n), n) for n, label in enumerate(given, 1)]
        elif format != "npy":
            mark = b"," if format == "csv" else b"\t"
            if names is not None:
                starts = [_cell(name) + mark for name in _counted(names, shape[0], "names")]
            if (across := names if column_names is None else column_names) is not None:
                cells = map(_cell, _counted(across, shape[1], "column_names"))
                top = (b"" if names is None else b'""' + mark) + mark.join(cells) + b"\n"
        return cls(format, shape, top, starts)

    def write(self, path: Path, strips: Iterable[Floats]) -> None:
        """Write the matrix from its strips of whole rows, in order."""
        with path.open("wb", buffering=2**20) as file:
            if self.format == "npy":
                write_npy_header(file, self.shape)
                for strip in strips:
                    strip.astype("<f8", copy=False).tofile(file)
            else:
                self._write_text(file, (row for strip in strips for row in strip))

    def _write_text(self, file: BinaryIO, rows: Iterable[Floats]) -> None:
        file.write(self.top)
        numbered = b"".join(b" %d:%%b" % n for n in range(1, self.shape[1] + 1))
        for start, row in zip(self.row_starts or [b""] * self.shape[0], rows, strict=True):
            # The shortest digits that read back exactly, some ten times faster than ``repr``.
            text = orjson.dumps(row, option=orjson.OPT_SERIALIZE_NUMPY)[1:-1]
            if self.format == "tsv":
                text = text.replace(b",", b"\t")
            elif self.format == "libsvm" and text:
                require_single_precision(row)
                text = numbered % tuple(text.split(b","))
            file.writelines((start, text, b"\n"))


def require_single_precision(values: Floats) -> None:
    """Refuse values that LIBSVM, which keeps them as float32, would turn into infinity."""
    largest = max(values.max(initial=0), -values.min(initial=0))
    if largest > float(np.finfo(np.float32).max):
        raise ValueError(
            f"a kernel value is {largest:.3g}, and LIBSVM holds values in single precision, up to "
            "3.4e38: use the normalized kernel (--normalize), or scale it down"
        )


def write_npy_header(file: BinaryIO, shape: tuple[int, int]) -> None:
    """The header of a float64 matrix in row order."""
    header = {"descr": "<f8", "fortran_order": False, "shape": shape}
    np.lib.format.write_array_header_1_0(file, header)


def _counted(values: Sequence[Any], count: int, name: str) -> Sequence[Any]:
    if isinstance(values, str):
        raise TypeError(f"{name} must be a list, not one string")
    if len(values) != count:
        raise ValueError(f"{name} has {len(values)} entries, and the matrix needs {count}")
    return values


def _cell(name: object) -> bytes:
    text = " ".join(str(name).splitlines())
    guard = "'" if _NOT_TEXT.match(text) else ""
    return ('"' + guard + text.replace('"', '""') + '"').encode()


def _label(label: Any, number: int) -> bytes:
    try:
        value = float(label)
    except (TypeError, ValueError):
        value = math.nan
    if not math.isfinite(value):
        cure = ": write a decimal comma as a point" if "," in str(label) else ""
        raise ValueError(f"label {number} is {label!r:.40}, and LIBSVM takes only numbers{cure}")
    return repr(value).removesuffix(".0").encode()
