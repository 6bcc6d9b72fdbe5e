"""A continuous function of the angle is PSD on a circle if no cosine coefficient is negative."""

from __future__ import annotations

from typing import Annotated

from psdverify.proof.derivation import Rule
from psdverify.proof.formulas.tools.algebra import collect, expand
from psdverify.proof.formulas.tools.boxes import Sign, Span
from psdverify.proof.formulas.tools.integrals import exact_integral
from psdverify.proof.formulas.tools.memory import memory
from psdverify.proof.formulas.tools.pieces import is_continuous, pieces
from psdverify.proof.formulas.tools.setting import THETA, Circle, W, setting
from psdverify.proof.formulas.tools.signs import is_defined, sign
from psdverify.proof.formulas.tools.transforms import coefficient_has_sign
from psdverify.terms.base import Claim, Proved
from psdverify.terms.checks import require
from psdverify.terms.formulas import Formula
from psdverify.terms.formulas.expr import PI, ZERO, Expr, add, expr
from psdverify.terms.formulas.functions import BUILDERS, cos, replace


class CosineSeries(Rule):
    #: The coefficients before this one are computed singly, and the others by one formula.
    start: Annotated[int, lambda start: 1 <= start <= 12]

    @memory()
    def check(self, term: Formula, domain: Circle, status: Proved) -> list[Claim]:
        at = setting(term, domain)
        profile, _, box = at.profile
        require(is_continuous(profile, THETA, box), "the function is not shown to be continuous")
        first = range(at.is_conditional, self.start)
        is_right = all(coefficient_has_sign(at, n, 2, Sign.NONNEGATIVE, 24) for n in first)
        require(is_right, "one of the first coefficients may be negative")
        parts = pieces(profile, THETA, box)
        general = add(*(exact_integral(piece, cos(W * THETA), THETA) for piece in parts))
        later = at.parameters.where(W, Span(expr(self.start), None, True))
        cases = (_of_parity(general, parity) for parity in (0, 1))
        is_right = is_defined(general, later) and all(
            sign(one, later) in Sign.NONNEGATIVE for one in cases
        )
        require(is_right, "a later coefficient may be negative")
        return []


def _of_parity(e: Expr, parity: int) -> Expr:
    """Where w is an even or an odd number, whole turns drop out of each angle."""
    changes = {}
    for wave in (node for node in e.nodes() if node.op in ("sin", "cos")):
        turns = collect(expand(wave.args[0]), [W]).get(W, ZERO) / PI
        if turns.is_integer:
            changes[wave] = BUILDERS[wave.op](expand(wave.args[0] + turns * PI * (parity - W)))
    return replace(e, changes)
