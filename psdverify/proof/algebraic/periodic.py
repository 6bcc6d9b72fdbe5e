"""Weights of period p are PSD at every length exactly when their p × p symbol F(θ) always is.

A Hermitian matrix is PSD exactly when, for each k, the sum eₖ of its principal minors of size k is
not negative. Each eₖ(θ) is a cosine polynomial. Over its mean it is the symbol of flat weights.
"""

from __future__ import annotations

from psdverify.proof.derivation import Rule
from psdverify.terms.algebraic import RealCoefficients, flat_symbol, minor_sums
from psdverify.terms.base import Claim, Decided, Rows
from psdverify.terms.checks import require
from psdverify.terms.data import PositiveCount
from psdverify.terms.roots import Real, rounded


class Periodic(Rule):
    """Each k whose eₖ is used, with a positive scale: the inverse of its mean, if that is positive.

    A proof lists every k whose eₖ is not identically 0, and a refutation one of them.
    """

    scales: tuple[tuple[PositiveCount, Real], ...]

    def check(self, term: RealCoefficients, domain: Rows, status: Decided) -> list[Claim]:
        require(term.length is None, "this holds only at every length")
        sums, scales = minor_sums(term.period, term.row), dict(self.scales)
        needed = {k for k, cosines in sums.items() if any(rounded(c, 0) for c in cosines)}
        is_enough = scales.keys() == needed if status == "psd" else scales.keys() & needed
        require(is_enough, "it does not list the sums of minors that it needs")
        claims = []
        for order in sorted(scales.keys() & needed):
            mean, *cosines = sums[order]
            if rounded(mean, 0) > 0:
                require(mean * scales[order] == 1, "a scale is not the inverse of the mean")
                claims.append(
                    Claim(flat_symbol([c * scales[order] for c in cosines]), domain, status)
                )
            else:  # Not identically 0, and without a positive mean, it is negative somewhere.
                require(status == "not_psd", "a sum of minors is negative somewhere")
        return claims
