"""Tables of numbers: tells titles, headers and labels from data, and never drops a number."""

from __future__ import annotations

import re
from contextlib import suppress
from dataclasses import dataclass, replace
from decimal import Decimal
from fractions import Fraction
from itertools import chain, pairwise, starmap

from psdverify.files import PathLike
from psdverify.io.tables import TOP_ROWS, Row, content_lines, split_header, split_rows, usual_width
from psdverify.numbers import are_plain_decimals, exact

# What a number turns into when it is missing, mistyped or wrapped in signs: never a name.
_NUMBER_LIKE = re.compile(
    r"[\W_]*(\d.*|[loi]?[.,]\d.*|[loi]\d+|([a-z]|[a-z]+\.? )\d+[.,]\d+|[lo]|n[./]?[adv]\.?"
    r"|nan|inf(inity)?|null|none|missing|error|true|false|tbd)?[\W_]*|#[A-Z/0]+[!?]",
    re.IGNORECASE,
)
_TITLE = re.compile(r"\d+\S* +[^\W\d]{3,} +\S.*")  # Such as "60 position weights".
_REMARK = re.compile(r"(?<=\d)[ \t]+#[^,;\t\"]*$")
_DECIMAL_COMMA = re.compile(r"[-+−]?\d*,\d+([eE][-+]?\d+)?")
_THOUSANDS = re.compile(r"[-+−]?[1-9]\d{0,2},\d{3}")


@dataclass(frozen=True)
class Table:
    """The cells under the headings, row after row, with each row's line number.

    ``header`` is the last heading. It may be a title, and so of another length than a row.
    """

    path: PathLike
    separator: str | None
    header: list[str]
    lines: list[int]
    cells: list[str]

    @property
    def width(self) -> int:
        """The number of columns."""
        return len(self.cells) // len(self.lines)

    def column(self, index: int) -> Table:
        """One column, counted from 0."""
        return replace(self, header=[], cells=self.cells[index :: self.width])

    def without_first_column(self) -> Table:
        """This table less its row labels."""
        cells = self.cells.copy()
        del cells[:: self.width]
        return replace(self, cells=cells)

    def place(self, cell: str) -> str:
        """The file and line where this text first stands."""
        row, column = divmod(self.cells.index(cell), self.width)
        within = f", value {column + 1}" if self.width > 1 else ""
        return f"{self.path}, line {self.lines[row]}{within}"

    def with_decimal_points(self) -> Table:
        """Decimal commas turned into points, unless they could separate thousands."""
        text = "".join(self.cells)
        if "," not in text:
            return self
        commas = [cell for cell in self.cells if "," in cell]
        unclear = next((cell for cell in commas if not _DECIMAL_COMMA.fullmatch(cell)), None)
        if unclear or "." in text or all(map(_THOUSANDS.fullmatch, commas)):
            cell = unclear or commas[0]
            raise ValueError(
                f"{self.place(cell)}: the comma in {cell!r:.40} is ambiguous; write numbers with "
                "a decimal point and no thousands separator"
            )
        return replace(self, cells=[cell.replace(",", ".") for cell in self.cells])

    def fractions(self) -> dict[str, Fraction]:
        """The exact value of each distinct cell."""
        distinct = dict.fromkeys(self.cells)
        if are_plain_decimals(distinct):
            with suppress(ArithmeticError, ValueError):  # The loop below names the cell.
                ratios = map(Decimal.as_integer_ratio, map(Decimal, distinct))
                return dict(zip(distinct, starmap(Fraction, ratios), strict=True))
        values = {}
        for cell in distinct:
            try:
                values[cell] = exact(cell, "each cell")
            except ValueError as error:
                hint = "; a line that is not data can start with #" if cell else ""
                raise ValueError(f"{self.place(cell)}: {error}{hint}") from None
        return values


def is_name(cell: str) -> bool:
    """Whether this is text, and not a number that is whole, damaged or missing."""
    is_text = not _NUMBER_LIKE.fullmatch(cell) or bool(_TITLE.fullmatch(cell))
    return is_text and any(map(str.isalpha, cell))


