"""Schoenberg's criterion: distances are of negative type if their anchored matrix is PSD."""

from __future__ import annotations

from fractions import Fraction

from psdverify.proof.derivation import Rule
from psdverify.terms.base import Claim, Proved, Rows
from psdverify.terms.checks import require
from psdverify.terms.matrices import Anchored, Distances


class Anchoring(Rule):
    """On vectors that sum to zero, the anchored matrix has the form of εI − D for any constant."""

    constant: Fraction

    def check(self, term: Distances, domain: Rows, status: Proved) -> list[Claim]:
        require(term.matrix.block is None, "a block cannot stand for the whole matrix")
        is_symmetric = not any(term.is_asymmetric_at(i, j) for i, j in term.matrix.by_place)
        require(is_symmetric, "the matrix is not symmetric")
        return [Claim(Anchored(term, self.constant), domain, status)]
