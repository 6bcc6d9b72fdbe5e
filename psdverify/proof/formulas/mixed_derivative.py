"""−k has negative type if k is symmetric, and its mixed derivative is PSD as a distribution.

That derivative is ∂²k/∂x∂y off the diagonal, plus a point mass for the kink along it.
"""

from __future__ import annotations

from psdverify.proof.derivation import Rule
from psdverify.proof.formulas.tools.algebra import diff
from psdverify.proof.formulas.tools.boxes import Sign
from psdverify.proof.formulas.tools.memory import memory
from psdverify.proof.formulas.tools.setting import X, Y, setting
from psdverify.proof.formulas.tools.signs import holds, is_defined, is_smooth
from psdverify.terms.base import Claim, Proved
from psdverify.terms.checks import require
from psdverify.terms.formulas import Formula, Line, Range
from psdverify.terms.formulas.functions import BUILDERS, replace


class MixedDerivative(Rule):
    #: The kernel for x ≤ y.
    upper: str

    @memory()
    def check(self, term: Formula, domain: Line, status: Proved) -> list[Claim]:
        at = setting(term, domain)
        upper = at.read(self.upper, X, Y)
        inside = at.box.where(X, at.box[X].interior).where(Y, at.box[Y].interior)
        require(at.is_conditional, "a mixed derivative says nothing of f(x) + f(y)")
        is_regular = all(is_smooth(upper, one, inside) for one in (X, Y)) and is_defined(
            upper, at.box
        )
        require(is_regular, "the kernel is not shown to be smooth on each side of the diagonal")
        kink = replace(diff(upper, X) - diff(upper, Y), {Y: X})
        require(holds(kink, Sign.NONNEGATIVE, inside), "the kink may have the wrong sign")
        ordered = {X: BUILDERS["Min"](X, Y), Y: BUILDERS["Max"](X, Y)}
        at.require_equal(replace(upper, ordered))
        interior = Line(Range(domain.span.low, domain.span.high, False, False))
        return [at.claim(replace(diff(diff(upper, X), Y), ordered), domain=interior)]
