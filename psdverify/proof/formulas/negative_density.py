"""A PSD function has no negative spectral density (Bochner). Here that has a closed form."""

from __future__ import annotations

from psdverify.proof.derivation import Rule
from psdverify.proof.formulas.tools.boxes import Sign
from psdverify.proof.formulas.tools.memory import memory
from psdverify.proof.formulas.tools.setting import W, setting, size
from psdverify.proof.formulas.tools.signs import eventual_sign, near, simplified
from psdverify.proof.formulas.tools.transforms import density
from psdverify.terms.base import Claim, Refuted
from psdverify.terms.checks import require
from psdverify.terms.data import NonNegative
from psdverify.terms.formulas import Formula, Space
from psdverify.terms.formulas.expr import ZERO, expr


class NegativeDensity(Rule):
    #: "0" and None stand for all frequencies that are low enough, and high enough.
    frequency: NonNegative | None

    @memory()
    def check(self, term: Formula, domain: Space, status: Refuted) -> list[Claim]:
        at = setting(term, domain)
        profile, _, box = at.profile
        _, spectrum = density(profile, size(domain), box)
        if self.frequency:
            there = simplified(spectrum, at.parameters, {W: expr(self.frequency)}, checked=True)
            is_negative = at.has_sign(there, Sign.NEGATIVE)
        else:
            towards = near(spectrum, W, *((None, -1) if self.frequency is None else (ZERO, 1)))
            is_negative = eventual_sign(towards, at.parameters) == Sign.NEGATIVE
        require(is_negative, "the density is not shown to be negative")
        return []
