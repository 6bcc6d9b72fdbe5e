"""Up to a constant, a function is completely monotone if minus its derivative is, and is a power
series without a negative coefficient if its derivative is one.
"""

from __future__ import annotations

from psdverify.proof.derivation import Rule
from psdverify.proof.formulas.tools.algebra import diff, together
from psdverify.proof.formulas.tools.memory import memory
from psdverify.proof.formulas.tools.setting import S, Z, setting
from psdverify.proof.formulas.tools.signs import is_smooth
from psdverify.terms.base import Claim, Proved
from psdverify.terms.checks import require
from psdverify.terms.formulas import Falling, Formula, Rising


class Derivative(Rule):
    @memory()
    def check(self, term: Formula, domain: Falling | Rising, status: Proved) -> list[Claim]:
        at = setting(term, domain)
        variable, side = (S, -1) if isinstance(domain, Falling) else (Z, 1)
        require(at.is_conditional, "a derivative says nothing of the constant")
        require(is_smooth(at.kernel, variable, at.box), "the function is not shown to be smooth")
        return [at.claim(together(side * diff(at.kernel, variable)))]
