"""A user's matrix fails if a vector's form is negative, and stays so with the tolerance added."""

from __future__ import annotations

from fractions import Fraction

from psdverify.proof.derivation import Rule
from psdverify.terms.base import Claim, Refuted, Rows
from psdverify.terms.checks import require
from psdverify.terms.data import Count
from psdverify.terms.matrices import Given, exact_sum, sparse_vector


class GivenVector(Rule):
    indices: tuple[Count, ...]
    values: tuple[Fraction, ...]

    def check(self, term: Given, domain: Rows, status: Refuted) -> list[Claim]:
        c = sparse_vector(self.indices, self.values, term.size)
        diagonal = exact_sum(value * value * term.by_place.get((i, i), 0) for i, value in c.items())
        require(
            term.form(c) + term.tolerance * max(diagonal, Fraction(0)) < 0,
            "the form is not negative",
        )
        return []
