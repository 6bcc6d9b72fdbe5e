"""Position weights from a table: a column, one row, or a table of positions and weights."""

from __future__ import annotations

import re
from fractions import Fraction
from typing import Any

import numpy as np

from psdverify.io.number_tables import Table, counts_up, is_name, read_table
from psdverify.proof.files import PathLike

_POSITION = re.compile(r"(pos(ition)?s?|index|i|site)?", re.IGNORECASE)
_WEIGHT = re.compile(r"(position[ _-]?)?weights?|w(_?i)?", re.IGNORECASE)
_SUMMARY = re.compile(r"(grand )?(totals?|sum|mean|average):?", re.IGNORECASE)
_COUNTER = re.compile(r"[-+]?\d{1,18}(\.0*)?")


def read_positions(path: PathLike, column: str | int | None) -> Any:
    """The weights in the file's order, exactly. ``column`` is a name, or a number from 1."""
    table = read_table(path, comma_column=True)
    if column is None and table.cells[: table.width] == ["", "0"]:  # A pandas Series without name.
        table = table.without_first_row()
    if column is None and len(table.lines) == 1 and not _names(table):
        labelled = table.width > 1 and is_name(table.cells[0])
        if labelled and not re.search(r"weight|^w$", table.cells[0], re.IGNORECASE):
            raise ValueError(
                f"{table.place(table.cells[0])}: {table.cells[0]!r:.40} is not a number; "
                "if it is a label, remove it"
            )
        weights = table.without_first_column() if labelled else table
    else:
        index = _guess_column(table) if column is None else _find_column(table, column)
        _check_positions(table, index)
        weights = table.column(index)
    weights = weights.with_decimal_points()
    values = weights.fractions()
    if all(map(_is_float, values.values())):
        floats = {cell: float(value) for cell, value in values.items()}
        return np.array([floats[cell] for cell in weights.cells])
    if len(values) == len(weights.cells):
        return [*values.values()]
    return [values[cell] for cell in weights.cells]


def _is_float(value: Fraction) -> bool:
    top, bottom = value.as_integer_ratio()
    return bottom.bit_count() == 1 and abs(top) < 2**53 and bottom < 2**1000


def _names(table: Table) -> list[str]:
    """The columns' names, if the header has them and they do not just number one row's cells."""
    header = table.header
    if len(header) == table.width - 1 and table.width > 2:  # R leaves out the labels' name.
        header = ["", *header]
    one_row = len(table.lines) == 1 and not any(map(_WEIGHT.fullmatch, header))
    return header if len(header) == table.width and not (one_row and table.width > 1) else []


def _find_column(table: Table, column: str | int) -> int:
    names = _names(table) or table.header[: table.width]
    found = [i for i, name in enumerate(names) if name == column] or [
        i for i, name in enumerate(names) if name.casefold() == str(column).strip().casefold()
    ]
    if len(found) == 1 and len(names) == table.width:
        return found[0]
    if str(column).isdecimal() and 1 <= int(column) <= table.width:
        return int(column) - 1
    problem = "more than one column" if len(found) > 1 else "no column"
    raise ValueError(f"{table.path} has {problem} {column!r:.40}: {_choices(table)}")


def _guess_column(table: Table) -> int:
    names = _names(table)
    named = [index for index, name in enumerate(names) if _WEIGHT.fullmatch(name)]
    first_name = table.header[0] if table.header else ""
    bare = table.width == 1 and (counts_up(table.cells) or len(table.header) > 1)
    if first_name and _POSITION.fullmatch(first_name) and bare:
        raise ValueError(f"{table.path} lists positions but no weights: fill in their column")
    if table.width == 1 or len(named) == 1:
        return named[0] if named else 0
    if table.width == 2:
        first, second = table.column(0).cells, table.column(1).cells
        whole = all(map(str.isdecimal, second)) and not is_name(first[0])
        if whole and not names and table.separator == ",":
            raise ValueError(
                f"{table.path}, line {table.lines[0]}: '{first[0]},{second[0]}' is one number "
                "with a decimal comma, or a position and its weight; write decimal points, or "
                "add the header 'position,weight'"
            )
        if (
            counts_up(first)
            or all(map(is_name, first))
            or (names and _POSITION.fullmatch(names[0]))
        ):
            return 1
    raise ValueError(f"{table.path} has {table.width} columns: {_choices(table)}")


def _choices(table: Table) -> str:
    names = ", ".join(repr(name[:40]) for name in _names(table)[:12] if name)
    by_name = f"by name ({names}) or " if names else ""
    return f"choose the column of weights {by_name}by number (1 to {table.width})"


def _check_positions(table: Table, chosen: int) -> None:
    """Refuse gaps, another order and a row of totals, each of which would misplace weights."""
    if chosen and _SUMMARY.fullmatch(last := table.column(0).cells[-1]):
        raise ValueError(f"{table.place(last)}: {last!r} is not a position; remove that row")
    for index, name in enumerate(_names(table)):
        cells = table.column(index).cells
        if index == chosen or not name or not _POSITION.fullmatch(name):
            continue
        if all(map(is_name, cells)):
            continue
        previous = None
        for line, cell in zip(table.lines, cells, strict=True):
            if not _COUNTER.fullmatch(cell):
                raise ValueError(f"{table.path}, line {line}: {cell!r:.40} is not a position")
            position = int(cell.partition(".")[0])
            # Positions about a site often run ..., -1, +1, ... with no 0.
            if previous not in (None, position - 1) and (previous, position) != (-1, 1):
                raise ValueError(
                    f"{table.path}, line {line}: position {position} follows {previous}; "
                    "list every position once, in order"
                )
            previous = position
