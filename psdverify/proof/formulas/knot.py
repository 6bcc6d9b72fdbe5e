"""A PSD function that has the order α at 0 has the order α + (n − 1)/2 elsewhere, in n dimensions.

At the far pole of a sphere it has the order α.
"""

from __future__ import annotations

from fractions import Fraction

from psdverify.proof.derivation import Rule
from psdverify.proof.formulas.tools.boxes import Sign
from psdverify.proof.formulas.tools.memory import memory
from psdverify.proof.formulas.tools.series import Expansion, NoExpansion, Series
from psdverify.proof.formulas.tools.setting import Setting, setting, size
from psdverify.proof.formulas.tools.signs import by_expansion
from psdverify.proof.formulas.tools.singularities import local, rough_part, without
from psdverify.terms.base import Claim, Refuted
from psdverify.terms.checks import require
from psdverify.terms.formulas import Formula, Space, Sphere
from psdverify.terms.formulas.expr import PI, ZERO, Expr, expr
from psdverify.terms.formulas.functions import sin


class Knot(Rule):
    distance: str

    @memory()
    def check(self, term: Formula, domain: Space | Sphere, status: Refuted) -> list[Claim]:
        at = setting(term, domain)
        _, variable, box = at.profile
        knot, end = at.number(self.distance), box[variable].high
        gaps = [knot] if end is None or self._is_pole(at) else [knot, end - knot]
        is_inside = all(at.has_sign(gap, Sign.POSITIVE) for gap in gaps)
        require(is_inside, "the knot is not inside the domain")
        require(self.order(at), "the function is not shown to be too rough there")
        return []

    def _is_pole(self, at: Setting) -> bool:
        return isinstance(at.domain, Sphere) and at.number(self.distance) == PI

    def order(self, at: Setting) -> Expr | None:
        """The exponent of the first singular term at the knot, if it is too small."""
        profile, variable, _ = at.profile
        knot, is_pole = at.number(self.distance), self._is_pole(at)
        dimension = size(at.domain) - isinstance(at.domain, Sphere)

        def find(expansion: Expansion) -> Expr:
            if is_pole:
                sides = [rough_part(expansion, profile, variable, knot, -1), Series({})]
            else:
                sides = _singular_sides(
                    expansion, *(local(expansion, profile, variable, knot, s) for s in (-1, 1))
                )
            sides.sort(key=lambda side: (expansion.valuation(side), not side.terms))
            exponent, coefficient = expansion.leading(sides[0])
            expansion.coefficient_sign(coefficient)
            gain = Fraction(0 if is_pole else dimension - 1, 2)
            at_origin = rough_part(expansion, profile, variable, ZERO, 1)
            is_singular = not is_pole or _is_not_even(at, exponent)
            if not (
                is_singular
                and expansion.precedes(exponent, sides[1])
                and expansion.precedes(exponent - gain, at_origin)
            ):
                raise NoExpansion
            return exponent

        return by_expansion(at.parameters, find)


def _singular_sides(expansion: Expansion, before: Series, after: Series) -> list[Series]:
    """The two sides, less the polynomial part of the second."""
    rough = without(after, 1)
    whole = (p for p in after.terms if p.is_integer)
    mirrored = [(p, (rough.terms.get(p, ZERO) - after.terms[p]) * expr(-1) ** p) for p in whole]
    return [
        expansion.series([*before.terms.items(), *mirrored], min(before.order, after.order)),
        rough,
    ]


def _is_not_even(at: Setting, exponent: Expr) -> bool:
    # An even number is left only with a logarithm.
    return exponent.value is not None or at.has_sign(sin(PI * exponent / 2), Sign.NONZERO)
