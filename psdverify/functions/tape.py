"""The record of one run of a function on symbolic strings."""

from __future__ import annotations

import inspect
import linecache
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NoReturn

from psdverify.terms.checks import ProofError
from psdverify.terms.programs import MAX_VALUE_BITS, Node, bound_of

MAX_OPERATIONS = 1_500_000

BRANCH = (
    "branches on a letter. Write the choice as a product: `total += w * (a == b)` for "
    "`if a == b: total += w`, `sum(a == b for ...)` for `sum(1 for ... if a == b)`, and `&`, `|` "
    "and `1 - match` for `and`, `or` and `not`"
)
HASH = (
    "uses a letter as a key of a dictionary or a set. Write a look-up as a sum: "
    "`sum(table[a] * (x[i] == a) for a in table)` for `table[x[i]]`, and "
    "`sum(u == v for u in words_of_x for v in words_of_y)` for a product of counts"
)


class Stopped(BaseException):
    """Unwinds the user's function. Like ``KeyboardInterrupt``, it passes ``except Exception``."""


class Tape:
    """The nodes made so far. ``fault`` outlives the exception, which the user's code may catch."""

    def __init__(self, alphabet: Sequence[Any]) -> None:
        self.alphabet = alphabet
        self.operations_left = MAX_OPERATIONS
        self.nodes: list[Node] = []
        self.bounds: list[int] = []
        #: The rounding unit of the shortest type of float among the function's constants.
        self.epsilon = 0.0
        #: The file and line of what the trace could not follow, and words that say what it does.
        self.fault: tuple[str, int, str] | None = None
        #: The symbol of each single letter, by its operand.
        self.letters: dict[int, Any] = {}
        self._places: dict[Node, int] = {}

    def place(self, node: Node) -> int:
        """The place of a node, which is added if it is new."""
        place = self._places.setdefault(node, len(self.nodes))
        if place == len(self.nodes):
            self.nodes.append(node)
            try:
                self.bounds.append(1 if node[0] == "equal" else bound_of(node, self.bounds))
            except ProofError:
                self.stop(f"makes numbers of more than {MAX_VALUE_BITS:,} bits")
        return place

    def charge(self, operations: int) -> None:
        """Count work against the limit."""
        self.operations_left -= operations
        if self.operations_left < 0:
            self.stop(f"takes the trace past its limit of {MAX_OPERATIONS:,} operations")

    def note(self, fault: str, frame: Any) -> None:
        """Record the first fault, at the innermost line of the user's own."""
        while frame.f_back and (is_trusted(frame) or _package(frame) in sys.stdlib_module_names):
            frame = frame.f_back
        self.fault = self.fault or (frame.f_code.co_filename, frame.f_lineno, fault)

    def stop(self, fault: str) -> NoReturn:
        """End the trace."""
        self.note(fault, inspect.currentframe())
        raise Stopped


def describe_fault(file: str, number: int, fault: str) -> str:
    """A fault as a whole clause, which quotes its line where the source is at hand."""
    text = linecache.getline(file, number).strip()
    quoted = f", `{text:.100}`," if text else ""
    return f"line {number} of {Path(file).name}{quoted} {fault}"


def is_trusted(frame: Any) -> bool:
    """Whether a frame runs code that is known to treat a symbol as it treats the real thing."""
    is_own = str(frame.f_globals.get("__name__")).startswith("psdverify.functions.")
    return is_own or _package(frame) in _TRUSTED


def _package(frame: Any) -> str:
    return str(frame.f_globals.get("__name__")).partition(".")[0]


# NumPy is among them because it cannot turn a symbol into an array without ending the trace.
_TRUSTED = {"abc", "collections", "fractions", "importlib", "numpy", "_frozen_importlib"}
