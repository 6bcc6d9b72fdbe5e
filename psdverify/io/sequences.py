"""Sequences from FASTA, from one a line, or from a column of a table."""

from __future__ import annotations

import re
from collections import Counter
from dataclasses import dataclass, field
from itertools import compress
from string import ascii_letters, whitespace

from psdverify.files import PathLike
from psdverify.io.sequence_tables import AMBIGUOUS_BASES, MISSING, are_bases, read_column
from psdverify.io.text import read_text, suffix_of

_LETTERS = ascii_letters + "*-."
_UPPER_CASE = bytes(c if chr(c) in _LETTERS + "\0" else ord("?") for c in range(256)).upper()
_FASTA_SUFFIXES = {".fasta", ".fa", ".fna", ".faa", ".fas"}
_TABLE_SUFFIXES = {".csv", ".tsv"}
_HEADER = re.compile(r"\n>(.*)")
_ANY_HEADER = re.compile(r"^[ \t\ufeff]*>", re.MULTILINE)
_COMMENT = re.compile(r"\n[ \t]*[;#].*")
_LABEL = re.compile(
    r"""(?<![\w.-])label\s*=\s*(?:"([^"]*)"|'([^']*)'|(.*?)(?=[;|]|,?$|,\s|[\s,]+[\[(]?[\w.-]+\s*=))""",
    re.IGNORECASE,
)
_NUMBER_FIRST = re.compile(r"[-+]?[\d.]+(?=\s)")
_OTHER_FORMAT = re.compile(
    r"\s*(?:(?P<FASTQ>@.*\n.*\n\+)|(?P<Stockholm># STOCKHOLM)"
    r"|(?P<Clustal>CLUSTAL\b)|(?P<NEXUS>#NEXUS)|(?P<PHYLIP>\d+[ \t]+\d+[ \t]*\n))"
)
_SPACED_LINE = re.compile(r"\n[ \t]*([^\s>]+[ \t]+[^\s>][^\n>]*)")
# A short line of letters, which are not just nucleotides.
_WORD = re.compile(r"\n(?!.{24})[ \t]*+(?![ACGTUNacgtun]*+[\s>])([A-Za-z]{3,19}+)[ \t]*(?=[\n>])")
_SAMPLED_RECORDS = 20
_MARGINS = {*range(10, 201, 10), 64, 72, 75, 76, 79}  # Widths at which programs wrap lines.
# Nucleotides, however they are grouped, or GenBank's blocks of ten in one letter case.
_GROUPED = re.compile(
    r"(?i:[ACGTUN\s-]+)|([A-Z*.-]{10}\s+)+[A-Z*.-]{0,10}\s*|([a-z*.-]{10}\s+)+[a-z*.-]{0,10}\s*"
)


@dataclass(frozen=True)
class Sequences:
    """The records of a file, in its order. Headers may repeat."""

    sequences: list[str] = field(repr=False)
    headers: list[str] = field(repr=False)
    _label_columns: list[tuple[str, list[str]]] = field(default_factory=list, repr=False)

    @property
    def labels(self) -> list[str] | None:
        """A table's ``label`` column or each header's ``label=...``; None if no record has one."""
        if len(columns := self._label_columns) > 1:
            headings = " and ".join(repr(heading) for heading, _ in columns)
            raise ValueError(f"the columns {headings} may hold the labels: head just one 'label'")
        labels = columns[0][1] if columns else list(map(_label, self.headers))
        return require_labels(labels, self.headers) if any(labels) else None

    def __repr__(self) -> str:
        return f"<{len(self.sequences):,} sequences>"


def require_labels(labels: list[str], headers: list[str]) -> list[str]:
    """The labels, unless one is missing: "NA" must not become a class."""
    for number, (label, header) in enumerate(zip(labels, headers, strict=True), 1):
        if not label or label in MISSING:
            cause = f", only {label!r}, which marks a missing value" if label else ""
            raise ValueError(
                f"record {number} ({header!r:.60}) has no label{cause}: give it one, or remove it"
            )
    return labels


