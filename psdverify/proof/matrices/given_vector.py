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
        require(term.states(self.indices), "the rows are outside the stated block")
        form, diagonal = self.forms(term)
        require(max(form, form + term.tolerance * diagonal) < 0, "the form is not negative")
        return []

    def forms(self, term: Given) -> tuple[Fraction, Fraction]:
        """The vector's form on the matrix, and on its diagonal alone."""
        c, entries = sparse_vector(self.indices, self.values, term.size), term.by_place
        form = exact_sum(
            c[i] * c[j] * value for (i, j), value in entries.items() if i in c and j in c
        )
        return form, exact_sum(value * value * entries.get((i, i), 0) for i, value in c.items())
