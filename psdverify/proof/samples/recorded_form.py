"""The recorded values are not PSD if a vector has a negative form on them."""

from __future__ import annotations

from fractions import Fraction

from psdverify.proof.derivation import Rule
from psdverify.terms.base import Claim, Refuted, Rows
from psdverify.terms.checks import require
from psdverify.terms.data import Count
from psdverify.terms.matrices import exact_sum, sparse_vector
from psdverify.terms.samples import Sample


class RecordedForm(Rule):
    indices: tuple[Count, ...]
    values: tuple[Fraction, ...]

    def check(self, term: Sample, domain: Rows, status: Refuted) -> list[Claim]:
        require(self.form(term) < 0, "the vector's form is not negative")
        return []

    def form(self, term: Sample) -> Fraction:
        """The vector's form, exactly."""
        vector = sparse_vector(self.indices, self.values, len(term.inputs)).items()
        return exact_sum(a * b * term.values[i][j] for i, a in vector for j, b in vector)
