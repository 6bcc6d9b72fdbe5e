"""If −k has negative type, k is PSD as soon as one constant is right.

That is the limit at infinity of a function of the distance or of a falling function, the value
at 0 of a power series, or the values k(o, ·) = 0 at a point o or at a limit of points.
"""

from __future__ import annotations

from psdverify.proof.derivation import Rule
from psdverify.proof.formulas.tools.algebra import switches
from psdverify.proof.formulas.tools.boxes import Sign
from psdverify.proof.formulas.tools.memory import memory
from psdverify.proof.formulas.tools.pieces import is_finite, is_nil, value
from psdverify.proof.formulas.tools.setting import YY, R, S, Setting, X, Z, setting
from psdverify.proof.formulas.tools.signs import limit, sign, simplified
from psdverify.terms.base import Claim, Proved
from psdverify.terms.checks import require
from psdverify.terms.formulas import Falling, Formula, Line, Rising, Space
from psdverify.terms.formulas.expr import HALF, ONE, ZERO


class Anchor(Rule):
    #: The point o on an interval. In space it is the origin. None stands for infinity.
    point: str | None

    @memory()
    def check(
        self, term: Formula, domain: Space | Line | Falling | Rising, status: Proved
    ) -> list[Claim]:
        at = setting(term, domain)
        require(self._holds(at), "the constant is not shown to be right")
        return [at.claim(at.kernel, conditional=True)]

    def _holds(self, at: Setting) -> bool:
        k, box = at.kernel, at.box
        if isinstance(at.domain, Rising):
            return at.has_sign(value(k, Z, ZERO, box))
        if isinstance(at.domain, Falling):
            level = limit(k, S, None, -1, box)
            return (is_finite(level) and at.has_sign(level)) or sign(k, box, 1) in Sign.NONNEGATIVE
        if self.point is None:
            profile, _, box = at.profile
            level = limit(profile, R, None, -1, box)
            return box[R].high is None and is_finite(level) and at.has_sign(level)
        if any(part.op == "by_sign" for part in switches(k)):
            return False
        if isinstance(at.domain, Space):
            origin = {one: ZERO for one in at.variables(k) if one.text[0] in "xt"} | {R: YY**HALF}
            return at.domain.has_zero and is_nil(simplified(k, box, origin, checked=True))
        point, (low, high, _, _) = at.number(self.point), box[X]
        gaps = [point - low if low else ONE, high - point if high else ONE]
        below, above = (at.has_sign(gap, Sign.POSITIVE) for gap in gaps)
        if not (below or above):
            return False
        side = 1 if above else -1  # The limit is taken from inside the interval.
        limits = (limit(one, X, point, side, box) for one in (k, at.diagonal(k)))
        return all(map(at.has_sign, gaps)) and all(is_nil(simplified(one, box)) for one in limits)
