"""On constant strings the kernel is the sum of C's entries times the table."""

from __future__ import annotations

from psdverify.proof.derivation import Rule
from psdverify.terms.base import Claim, Inputs, Refuted, Rows
from psdverify.terms.checks import require
from psdverify.terms.lifts import Lift


class ConstantStrings(Rule):
    def check(self, term: Lift, domain: Inputs, status: Refuted) -> list[Claim]:
        table = term.table_on(domain)
        require(term.block(domain).total() > 0, "the entries of C do not have a positive sum")
        return [Claim(table, Rows(), status)]
