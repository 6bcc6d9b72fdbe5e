"""From a user's function on a finite domain to the matrix that it is taken to give there."""

from psdverify.proof.derivation import Rule
from psdverify.terms.base import Claim, Decided, Rows
from psdverify.terms.comparisons import Enumerated


class Enumeration(Rule):
    """The function has the status of its values. Nothing here can check that it gave them."""

    def check(self, term: Enumerated, domain: Rows, status: Decided) -> list[Claim]:
        return [Claim(term.values, domain, status)]
