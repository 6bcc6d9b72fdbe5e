"""What is PSD on a set is PSD on its subsets. Rᵈ lies in Rᵈ⁺¹, and so does its sphere."""

from __future__ import annotations

import math

from psdverify.proof.derivation import Rule
from psdverify.proof.formulas.tools.memory import memory
from psdverify.terms.base import Claim, Decided
from psdverify.terms.checks import require
from psdverify.terms.formulas import Cuboid, Dimension, Formula, Space, Sphere


class Subset(Rule):
    #: The dimension of the larger set in a proof, and of the smaller one in a refutation.
    dimension: Dimension | None

    @memory()
    def check(self, term: Formula, domain: Space | Sphere | Cuboid, status: Decided) -> list[Claim]:
        own, other = (one or math.inf for one in (domain.dimension, self.dimension))
        is_inside = (
            own <= other if status == "psd" else other <= own and not isinstance(domain, Cuboid)
        )
        require(is_inside, "the one set does not lie in the other")
        if isinstance(domain, Sphere):
            return [Claim(term, Sphere(self.dimension), status)]
        return [Claim(term, Space(self.dimension, domain.has_zero), status)]
