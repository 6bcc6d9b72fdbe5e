"""A continuous function is PSD on a sphere if no Gegenbauer coefficient is negative (Schoenberg).

The first coefficients are computed. The others are those of a part that is PSD up to a constant.
"""

from __future__ import annotations

from psdverify.proof.derivation import Rule
from psdverify.proof.formulas.tools.algebra import polynomial, switches
from psdverify.proof.formulas.tools.boxes import Sign
from psdverify.proof.formulas.tools.memory import memory
from psdverify.proof.formulas.tools.pieces import is_continuous
from psdverify.proof.formulas.tools.setting import T, setting, size
from psdverify.proof.formulas.tools.signs import is_defined
from psdverify.proof.formulas.tools.transforms import coefficient_has_sign
from psdverify.terms.base import Claim, Proved
from psdverify.terms.checks import require
from psdverify.terms.formulas import Formula, Sphere


class Gegenbauer(Rule):
    #: The kernel is this part plus a polynomial.
    part: str

    @memory()
    def check(self, term: Formula, domain: Sphere, status: Proved) -> list[Claim]:
        at = setting(term, domain)
        part = at.read(self.part)
        powers = polynomial(at.kernel - part, T)
        require(powers is not None, "the rest is not a polynomial")
        is_whole = is_defined(at.kernel, at.box) and not any(
            one.op == "by_sign" for one in switches(at.kernel)
        )
        is_whole = is_whole or is_continuous(*at.profile)
        require(is_whole, "the function is not shown to be continuous")
        for degree in range(at.is_conditional, len(powers or [])):
            is_right = coefficient_has_sign(at, degree, size(domain), Sign.NONNEGATIVE, 24)
            require(is_right, "a coefficient may be negative")
        return [at.claim(part, conditional=True)]
