"""The string subsequence kernel: shared words with gaps, decayed by how far they spread."""

from __future__ import annotations

from dataclasses import dataclass
from fractions import Fraction
from typing import Any

from psdverify.kernels.base import Kernel
from psdverify.kernels.driver import Blocks
from psdverify.kernels.inputs import Inputs
from psdverify.kernels.parameters import (
    as_floats,
    exact_fraction,
    has_floats,
    like_parameters,
    nonnegative,
    read_betas,
)
from psdverify.kernels.strings.gapped import exact_sums, gapped_blocks
from psdverify.kernels.strings.letters import encode
from psdverify.numbers import is_symbolic
from psdverify.theory.formula import Alphabet, Formula


@dataclass(eq=False)
class Subsequence(Kernel):
    """Σ λ^(span(i) + span(j)) over the index lists i, j of length ``k`` with x[i] = y[j].

    λ is ``decay``, and a span is last − first + 1. With ``betas`` = β₁..β_k it is Σₙ βₙ times
    that kernel for length n.
    """

    k: int
    decay: Any
    betas: Any = None

    def _read(self) -> tuple[tuple[Any, ...], Any]:
        return read_betas(self.betas, self.k), nonnegative(self.decay, "decay")

    def _formula(self, length: int | None, alphabet: Alphabet | None) -> Formula:
        betas, decay = self._read()
        return Formula("Subsequence", {"betas": betas, "decay": decay})

    def _prepare(self, inputs: list[Any]) -> Blocks:
        betas, decay = self._read()
        rate = float(as_floats([decay], "decay")[0])
        return gapped_blocks(inputs, encode(inputs), as_floats(betas, "betas"), rate, None)

    def pair(self, x: Any, y: Any) -> Any:
        """One value: exact for exact parameters, and a SymPy expression for symbolic ones."""
        from flint import fmpq, fmpz_poly

        betas, decay = self._read()
        if has_floats(self.betas, self.decay) and not any(map(is_symbolic, (*betas, decay))):
            return super().pair(x, y)
        strings = encode(Inputs([x, y], 1))
        if isinstance(decay, Fraction):
            sums = exact_sums(strings, len(betas), fmpq(*decay.as_integer_ratio()), None)
            total = sum(beta * exact_fraction(s) for beta, s in zip(betas, sums, strict=False))
            return like_parameters(total)

        from sympy import Add

        sums = exact_sums(strings, len(betas), fmpz_poly([0, 1]), None)
        return Add(
            *(
                beta * int(count) * decay**power
                for beta, polynomial in zip(betas, sums, strict=False)
                for power, count in enumerate(polynomial.coeffs())
            )
        )
