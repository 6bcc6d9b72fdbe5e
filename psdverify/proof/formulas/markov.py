"""f(min(x, y))·g(max(x, y)) is PSD if g > 0, and f/g is not negative and never falls (Doob)."""

from __future__ import annotations

from psdverify.proof.derivation import Rule
from psdverify.proof.formulas.tools.algebra import diff
from psdverify.proof.formulas.tools.boxes import Sign
from psdverify.proof.formulas.tools.memory import memory
from psdverify.proof.formulas.tools.pieces import is_continuous, pieces, value
from psdverify.proof.formulas.tools.setting import X, Y, setting
from psdverify.proof.formulas.tools.signs import holds, is_smooth, sign, simplified
from psdverify.terms.base import Claim, Proved
from psdverify.terms.checks import require
from psdverify.terms.formulas import Formula, Line
from psdverify.terms.formulas.functions import BUILDERS, replace


class Markov(Rule):
    rising: str
    falling: str

    @memory()
    def check(self, term: Formula, domain: Line, status: Proved) -> list[Claim]:
        at = setting(term, domain)
        f, g = at.read(self.rising, X), at.read(self.falling, X)
        is_whole = all(is_continuous(one, X, at.box) for one in (f, g))
        require(is_whole, "a factor is not shown to be continuous")
        for piece in pieces(f / g, X, at.box):
            ratio, box = piece.formula, piece.box
            is_positive = holds(simplified(g, box), Sign.POSITIVE, box) and holds(
                ratio, Sign.NONNEGATIVE, box
            )
            require(is_positive and is_smooth(ratio, X, box), "a factor may have the wrong sign")
            require(sign(diff(ratio, X), box) in Sign.NONNEGATIVE, "the ratio may fall")
        knots = [piece.span.low for piece in pieces(f / g, X, at.box)[1:] if piece.span.low]
        is_apart = all(at.has_sign(value(g, X, knot, at.box), Sign.POSITIVE) for knot in knots)
        require(is_apart, "the second factor may vanish at a knot")
        at.require_equal(
            replace(f, {X: BUILDERS["Min"](X, Y)}) * replace(g, {X: BUILDERS["Max"](X, Y)})
        )
        return []
