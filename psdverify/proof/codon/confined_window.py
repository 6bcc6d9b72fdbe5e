"""A confined window is Eq. (2) on its own letters. Sums and powers keep it PSD."""

from __future__ import annotations

from psdverify.proof.derivation import Rule
from psdverify.terms.base import Claim, Inputs, Proved, Rows
from psdverify.terms.checks import require
from psdverify.terms.codon import Codon


class ConfinedWindow(Rule):
    def check(self, term: Codon, domain: Inputs, status: Proved) -> list[Claim]:
        require(term.confined, "the shifted pairs leave the window")
        return [Claim(term.one_window(), Rows(), status)]
