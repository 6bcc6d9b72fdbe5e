"""A polynomial that only compares words is a lift of the kernel "these words are equal"."""

from psdverify.proof.derivation import Rule
from psdverify.terms.base import Claim, Proved, Rows
from psdverify.terms.checks import require
from psdverify.terms.comparisons import OwnStrings, Polynomial


class MatchingWords(Rule):
    """K = Σ N[I, J]·[x at the positions I = y at J] is PSD if N is. The converse can fail."""

    def check(self, term: Polynomial, domain: OwnStrings, status: Proved) -> list[Claim]:
        require(not term.tolerance, "a tolerance is about the coefficient matrix")
        return [Claim(block.stated, Rows(), "psd") for block in term.word_blocks]
