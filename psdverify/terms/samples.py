"""The values that a search recorded."""

from __future__ import annotations

from fractions import Fraction
from typing import Any

from psdverify.terms.base import Status, Term
from psdverify.terms.checks import require
from psdverify.terms.data import Count, PositiveCount

_RECORDED_ONLY = (
    "the recorded values only: the kernel was not run again, so neither that it gives them nor "
    "their accuracy is checked"
)


class Sample(Term):
    """A kernel's values on some inputs, which are given as text that names them."""

    inputs: tuple[str, ...]
    values: tuple[tuple[Fraction, ...], ...]

    def __post_init__(self) -> None:
        super().__post_init__()
        sizes = {len(self.inputs), len(self.values), *map(len, self.values)}
        require(len(sizes) == 1, "values needs one row and one column for each input")

    def describe(self) -> str:
        return f"the matrix of the values that were recorded on {len(self.inputs)} inputs"

    def covers(self, domain: Any, status: Status) -> str:
        return _RECORDED_ONLY


class Lattice(Term):
    """A kernel on the cells of a lattice, whose value depends only on how far apart they are.

    A key of ``values`` holds the squared distance of two cells or, without ``by_distance``, the
    size of their difference along each axis. Cells whose key is not listed have the value ``far``.
    """

    sides: tuple[PositiveCount, ...]
    by_distance: bool
    values: tuple[tuple[tuple[Count, ...], Fraction], ...]
    far: Fraction

    @property
    def measure(self) -> str:
        """What the value depends on."""
        return "distance" if self.by_distance else "difference"

    def describe(self) -> str:
        shape = " × ".join(map(str, self.sides))
        return f"the matrix of the values that were recorded for a lattice of {shape} points"

    def covers(self, domain: Any, status: Status) -> str:
        return f"{_RECORDED_ONLY}, nor that it depends only on the {self.measure} of its inputs"
