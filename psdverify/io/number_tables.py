"""Tables of numbers: tells titles, headers and labels from data, and never drops a number."""

from __future__ import annotations

import re
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass, replace
from decimal import Decimal
from fractions import Fraction
from itertools import chain, starmap

from psdverify.io.tables import Row, content_lines, split_rows
from psdverify.numbers import exact
from psdverify.proof.files import PathLike

_MAX_HEADINGS = 100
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

    def without_first_row(self) -> Table:
        """This table with its first row as the header."""
        header, cells = self.cells[: self.width], self.cells[self.width :]
        return replace(self, header=header, lines=self.lines[1:], cells=cells)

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
        if max(map(len, distinct)) < 100 and _are_plain("\n".join(distinct)):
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


def _are_plain(text: str) -> bool:
    """Whether these can only be decimals with short exponents, which parse faster in bulk."""
    others = text.encode().translate(None, b"0123456789.eE+-\n")
    return not others and not re.search(r"e[-+]?\d{4}", text.lower())


def is_name(cell: str) -> bool:
    """Whether this is text, and not a number that is whole, damaged or missing."""
    is_text = not _NUMBER_LIKE.fullmatch(cell) or bool(_TITLE.fullmatch(cell))
    return is_text and any(map(str.isalpha, cell))


def counts_up(cells: list[str]) -> bool:
    """Whether these are 0, 1, 2, ... or 1, 2, 3, ...."""
    return any(all(cell == str(i) for i, cell in enumerate(cells, start)) for start in (0, 1))


def read_table(path: PathLike, comma_column: bool = False) -> Table:
    """The table in a file. With ``comma_column``, look for one column with decimal commas."""
    numbers, lines, separator = content_lines(path)
    if "#" in "".join(lines):
        lines = [_REMARK.sub("", line) for line in lines]
    if comma_column and separator == "," and _is_comma_column(lines):
        separator = None
    if separator is None and '"' not in "".join(lines):  # A long column: skip building its rows.
        cells = [*map(str.strip, lines)]
        start = next((index for index, cell in enumerate(cells) if not is_name(cell)), len(cells))
        header = cells[:start][-1:]
        if start > 1 and cells[start - 2].lower() in ("w", "weight", "weights"):
            start -= 1  # What follows a column's name is data, however it is spelled.
        table = Table(path, None, header, numbers[start:], cells[start:])
    else:
        if separator is None and '""' in lines:  # How pandas writes a missing value.
            line = numbers[lines.index('""')]
            raise ValueError(f"{path}, line {line}: a value is missing")
        table = _from_rows(path, separator, split_rows(path, numbers, lines, separator))
    if not table.cells:
        raise ValueError(f"{path} holds no numbers")
    # R quotes its header and its row labels, and gives the labels no name.
    if 0 < len(table.header) == table.width - 1:
        first = numbers.index(table.lines[0])
        if lines[first - 1][0] == lines[first][0] == '"':
            return replace(table, header=["", *table.header])
    return table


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


def _from_rows(path: PathLike, separator: str | None, rows: list[Row]) -> Table:
    if not rows:
        return Table(path, separator, [], [], [])
    # Spreadsheets pad every row to the widest one, and may start a table in a later column.
    margin = min(next(index for index, cell in enumerate(cells) if cell) for _, cells in rows)
    for _, cells in rows:
        del cells[:margin]
        while not cells[-1]:
            cells.pop()
    width = Counter(len(cells) for _, cells in reversed(rows)).most_common(1)[0][0]
    start = _count_headings(rows, width)
    body = rows[start:]
    header = rows[start - 1].cells if start else []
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
    flat = list(chain.from_iterable(row.cells for row in body))
    return Table(path, separator, header, [row.line for row in body], flat)


def _count_headings(rows: list[Row], width: int) -> int:
    for index, (_, cells) in enumerate(rows[:_MAX_HEADINGS]):
        filled = [cell for cell in cells if cell]
        if all(map(is_name, filled)):
            continue
        after_header = index > 0 and len(rows[index - 1].cells) == width > 1
        if len(cells) == width or after_header or not is_name(filled[0]):
            return index
    return min(len(rows), _MAX_HEADINGS)
