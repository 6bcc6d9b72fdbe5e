"""A named kernel has the status of the term that it is taken to compute."""

from __future__ import annotations

from psdverify.proof.derivation import Rule
from psdverify.terms.base import Claim, Decided, Domain
from psdverify.terms.closure import Named


class Definition(Rule):
    def check(self, term: Named, domain: Domain, status: Decided) -> list[Claim]:
        return [Claim(term.term, domain, status)]
