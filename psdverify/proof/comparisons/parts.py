"""The closure rules, on a program that is not multiplied out."""

from psdverify.proof.derivation import Rule
from psdverify.terms.base import Claim, Proved
from psdverify.terms.checks import require
from psdverify.terms.comparisons import OwnStrings, Polynomial
from psdverify.terms.programs import ONE


class Parts(Rule):
    """A product of PSD parts is PSD, and so is a sum of them with coefficients ≥ 0.

    A part that is made in these ways from the comparisons xᵢ = yᵢ needs no premise.
    """

    def check(self, term: Polynomial, domain: OwnStrings, status: Proved) -> list[Claim]:
        require(len(term.pieces) == 1, "the strings must have one length")
        program = term.pieces[0].program
        kind, pairs = program[-1]
        require(kind != "equal", "a comparison has no parts")
        if term.conditional and kind == "plus":  # Coefficients that sum to 0 cancel a constant.
            pairs = tuple(pair for pair in pairs if program[pair[0]] != ONE)
        require(all(number >= 0 for _, number in pairs), "a coefficient is negative")
        is_plain = term.pieces[0].is_plain
        return [Claim(term.part(child), domain, "psd") for child, _ in pairs if not is_plain[child]]
