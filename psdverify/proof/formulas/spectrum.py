"""A continuous function of the distance is PSD unless its density is negative (Bochner)."""

from __future__ import annotations

from psdverify.proof.derivation import Rule
from psdverify.proof.formulas.tools.memory import memory
from psdverify.proof.formulas.tools.pieces import is_continuous
from psdverify.proof.formulas.tools.setting import R, setting, size
from psdverify.proof.formulas.tools.transforms import density, frequencies
from psdverify.proof.formulas.tools.waves import is_nonnegative_density
from psdverify.terms.base import Claim, Proved
from psdverify.terms.checks import require
from psdverify.terms.formulas import Formula, Space


class Spectrum(Rule):
    @memory()
    def check(self, term: Formula, domain: Space, status: Proved) -> list[Claim]:
        at = setting(term, domain)
        profile, _, box = at.profile
        level, spectrum = density(profile, size(domain), box)
        require(is_continuous(profile, R, box), "the function is not shown to be continuous")
        require(at.is_conditional or at.has_sign(level), "the limit at infinity may be negative")
        require(is_nonnegative_density(spectrum, frequencies(at)), "the density may be negative")
        return []
