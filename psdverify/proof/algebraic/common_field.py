"""Writes the roots that occur in the weights as polynomials in one root, so that they combine."""

from __future__ import annotations

from psdverify.proof.derivation import Rule
from psdverify.terms.algebraic import RealCoefficients
from psdverify.terms.base import Claim, Decided, Rows
from psdverify.terms.checks import require
from psdverify.terms.roots import Algebraic, Real, Root, rounded, value_at


class CommonField(Rule):
    images: tuple[tuple[Root, Algebraic], ...]

    def check(self, term: RealCoefficients, domain: Rows, status: Decided) -> list[Claim]:
        for root, image in self.images:
            require(value_at(root.polynomial, image) == 0, "an image is no root of the polynomial")
            above, below = (rounded(image + -end, 0) for end in (root.low, root.high))
            require(above >= 0 >= below, "an image is another root of the polynomial")
        images = dict(self.images)

        def rewritten(weight: Real) -> Real:
            if isinstance(weight, Algebraic) and weight.root in images:
                weight = value_at(weight.polynomial, images[weight.root])
            return weight

        return [Claim(term.mapped(rewritten), domain, status)]
