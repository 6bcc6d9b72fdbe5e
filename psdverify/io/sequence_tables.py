"""Finds the sequences in a table: which column holds them, and in which row they start."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable
from typing import NamedTuple

from psdverify.io.tables import Row, read_records
from psdverify.numbers import whole_number
from psdverify.proof.files import PathLike

_TOP_ROWS = 20  # Titles and the header lie among these.
_SAMPLED_ROWS = 200
_SEQUENCE_HEADING = re.compile(
    r"(# ?)?((\w+[ _.-])?(seq|seqs|sequences?)|dna|rna|(protein|peptide|string|text)s?)",
    re.IGNORECASE,
)
_NAME_HEADING = re.compile(r"(# ?)?((\w+[ _.-])?(id|name)|header|accession)", re.IGNORECASE)
_LABEL_HEADING = re.compile(r"(# ?)?(labels?|class|target|y)", re.IGNORECASE)
_SURE_SEQUENCE = re.compile(r"[ACGTUN]{6}|[A-Z]{20}", re.IGNORECASE)
_POSSIBLE_SEQUENCE = re.compile(rf"[A-Z]{{6}}|(?i:{_SURE_SEQUENCE.pattern})")
MISSING = frozenset({"NA", "na", "nan", "NaN", "NAN", "NULL", "null", "Null", "None", "NONE"})
_LETTERS = re.compile(r"[A-Za-z*.-]+")
_WORD_OF_BASES = re.compile(r"\b[ACGTUN]{6,}\b", re.IGNORECASE)
_LONG_WORD = re.compile(r"[A-Za-z]{20}")
_BASES = re.compile(r"[ACGTUN-]", re.IGNORECASE)
_AMBIGUOUS_BASES = re.compile(r"[ACGTUNRYSWKMBDHV.-]+", re.IGNORECASE)
_NUMBER = re.compile(r"[-+]?[\d.,]+([eE][-+]?\d+)?")
_NAME_IT = "name the column with column= (--column)"


class Column(NamedTuple):
    """The sequences, their names if any, and each column that may hold labels, by its heading."""

    sequences: list[str]
    names: list[str] | None
    labels: list[tuple[str, list[str]]]


def read_column(path: PathLike, column: str | int | None, verbatim: bool) -> Column:
    """The column with this heading or number, or else the only one that can hold sequences."""
    if not (rows := read_records(path, verbatim)):
        return Column([], None, [])
    header, index = _locate(path, rows, column)
    if header is None and not verbatim:
        header, rows = _skip_captions(path, rows, index)
    headings = [] if header is None else header.cells
    if header is not None:
        # Joined files repeat their header.
        rows = [row for row in rows if row.line > header.line and row.cells != headings]
    width = len(headings) or max(index + 1, len(rows[len(rows) // 2].cells))
    for line, cells in rows:
        if not verbatim and cells[0].startswith("# "):
            raise ValueError(
                f"{path}, line {line} may be a comment or a row: remove the line, or its '# '"
            )
        if len(cells) > width and any(cells[width:]):
            raise ValueError(
                f"{path}, line {line} has {len(cells)} cells, not {width}: give every column a "
                "heading (in R, row.names=FALSE), quote any cell that holds the separator, or "
                "read whole lines with verbatim=True (--verbatim)"
            )
    sequences = _cells(rows, index)
    if not all(sequences):
        line = rows[sequences.index("")].line
        raise ValueError(f"{path}, line {line} has no sequence in column {index + 1}: remove it")
    if not verbatim and not MISSING.isdisjoint(sequences):
        row = next(row for row in rows if row.cells[index] in MISSING)
        raise ValueError(
            f"{path}, line {row.line} has {row.cells[index]!r}, which marks a missing value: "
            "remove the row, or if it is a sequence use verbatim=True (--verbatim)"
        )
    labels = [i for i in _matching(headings, _LABEL_HEADING.fullmatch) if i != index]
    first = 0 if 0 not in (index, *labels) else None
    labels = _matching(headings, lambda cell: "label" in cell.lower(), labels) or labels
    names = next(iter(_matching(headings, _NAME_HEADING.fullmatch)), first)
    return Column(
        sequences,
        None if names is None else _cells(rows, names),
        [(headings[i], _cells(rows, i)) for i in labels],
    )


def _locate(path: PathLike, rows: list[Row], column: str | int | None) -> tuple[Row | None, int]:
    """The header, if a heading gives it away, and the index of the column."""
    if isinstance(column, str):
        wanted = column.strip().casefold().lstrip("# ")
        for row in rows[:_TOP_ROWS]:
            if found := _matching(row.cells, lambda cell: cell.casefold().lstrip("# ") == wanted):
                return row, _only(path, row, found)
        top = max(rows[:_TOP_ROWS], key=lambda row: sum(map(bool, row.cells)))
        raise ValueError(f"{path} has no column {column!r}; line {top.line} is {top.cells!r:.200}")
    chosen = None if column is None else whole_number(column, "column") - 1
    width = len(rows[len(rows) // 2].cells)
    if chosen is not None and chosen >= width:
        raise ValueError(f"{path} has no column {column}: it has {width}, counted from 1")
    for number, row in enumerate(rows[:_TOP_ROWS]):
        found = _matching(row.cells, _SEQUENCE_HEADING.fullmatch)
        if not found or len(row.cells) != width or (width > 1 and not any(row.cells[1:])):
            continue
        # "protein" may head the names, and "DNA" may be a value in a column of types.
        below = rows[number + 1 :]
        found = _matching(row.cells, lambda cell: "seq" in cell.lower(), found) or found
        index = _only(path, row, found) if chosen is None else chosen
        if width == 1:
            if any(map(_SEQUENCE_HEADING.fullmatch, _cells(below[:1], 0))):
                continue  # A title, such as "My sequences".
            # Joined files repeat their heading.
            below = [other for other in below if other.cells != row.cells] or below
        cells = _sample(below, index)
        if row.cells[index] in cells[:1] or any(
            _could_be_sequence(cell, cells) for cell in _cells(rows[:number], index)
        ):
            break
        is_vague = chosen is None and "seq" not in row.cells[index].lower()
        if is_vague and index not in (likely := _candidates(below)):
            rivals = [i for i in likely if not _LABEL_HEADING.fullmatch(row.cells[i])]
            index = _beyond_doubt(path, below, rivals) if rivals else index
        return row, index
    if width == 1:
        return None, 0
    index = _beyond_doubt(path, rows, _candidates(rows)) if chosen is None else chosen
    top = rows[0]
    named = _matching(top.cells, lambda cell: cell.lower().lstrip("# ") in {"id", "label", "class"})
    is_header = (
        named and len(top.cells) == width and top.cells[named[0]] not in _cells(rows[1:], named[0])
    )
    return top if is_header else None, index


def _candidates(rows: list[Row]) -> list[int]:
    """The columns that might hold sequences, even with stray characters."""
    width = len(rows[len(rows) // 2].cells) if rows else 0
    return [i for i in range(width) if _mostly(_sample(rows, i), _POSSIBLE_SEQUENCE.search)]


def _beyond_doubt(path: PathLike, rows: list[Row], found: list[int]) -> int:
    """The only candidate, if it holds nucleotides or strings too long to be words."""
    if len(found) != 1 or not _mostly(_sample(rows, found[0]), _SURE_SEQUENCE.search):
        raise ValueError(
            f"{path}: cannot tell which column holds the sequences: {_NAME_IT}, "
            "or read whole lines with verbatim=True (--verbatim)"
        )
    return found[0]


def _skip_captions(path: PathLike, rows: list[Row], index: int) -> tuple[Row | None, list[Row]]:
    """The header, if there is one, and the rows from the first sequence on."""
    sample, header = _sample(rows[1:] or rows, index), None
    width = len(rows[len(rows) // 2].cells)
    for number, row in enumerate(rows[:_TOP_ROWS]):
        (cell,) = _cells([row], index)
        is_full = sum(map(bool, row.cells)) >= max(2, width - 1) and len(row.cells) == width
        if _could_be_sequence(cell, sample) or (is_full and not cell):
            if _stands_out(row, rows[number + 1 : number + _SAMPLED_ROWS], index):
                raise ValueError(
                    f"{path}, line {row.line}: {cell!r:.40} may be a heading or a sequence: "
                    f"if it is a heading, {_NAME_IT}; if not, write that row like the others"
                )
            captions = [caption.cells for caption in rows[:number]]  # Joined files repeat them.
            return header, [row for row in rows[number:] if row.cells not in captions]
        header = row if is_full else None
    return None, rows


def _could_be_sequence(cell: str, sample: list[str]) -> bool:
    """Generous, so that a record with a typo is reported rather than dropped as a title."""
    if _LONG_WORD.search(cell) or _WORD_OF_BASES.search(cell) or cell in MISSING:
        return True
    if _are_bases(sample) and sum(map(len, sample)) >= 12:  # "cat" and "tag" prove nothing.
        return _are_bases([cell]) or bool(_AMBIGUOUS_BASES.fullmatch(cell))
    if not _mostly(sample, _LETTERS.fullmatch):
        return bool(cell)
    if sample[0].isupper() and _POSSIBLE_SEQUENCE.match(cell):
        return True
    both = cell + sample[0]
    return bool(cell) and (" " not in cell or both.isupper() or both.islower())


def _stands_out(row: Row, others: list[Row], index: int) -> bool:
    """Whether a row differs from all the others as a header would."""
    (cell,) = _cells([row], index)
    if len(others) < 2 or not cell or len(cell) >= 20 or len(_BASES.findall(cell)) == len(cell):
        return False
    if not cell.isupper() and all(map(str.isupper, _cells(others, index))):
        return True
    return any(
        own and not _NUMBER.fullmatch(own) and all(map(_NUMBER.fullmatch, _cells(others, i)))
        for i, own in enumerate(row.cells)
    )


def _are_bases(cells: list[str]) -> bool:
    text = "".join(cell[:200] for cell in cells)
    return len(_BASES.findall(text)) > 0.7 * len(text)


def _only(path: PathLike, header: Row, found: list[int]) -> int:
    if len(found) > 1:
        listed = " and ".join(f"{i + 1} ({header.cells[i]!r:.30})" for i in found)
        raise ValueError(f"{path}: columns {listed} may hold the sequences: {_NAME_IT}, by number")
    return found[0]


def _matching(
    cells: list[str], test: Callable[[str], object], among: Iterable[int] | None = None
) -> list[int]:
    return [i for i in (range(len(cells)) if among is None else among) if test(cells[i])]


def _mostly(cells: list[str], test: Callable[[str], object]) -> bool:
    return 2 * len(_matching(cells, test)) > len(cells)


def _sample(rows: list[Row], index: int) -> list[str]:
    """Cells of the later half of the rows, where no title is."""
    return _cells(rows[len(rows) // 2 :][:_SAMPLED_ROWS], index)


def _cells(rows: list[Row], index: int) -> list[str]:
    return [cells[index] if index < len(cells) else "" for _, cells in rows]
