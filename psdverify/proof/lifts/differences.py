"""The converse of Lemma 1: differences of strings isolate the block of C for the longest parts."""

from __future__ import annotations

from psdverify.proof.derivation import Rule
from psdverify.terms.base import Claim, Inputs, Refuted, Rows
from psdverify.terms.checks import require
from psdverify.terms.lifts import EveryCharacterKernel, Lift, Subsequences, Words


class Differences(Rule):
    def check(self, term: Lift, domain: Inputs, status: Refuted) -> list[Claim]:
        is_matching = isinstance(term.base, EveryCharacterKernel | Words | Subsequences)
        require(is_matching, "C is not known to be necessary for these parts")
        require(domain.alphabet is None or len(domain.alphabet) > 1, "it needs two letters")
        return [Claim(term.block(domain, term.degree(domain)), Rows(), status)]
