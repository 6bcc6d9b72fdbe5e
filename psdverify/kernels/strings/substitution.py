"""A character kernel, given as a table or a function, read into an exact symmetric table."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Mapping
from typing import Any

from psdverify.alphabets import Alphabet
from psdverify.kernels.algebra import Kernel
from psdverify.kernels.parameters import has_floats
from psdverify.numbers import exact_or_symbolic

MAX_LETTERS = 1024

Table = tuple[tuple[Any, ...], ...]
Entries = dict[tuple[Hashable, Hashable], Any]


def tabulate(base: Any, alphabet: Alphabet | None) -> tuple[Table, Alphabet, bool]:
    """The rows of ``base`` on ``alphabet`` or its own letters, the letters, and if any is a float.

    A table may give a pair in one order only.
    """
    if callable(base):
        assert alphabet is not None
        entries = _evaluate(base.pair if isinstance(base, Kernel) else base, alphabet)
    else:
        entries = _entries(base)
    numbers = _symmetric_numbers(entries)
    known = dict.fromkeys(letter for pair in entries for letter in pair)
    letters = tuple(known) if alphabet is None else tuple(alphabet)
    if unknown := [letter for letter in letters if letter not in known]:
        raise ValueError(
            f"base has no entries for {', '.join(map(repr, unknown[:8]))}: "
            "add them to the table, or replace them in the strings (letter case matters)"
        )
    try:
        table = tuple(tuple(numbers[a, b] for b in letters) for a in letters)
    except KeyError as error:
        raise ValueError(f"base has no entry for the pair {error}: add it, even if 0") from None
    return table, letters, has_floats(entries)


def _evaluate(function: Callable[[Any, Any], Any], alphabet: Alphabet) -> Entries:
    if len(alphabet) > MAX_LETTERS:
        raise ValueError(
            f"base is a function and there are {len(alphabet)} distinct letters; the limit is "
            f"{MAX_LETTERS}: merge the rare ones"
        )
    return {(a, b): function(a, b) for a in alphabet for b in alphabet}


def _entries(base: Any) -> Entries:
    if hasattr(base, "alphabet") and getattr(base, "ndim", 0) == 2:  # A Biopython matrix.
        rows = zip(base.alphabet, base.tolist(), strict=True)
        base = {a: dict(zip(base.alphabet, row, strict=True)) for a, row in rows}
    elif hasattr(base, "columns"):  # A data frame.
        base = base.to_dict()
    if not isinstance(base, Mapping) or not base:
        raise TypeError(
            'base must be None, a table such as {("A", "G"): 1} or {"A": {"G": 1}}, a Biopython '
            f"matrix or a function of two letters, not {base!r:.40}"
        )
    entries: Entries = {}
    for key, value in base.items():
        if isinstance(value, Mapping):
            entries.update(((key, other), score) for other, score in value.items())
        elif isinstance(key, tuple | str) and len(key) == 2:
            entries[key[0], key[1]] = value
        else:
            raise TypeError(f'a key of base must be a pair such as ("A", "G"), not {key!r:.40}')
    return entries


def _symmetric_numbers(entries: Entries) -> Entries:
    numbers: Entries = {}
    read: dict[Any, Any] = {}  # Tables repeat a few values, and reading one is slow.
    for (a, b), value in entries.items():
        if not isinstance(value, Hashable) or (number := read.get(value)) is None:
            plain = int(value) if type(value).__name__ == "bool" else value  # As from a == b.
            number = read[value] = exact_or_symbolic(plain, f"base({a!r}, {b!r})")
        if (mirrored := numbers.get((a, b), number)) is not number and mirrored != number:
            raise ValueError(
                f"base is not symmetric: it is {value} on ({a!r}, {b!r}) and {entries[b, a]} on "
                f"({b!r}, {a!r}); use their mean for both"
            )
        numbers[a, b] = numbers[b, a] = number
    return numbers
