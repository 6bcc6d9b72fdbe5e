"""Reading one square matrix from a NumPy file, a Matrix Market file or a table."""

from __future__ import annotations

import re
import zipfile
import zlib
from io import BytesIO
from tokenize import TokenError
from typing import Any

import numpy as np

from psdverify.files import PathLike
from psdverify.io.matrix_tables import read_square_table
from psdverify.io.number_tables import Table
from psdverify.io.text import read_text, suffix_of
from psdverify.linalg.matrix.reading import MAX_DENSE_SIZE, MAX_SPARSE_SIZE, FileMatrix
from psdverify.linalg.matrix.rounding import printed

_SAMPLED_CELLS = 5000
_NOT_ZERO = re.compile(r"[^eE]*[1-9]")
_MATRIX_MARKET = re.compile(r"\s*%%?MatrixMarket", re.IGNORECASE)
# SciPy reads a number up to its first strange character, so it would take 0,5 for 0.
_NOT_A_DECIMAL = re.compile(r"^(?![ \t]*%).*?[^-+.\deE\s].*", re.MULTILINE)
_NOT_AN_INTEGER = re.compile(r"^(?![ \t]*%).*?[^-+\d\s].*", re.MULTILINE)
_DAMAGED = (ValueError, EOFError, OverflowError, SyntaxError, TokenError)


def read_matrix(path: PathLike) -> Any:
    """The square matrix in a ``.npy`` or ``.npz`` file, a Matrix Market file or a table.

    It is a NumPy array, or a SciPy sparse array if the file is sparse. A table may have labels,
    and may hold only one triangle. Its integers, fractions and short decimals are exact. Decimals
    that a program printed become floats that remember their rounding, for ``verify`` to allow for.
    """
    if (suffix := suffix_of(path)) in (".npy", ".npz"):
        matrix = _read_npy(path) if suffix == ".npy" else _read_npz(path)
    elif _MATRIX_MARKET.match(text := read_text(path)) or suffix == ".mtx":
        matrix = _read_matrix_market(path, text)
    else:
        table, labels = read_square_table(path)
        matrix = _numbers(table.with_decimal_points())
        matrix.labels = labels
    if not _is_square(matrix.shape):
        raise ValueError(f"{path} is not a square matrix: its shape is {matrix.shape}")
    return matrix


def _is_square(shape: tuple[int, ...]) -> bool:
    return len(shape) == 2 and shape[0] == shape[1] > 0


def _read_npy(path: PathLike) -> Any:
    try:
        # Mapping checks the stated shape against the file's size, and cannot unpickle.
        return np.asarray(np.lib.format.open_memmap(path, mode="r"))
    except _DAMAGED as error:
        raise ValueError(f"{path} is not a whole .npy file of plain numbers: {error}") from None


def _read_npz(path: PathLike) -> Any:
    from scipy.sparse import csr_array, load_npz

    try:
        with open(path, "rb") as file, np.lib.npyio.NpzFile(file) as arrays:
            if {"format", "shape", "data"} <= set(arrays):
                matrix = load_npz(path)
                if hasattr(matrix, "check_format"):
                    matrix.check_format(full_check=True)  # SciPy's loops trust the indices.
                return csr_array(matrix) if max(matrix.shape) <= MAX_SPARSE_SIZE else matrix
            squares = {name: one for name, one in arrays.items() if _is_square(np.shape(one))}
    except (*_DAMAGED, KeyError, NotImplementedError, zipfile.BadZipFile, zlib.error) as error:
        raise ValueError(f"{path} is not a whole .npz file of plain numbers: {error}") from None
    if len(squares) != 1:
        found = f"{len(squares)} ({', '.join(squares):.200})" if squares else "none"
        raise ValueError(f"{path} must hold one square matrix, but it holds {found}")
    return squares.popitem()[1]


def _read_matrix_market(path: PathLike, text: str) -> Any:
    from scipy.io import mminfo, mmread

    content = text.strip().encode() + b"\n"
    try:
        rows, columns, entries, layout, field, _ = mminfo(BytesIO(content))
        limit = MAX_DENSE_SIZE if layout == "array" else MAX_SPARSE_SIZE
        if not 0 < rows == columns <= limit or entries > len(content):
            raise ValueError(f"it states {rows} rows, {columns} columns and {entries} entries")
        if line := (_NOT_AN_INTEGER if "integer" in field else _NOT_A_DECIMAL).search(text):
            raise ValueError(f"the line {line[0]!r:.60} does not hold plain {field} numbers")
        matrix = mmread(BytesIO(content), spmatrix=False)
        if layout != "array" and matrix.tocsr().nnz < matrix.nnz:
            raise ValueError("an entry is given twice; a symmetric file lists only one triangle")
    except _DAMAGED as error:
        raise ValueError(
            f"{path} is not a Matrix Market file of a square matrix: {error}"
        ) from None
    return matrix if layout == "array" else matrix.tocsr()


def _numbers(table: Table) -> FileMatrix:
    cells, size = table.cells, table.width
    diagonal = cells[:: size + 1]
    printing = printed({*diagonal, *cells[:size], *cells[:: len(cells) // _SAMPLED_CELLS + 1]})
    if printing and (floats := _floats(cells, diagonal)) is not None:
        matrix: FileMatrix = floats.view(FileMatrix)
        matrix.printing = printing
        return matrix
    numbers = table.fractions()
    if all(value.denominator == 1 and abs(value) < 2**63 for value in numbers.values()):
        integers = {cell: value.numerator for cell, value in numbers.items()}
        values = np.array([integers[cell] for cell in cells], np.int64)
    else:
        values = np.array([numbers[cell] for cell in cells], object)
    return values.reshape(size, size).view(FileMatrix)


def _floats(cells: list[str], diagonal: list[str]) -> Any:
    """The matrix in float64; None if a cell is no decimal, or is outside that type's range."""
    try:
        floats = np.array(cells, dtype=np.float64).reshape(len(diagonal), -1)
    except ValueError:
        return None
    underflows = any(_NOT_ZERO.match(diagonal[i]) for i in np.flatnonzero(floats.diagonal() == 0))
    return floats if np.isfinite(floats).all() and not underflows else None
