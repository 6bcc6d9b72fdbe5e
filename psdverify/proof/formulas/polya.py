"""Pólya's criterion in Rᵈ: −φ has negative type if −φ′(√s) is ⌊d/2⌋ + 1 times monotone.

It is then a mixture of the derivatives of Euclid's hats (Williamson; Gneiting).
"""

from __future__ import annotations

from itertools import pairwise

from psdverify.proof.derivation import Rule
from psdverify.proof.formulas.tools.algebra import diff, together
from psdverify.proof.formulas.tools.boxes import Sign
from psdverify.proof.formulas.tools.memory import memory
from psdverify.proof.formulas.tools.pieces import end_value, is_continuous, is_finite
from psdverify.proof.formulas.tools.setting import R, setting, size, smooth_pieces
from psdverify.proof.formulas.tools.signs import sign
from psdverify.terms.base import Claim, Proved
from psdverify.terms.checks import require
from psdverify.terms.formulas import Formula, Space


class Polya(Rule):
    @memory()
    def check(self, term: Formula, domain: Space, status: Proved) -> list[Claim]:
        at = setting(term, domain)
        profile, _, box = at.profile
        require(at.is_conditional, "the criterion says nothing of the constant")
        require(is_continuous(profile, R, box), "the function is not shown to be continuous")
        parts = [one._replace(formula=-diff(one.formula, R)) for one in smooth_pieces(profile, box)]
        for steps_left in range(size(domain) // 2, -1, -1):
            jumps = (end_value(a, R, -1) - end_value(b, R, 1) for a, b in pairwise(parts))
            signs = Sign.NIL if steps_left else Sign.NONNEGATIVE
            is_joined = all(is_finite(jump) and at.has_sign(jump, signs) for jump in jumps)
            require(is_joined, "a derivative may jump at a knot")
            far = end_value(parts[-1], R, -1)
            ends_above = is_finite(far) and at.has_sign(far)
            require(ends_above, "a derivative may have the wrong sign at infinity")
            parts = [one._replace(formula=together(-diff(one.formula, R) / R)) for one in parts]
        is_monotone = all(sign(one.formula, one.box) in Sign.NONNEGATIVE for one in parts)
        require(is_monotone, "the last derivative may have the wrong sign")
        return []
