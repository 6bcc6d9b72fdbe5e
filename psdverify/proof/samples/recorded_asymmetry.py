"""The recorded values are not PSD if they are not symmetric."""

from __future__ import annotations

from fractions import Fraction

from psdverify.proof.derivation import Rule
from psdverify.terms.base import Claim, Refuted, Rows
from psdverify.terms.checks import require
from psdverify.terms.data import Count
from psdverify.terms.samples import Sample


class RecordedAsymmetry(Rule):
    row: Count
    column: Count

    def check(self, term: Sample, domain: Rows, status: Refuted) -> list[Claim]:
        require(self.gap(term), "the two entries are equal")
        return []

    def gap(self, term: Sample) -> Fraction:
        """The difference of the two entries."""
        return term.values[self.row][self.column] - term.values[self.column][self.row]
