"""Refutations by the polynomial's values on a few strings."""

from psdverify.proof.derivation import Rule
from psdverify.terms.base import Claim, Refuted
from psdverify.terms.checks import require
from psdverify.terms.comparisons import OwnStrings, Polynomial
from psdverify.terms.programs import Word


class NegativeForm(Rule):
    """Σ cᵢ·cⱼ·K(xᵢ, xⱼ) < 0."""

    strings: tuple[Word, ...]
    coefficients: tuple[int, ...]

    def check(self, term: Polynomial, domain: OwnStrings, status: Refuted) -> list[Claim]:
        require(not term.tolerance, "a tolerance is about the coefficient matrix")
        require(not term.conditional or sum(self.coefficients) == 0, "they do not sum to 0")
        require(term.form(self.strings, self.coefficients) < 0, "the form is not negative")
        return []


class Asymmetry(Rule):
    """K(x, y) ≠ K(y, x)."""

    x: Word
    y: Word

    def check(self, term: Polynomial, domain: OwnStrings, status: Refuted) -> list[Claim]:
        require(not term.tolerance, "a tolerance is about the coefficient matrix")
        require(term.value(self.x, self.y) != term.value(self.y, self.x), "the values are equal")
        return []
