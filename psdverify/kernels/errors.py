"""Errors that carry what they are about, so that a caller can restate them in its own terms."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, NamedTuple, Self


class Record(NamedTuple):
    """One input: the argument that holds it, "X" or "Y", and its index there."""

    argument: str
    place: int

    def __str__(self) -> str:
        return f"record {self.place + 1} ({self.argument}[{self.place}])"


class Setting(NamedTuple):
    """A value of a kernel's parameter, which an error recommends."""

    name: str
    value: Any

    def __str__(self) -> str:
        shown = f'"{self.value}"' if isinstance(self.value, str) else self.value
        return f"{self.name}={shown}"


class KernelError(ValueError):
    """A kernel refuses its inputs. The message is made of pieces: text, records and settings."""

    def __str__(self) -> str:
        return "".join(map(str, self.args))

    @property
    def records(self) -> list[Record]:
        """The inputs that the message names."""
        return [piece for piece in self.args if isinstance(piece, Record)]

    def restate(self, kind: type, change: Callable[[Any], Any]) -> Self:
        """Replace each ``Record`` or each ``Setting`` by another one, or by text."""
        self.args = tuple(change(p) if isinstance(p, kind) else p for p in self.args)
        return self


class SymbolicError(TypeError):
    """A parameter is a symbol, which only ``pair`` can take."""


class NotPSDError(KernelError):
    """Raised when a kernel, or the matrix that it computed, is not PSD.

    The message gives the reason, and says what to change.
    """
