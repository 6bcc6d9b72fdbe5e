"""The values that a search recorded."""

from __future__ import annotations

from fractions import Fraction
from typing import Any

from psdverify.terms.base import Status, Term
from psdverify.terms.checks import require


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
        return (
            "the recorded values only: the kernel was not run again, so neither that it gives "
            "them nor their accuracy is checked"
        )