def counts_up(cells: list[str]) -> bool:
    """Whether these are 0, 1, 2, ... or 1, 2, 3, ...."""
    return any(all(cell == str(i) for i, cell in enumerate(cells, start)) for start in (0, 1))


def number_lines(path: PathLike) -> tuple[list[int], list[str], str | None]:
    """``content_lines``, less any remark that follows a number."""
    numbers, lines, separator = content_lines(path)
    return numbers, [_REMARK.sub("", line) if "#" in line else line for line in lines], separator


def trimmed(rows: list[Row]) -> list[Row]:
    """Spreadsheets pad every row to the widest one, and may start a table in a later column."""
    margin = min((next(i for i, cell in enumerate(cells) if cell) for _, cells in rows), default=0)
    for _, cells in rows:
        del cells[:margin]
        while not cells[-1]:
            cells.pop()
    return rows


def read_table(path: PathLike) -> Table:
    """The table in a file, whose rows are equally long."""
    numbers, lines, separator = number_lines(path)
    if separator == "," and _is_comma_column(lines):
        separator = None
    if separator is None and '""' in lines:  # How pandas writes a missing value.
        line = numbers[lines.index('""')]
        raise ValueError(f"{path}, line {line}: a value is missing")
    # Past its top, each line of a plain column is a cell, and building rows would only take time.
    top = TOP_ROWS if separator is None and '"' not in "".join(lines) else len(lines)
    rows = trimmed(split_rows(path, numbers[:top], lines[:top], separator))
    header, body = _under_header(path, rows) if rows else ([], [])
    cells = [*chain.from_iterable(row.cells for row in body), *map(str.strip, lines[top:])]
    if not cells:
        raise ValueError(f"{path} holds no numbers")
    return Table(path, separator, header, [row.line for row in body] + numbers[top:], cells)


def _is_comma_column(lines: list[str]) -> bool:
    """Whether lines such as ``0,5`` make sense only as one number each."""
    start = next((index for index, line in enumerate(lines) if not is_name(line.strip())), 0)
    body = [line.strip() for line in lines[start:]]
    if not all(_DECIMAL_COMMA.fullmatch(line) or line.lstrip("-+").isdecimal() for line in body):
        return False
    if start and "," in lines[start - 1]:
        return False
    wholes = [line.partition(",")[0] for line in body]
    return len(set(wholes)) < len(wholes) or any(re.search(r",0\d", line) for line in body)


def _under_header(path: PathLike, rows: list[Row]) -> tuple[list[str], list[Row]]:
    """The header's cells, and the rows of numbers, which are checked to be equally long."""
    width = usual_width(rows)
    above = {row.line: before.cells for before, row in pairwise(rows[:TOP_ROWS])}

    def is_data(row: Row) -> bool:
        """A title may hold a number, as "Run 3" does, but then it is not as wide as the table."""
        names = [is_name(cell) for cell in row.cells if cell]
        is_full = len(row.cells) == width or len(above.get(row.line, ())) == width > 1
        return not all(names) and (is_full or not names[0])

    def is_header(row: Row) -> bool:
        """A lone column's name, or the 0 that pandas writes for a series without one."""
        return len(row.cells) == width and ",".join(row.cells).lower() in ("w", "weight", ",0")

    top, body = split_header(rows, is_data, is_header)
    header = top.cells if top else []
    if any(len(cells) == len(header) > width for _, cells in body):
        width = len(header)
    for line, cells in body:
        if len(cells) < width == len(header):  # A column that is not read may have gaps.
            cells.extend([""] * (width - len(cells)))
        if len(cells) != width:
            raise ValueError(
                f"{path}, line {line}: the row that starts with {cells[0]!r:.40} has {len(cells)} "
                f"values, and others have {width}; fill it in, or start it with # if it is not "
                "data, and write numbers with a decimal point"
            )
    return header, body
