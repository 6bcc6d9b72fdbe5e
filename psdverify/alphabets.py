"""Reading the letters or labels that a user lists."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Set
from typing import Any

Alphabet = tuple[Hashable, ...]

_NAMED = {"dna": "ACGT", "rna": "ACGU", "protein": "ACDEFGHIKLMNPQRSTVWY"}


def read_symbols(symbols: Any, name: str) -> tuple[Any, ...]:
    """Distinct symbols, in an order that is the same in every process."""
    if not isinstance(symbols, Iterable):
        raise TypeError(f"{name} must be a string or a list of symbols, not {symbols!r:.40}")
    ordered = sorted(symbols, key=repr) if isinstance(symbols, Set) else symbols
    if not (distinct := tuple(dict.fromkeys(ordered))):
        raise ValueError(f"{name} is empty: give at least one symbol")
    return distinct


def read_alphabet(alphabet: Any) -> tuple[Any, ...]:
    """The distinct letters of a named alphabet, of a string or of a collection of tokens."""
    if isinstance(alphabet, str):
        alphabet = _NAMED.get(alphabet.strip().lower(), alphabet)
    return read_symbols(alphabet, "alphabet")
