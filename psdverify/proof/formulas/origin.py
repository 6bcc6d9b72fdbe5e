"""The first term of φ at 0 that is not an even power decides the sign of the density's tail.

And if φ(0) − φ(r) is o(r²), a PSD function is constant.
"""

from __future__ import annotations

import math

from psdverify.proof.derivation import Rule
from psdverify.proof.formulas.tools.algebra import polynomial
from psdverify.proof.formulas.tools.boxes import Sign, bounds
from psdverify.proof.formulas.tools.memory import memory
from psdverify.proof.formulas.tools.series import LOG_H, Expansion, NoExpansion, Series
from psdverify.proof.formulas.tools.setting import Inputs, Setting, setting
from psdverify.proof.formulas.tools.signs import by_expansion
from psdverify.proof.formulas.tools.singularities import local, without
from psdverify.terms.base import Claim, Refuted
from psdverify.terms.checks import require
from psdverify.terms.formulas import Cuboid, Formula
from psdverify.terms.formulas.expr import ZERO, Expr, expr


class Origin(Rule):
    @memory()
    def check(self, term: Formula, domain: Inputs, status: Refuted) -> list[Claim]:
        require(self.culprit(setting(term, domain)), "the expansion at 0 shows nothing wrong")
        return []

    def culprit(self, at: Setting) -> tuple[Expr, Expr] | None:
        """The exponent and coefficient of the term that refutes it."""
        profile, variable, _ = at.profile
        if isinstance(at.domain, Cuboid) and not any(low < high for low, high in at.domain.bounds):
            return None

        def find(expansion: Expansion) -> tuple[Expr, Expr] | None:
            series = local(expansion, profile, variable, ZERO, 1)
            varying = Series({p: c for p, c in series.terms.items() if p != ZERO}, series.order)
            if not expansion.valuation(varying) > 0 or series.terms.get(ZERO, ZERO).has(LOG_H):
                raise NoExpansion
            exponent, coefficient = expansion.leading(varying)
            side = expansion.coefficient_sign(coefficient)
            if side == Sign.POSITIVE or at.has_sign(exponent - 2, Sign.POSITIVE):
                return exponent, coefficient
            exponent, coefficient = expansion.leading(without(series, 2))
            return (
                (exponent, coefficient)
                if _has_wrong_sign(at, expansion, exponent, coefficient)
                else None
            )

        return by_expansion(at.parameters, find)


def _has_wrong_sign(at: Setting, expansion: Expansion, exponent: Expr, coefficient: Expr) -> bool:
    # c·r^α needs the sign of Γ(−α/2). c·r²ᵐ·log r is the limit as α falls to 2m.
    side, half = (
        expansion.coefficient_sign(coefficient),
        math.floor(bounds(exponent, at.parameters)[1] / 2),
    )
    if exponent == expr(2 * half):
        return len(polynomial(coefficient, LOG_H) or []) == 2 and -side == Sign.of((-1) ** half)
    for m in half, half - 1:
        if all(at.has_sign(gap, Sign.POSITIVE) for gap in (exponent - 2 * m, 2 * m + 2 - exponent)):
            return side == Sign.of((-1) ** m)
    return False
