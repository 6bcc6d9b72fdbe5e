"""A sum of terms c·φ(x)·φ(y) with c ≥ 0 is PSD. A constant has the one feature φ = 1."""

from __future__ import annotations

from psdverify.proof.derivation import Rule
from psdverify.terms.base import Claim, Domain, Proved
from psdverify.terms.checks import require
from psdverify.terms.closure import Constant, Features


class InnerProduct(Rule):
    def check(self, term: Features | Constant, domain: Domain, status: Proved) -> list[Claim]:
        weights = term.weights if isinstance(term, Features) else [term.value]
        require(all(weight >= 0 for weight in weights), "a weight is negative")
        return []