def _label(header: str) -> str:
    if not (found := _LABEL.search(header)):
        return ""
    if (label := found[3]) is None:
        return found[1] or found[2] or ""
    before = header[: found.start()]
    for opening, closing in ("[]", "()"):
        if before.count(opening) > before.count(closing):
            return label.partition(closing)[0].strip()
    if number := _NUMBER_FIRST.match(label):
        return number[0]
    if len(label.split()) > 1:
        raise ValueError(
            f"cannot tell where the label ends in {header!r:.80}: "
            'put it in quotes, as in label="class A"'
        )
    return label.strip()


def read_fasta(path: PathLike, *, verbatim: bool = False) -> Sequences:
    """The records of a FASTA file, in upper case unless ``verbatim``.

    Titles before the first record, comments, blank lines and spaces between blocks are left out.
    """
    return _parse_fasta(path, read_text(path), verbatim)


def read_sequences(
    path: PathLike, column: str | int | None = None, *, verbatim: bool = False
) -> Sequences:
    """The sequences of a FASTA file, of a file with one a line, or of a table's column.

    ``column`` is a heading, or a number counted from 1; it is needed only where several columns
    could be meant. Sequences are letters, and are put in upper case. With ``verbatim`` they are
    any text, kept as it is, and only ``.csv`` and ``.tsv`` files or a ``column`` mean a table.
    """
    text = read_text(path)
    suffix = suffix_of(path)
    if not verbatim and (other := _OTHER_FORMAT.match(text)):
        raise ValueError(f"{path} is {other.lastgroup}: convert it to FASTA")
    if _is_fasta(text, suffix, verbatim):
        if column is not None:
            raise ValueError(f"{path} is FASTA, which has no columns: leave the column out")
        return _parse_fasta(path, text, verbatim)
    labels: list[tuple[str, list[str]]]
    if verbatim and column is None and suffix not in _TABLE_SUFFIXES:
        sequences, names, labels = [line for line in text.split("\n") if line.strip()], None, []
    else:
        sequences, names, labels = read_column(path, column, verbatim)
    headers = names or [f"record {number}" for number in range(1, len(sequences) + 1)]
    if not verbatim:
        sequences = _in_upper_case(path, sequences, headers)
    return _not_empty(path, Sequences(sequences, headers, labels))


def _is_fasta(text: str, suffix: str, verbatim: bool) -> bool:
    if not (header := ">" in text and _ANY_HEADER.search(text)):
        return False
    # In free text, any later line may happen to start with ">".
    return not verbatim or suffix in _FASTA_SUFFIXES or not text[: header.start()].strip()


def _parse_fasta(path: PathLike, text: str, verbatim: bool) -> Sequences:
    text = "\n" + text
    if ";" in text or "#" in text:
        text = _COMMENT.sub("", text)
    parts = _HEADER.split(text)
    if any(">" in part for part in parts[::2]):
        parts = _HEADER.split(_ANY_HEADER.sub(">", text))
    if len(parts) == 1:
        raise ValueError(f"{path} has no FASTA record: no line starts with '>'")
    headers, bodies = list(map(str.strip, parts[1::2])), parts[2::2]
    if verbatim:
        sequences = ["".join(body.split()) for body in bodies]
    else:
        sequences = _in_upper_case(path, bodies, headers, ignored=whitespace)
        _refuse_words(path, bodies, headers)
    _refuse_lost_record(path, parts[0], sequences)
    return _not_empty(path, Sequences(sequences, headers))


