"""ψ^(−n/2)·f(D/ψ) is PSD for a squared distance D in Rⁿ, a bounded, completely monotone f, and
any ψ > 0 of negative type (Gneiting; Paciorek and Schervish).
"""

from __future__ import annotations

from psdverify.proof.derivation import Rule
from psdverify.proof.formulas.tools.boxes import Sign
from psdverify.proof.formulas.tools.memory import memory
from psdverify.proof.formulas.tools.pieces import is_finite
from psdverify.proof.formulas.tools.setting import S, setting, size
from psdverify.proof.formulas.tools.signs import limit
from psdverify.terms.base import Claim, Proved
from psdverify.terms.checks import require
from psdverify.terms.formulas import Falling, Formula, Line, Space
from psdverify.terms.formulas.expr import ZERO, expr
from psdverify.terms.formulas.functions import replace


class VaryingScale(Rule):
    outer: str
    scale: str
    #: As for ``Features``. Without any, D is r² in the space itself.
    features: tuple[tuple[str, str], ...]

    @memory()
    def check(self, term: Formula, domain: Space | Line, status: Proved) -> list[Claim]:
        at = setting(term, domain)
        outer, scale = at.outer(self.outer, S), at.read(self.scale)
        require(at.has_sign(at.diagonal(scale), Sign.POSITIVE), "the scale may not be positive")
        require(is_finite(limit(outer, S, ZERO, 1, at.box)), "the function may be infinite at 0")
        square = at.squared_distance(self.features) if self.features else at.read("r**2")
        count = expr(len(self.features) or size(domain))
        at.require_equal(scale ** (-count / 2) * replace(outer, {S: square / scale}))
        return [at.claim(outer, domain=Falling()), at.claim(-scale, conditional=True)]
