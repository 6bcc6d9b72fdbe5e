"""A PSD kernel is symmetric, and so is one of negative type."""

from __future__ import annotations

from psdverify.proof.derivation import Rule
from psdverify.proof.formulas.tools.boxes import Sign
from psdverify.proof.formulas.tools.memory import memory
from psdverify.proof.formulas.tools.points import Point, contains, exact_value, pair_keys
from psdverify.proof.formulas.tools.setting import Inputs, Setting, setting
from psdverify.terms.base import Claim, Refuted
from psdverify.terms.checks import require
from psdverify.terms.formulas import Formula
from psdverify.terms.formulas.expr import Expr


class Asymmetry(Rule):
    points: tuple[Point, Point]

    @memory()
    def check(self, term: Formula, domain: Inputs, status: Refuted) -> list[Claim]:
        at = setting(term, domain)
        require(all(contains(at, point) for point in self.points), "a point is outside the domain")
        require(at.has_sign(self.gap(at), Sign.NONZERO), "the two values are not shown to differ")
        return []

    def gap(self, at: Setting) -> Expr:
        keys, table = pair_keys(at, self.points)
        return exact_value(at, keys[table[0][1]]) - exact_value(at, keys[table[1][0]])
