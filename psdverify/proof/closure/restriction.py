"""A kernel that fails at one length, or on one alphabet, is not PSD for every one."""

from __future__ import annotations

from psdverify.proof.derivation import Rule
from psdverify.terms.base import Claim, Inputs, Refuted, Term
from psdverify.terms.checks import require


class Restriction(Rule):
    to: Inputs

    def check(self, term: Term, domain: Inputs, status: Refuted) -> list[Claim]:
        require(domain.length in (None, self.to.length), "the length is another")
        require(domain.alphabet in (None, self.to.alphabet), "the alphabet is another")
        return [Claim(term, self.to, status)]
