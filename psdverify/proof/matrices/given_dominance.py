"""A user's matrix is PSD if it is diagonally dominant."""

from __future__ import annotations

from psdverify.proof.derivation import Rule
from psdverify.terms.base import Claim, Proved, Rows
from psdverify.terms.checks import require
from psdverify.terms.matrices import Given, exact_sum


class GivenDominance(Rule):
    def check(self, term: Given, domain: Rows, status: Proved) -> list[Claim]:
        for i, row in term.symmetric_rows.items():
            require(
                2 * row.get(i, 0) >= exact_sum(max(v, -v) for v in row.values()),
                f"row {i + 1} is not dominant",
            )
        return []
