"""If Cv = 0 and vₖ ≠ 0, then C has the status of C with row and column k set to 0.

Adding a multiple of v changes no form, and can cancel any vector's entry at k. Several such
vectors do so together if each is 0 where the others cancel.
"""

from __future__ import annotations

from fractions import Fraction

from psdverify.proof.derivation import Rule
from psdverify.terms.algebraic import RealCoefficients, repeating, times
from psdverify.terms.base import Claim, Decided, Rows
from psdverify.terms.checks import require, spend
from psdverify.terms.data import Count
from psdverify.terms.roots import Real, rounded


class NullVectors(Rule):
    """Each vector comes after its index k, as pairs of an index and a value."""

    vectors: tuple[tuple[Count, tuple[tuple[Count, Real], ...]], ...]

    def check(self, term: RealCoefficients, domain: Rows, status: Decided) -> list[Claim]:
        size, removed = term.length or 0, dict(self.vectors)
        for index, pairs in removed.items():
            vector = dict(pairs)
            require(max(vector, default=0) < size, "a vector is longer than the strings")
            require(vector.keys() & removed.keys() == {index}, "a vector must meet one removed row")
            require(rounded(vector[index], 0) != 0, "a vector is 0 at its removed row")
            require(not any(times(term.row, vector).values()), "C times a vector is not 0")

        def cleared(pattern: tuple[Real, ...], shift: int) -> tuple[Real, ...]:
            spend(size)
            return tuple(
                Fraction(0) if index + shift in removed else repeating(pattern, index)
                for index in range(size - shift)
            )

        shifts = tuple((s, cleared(pattern, s)) for s, pattern in term.shifts if s < size)
        return [Claim(RealCoefficients(size, cleared(term.positions, 0), shifts), domain, status)]
