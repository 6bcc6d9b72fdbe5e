"""A sum of PSD kernels is PSD, and so for negative type."""

from __future__ import annotations

from psdverify.proof.derivation import Rule
from psdverify.proof.formulas.tools.memory import memory
from psdverify.proof.formulas.tools.setting import Cones, setting
from psdverify.terms.base import Claim, Proved
from psdverify.terms.formulas import Formula
from psdverify.terms.formulas.expr import add


class Sum(Rule):
    parts: tuple[str, ...]

    @memory()
    def check(self, term: Formula, domain: Cones, status: Proved) -> list[Claim]:
        at = setting(term, domain)
        parts = list(map(at.read, self.parts))
        at.require_equal(add(*parts))
        return [at.claim(part, at.is_conditional) for part in parts]
