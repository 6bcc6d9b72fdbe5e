"""Without shifted terms the kernel is built from plain matching by sums and powers."""

from __future__ import annotations

from psdverify.proof.derivation import Rule
from psdverify.terms.base import Claim, Inputs, Proved
from psdverify.terms.checks import require
from psdverify.terms.codon import CODON, Codon


class Unshifted(Rule):
    def check(self, term: Codon, domain: Inputs, status: Proved) -> list[Claim]:
        is_short = domain.length is not None and domain.length < max(len(term.weights), CODON + 1)
        require(is_short or not term.shift_weight, "shifted terms remain")
        return []
