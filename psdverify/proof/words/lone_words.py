"""On strings with one shortest word amid ignored letters, the Gram matrix is a block of C."""

from __future__ import annotations

from typing import Annotated, cast

from psdverify.proof.derivation import Rule
from psdverify.terms.base import Claim, Inputs, Refuted, Rows
from psdverify.terms.checks import require
from psdverify.terms.lifts import Lift, Subsequences, Words
from psdverify.terms.words import Ignoring

OfLift = Annotated[Ignoring, lambda term: term.lift is not None]


class LoneWords(Rule):
    def check(self, term: OfLift, domain: Inputs, status: Refuted) -> list[Claim]:
        lift, kept = cast(Lift, term.lift), term.kept(domain)
        require(isinstance(lift.base, Words | Subsequences), "this holds only for equal words")
        require(kept != (), "every letter is ignored")
        require(kept is None or kept != domain.alphabet, "no ignored letter is in use")
        require(orders := lift.orders(domain), "every term is 0 at this length")
        return [Claim(lift.block(domain, min(orders, default=1)), Rows(), status)]
