"""φ(‖f(x) − f(y)‖) is PSD if φ is PSD in the space of the features f, and so for negative type."""

from __future__ import annotations

from typing import Annotated

from psdverify.proof.derivation import Rule
from psdverify.proof.formulas.tools.memory import memory
from psdverify.proof.formulas.tools.setting import Inputs, R, setting
from psdverify.terms.base import Claim, Proved
from psdverify.terms.formulas import Formula, Space
from psdverify.terms.formulas.expr import HALF
from psdverify.terms.formulas.functions import replace


class Features(Rule):
    profile: str
    #: The squared distance is the sum of weight·(f(x) − f(y))² over these weights and f.
    features: Annotated[tuple[tuple[str, str], ...], len]

    @memory()
    def check(self, term: Formula, domain: Inputs, status: Proved) -> list[Claim]:
        at = setting(term, domain)
        profile = at.read(self.profile, R)
        at.require_equal(replace(profile, {R: at.squared_distance(self.features) ** HALF}))
        return [at.claim(profile, at.is_conditional, Space(len(self.features)))]
