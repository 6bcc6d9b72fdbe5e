"""A user's matrix fails if two entries that must agree differ by more than its tolerance."""

from __future__ import annotations

from psdverify.proof.derivation import Rule
from psdverify.terms.base import Claim, Refuted, Rows
from psdverify.terms.checks import require
from psdverify.terms.data import Count
from psdverify.terms.matrices import Distances, Given


class Asymmetry(Rule):
    row: Count
    column: Count

    def check(self, term: Given | Distances, domain: Rows, status: Refuted) -> list[Claim]:
        require(term.is_asymmetric_at(self.row, self.column), "they agree within the tolerance")
        return []
