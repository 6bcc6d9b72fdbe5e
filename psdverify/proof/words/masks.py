"""Words with m mismatches agree on C(l − m, k) sets of k positions, and agreeing on one is PSD."""

from __future__ import annotations

from psdverify.proof.derivation import Rule
from psdverify.terms.base import Claim, Inputs, Proved
from psdverify.terms.checks import require
from psdverify.terms.words import Mismatches, mask_weights


class Masks(Rule):
    def check(self, term: Mismatches, domain: Inputs, status: Proved) -> list[Claim]:
        require(min(mask_weights(term.length, term.weights)) >= 0, "a mask's weight is negative")
        return []
