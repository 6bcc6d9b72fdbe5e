"""With d₁ = 1 the windows add up to one matrix, and the kernel is a power of its lift."""

from __future__ import annotations

from psdverify.proof.derivation import Rule
from psdverify.terms.base import Claim, Decided, Inputs, Rows
from psdverify.terms.checks import require
from psdverify.terms.codon import Codon


class SummedWindows(Rule):
    def check(self, term: Codon, domain: Inputs, status: Decided) -> list[Claim]:
        require(term.d1 == 1, "the windows add up only for d1 = 1")
        require((domain.length or 0) >= len(term.weights), "it needs a length that holds a window")
        if status == "not_psd":
            require(term.d2 == 1, "that refutes the kernel only for d2 = 1")
            require(domain.alphabet is None or len(domain.alphabet) > 1, "it needs two letters")
        return [Claim(term.all_windows(domain.length or len(term.weights)), Rows(), status)]
