"""Strings of unequal lengths, aligned on the left: a missing part has the feature vector 0.

So Lemma 1 still applies, but to all of C, or to each window on its own.
"""

from __future__ import annotations

from psdverify.proof.derivation import Rule
from psdverify.terms.base import Claim, Inputs, Proved, Rows
from psdverify.terms.checks import require
from psdverify.terms.codon import Codon
from psdverify.terms.lifts import LeftAligned, Table


class Padding(Rule):
    def check(self, term: LeftAligned, domain: Inputs, status: Proved) -> list[Claim]:
        part = term.part
        if isinstance(part, Codon):
            require(part.confined or not part.shift_weight, "the shifted pairs leave the window")
            return [Claim(part.one_window(), Rows(), status)]
        table = [part.base] if isinstance(part.base, Table) else []
        return [Claim(matrix, Rows(), status) for matrix in (part.block(domain), *table)]
