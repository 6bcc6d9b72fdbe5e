"""Lemma 1, in both directions: Eq. (5) is PSD for every PSD character kernel exactly when C is."""

from __future__ import annotations

from psdverify.proof.derivation import Rule
from psdverify.terms.algebraic import RealWeights
from psdverify.terms.base import Claim, Decided, Rows


class RealLemma1(Rule):
    def check(self, term: RealWeights, domain: Rows, status: Decided) -> list[Claim]:
        return [Claim(term.coefficients, domain, status)]
