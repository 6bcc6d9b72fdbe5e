"""f is a power series without a negative coefficient if z·f is one and f has a limit at 0."""

from __future__ import annotations

from psdverify.proof.derivation import Rule
from psdverify.proof.formulas.tools.algebra import switches
from psdverify.proof.formulas.tools.memory import memory
from psdverify.proof.formulas.tools.pieces import is_finite, value
from psdverify.proof.formulas.tools.setting import Z, setting
from psdverify.terms.base import Claim, Proved
from psdverify.terms.checks import require
from psdverify.terms.formulas import Formula, Rising
from psdverify.terms.formulas.expr import ZERO, add


class Quotient(Rule):
    @memory()
    def check(self, term: Formula, domain: Rising, status: Proved) -> list[Claim]:
        at = setting(term, domain)
        has_limit = not switches(at.kernel) and is_finite(value(at.kernel, Z, ZERO, at.box))
        require(has_limit, "the function is not shown to be continuous at 0")
        return [at.claim(add(*(Z * part for part in at.kernel.terms)))]
