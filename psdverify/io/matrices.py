"""Reading one square matrix from a NumPy file or a table."""

from __future__ import annotations

import re
from pathlib import Path
from tokenize import TokenError
from typing import Any

import numpy as np
from numpy.typing import NDArray

from psdverify.files import PathLike
from psdverify.io.number_tables import Table, counts_up, is_name, read_table
from psdverify.io.weight_columns import is_headed_as_weights
from psdverify.linalg.matrix.reading import PrintedMatrix, require_same_order

# Several different numbers of five digits or more were printed by a program, which rounded them.
_LONG_DIGITS = 5
_LONG_NUMBERS = 5
_FLOAT_DIGITS = range(15, 22)
_SINGLE_ROUNDING = 2.0**-21
_SAMPLED_CELLS = 5000
_NOT_ZERO = re.compile(r"[^eE]*[1-9]")
_DECIMAL = re.compile(r"[-+]?(\d*)(?:\.(\d*))?(?:[eE]([-+]?\d{1,3}))?")


def read_matrix(path: PathLike) -> NDArray[Any]:
    """The matrix in a ``.npy`` file, or in a table with or without names for rows and columns.

    Integers, fractions and short decimals are exact. Decimals that a program printed become floats
    that remember their rounding, and ``verify`` allows for it.
    """
    if Path(path).suffix.lower() == ".npy":
        return _read_npy(path)
    table = read_table(path)
    if is_headed_as_weights(table) and table.cells[0] not in table.header:
        raise ValueError(f"{path} is headed as positions and their weights, not as a matrix")
    table = _without_names(table).with_decimal_points()
    size = table.width
    if len(table.lines) != size:
        table.fractions()  # A cell that is not a number is the likelier cause.
        raise ValueError(f"{path} is not square: it has {len(table.lines)} rows of {size} numbers")
    if (printed := _as_printed(table)) is not None:
        return printed
    numbers = table.fractions()
    if all(value.denominator == 1 and abs(value) < 2**63 for value in numbers.values()):
        integers = {cell: value.numerator for cell, value in numbers.items()}
        return np.array([integers[cell] for cell in table.cells], np.int64).reshape(size, size)
    return np.array([numbers[cell] for cell in table.cells], object).reshape(size, size)


def _read_npy(path: PathLike) -> NDArray[Any]:
    try:
        # Mapping checks the stated shape against the file's size, and cannot unpickle.
        mapped = np.lib.format.open_memmap(path, mode="r")
    except (ValueError, EOFError, OverflowError, SyntaxError, TokenError) as error:
        raise ValueError(f"{path} is not a whole .npy file of plain numbers: {error}") from None
    if mapped.ndim != 2 or mapped.shape[0] != mapped.shape[1] or not mapped.size:
        raise ValueError(f"{path} is not a square matrix: its shape is {mapped.shape}")
    return np.asarray(mapped)


def _without_names(table: Table) -> Table:
    """Names may be numbers too; then the shape, or an empty corner, gives them away."""
    width, top, side = table.width, table.cells[: table.width], table.column(0).cells
    if len(side) == width > 1 and top[1:] == side[1:] and (not top[0] or is_name(top[0])):
        # The corner could also be a damaged first entry of a symmetric matrix.
        has_names = any(map(is_name, top[1:])) or top[0].lower() in ("id", "name")
        if has_names or (not top[0] and _are_identifiers(top[1:])):
            return table.without_first_row().without_first_column()
    if len(side) == width + 1 and counts_up(top):
        return table.without_first_row()
    if len(side) == width - 1:
        named = table.header[-len(side) :]
        require_same_order(side, named, str(table.path))
        if named == side or (counts_up(side) and len(table.header) == width):
            return table.without_first_column()
    return table.without_first_column() if width > 1 and all(map(is_name, side)) else table


def _are_identifiers(cells: list[str]) -> bool:
    """Whether numbers under an empty corner are surely names: distinct, and not like entries."""
    numbers = [cell for cell in cells if _DECIMAL.fullmatch(cell)]
    plain = all(cell.isdecimal() and len(cell) >= 3 for cell in numbers)
    return not numbers or counts_up(cells) or (plain and len(set(cells)) == len(cells) > 1)


def _as_printed(table: Table) -> NDArray[Any] | None:
    """The table as floats, if a program printed it from floats."""
    cells, size = table.cells, table.width
    diagonal = cells[:: size + 1]
    sample = {*diagonal, *cells[:size], *cells[:: len(cells) // _SAMPLED_CELLS + 1]}
    digits, places, long_places = 0, 0, []
    for cell in sample:
        if not (match := _DECIMAL.fullmatch(cell)):
            return None
        whole, decimals, exponent = match[1], match[2] or "", int(match[3] or 0)
        if len((whole + decimals).strip("0")) >= _LONG_DIGITS and decimals.strip("0"):
            long_places.append(len(decimals) - exponent)
        if decimals:
            digits = max(digits, len((whole + decimals).lstrip("0")))
        places = max(places, len(decimals) - exponent)
    many = len(long_places) >= _LONG_NUMBERS
    if digits > _FLOAT_DIGITS[-1] or not (many or (long_places and digits in _FLOAT_DIGITS)):
        return None
    try:
        floats = np.array(cells, dtype=np.float64).reshape(size, size)
    except ValueError:
        return None
    main = floats.diagonal()
    underflows = any(_NOT_ZERO.match(diagonal[i]) for i in np.flatnonzero(main == 0))
    if underflows or not np.isfinite(floats).all():
        return None
    # Half a unit in the last digit, or in the last place if it may have printed fixed places.
    relative = 5 * 10.0**-digits
    absolute = (
        float(f"5e{-places - 1}") if 2 * long_places.count(places) > len(long_places) else 0.0
    )
    rounding = max(relative, absolute / float(main[main > 0].min(initial=np.inf)))
    with np.errstate(over="ignore", under="ignore"):
        singles = floats.astype(np.float32)
    if many and (singles.view(np.uint32) & 1).any():  # Were they computed in single precision?
        gaps = np.abs(singles - floats)
        if digits in _FLOAT_DIGITS and not gaps.any():
            return singles
        if digits <= 9 or (gaps <= 1.5 * (relative * np.abs(floats) + absolute)).all():
            rounding += _SINGLE_ROUNDING
    printed = floats.view(PrintedMatrix)
    printed.rounding = min(rounding, 5 * 10.0**-_LONG_DIGITS)
    return printed
