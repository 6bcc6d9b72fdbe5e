"""Eq. (6): the weighted-degree kernel with shifts, for words that may have gaps."""

from __future__ import annotations

from dataclasses import KW_ONLY, dataclass
from typing import Any

from psdverify.alphabets import Alphabet
from psdverify.kernels.driver import Blocks
from psdverify.kernels.inputs import Inputs
from psdverify.kernels.parameters import (
    AllowIndefinite,
    Betas,
    Positions,
    Shifts,
    WordLength,
    as_floats,
    read_betas,
)
from psdverify.kernels.strings.positional import AlignedLift
from psdverify.kernels.strings.subsequence_blocks import exact_sums, subsequence_blocks
from psdverify.terms import lifts
from psdverify.terms.base import Term


@dataclass(eq=False)
class ShiftedSubsequence(AlignedLift):
    """The paper's Eq. (6), which weighs shared subsequences by where they start.

    Each pair of equal subsequences of ``k`` letters, which start at i in x and at j in y, adds
    C[i, j].

    C comes from ``positions`` and ``shifts``. With ``betas`` = β₁..β_k it is Σₙ βₙ times that
    kernel for length n. Strings have one length, unless ``align="left"``.
    """

    k: WordLength
    betas: Betas = None
    positions: Positions = None
    shifts: Shifts = None
    _: KW_ONLY
    allow_indefinite: AllowIndefinite = False

    def pair(self, x: Any, y: Any) -> Any:
        """One value: exact for exact parameters, and a SymPy expression for symbolic ones."""
        betas = read_betas(self.betas, self.k)
        strings, _ = self._aligned(Inputs([x, y], 1))
        sums = exact_sums(strings, len(betas), 1, self._weights)
        return sum(beta * s for beta, s in zip(betas, sums, strict=False))

    def _term(self, length: int | None, alphabet: Alphabet | None) -> Term:
        subsequences = lifts.Subsequences(read_betas(self.betas, self.k))
        return self._with_options(self._lift(subsequences), alphabet)

    def _prepare(self, inputs: list[Any]) -> Blocks:
        betas = read_betas(self.betas, self.k)
        strings, _ = self._aligned(inputs)
        weights = self._weights.require_numbers()
        return subsequence_blocks(inputs, strings, as_floats(betas, "betas"), 1.0, weights)
