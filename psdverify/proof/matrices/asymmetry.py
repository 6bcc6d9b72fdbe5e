"""A user's matrix fails if two entries that must agree differ by more than its tolerance."""

from __future__ import annotations

from psdverify.proof.derivation import Rule
from psdverify.terms.base import Claim, Refuted, Rows
from psdverify.terms.checks import require
from psdverify.terms.data import Count
from psdverify.terms.matrices import Given


class Asymmetry(Rule):
    row: Count
    column: Count

    def check(self, term: Given, domain: Rows, status: Refuted) -> list[Claim]:
        require(term.states([self.row, self.column]), "the rows are outside the stated block")
        require(term.is_asymmetric_at(self.row, self.column), "they agree within the tolerance")
        return []
