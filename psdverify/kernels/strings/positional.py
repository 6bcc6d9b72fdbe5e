"""What the kernels that compare strings position by position share."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Annotated, Any

from psdverify.alphabets import Alphabet
from psdverify.kernels.inputs import read_once
from psdverify.kernels.parameters import Option, one_of
from psdverify.kernels.strings.letters import Encoded, aligned_length, encode
from psdverify.kernels.strings.string_kernel import StringKernel
from psdverify.kernels.weighted import WeightedKernel
from psdverify.terms.base import Term
from psdverify.terms.closure import Named
from psdverify.terms.codon import Codon
from psdverify.terms.lifts import LeftAligned, Lift

Align = Annotated[str | None, one_of("left"), Option("left: allow strings of unequal lengths.")]


@dataclass(eq=False)
class AlignedKernel(StringKernel):
    """A kernel on strings of one length, or with ``align="left"`` of any up to that length."""

    align: Align = field(default=None, kw_only=True)

    @property
    def _fixed_length(self) -> int | None:
        """The length that the parameters ask for, if they do."""
        return None

    def _aligned(self, inputs: list[Any]) -> tuple[Encoded, int]:
        """The checked strings, and their length L."""
        return read_once(inputs, self._align)

    def _align(self, inputs: list[Any]) -> tuple[Encoded, int]:
        strings = self._strings(inputs)
        return strings, aligned_length(inputs, strings.lengths, self.align, self._fixed_length)

    def _extent(self, inputs: list[Any]) -> tuple[int | None, Alphabet | None]:
        return self._aligned(inputs)[1], encode(inputs).alphabet

    def _lengths(self) -> range:
        if (length := self._fixed_length) is None:
            return super()._lengths()
        return range(0 if self.align else length, length + 1)

    def _with_options(self, term: Lift | Codon, alphabet: Alphabet | None) -> Term:
        """The kernel's term, from the one that it has without ``align`` and ``ignore``."""
        return self._ignoring(LeftAligned(term) if self.align else term, alphabet)


class AlignedLift(AlignedKernel, WeightedKernel):
    """An aligned kernel with position and shift weights."""

    @property
    def _fixed_length(self) -> int | None:
        return self._weights.length

    def _exact_term(self, length: int | None, alphabet: Alphabet | None) -> Named:
        if length and length not in self._lengths():
            given = self._fixed_length
            raise ValueError(f"positions has {given} weights, but the length is {length}")
        return super()._exact_term(length, alphabet)
