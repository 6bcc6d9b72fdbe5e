"""The cells of a square matrix in a table. Its shape and its symmetry tell labels from entries."""

from __future__ import annotations

import math
import re
from itertools import chain, pairwise

from psdverify.files import PathLike
from psdverify.io.number_tables import Table, counts_up, is_name, number_lines, trimmed
from psdverify.io.tables import TOP_ROWS, Row, split_header, split_rows
from psdverify.io.weight_columns import is_headed_as_weights
from psdverify.linalg.matrix.reading import require_same_order

_NUMBER = re.compile(r"[-+−]?(\d+[.,]?\d*|[.,]\d+)([eE][-+]?\d+|\s*/\s*\d+)?")
_NO_NAME = re.compile(r"|(?![-+−.,\d]*$).*\d.*")  # A missing entry, or one with a remark.
_LEFT_OUT = ("", "na", "nan")


def read_square_table(path: PathLike) -> tuple[Table, list[str] | None]:
    """The entries, with a missing triangle filled in, and the labels if there are any."""
    numbers, lines, separator = number_lines(path)
    header, body = _under_header(trimmed(split_rows(path, numbers, lines, separator or " ")))
    if not body:
        raise ValueError(f"{path} holds no numbers")
    line, first = body[0]
    if is_headed_as_weights(Table(path, None, header, [line], first)) and first[0] not in header:
        raise ValueError(f"{path} is headed as positions and their weights, not as a matrix")
    if header[1:] and _NO_NAME.fullmatch(header[0]) and _may_be_entries(header[1:]):
        corner = repr(header[0][:40]) if header[0] else "an empty cell"
        raise ValueError(
            f"{path}: its first row starts with {corner}, and the numbers after it could be "
            "labels or entries; fill in that entry, or write a name such as id there"
        )
    size, grid = len(body), [cells for _, cells in body]
    has_corner = len(header) == size + 1 and not _NUMBER.fullmatch(header[0])
    labels = header[-size:] if has_corner or len(header) == size else None
    if max(map(len, grid)) == size + 1:
        side, rest = [cells[0] for cells in grid], [cells[1:] for cells in grid]
        require_same_order(side, labels or [], str(path))
        _require_diagonal(path, side, labels or header[1:])
        if side == labels or all(map(_is_text, side)) or (labels and _looks_symmetric(rest)):
            labels, grid = side, rest
    table = Table(path, None, [], [row.line for row in body], [*chain(*_mirrored(grid))])
    is_square = len(table.cells) == size**2 and max(map(len, grid)) == size
    if not is_square or all(is_name(cells[0]) for cells in grid):
        raise _not_square(path, body)
    return table, labels


def _require_diagonal(path: PathLike, side: list[str], top: list[str]) -> None:
    """A row must meet the column of its own name on the diagonal."""
    columns = [name.casefold() for name in top]
    known = set(filter(_is_text, columns))
    for name, column in zip(side, columns, strict=False):
        if name.casefold() in known and name.casefold() != column:
            raise ValueError(
                f"{path}: the row and the column {name!r:.40} do not meet on the diagonal; put "
                "rows and columns in the same order, and give a triangle with its diagonal"
            )


def _under_header(rows: list[Row]) -> tuple[list[str], list[Row]]:
    above = {row.line: before.cells for before, row in pairwise(rows[:TOP_ROWS])}

    def is_data(row: Row) -> bool:
        first, *rest = row.cells
        last = rows[-1].cells
        if not rest:  # A label alone belongs to a triangle that lacks its diagonal.
            return not is_name(first) or first in above.get(row.line, ())
        if is_name(first) and not _is_text(last[0]) and len(row.cells) != len(last):
            return False  # A title, such as "Run 3".
        if len(set(row.cells[-2:])) == 1 and not is_name(rest[-1]):
            return True  # Values that are missing, such as NA.
        entries = row.cells if _NUMBER.fullmatch(first) else rest
        return any(map(_NUMBER.fullmatch, entries)) and not all(map(is_name, rest[:2]))

    header, body = split_header(rows, is_data)
    if len(body) > 2 and _holds_labels(body[0].cells, [cells for _, cells in body[1:]]):
        header, body = body[0], body[1:]
    return header.cells if header else [], body


def _holds_labels(top: list[str], below: list[list[str]]) -> bool:
    """Whether a first row with numbers in it is a header."""
    size, width = len(below), max(map(len, below))
    has_corner = len(top) == size + 1 and (not top[0] or is_name(top[0]))
    names = top[1:] if has_corner else top
    if len(set(names)) != size or len(names) != size:
        return False
    if width == size + 1:
        return sorted(names) == sorted(cells[0] for cells in below) or (
            has_corner and counts_up(names)
        )
    return width == size == len(top) and (counts_up(names) or _looks_symmetric(below))


def _may_be_entries(cells: list[str]) -> bool:
    """Numbers are surely labels only if they ascend, or are long and whole as identifiers are."""
    if not all(map(_NUMBER.fullmatch, cells)) or all(c.isdecimal() and len(c) > 2 for c in cells):
        return False
    try:
        return any(
            before >= after for before, after in pairwise(float(c.replace(",", ".")) for c in cells)
        )
    except ValueError:
        return True


def _is_text(cell: str) -> bool:
    return bool(cell) and not _NUMBER.fullmatch(cell)


def _looks_symmetric(grid: list[list[str]]) -> bool:
    """Whether the first row is the first column, up to rounding."""
    try:
        grid = _mirrored(grid)
        pairs = zip(grid[0], (cells[0] for cells in grid), strict=True)
        agree = (a == b or math.isclose(float(a), float(b), rel_tol=1e-4) for a, b in pairs)
        return len(grid) > 1 and all(agree)
    except (ValueError, IndexError):
        return False


def _mirrored(grid: list[list[str]]) -> list[list[str]]:
    """The whole matrix, if exactly one side of the diagonal is left out; else the grid as it is."""
    size = len(grid)
    whole = grid
    if all(len(cells) == size - i for i, cells in enumerate(grid)):
        whole = [[""] * i + cells for i, cells in enumerate(grid)]
    if any(not i < len(cells) <= size for i, cells in enumerate(whole)):
        return grid
    if all(cell.lower() in _LEFT_OUT for i, cells in enumerate(whole) for cell in cells[i + 1 :]):
        return [cells[:i] + [below[i] for below in whole[i:]] for i, cells in enumerate(whole)]
    is_upper = all(cell.lower() in _LEFT_OUT for i, cells in enumerate(whole) for cell in cells[:i])
    if is_upper and min(map(len, whole)) == size:
        return [[above[i] for above in whole[:i]] + cells[i:] for i, cells in enumerate(whole)]
    return grid


def _not_square(path: PathLike, body: list[Row]) -> ValueError:
    labelled = all(_is_text(cells[0]) for _, cells in body)
    width = max(len(cells) for _, cells in body)
    for line, cells in body:
        if len(cells) != width:
            return ValueError(
                f"{path}, line {line}: the row that starts with {cells[0]!r:.40} has {len(cells)} "
                f"values, and others have {width}; give every entry, or one triangle with its "
                "diagonal, and start a line that is not data with #"
            )
    return ValueError(
        f"{path} is not square: it has {len(body)} rows of {width - labelled} numbers"
    )
