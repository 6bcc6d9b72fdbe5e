"""An ignored letter has the feature vector 0, which suits a proof that allows any features.

The rules that ``by`` may name are such proofs. One that needs a letter at every position,
such as the exact criterion for weighted degree, does not carry over.
"""

from __future__ import annotations

from typing import Literal

from psdverify.proof.codon.confined_window import ConfinedWindow
from psdverify.proof.codon.summed_windows import SummedWindows
from psdverify.proof.codon.unshifted import Unshifted
from psdverify.proof.derivation import Rule
from psdverify.proof.lifts.lemma1 import Lemma1
from psdverify.proof.lifts.padding import Padding
from psdverify.terms.base import Claim, Inputs, Proved
from psdverify.terms.words import Ignoring

_RULES = {
    rule.__name__: rule() for rule in (Lemma1, Padding, Unshifted, ConfinedWindow, SummedWindows)
}


class Blanks(Rule):
    by: Literal["Lemma1", "Padding", "Unshifted", "ConfinedWindow", "SummedWindows"]

    @property
    def proof(self) -> Rule:
        """The rule that proves the kernel with no letter ignored."""
        return _RULES[self.by]

    def check(self, term: Ignoring, domain: Inputs, status: Proved) -> list[Claim]:
        return list(self.proof.needs(Claim(term.lift or term.part, domain, status)))
