"""On strings without an ignored letter, ignoring changes nothing. So a refutation there stands."""

from __future__ import annotations

from psdverify.proof.derivation import Rule
from psdverify.terms.base import Claim, Inputs, Letters, Refuted
from psdverify.terms.checks import require
from psdverify.terms.words import Ignoring


class KeptLetters(Rule):
    letters: Letters

    def check(self, term: Ignoring, domain: Inputs, status: Refuted) -> list[Claim]:
        require(set(self.letters).isdisjoint(term.letters), "one of those letters is ignored")
        require(set(self.letters) <= set(domain.alphabet or self.letters), "a letter is not in use")
        return [Claim(term.part, Inputs(domain.length, self.letters), status)]
