"""On strings that hold no word, a kernel of mismatches is 0."""

from __future__ import annotations

from psdverify.proof.derivation import Rule
from psdverify.terms.base import Claim, Inputs, Proved
from psdverify.terms.checks import require
from psdverify.terms.words import Mismatches


class NoWords(Rule):
    def check(self, term: Mismatches, domain: Inputs, status: Proved) -> list[Claim]:
        has_letters = not term.both_strands or term.bases(domain)
        require(not (term.fits_in(domain) and has_letters), "the strings hold words")
        return []
