"""From a user's function to the polynomial that it is taken to compute."""

from psdverify.proof.derivation import Rule
from psdverify.terms.base import Claim, Decided
from psdverify.terms.checks import require
from psdverify.terms.comparisons import OwnStrings, Traced


class Trace(Rule):
    """The function has the status of its trace. Nothing here can check that it computes that."""

    def check(self, term: Traced, domain: OwnStrings, status: Decided) -> list[Claim]:
        # exp(t·K) can be PSD for one t though it is not for all.
        require(status == "psd" or term.role != "exponential", "an exponent refutes nothing")
        return [Claim(term.polynomial, domain, status)]
