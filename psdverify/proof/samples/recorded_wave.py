"""The recorded values on a lattice are not PSD if a product of vectors has a negative form.

The coefficient of the cell (i₁, …, i_d) is f₁[i₁] ⋯ f_d[i_d]. The pairs of cells with the
difference δ then weigh A₁(δ₁) ⋯ A_d(δ_d) together, where A(s) = Σᵢ f[i] f[i + s] = A(−s).
"""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Mapping
from fractions import Fraction
from operator import mul

from psdverify.proof.derivation import Rule
from psdverify.terms.base import Claim, Refuted, Rows
from psdverify.terms.checks import arithmetic_work, require, spend
from psdverify.terms.matrices import exact_sum
from psdverify.terms.samples import Lattice


class RecordedWave(Rule):
    factors: tuple[tuple[int, ...], ...]

    def check(self, term: Lattice, domain: Rows, status: Refuted) -> list[Claim]:
        require(tuple(map(len, self.factors)) == term.sides, "the wave does not fit the lattice")
        require(self.form(term) < 0, "the wave's form is not negative")
        return []

    def form(self, term: Lattice) -> Fraction:
        """The form of the wave, exactly."""
        values = dict(term.values)
        weights = self._weights(term.by_distance, values)
        near = exact_sum((value - term.far) * weights.get(key, 0) for key, value in values.items())
        return near + term.far * math.prod(map(sum, self.factors)) ** 2

    def _weights(
        self, by_distance: bool, keys: Mapping[tuple[int, ...], Fraction]
    ) -> Counter[tuple[int, ...]]:
        """The weight of all the pairs of cells with each key, built up one axis at a time."""
        largest = max((number for key in keys for number in key), default=0)
        reach = math.isqrt(largest) if by_distance else largest
        weights: Counter[tuple[int, ...]] = Counter({(0,) if by_distance else (): 1})
        bits = 0
        for factor in self.factors:
            steps = range(min(reach + 1, len(factor)))
            bits += 2 * sum(map(abs, factor)).bit_length()
            spend(len(steps) * (len(factor) + len(weights)) * arithmetic_work(bits) / 4)
            weights, before = Counter(), weights
            for step in steps:
                both_ways = (2 if step else 1) * sum(map(mul, factor, factor[step:]))
                for key, weight in before.items():
                    if not by_distance:
                        weights[*key, step] = weight * both_ways
                    elif (square := key[0] + step * step) <= largest:
                        weights[square,] += weight * both_ways
        return weights
