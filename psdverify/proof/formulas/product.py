"""A product of PSD kernels is PSD (Schur)."""

from __future__ import annotations

from psdverify.proof.derivation import Rule
from psdverify.proof.formulas.tools.memory import memory
from psdverify.proof.formulas.tools.setting import Cones, setting
from psdverify.terms.base import Claim, Proved
from psdverify.terms.formulas import Formula
from psdverify.terms.formulas.expr import mul


class Product(Rule):
    parts: tuple[str, ...]

    @memory()
    def check(self, term: Formula, domain: Cones, status: Proved) -> list[Claim]:
        at = setting(term, domain)
        parts = list(map(at.read, self.parts))
        at.require_equal(mul(*parts))
        return [at.claim(part) for part in dict.fromkeys(parts)]
