"""Distances are not of negative type if coefficients that sum to zero have a positive form."""

from __future__ import annotations

from fractions import Fraction

from psdverify.proof.derivation import Rule
from psdverify.terms.base import Claim, Refuted, Rows
from psdverify.terms.checks import require
from psdverify.terms.data import Count
from psdverify.terms.matrices import Distances, exact_sum, sparse_vector


class BalancedVector(Rule):
    indices: tuple[Count, ...]
    values: tuple[Fraction, ...]

    def check(self, term: Distances, domain: Rows, status: Refuted) -> list[Claim]:
        c = sparse_vector(self.indices, self.values, term.matrix.size)
        require(exact_sum(c.values()) == 0, "the coefficients do not sum to zero")
        allowed = term.tolerance * exact_sum(value * value for value in c.values())
        require(term.matrix.form(c) > allowed, "the form is not positive")
        return []
