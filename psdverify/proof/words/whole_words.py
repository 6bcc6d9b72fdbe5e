"""A sum over the pairs of words that are left is PSD if the kernel is PSD on single words."""

from __future__ import annotations

from typing import Annotated, cast

from psdverify.proof.derivation import Rule
from psdverify.terms.base import Claim, Inputs, Proved
from psdverify.terms.words import Ignoring, Mismatches

OfMismatches = Annotated[Ignoring, lambda term: isinstance(term.part, Mismatches)]


class WholeWords(Rule):
    def check(self, term: OfMismatches, domain: Inputs, status: Proved) -> list[Claim]:
        part = cast(Mismatches, term.part)
        length = min(part.length, domain.length or part.length)
        return [Claim(part, Inputs(length, term.kept(domain)), status)]
