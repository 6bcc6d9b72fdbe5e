"""A kernel that fails on strings of one length still fails when shorter strings join."""

from __future__ import annotations

from psdverify.proof.derivation import Rule
from psdverify.terms.base import Claim, Inputs, Refuted
from psdverify.terms.lifts import LeftAligned


class OneLength(Rule):
    def check(self, term: LeftAligned, domain: Inputs, status: Refuted) -> list[Claim]:
        return [Claim(term.part, domain, status)]
