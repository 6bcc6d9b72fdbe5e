"""On q letters, a kernel of mismatches is PSD exactly when every λⱼ = Σₘ cₘ·Kₘ(j) is at least 0."""

from __future__ import annotations

from psdverify.proof.derivation import Rule
from psdverify.terms.base import DNA, Claim, Decided, Inputs
from psdverify.terms.checks import require
from psdverify.terms.words import Mismatches, eigenvalues


class Krawtchouk(Rule):
    def check(self, term: Mismatches, domain: Inputs, status: Decided) -> list[Claim]:
        letters = term.letter_count(domain)
        require(letters, "the answer depends on the alphabet")
        least = min(eigenvalues(term.length, term.weights, letters or 1))
        if status == "psd":
            require(least >= 0, "an eigenvalue is negative")
            return []
        require(least < 0, "no eigenvalue is negative")
        require(term.fits_in(domain), "the strings are shorter than a word")
        has_every_letter = not term.both_strands or term.bases(domain) == set(DNA)
        require(has_every_letter, "on both strands, that refutes the kernel only on all of ACGT")
        return []
