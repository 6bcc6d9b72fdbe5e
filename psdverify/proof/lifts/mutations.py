"""The converse of Lemma 1 for a table: it needs two letters that the table tells apart."""

from __future__ import annotations

from psdverify.proof.derivation import Rule
from psdverify.terms.base import Claim, Inputs, Refuted, Rows
from psdverify.terms.checks import require
from psdverify.terms.data import Count
from psdverify.terms.lifts import Lift


class Mutations(Rule):
    letters: tuple[Count, Count]

    def check(self, term: Lift, domain: Inputs, status: Refuted) -> list[Claim]:
        distance = term.table_on(domain).distance(*self.letters)
        require(distance > 0, "the character kernel does not tell those letters apart")
        return [Claim(term.block(domain), Rows(), status)]
