"""Position weights from a table: a column, one row, or a table of positions and weights."""

from __future__ import annotations

import re
from fractions import Fraction
from typing import Any

import numpy as np

from psdverify.files import PathLike
from psdverify.io.number_tables import Table, counts_up, is_name, read_table
from psdverify.theory.weight_lists import Decimals, ExactList

_POSITION = re.compile(r"((pos(ition)?s?|index|i|site)( *[(\[].*|[ _]\w\w)?)?", re.IGNORECASE)
_WEIGHT = re.compile(r"(position[ _-]?)?weights?|w(_?i)?", re.IGNORECASE)
_SUMMARY = re.compile(
    r"((grand |sub-?)?tota+l[es]?|s[uo]mm?[ae]?|gesamt\w*|mean|average|all|Σ|итого|[合总總][計计])"
    r"(\W.*)?",
    re.IGNORECASE,
)
_MANY = 5
_COUNTER = re.compile(r"[-+]?\d{1,18}(\.0*)?")
_SPLIT_NUMBER = re.compile(r"[-+−]?(\d+,\d+|\d{1,3}[, ]\d{3}([.,]\d*)?)([eE][-+]?\d+)?")


def read_positions(path: PathLike, column: str | int | None) -> Any:
    """The weights in the file's order, exactly. ``column`` is a name, or a number from 1."""
    table = read_table(path)
    if column is None:
        _refuse_split_numbers(table)
    _refuse_short_header(table)
    may_end_in_total = False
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
        counters = _position_columns(table, index, guessed=column is None)
        for counter in counters:
            _check_order(table, counter)
        may_end_in_total = table.width > 1 and not counters
        weights = table.column(index)
    weights = weights.with_decimal_points()
    if not may_end_in_total and (decimals := Decimals.of(weights.cells)):
        return decimals
    values = weights.fractions()
    if may_end_in_total:
        _refuse_total(table, [values[cell] for cell in weights.cells])
    code_of = {cell: code for code, cell in enumerate(values)}
    codes = np.fromiter(map(code_of.__getitem__, weights.cells), np.intp, len(weights.cells))
    return ExactList.of(list(values.values()), codes)


def is_headed_as_weights(table: Table) -> bool:
    """Whether the header names a column of positions and one of weights."""
    names = [name for name in _names(table) if name]
    return any(map(_POSITION.fullmatch, names)) and any(map(_WEIGHT.fullmatch, names))


def _refuse_split_numbers(table: Table) -> None:
    """Two columns without names may be one, cut at its decimal commas or its thousands."""
    mark, header = table.separator, table.header
    named = len(header) == 2 and (mark == "," or _POSITION.fullmatch(header[0]))
    if table.width != 2 or named or mark is None or mark not in ", ":
        return
    rows = zip(table.cells[::2], table.cells[1::2], strict=True)
    if all(_SPLIT_NUMBER.fullmatch(mark.join(row)) for row in rows):
        raise ValueError(
            f"{table.path}, line {table.lines[0]}: {mark.join(table.cells[:2])!r:.40} "
            "is one number with a decimal comma or a thousands separator, or two numbers; write "
            f"decimal points and no such separator, or add the header 'position{mark}weight'"
        )


def _refuse_short_header(table: Table) -> None:
    """It could be a title, but also a header over split numbers, or a row that lacks its weight."""
    header, many = table.header, len(table.lines) > 1
    has_columns = len(header) > 1 and (many or table.separator != " ")
    if 0 < len(header) < table.width and (has_columns or (many and is_name(table.cells[0]))):
        raise ValueError(
            f"{table.path}, line {table.lines[0]}: the row has {table.width} values, and the one "
            f"above it, which starts with {header[0]!r:.40}, has {len(header)}; fill that in, or "
            "start it with # if it is a title, and write numbers with a decimal point"
        )


def _names(table: Table) -> list[str]:
    """The columns' names, if the header has them and they do not just number one row's cells."""
    header = table.header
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
        first = table.column(0).cells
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
    return f"choose the column of weights {by_name}by number (1 to {table.width}), or save it alone"


def _position_columns(table: Table, chosen: int, guessed: bool) -> list[int]:
    """Those named so; failing that, and unless the user chose, every column of whole numbers."""
    others = {i: table.column(i).cells for i in range(table.width) if i != chosen}
    named = [
        i
        for i, name in enumerate(_names(table))
        if i in others and name and _POSITION.fullmatch(name) and not all(map(is_name, others[i]))
    ]
    if named or not guessed:
        return named
    return [i for i, cells in others.items() if all(map(_COUNTER.fullmatch, cells[:-1] or cells))]


def _check_order(table: Table, index: int) -> None:
    """Refuse gaps and another order, which would misplace weights."""
    previous = None
    for line, cell in zip(table.lines, table.column(index).cells, strict=True):
        if not _COUNTER.fullmatch(cell):
            raise ValueError(
                f"{table.path}, line {line}: {cell!r:.40} is not a position; mend or remove it"
            )
        position = int(cell.partition(".")[0])
        # Positions about a site often run ..., -1, +1, ... with no 0.
        if previous not in (None, position - 1) and (previous, position) != (-1, 1):
            raise ValueError(
                f"{table.path}, line {line}: position {position} follows {previous}; list every "
                f"position once, in order, or remove column {index + 1} if it holds no positions"
            )
        previous = position


def _refuse_total(table: Table, weights: list[Fraction]) -> None:
    """A labelled last row is a total if its label says so, or if it is the sum of many others."""
    labels = [cell for cell in table.cells[-table.width :] if not cell or is_name(cell)]
    *rest, last = weights
    is_sum = len(rest) > 1 and 100 * abs(sum(rest) - last) < abs(last)
    # Among a few small numbers one is often the sum of the rest. Among many that is no accident.
    is_telling = len(rest) >= _MANY or not any(labels)
    if (labels and is_sum and is_telling) or any(map(_SUMMARY.fullmatch, labels)):
        raise ValueError(
            f"{table.path}, line {table.lines[-1]}: the row {max(labels)!r:.40} looks like a "
            "total; remove it, or number the rows in a column named 'position'"
        )
