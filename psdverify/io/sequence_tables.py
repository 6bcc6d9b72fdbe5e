"""Finds the sequences in a table: which column holds them, and in which row they start."""

from __future__ import annotations

import re
from collections.abc import Callable
from typing import NamedTuple

from psdverify.files import PathLike
from psdverify.io.tables import TOP_ROWS, Row, read_records, split_header, usual_width
from psdverify.numbers import whole_number

_SAMPLED_ROWS = 200
_SEQUENCE_HEADING = re.compile(
    r"(# ?)?((\w+[ _.-])?(seq|seqs|sequences?)|dna|rna|(protein|peptide|string|text)s?)",
    re.IGNORECASE,
)
_NAME_HEADING = re.compile(r"(# ?)?((\w+[ _.-])?(id|name)|header|accession)", re.IGNORECASE)
_LABEL_HEADING = re.compile(r"(# ?)?(labels?|class|target|y)", re.IGNORECASE)
_PLAIN_HEADING = re.compile(r"(# ?)?(id|label|class)", re.IGNORECASE)
_LIKELY_HEADING = re.compile(
    r"(antigen|epitope|fragment|kmer|ligand|motif|oligo|primer|probe|substrate|window)s?",
    re.IGNORECASE,
)
_SURE_SEQUENCE = re.compile(r"[ACGTUN]{6}|[A-Z]{20}", re.IGNORECASE)
_POSSIBLE_SEQUENCE = re.compile(rf"[A-Z]{{6}}|(?i:{_SURE_SEQUENCE.pattern})")
MISSING = frozenset({"NA", "na", "nan", "NaN", "NAN", "NULL", "null", "Null", "None", "NONE"})
_LETTERS = re.compile(r"[A-Za-z*.-]+")
_WORD_OF_BASES = re.compile(r"\b[ACGTUN]{6,}\b", re.IGNORECASE)
_LONG_WORD = re.compile(r"[A-Za-z]{20}")
_BASES = re.compile(r"[ACGTUN-]", re.IGNORECASE)
AMBIGUOUS_BASES = re.compile(r"[ACGTUNRYSWKMBDHVX.-]+", re.IGNORECASE)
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
    if isinstance(column, str):
        header, body, index = _under_heading(path, rows, column)
    else:
        known, index = _locate(path, rows, column)
        header, body = _under_header(path, rows, known, index, verbatim)
    headings = header.cells if header else []
    width = len(headings) or max(index + 1, usual_width(rows))
    captions = [row.cells for row in rows[: len(rows) - len(body)]]  # Joined files repeat them.
    rows = [row for row in body if row.cells not in captions]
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
    labels = [i for i in labels if "label" in headings[i].lower()] or labels
    names = next(iter(_matching(headings, _NAME_HEADING.fullmatch)), first)
    return Column(
        sequences,
        None if names is None else _cells(rows, names),
        [(headings[i], _cells(rows, i)) for i in labels],
    )


def _under_heading(path: PathLike, rows: list[Row], name: str) -> tuple[Row | None, list[Row], int]:
    """The header that has this heading, the rows under it, and the index of the column."""
    wanted = name.strip().casefold().lstrip("# ")

    def places(row: Row) -> list[int]:
        return _matching(row.cells, lambda cell: cell.casefold().lstrip("# ") == wanted)

    header, body = split_header(rows, lambda row: False, places)
    if not (header and places(header)):
        top = max(rows[:TOP_ROWS], key=lambda row: sum(map(bool, row.cells)))
        raise ValueError(f"{path} has no column {name!r}; line {top.line} is {top.cells!r:.200}")
    return header, body, _only(path, header, places(header))


def _locate(path: PathLike, rows: list[Row], column: int | None) -> tuple[Row | None, int]:
    """The row that has familiar headings, if any does, and the index of the column."""
    width = usual_width(rows)
    pairs = zip(rows[:TOP_ROWS], [*rows[1:TOP_ROWS], Row(0, [])], strict=False)
    header = next((row for row, below in pairs if _has_headings(row, below, width)), None)
    if column is not None:
        if whole_number(column, "column") > width:
            raise ValueError(f"{path} has no column {column}: it has {width}, counted from 1")
        return header, column - 1
    if width == 1:
        return header, 0
    headings = header.cells if header else [""] * width
    found = _matching(headings, _SEQUENCE_HEADING.fullmatch)
    if header and (plain := [i for i in found if "seq" in headings[i].lower()]):
        return header, _only(path, header, plain)
    # A heading such as "protein" may stand over names, so the cells have a say.
    likely = [i for i in range(width) if _mostly(_sample(rows, i), _POSSIBLE_SEQUENCE.search)]
    rivals = [i for i in likely if not _LABEL_HEADING.fullmatch(headings[i])]
    if header and found and (_only(path, header, found) in likely or not rivals):
        return header, found[0]
    if len(rivals) != 1 or not _mostly(_sample(rows, rivals[0]), _SURE_SEQUENCE.search):
        raise ValueError(
            f"{path}: cannot tell which column holds the sequences: {_NAME_IT}, "
            "or read whole lines with verbatim=True (--verbatim)"
        )
    return header, rivals[0]


