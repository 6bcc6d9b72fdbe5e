"""Section 2.3's counterexample to the codon-improved kernel."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import sympy as sp

from psdverify.dispatch import verify
from psdverify.kernels.strings.windowed import CodonImproved
from psdverify.numbers import whole_number
from psdverify.verdict import Witness, html_table

#: The shift weight w̄ in symbolic results.
WBAR = sp.Symbol("wbar", real=True)
MAX_Q = 10_000


@dataclass(frozen=True)
class Counterexample:
    """The codon-improved kernel on one flat window of 6q + 1 letters, with d₁ = d₂ = 1."""

    q: int

    @property
    def pair(self) -> tuple[str, str]:
        """The paper's strings x and y."""
        return "ATGCGT" * self.q + "A", "CTGAGT" * self.q + "C"

    def kernel(self, shift_weight: Any = WBAR) -> CodonImproved:
        """The window's kernel, which computes whether or not it is PSD."""
        return CodonImproved([1] * (3 * self.q + 1), shift_weight, 1, 1, allow_indefinite=True)

    @cached_property
    def gram(self) -> Any:
        """The pair's Gram matrix, computed by the kernel with a symbolic w̄."""
        return sp.Matrix([[self.kernel().pair(x, y) for y in self.pair] for x in self.pair])

    @property
    def determinant(self) -> Any:
        """The determinant of ``gram``, in factors."""
        return sp.factor(self.gram.det())

    @property
    def paper_threshold(self) -> Any:
        """The w̄ past which that determinant is negative."""
        return max(sp.solve(self.determinant, WBAR))

    @property
    def true_threshold(self) -> Any:
        """The w̄ past which the window is not PSD: b^(3) for its longest chain, of 2q + 1."""
        return 1 / (2 * sp.cos(sp.pi / (2 * self.q + 2)))

    def witness(self, shift_weight: Any) -> Witness:
        """DNA strings that refute the kernel, for any w̄ past the true threshold."""
        verdict = verify(self.kernel(shift_weight), length=6 * self.q + 1, alphabet="ACGT")
        if verdict.witness is None:
            raise ValueError(f"there is no witness to give: the verdict is {verdict.status}")
        return verdict.witness

    def _rows(self) -> dict[str, str]:
        return {
            "Pair": " and ".join(self.pair),
            "Determinant": str(self.determinant),
            "The pair fails past": f"{self.paper_threshold} = {float(self.paper_threshold):.6f}",
            "The kernel fails past": f"{float(self.true_threshold):.6f}",
        }

    def __str__(self) -> str:
        return "\n".join(f"{name}: {text}" for name, text in self._rows().items())

    def _repr_html_(self) -> str:
        return html_table(f"The codon-improved kernel at q = {self.q}", self._rows())


def counterexample(q: int = 1) -> Counterexample:
    """The paper's pair of strings that refutes the codon-improved kernel.

    The strings have length 6q + 1, and fill one window of half-width ℓ = 3q.
    """
    return Counterexample(whole_number(q, "q", limit=MAX_Q))
