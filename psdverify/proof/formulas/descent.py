"""−φ has negative type in Rᵈ if φ is continuous and −φ′(r)/r is PSD in Rᵈ⁺² (Matheron)."""

from __future__ import annotations

from psdverify.proof.derivation import Rule
from psdverify.proof.formulas.tools.algebra import diff, factored
from psdverify.proof.formulas.tools.memory import memory
from psdverify.proof.formulas.tools.pieces import is_continuous, joined
from psdverify.proof.formulas.tools.setting import R, setting, size, smooth_pieces
from psdverify.terms.base import Claim, Proved
from psdverify.terms.checks import require
from psdverify.terms.formulas import Formula, Space


class Descent(Rule):
    @memory()
    def check(self, term: Formula, domain: Space, status: Proved) -> list[Claim]:
        at = setting(term, domain)
        profile, _, box = at.profile
        require(at.is_conditional, "a derivative says nothing of the constant")
        require(is_continuous(profile, R, box), "the function is not shown to be continuous")
        parts = smooth_pieces(profile, box)
        slopes = [one._replace(formula=factored(-diff(one.formula, R) / R)) for one in parts]
        return [at.claim(joined(slopes, R), domain=Space(size(domain) + 2))]