def _has_headings(row: Row, below: Row, width: int) -> bool:
    """Not so for a title above a heading, nor for "DNA" in a column of types."""
    found = _matching(row.cells, _SEQUENCE_HEADING.fullmatch)
    if width > 1:
        found = found or _matching(row.cells, _PLAIN_HEADING.fullmatch)
    others = [cell for i in found for cell in _cells([below], i)]
    return (
        bool(found)
        and len(row.cells) == width
        and (width == 1 or any(row.cells[1:]))
        and not any(_SEQUENCE_HEADING.fullmatch(cell) or cell in row.cells for cell in others)
        and not any(map(_WORD_OF_BASES.fullmatch, row.cells))
    )


def _under_header(
    path: PathLike, rows: list[Row], known: Row | None, index: int, verbatim: bool
) -> tuple[Row | None, list[Row]]:
    """The header, if there is one, and the rows from the first sequence on."""
    sample = _sample(
        [row for row in rows[1:][:_SAMPLED_ROWS] if not known or row.cells != known.cells], index
    )
    width = usual_width(rows)

    def is_full(row: Row) -> bool:
        return len(row.cells) == width and sum(map(bool, row.cells)) >= max(2, width - 1)

    def is_data(row: Row) -> bool:
        (cell,) = _cells([row], index)
        return _could_be_sequence(cell, sample or [cell]) or (is_full(row) and not (cell or known))

    header, body = split_header(rows, is_data, lambda row: row is known)
    if known and header is known:
        return header, body
    if verbatim or not body:
        return None, rows
    if _stands_out(body[0], body[1:_SAMPLED_ROWS], index):
        raise ValueError(
            f"{path}, line {body[0].line}: {body[0].cells[index]!r:.40} may be a heading or a "
            f"sequence: if it is a heading, {_NAME_IT}; if not, write that row like the others"
        )
    return header if header and is_full(header) else None, body


def _could_be_sequence(cell: str, sample: list[str]) -> bool:
    """Generous, so that a record with a typo is reported rather than dropped as a title."""
    if _LONG_WORD.search(cell) or _WORD_OF_BASES.search(cell) or cell in MISSING:
        return True
    if are_bases(sample) and sum(map(len, sample)) >= 12:  # "cat" and "tag" prove nothing.
        return are_bases([cell]) or bool(AMBIGUOUS_BASES.fullmatch(cell))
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
    among_capitals = all(map(str.isupper, _cells(others, index)))
    if among_capitals and (not cell.isupper() or _LIKELY_HEADING.fullmatch(cell)):
        return True
    return any(
        own and not _NUMBER.fullmatch(own) and all(map(_NUMBER.fullmatch, _cells(others, i)))
        for i, own in enumerate(row.cells)
    )


def are_bases(cells: list[str]) -> bool:
    """Whether these are mostly nucleotides."""
    text = "".join(cell[:200] for cell in cells)
    return len(_BASES.findall(text)) > 0.7 * len(text)


def _only(path: PathLike, header: Row, found: list[int]) -> int:
    if len(found) > 1:
        listed = " and ".join(f"{i + 1} ({header.cells[i]!r:.30})" for i in found)
        raise ValueError(f"{path}: columns {listed} may hold the sequences: {_NAME_IT}, by number")
    return found[0]


def _matching(cells: list[str], test: Callable[[str], object]) -> list[int]:
    return [i for i, cell in enumerate(cells) if test(cell)]


def _mostly(cells: list[str], test: Callable[[str], object]) -> bool:
    return 2 * len(_matching(cells, test)) > len(cells)


def _sample(rows: list[Row], index: int) -> list[str]:
    """Cells of the later half of the rows, where no title is."""
    return _cells(rows[len(rows) // 2 :][:_SAMPLED_ROWS], index)


def _cells(rows: list[Row], index: int) -> list[str]:
    return [cells[index] if index < len(cells) else "" for _, cells in rows]
