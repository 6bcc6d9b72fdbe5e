"""What the kernels that compare strings position by position share."""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from functools import lru_cache
from typing import Annotated, Any

from psdverify.kernels.base import Kernel
from psdverify.kernels.inputs import read_once
from psdverify.kernels.parameters import Option, one_of
from psdverify.kernels.strings.letters import Encoded, aligned_length, encode
from psdverify.kernels.weighted import WeightedKernel
from psdverify.theory.formula import Alphabet, Formula
from psdverify.theory.kernel_verdicts import verify_formula
from psdverify.theory.weights import Weights

Align = Annotated[str | None, one_of("left"), Option("left: allow strings of unequal lengths.")]


@dataclass(eq=False)
class AlignedKernel(Kernel):
    """A kernel on strings of one length, or with ``align="left"`` of any up to that length."""

    compares = "strings"

    align: Align = field(default=None, kw_only=True)

    @property
    def _fixed_length(self) -> int | None:
        """The length that the parameters ask for, if they do."""
        return None

    def _aligned(self, inputs: list[Any]) -> tuple[Encoded, int]:
        """The checked strings, and their length L."""
        return read_once(inputs, self._align)

    def _align(self, inputs: list[Any]) -> tuple[Encoded, int]:
        strings = encode(inputs)
        return strings, aligned_length(inputs, strings.lengths, self.align, self._fixed_length)

    def _extent(self, inputs: list[Any]) -> tuple[int | None, Alphabet | None]:
        strings, length = self._aligned(inputs)
        return length, strings.alphabet

    def _lengths(self) -> range:
        if (length := self._fixed_length) is None:
            return super()._lengths()
        return range(0 if self.align else length, length + 1)

    def _on_lengths(self, formula: Formula, length: Any, alphabet: Any) -> Formula:
        return left_aligned(formula, length, alphabet) if self.align and length != 0 else formula


class AlignedLift(AlignedKernel, WeightedKernel):
    """An aligned kernel with position and shift weights."""

    @property
    def _fixed_length(self) -> int | None:
        return self._weights.length


@lru_cache(maxsize=64)
def left_aligned(formula: Formula, length: int | None, alphabet: Alphabet | None) -> Formula:
    """``formula``, unless it would be proved PSD in a way that fails once shorter strings join.

    Refutations always carry over. So do proofs by C alone, and those that hold window by window.
    """
    if formula.has_symbols or verify_formula(formula, length, alphabet).status != "psd":
        return formula
    if formula.weights is None:  # A proof for every length is one for a single window.
        stronger = Formula("Mapped", parts=(formula,))
    else:
        letter = Formula("Matching")
        if formula.parameters.get("table"):
            letter = replace(formula, weights=Weights([1]))
        stronger = Formula("Lift", weights=formula.weights, parts=(letter,))
    if verify_formula(stronger, length, alphabet).status == "psd":
        return formula
    return Formula(f"{formula.name} on strings of unequal lengths")