def _refuse_words(path: PathLike, bodies: list[str], headers: list[str]) -> None:
    """A remark or a subtitle under a header must not pass for part of its sequence."""
    # Nucleotides alone spell no words, so most records need no closer look.
    others = ">".join(bodies).encode().translate(None, b"ACGTUNacgtun \t\n").split(b">")
    text = ">".join([*compress(bodies, others), ""])
    spaced = _SPACED_LINE.findall(text) if " " in text or "\t" in text else []
    words = (line for line in spaced if not _GROUPED.fullmatch(line))
    if line := next(words, None) or (_WORD.search(text) and _stray_word(text, bodies)):
        index = next(i for i, body in enumerate(bodies) if line in body)
        raise ValueError(
            f"{path}, record {index + 1} ({headers[index]!r:.60}) has the line {line!r:.40}, "
            "which looks like words: remove it, or if it is sequence write the record in upper "
            "case on one line, or use verbatim=True (--verbatim)"
        )


def _stray_word(text: str, bodies: list[str]) -> str | None:
    """A short line that is not a whole record, or the end of one that was evenly wrapped."""
    sample = [body.split() for body in bodies[:: len(bodies) // _SAMPLED_RECORDS + 1]]
    counts = Counter(len(line) for lines in sample for line in lines[:-1])
    longest = max((len(line) for lines in sample for line in lines), default=0)
    nucleotides = are_bases([lines[0] for lines in sample if lines and len(lines[0]) >= 20])
    end = -1
    for found in _WORD.finditer(text):
        if found.start() > end:  # The first such line of its record.
            start, end = text.rfind(">", 0, found.start()) + 1, text.find(">", found.start())
            lines, is_double_spaced = text[start:end].split(), text.startswith("\n\n", start)
            width = len(lines[0])
            is_margin = counts[width] > 1 or (width >= longest and width in _MARGINS)
            is_even = is_margin and {*map(len, lines[:-1])} == {width} and len(lines[-1]) <= width
        word = found[1]
        may_be_bases = AMBIGUOUS_BASES.fullmatch(word)
        if word.istitle() or (nucleotides and not may_be_bases):
            return word
        if len(lines) > 1 and not (may_be_bases and are_bases([word])):
            is_set_apart = text[found.start() - 1] == "\n" and not is_double_spaced
            if not is_even or is_set_apart or (word.islower() and lines[0].isupper()):
                return word
    return None


def _refuse_lost_record(path: PathLike, preamble: str, sequences: list[str]) -> None:
    """A sequence whose header is missing must not pass for a title."""
    if not preamble.strip():
        return
    letters = set("".join(sequences[:100]).upper()) | set("ACGTUN")
    shortest = max(1, min(20, *map(len, sequences)))
    for line in map(str.strip, preamble.split("\n")):
        if len(line) >= shortest and letters.issuperset(line.upper()):
            raise ValueError(
                f"{path}: {line!r:.40} stands before the first header and looks like a sequence: "
                "give it a '>' header, or start the line with ';' if it is a title"
            )


def _in_upper_case(
    path: PathLike, texts: list[str], headers: list[str], ignored: str = ""
) -> list[str]:
    """Checks and converts all the texts in one pass, several times faster than one by one."""
    joined = "\0".join(texts).encode().translate(_UPPER_CASE, ignored.encode())
    sequences = joined.decode().split("\0") if texts else []
    if b"?" not in joined and len(sequences) == len(texts):
        return sequences
    allowed = set(_LETTERS + ignored)
    index = next(i for i, text in enumerate(texts) if not allowed.issuperset(text))
    kept = [letter for letter in texts[index] if letter not in ignored]
    place = next(i for i, letter in enumerate(kept) if letter not in allowed)
    raise ValueError(
        f"{path}, record {index + 1} ({headers[index]!r:.60}) has {kept[place]!r} at position "
        f"{place + 1}, which is no letter of a sequence: remove it, or read any text with "
        "verbatim=True (--verbatim)"
    )


def _not_empty(path: PathLike, records: Sequences) -> Sequences:
    if not any(records.sequences):
        raise ValueError(f"{path} holds no sequence")
    return records
