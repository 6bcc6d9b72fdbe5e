"""Eq. (6): the weighted-degree kernel with shifts, for words that may have gaps."""

from __future__ import annotations

from dataclasses import KW_ONLY, dataclass
from typing import Any

from psdverify.kernels import guard
from psdverify.kernels.base import Kernel
from psdverify.kernels.driver import Blocks
from psdverify.kernels.inputs import Inputs
from psdverify.kernels.parameters import as_floats, has_floats, like_parameters, read_betas
from psdverify.kernels.strings.gapped import exact_sums, gapped_blocks
from psdverify.kernels.strings.letters import Encoded, aligned_length, encode, is_left_aligned
from psdverify.numbers import is_symbolic
from psdverify.theory.formula import Alphabet, Formula
from psdverify.theory.weights import Weights


@dataclass(eq=False)
class ShiftedSubsequence(Kernel):
    """Σ C[i₁, j₁] over the index lists i, j of length ``k`` with x[i] = y[j].

    C comes from ``positions`` and ``shifts``. With ``betas`` = β₁..β_k it is Σₙ βₙ times that
    kernel for length n. Strings have one length, unless ``align="left"``.
    """

    k: int
    betas: Any = None
    positions: Any = None
    shifts: Any = None
    _: KW_ONLY
    align: str | None = None
    allow_indefinite: bool = False

    def _read(self) -> tuple[tuple[Any, ...], Weights]:
        is_left_aligned(self.align)
        return read_betas(self.betas, self.k), Weights(self.positions, self.shifts)

    def _formula(self, length: int | None, alphabet: Alphabet | None) -> Formula:
        betas, weights = self._read()
        return Formula("ShiftedSubsequence", {"betas": betas}, weights)

    def _encode(self, inputs: list[Any], weights: Weights, *, symbolic: bool = False) -> Encoded:
        strings = encode(inputs)
        length = aligned_length(inputs, strings.lengths, self.align, weights.length)
        if strings.longest and not (symbolic or self.allow_indefinite):
            formula = self._formula(length, strings.alphabet)
            guard.refuse_indefinite(formula, length, strings.alphabet)
        return strings

    def _prepare(self, inputs: list[Any]) -> Blocks:
        betas, weights = self._read()
        floats = as_floats(betas, "betas")
        strings = self._encode(inputs, weights.require_numbers())
        return gapped_blocks(inputs, strings, floats, 1.0, weights)

    def pair(self, x: Any, y: Any) -> Any:
        """One value: exact for exact parameters, and a SymPy expression for symbolic ones."""
        betas, weights = self._read()
        symbolic = weights.is_symbolic or any(map(is_symbolic, betas))
        if has_floats(self.betas, self.positions, self.shifts) and not symbolic:
            return super().pair(x, y)
        strings = self._encode(Inputs([x, y], 1), weights, symbolic=symbolic)
        sums = exact_sums(strings, len(betas), 1, weights)
        return like_parameters(sum(beta * s for beta, s in zip(betas, sums, strict=False)))
