"""Bochner's theorem for real powers of r that are cut at a knot, in one or three dimensions.

The density is enclosed in balls up to some frequency. Beyond it, the singularity at 0 outweighs
a bound on the oscillation that comes from the knot.
"""

from __future__ import annotations

import math
from fractions import Fraction
from typing import Annotated, Any

from flint import arb

from psdverify.proof.derivation import Rule
from psdverify.proof.formulas.tools.algebra import collect, expand
from psdverify.proof.formulas.tools.balls import ball, precision, rational
from psdverify.proof.formulas.tools.integrals import NoClosedForm
from psdverify.proof.formulas.tools.memory import memory
from psdverify.proof.formulas.tools.pieces import Piece, is_continuous, pieces
from psdverify.proof.formulas.tools.setting import R, setting, size
from psdverify.terms.base import Claim, Proved
from psdverify.terms.checks import require, spend
from psdverify.terms.formulas import Formula, Space
from psdverify.terms.formulas.expr import NAN, ONE, PI, ZERO, Expr, absolute, add, expr
from psdverify.terms.formulas.functions import gamma, replace, sin

#: The coefficient of each power of r, once the knot is moved to 1.
Powers = dict[Fraction, Expr]


class TruncatedPowers(Rule):
    frequency: Annotated[int, lambda frequency: 1 <= frequency <= 256]

    @memory()
    def check(self, term: Formula, domain: Space, status: Proved) -> list[Claim]:
        at = setting(term, domain)
        profile, _, box = at.profile
        powers = _powers(pieces(profile, R, box))
        require(is_continuous(profile, R, box), "the function is not shown to be continuous")
        require(domain.dimension in (1, 3), "the bounds are for one or three dimensions")
        with precision(128 + 2 * self.frequency):
            require(
                self._tail_holds(powers, size(domain) // 2), "the density's tail may be negative"
            )
            require(self._head_holds(powers, size(domain)), "the density may be negative")
        return []

    def _tail_holds(self, powers: Powers, shift: int) -> bool:
        """For g = r^shift·φ, the path of ∫₀¹ g(r)·exp(iwr) dr is moved to Re r = 0 and Re r = 1.

        The first gives a power of w for each power of r. The second is integrated by parts until
        each exponent of r is at most 0.
        """
        shifted = {power + shift: c for power, c in powers.items()}
        origin = {
            q: -c * gamma(expr(q + 1)) * sin(PI * (q - shift) / 2) for q, c in shifted.items()
        }
        origin = {q: c for q, c in origin.items() if c != ZERO}
        first = min(origin, default=Fraction(0))
        others = [(q, absolute(c)) for q, c in origin.items() if q != first]
        last = math.ceil(max(shifted))
        for order in range(last):
            others.append((Fraction(order), absolute(expand(add(*shifted.values())))))
            shifted = {q: c * (q - order) for q, c in shifted.items()}
        others.append((Fraction(last), add(*map(absolute, shifted.values()))))
        others = [(q, c) for q, c in others if c != ZERO]
        rest = sum(ball(c) * arb(self.frequency) ** rational(first - q) for q, c in others)
        return all(q >= first for q, _ in others) and bool(ball(origin.get(first, ZERO)) > rest)

    def _head_holds(self, powers: Powers, dimension: int) -> bool:
        """Between two frequencies the density dips by at most an eighth of curvature·gap²."""
        terms = [(rational(power + dimension), ball(c)) for power, c in powers.items()]
        curvature = sum(abs(c) / (q + 2) for q, c in terms)

        def height(w: Any) -> Any:
            spend(len(terms) * (40 + 2 * self.frequency))
            lower = arb(dimension) / 2
            return sum(c / q * (-w * w / 4).hypgeom([q / 2], [lower, q / 2 + 1]) for q, c in terms)

        w, here = arb(0), height(arb(0))
        while w < self.frequency:
            if not here > 0:
                return False
            gap = (2 * here / curvature).sqrt().mid()
            while not here.min(there := height(w + gap)) > curvature * gap**2 / 8:
                if not there > 0:
                    return False
                gap /= 2
            w, here = w + gap, there
        return bool(w >= self.frequency)


def _powers(parts: tuple[Piece, ...]) -> Powers:
    if len(parts) != 2 or parts[1].formula != ZERO:
        raise NoClosedForm
    scaled = replace(parts[0].formula, {R: (parts[0].span.high or NAN) * R})
    powers = {}
    for part, coefficient in collect(expand(scaled), [R]).items():
        base, exponent = (R, ZERO) if part == ONE else part.as_power
        if base != R or exponent.value is None or exponent.value < 0:
            raise NoClosedForm
        powers[exponent.value] = coefficient
    return powers
