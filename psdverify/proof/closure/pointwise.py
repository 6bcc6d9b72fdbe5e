"""Sums and, by Schur's theorem, products of PSD kernels are PSD.

Normalising is a product with f(x)·f(y), where f(x) is 1/√k(x, x), or 0 if k(x, x) is.
"""

from __future__ import annotations

from psdverify.proof.derivation import Rule
from psdverify.terms.base import Claim, Domain, Proved
from psdverify.terms.closure import Normalized, Power, Product, Sum


class Pointwise(Rule):
    def check(
        self, term: Sum | Product | Power | Normalized, domain: Domain, status: Proved
    ) -> list[Claim]:
        parts = term.parts if isinstance(term, Sum | Product) else [term.part]
        return [Claim(part, domain, status) for part in parts]
