"""Refuses to compute a kernel that is proved not to be positive semidefinite."""

from __future__ import annotations

from psdverify.theory.formula import Alphabet, Formula


class NotPSDError(ValueError):
    """The kernel is proved not PSD. The message gives the margin and the cure."""


def refuse_indefinite(formula: Formula, length: int | None, alphabet: Alphabet | None) -> None:
    """Raise ``NotPSDError`` if the formula is refuted on inputs of this length and alphabet."""
