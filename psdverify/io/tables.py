"""Delimited text as people save it, split into titles, a header and rows of cells."""

from __future__ import annotations

import csv
import re
from collections import Counter
from collections.abc import Callable, Iterator
from typing import NamedTuple

from psdverify.files import PathLike
from psdverify.io.text import read_text

TOP_ROWS = 100  # Titles and the header lie among these.
_SAMPLED_LINES = 200
_QUOTED = re.compile(r'"[^"]*"')
# Spreadsheets write #N/A and #DIV/0! for a value that failed: dropping it would shift the rest.
_COMMENT = re.compile(r"\s*#(?!N/?[AVD]\b|[A-Z/0]+[!?])")
_DECLARATION = re.compile(r'"?sep=(.)"?\s*', re.IGNORECASE)
_SPACED_DECIMAL_COMMAS = re.compile(r"[-+\d]+(,[-+\deE]+)?( +[-+\d]+(,[-+\deE]+)?)+")


class Row(NamedTuple):
    """The cells of one row, without quotes or padding, and its line number, counted from 1."""

    line: int
    cells: list[str]


def read_rows(path: PathLike) -> list[Row]:
    """The rows of a file whose cells are separated by tabs, semicolons, commas, bars or spaces.

    Blank rows and lines that start with ``#`` are left out. Titles and headers are rows like any
    other, so rows may differ in length.
    """
    return split_rows(path, *content_lines(path))


def split_header(
    rows: list[Row],
    is_data: Callable[[Row], object],
    is_header: Callable[[Row], object] = lambda row: False,
) -> tuple[Row | None, list[Row]]:
    """The header, if there is one, and the rows under it. Whatever stands above it is a title.

    The header is the first row that is known for one, or else the row above the first of data.
    """
    header = None
    for number, row in enumerate(rows[:TOP_ROWS]):
        if is_header(row):
            return row, rows[number + 1 :]
        if is_data(row):
            return header, rows[number:]
        header = row
    return header, rows[TOP_ROWS:]


def usual_width(rows: list[Row]) -> int:
    """The commonest number of cells. In a tie the lower row wins, as titles stand at the top."""
    return Counter(len(cells) for _, cells in rows[::-1][:_SAMPLED_LINES]).most_common(1)[0][0]


def read_records(path: PathLike, verbatim: bool) -> list[Row]:
    """``read_rows`` for tables of text, where a row of full width may start with ``#``."""
    numbers, lines, separator = content_lines(path, keep_comments=True)
    rows = split_rows(path, numbers, lines, separator)
    marked = {
        n for n, line in zip(numbers, lines, strict=True) if "#" in line and _COMMENT.match(line)
    }
    if marked and rows:
        plain = [row for row in rows if row.line not in marked] or rows
        width = max(usual_width(plain), 1 if verbatim else 2)
        rows = [
            row
            for row in rows
            if row.line not in marked
            or (len(row.cells) >= width and (separator, row.cells[0]) != (" ", "#"))
        ]
    return rows


def content_lines(
    path: PathLike, keep_comments: bool = False
) -> tuple[list[int], list[str], str | None]:
    """The numbers and text of the lines that hold something, and the separator if there is one."""
    text = read_text(path)
    lines = text.split("\n")
    declared = _DECLARATION.fullmatch(lines[0])
    numbers = [n for n, line in enumerate(lines, 1) if line.strip()][1 if declared else 0 :]
    plain = [n for n in numbers if not _COMMENT.match(lines[n - 1])] if "#" in text else numbers
    numbers = numbers if keep_comments else plain
    separator = (
        declared[1] if declared else _find_separator([lines[n - 1] for n in plain or numbers])
    )
    return numbers, [lines[n - 1] for n in numbers], separator


def split_rows(
    path: PathLike, numbers: list[int], lines: list[str], separator: str | None
) -> list[Row]:
    """The rows in ``content_lines``."""
    if separator == " ":
        lines = [line.replace("\t", " ").strip() for line in lines]
    rows, start = [], 0
    while start < len(lines):
        line, end = lines[start], start + 1
        if '"' in line:
            cells, end = _split_quoted(path, numbers, lines, start, separator)
        elif separator is None:
            cells = [line]
        else:
            cells = line.split() if separator == " " else line.split(separator)
        if any(cells := [*map(str.strip, cells)]):
            rows.append(Row(numbers[start], cells))
        start = end
    # R's write.table quotes its headings and row names, and gives the row names no heading.
    if len(rows) > 1 and lines[0][:1] == lines[1][:1] == '"':
        top = rows[0].cells
        if all(len(cells) == len(top) + 1 and cells[-1] for _, cells in rows[1:]):
            top.insert(0, "")
    return rows


def _split_quoted(
    path: PathLike, numbers: list[int], lines: list[str], start: int, separator: str | None
) -> tuple[list[str], int]:
    """The row that begins at ``start``, and the index of the line after it."""

    def rest() -> Iterator[str]:
        yield from (lines[index] + "\n" for index in range(start, len(lines)))
        raise csv.Error("a quote is never closed")

    # The module's limit on a cell is global, and shorter than a small genome.
    csv.field_size_limit(max(csv.field_size_limit(), len(lines[start])))
    reader = csv.reader(rest(), delimiter=separator or "\0", skipinitialspace=True)
    try:
        cells = next(reader)
        if separator == "\t" and any("\t" in cell and "\n" in cell for cell in cells):
            raise csv.Error("a quote takes in the next row")  # Most TSV writers escape nothing.
        return cells, start + reader.line_num
    except csv.Error as error:
        raise ValueError(f"{path}, line {numbers[start]}: {error}; check its quotes") from None


def _find_separator(lines: list[str]) -> str | None:
    """The first mark that most lines hold, or else the last line, which is never a title."""
    spread = [*lines[: -1 : len(lines) // _SAMPLED_LINES + 1], *lines[-1:]]
    sample = [_QUOTED.sub("_", line[:10_000]).strip(" ") for line in spread]
    if not sample:
        return None
    marks = "\t;|" if _SPACED_DECIMAL_COMMAS.fullmatch(sample[-1]) else "\t;,|"
    for mark in marks:
        if 2 * sum(mark in line for line in sample) > len(sample):
            return mark
    return next((mark for mark in marks + " " if mark in sample[-1]), None)
