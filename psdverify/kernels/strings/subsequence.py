"""The string subsequence kernel: shared words with gaps, decayed by how far they spread."""

from __future__ import annotations

from dataclasses import dataclass
from fractions import Fraction
from typing import Annotated, Any

from psdverify.alphabets import Alphabet
from psdverify.kernels.driver import Blocks
from psdverify.kernels.inputs import Inputs
from psdverify.kernels.parameters import Betas, Decay, Scale, WordLength, as_floats, read_betas
from psdverify.kernels.strings.string_kernel import StringKernel
from psdverify.kernels.strings.subsequence_blocks import exact_sums, subsequence_blocks
from psdverify.numbers import to_fraction
from psdverify.terms.base import Term


@dataclass(eq=False)
class Subsequence(StringKernel):
    """The subsequence kernel, which counts shared words of ``k`` letters that may have gaps.

    Each pair of equal subsequences, at the indices i in x and j in y, adds λ^(span(i) + span(j)).

    λ is ``decay``, and a span is last − first + 1. With ``betas`` = β₁..β_k it is Σₙ βₙ times
    that kernel for length n.
    """

    k: WordLength
    decay: Annotated[Decay, Scale]
    betas: Betas = None

    def _term(self, length: int | None, alphabet: Alphabet | None) -> Term:
        read_betas(self.betas, self.k)
        return self._inner_product("the weighted counts of subsequences")

    def _prepare(self, inputs: list[Any]) -> Blocks:
        betas = as_floats(read_betas(self.betas, self.k), "betas")
        (decay,) = as_floats([self.decay], "decay").tolist()
        return subsequence_blocks(inputs, self._strings(inputs), betas, decay, None)

    def pair(self, x: Any, y: Any) -> Any:
        """One value: exact for exact parameters, and a SymPy expression for symbolic ones."""
        from flint import fmpz_poly

        from psdverify.theory.flint_numbers import to_flint

        betas, decay = read_betas(self.betas, self.k), self.decay
        strings = self._strings(Inputs([x, y], 1))
        if isinstance(decay, Fraction):
            sums = exact_sums(strings, len(betas), to_flint(decay), None)
            return sum(beta * to_fraction(s) for beta, s in zip(betas, sums, strict=False))

        from sympy import Add

        sums = exact_sums(strings, len(betas), fmpz_poly([0, 1]), None)
        return Add(
            *(
                beta * int(count) * decay**power
                for beta, polynomial in zip(betas, sums, strict=False)
                for power, count in enumerate(polynomial.coeffs())
            )
        )
