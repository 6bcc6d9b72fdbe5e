"""Lemma 1 for any polynomial: it is PSD exactly when its coefficient matrix M is."""

from psdverify.proof.derivation import Rule
from psdverify.terms.base import Claim, Proved, Refuted, Rows
from psdverify.terms.comparisons import OwnStrings, Polynomial
from psdverify.terms.data import Count


class EveryBlock(Rule):
    """All blocks of M are PSD."""

    def check(self, term: Polynomial, domain: OwnStrings, status: Proved) -> list[Claim]:
        return [Claim(block.stated, Rows(), "psd") for block in term.coefficient_blocks]


class OneBlock(Rule):
    """One block of M is not PSD."""

    block: Count

    def check(self, term: Polynomial, domain: OwnStrings, status: Refuted) -> list[Claim]:
        return [Claim(term.coefficient_blocks[self.block].stated, Rows(), "not_psd")]
