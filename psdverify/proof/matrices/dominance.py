"""A matrix is PSD if each diagonal entry is at least the sum of the sizes of its row's others."""

from __future__ import annotations

from psdverify.proof.derivation import Rule
from psdverify.terms.base import Claim, Proved, Rows
from psdverify.terms.checks import require, spend
from psdverify.terms.matrices import Band, exact_sum


class Dominance(Rule):
    def check(self, term: Band, domain: Rows, status: Proved) -> list[Claim]:
        spend(term.size * (1 + len(term.offsets)))
        for index in range(term.size):
            below = (term.entry(index, s) for s in term.offsets if index + s < term.size)
            left = (term.entry(index - s, s) for s in term.offsets if s <= index)
            others = exact_sum(max(value, -value) for value in (*below, *left) if value)
            require(term.entry(index, 0) >= others, f"row {index + 1} is not dominant")
        return []
