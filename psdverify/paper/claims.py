"""A statement of the sources beside what we compute for it."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import product
from typing import Any, Literal

from psdverify.dispatch import verify
from psdverify.kernels.algebra import Kernel
from psdverify.verdict import Witness

Label = Literal["confirmed", "erratum", "extension", "convention"]


@dataclass(frozen=True)
class Claim:
    """A statement, what we computed for it, and whether the two agree.

    An erratum holds if the printed form fails and the corrected one does not. An extension is ours
    and goes past what the source states. A convention is a choice on which two sources differ.
    """

    where: str
    statement: str
    computed: str
    holds: bool
    label: Label = "confirmed"

    @property
    def result(self) -> str:
        """One word for the table."""
        return self.label if self.holds else "MISMATCH"


def tally(where: str, statement: str, outcomes: Iterable[Any], of: str) -> Claim:
    """A claim that is tried on many cases."""
    results = [bool(outcome) for outcome in outcomes]
    computed = f"{sum(results)} of {len(results)} {of}"
    return Claim(where, statement, computed, bool(results) and all(results))


def all_strings(alphabet: str, length: int) -> list[str]:
    """Every string of this length."""
    return ["".join(letters) for letters in product(alphabet, repeat=length)]


def exact_gram(kernel: Kernel, inputs: Sequence[Any]) -> list[list[Any]]:
    """The Gram matrix, value by value in exact arithmetic."""
    return [[kernel.pair(x, y) for y in inputs] for x in inputs]


def is_psd_on(kernel: Kernel, inputs: Sequence[Any]) -> bool:
    """Whether that matrix is proved PSD."""
    return verify(exact_gram(kernel, inputs), tolerance=0).status == "psd"


def form(kernel: Kernel, witness: Witness | None) -> Any:
    """Σ cᵢ cⱼ k(xᵢ, xⱼ) by the kernel itself; 0 for no witness."""
    terms = list(zip(witness.inputs, witness.coefficients, strict=True)) if witness else []
    return sum(c * d * kernel.pair(x, y) for x, c in terms for y, d in terms)
