"""A vector with vᵀAv < 0 refutes a matrix."""

from __future__ import annotations

from fractions import Fraction

from psdverify.proof.derivation import Rule
from psdverify.terms.base import Claim, Refuted, Rows
from psdverify.terms.checks import require
from psdverify.terms.data import Count
from psdverify.terms.matrices import Band, sparse_vector


class Vector(Rule):
    indices: tuple[Count, ...]
    values: tuple[Fraction, ...]

    def check(self, term: Band, domain: Rows, status: Refuted) -> list[Claim]:
        vector = sparse_vector(self.indices, self.values, term.size)
        require(term.form(vector) < 0, "the vector's form is not negative")
        return []
