"""Lemma 1: if C = RRᵀ and k has the features φ, the lift has the features Σᵢ R[i, m]·φ(xᵢ).

Longer parts use leading blocks of the block for the shortest ones, and those are PSD if it is.
"""

from __future__ import annotations

from psdverify.proof.derivation import Rule
from psdverify.terms.base import Claim, Inputs, Proved, Rows, UpToPosition
from psdverify.terms.lifts import Lift, Parts, Table


class Lemma1(Rule):
    def check(self, term: Lift, domain: Inputs | UpToPosition, status: Proved) -> list[Claim]:
        shortest = term.orders(domain)[:1]
        needs = [Claim(term.block(domain, order), Rows(), status) for order in shortest]
        if isinstance(term.base, Table):
            needs.append(Claim(term.base, Rows(), status))
        if isinstance(term.base, Parts):
            needs.append(Claim(term.base.kernel, Inputs(), status))
        return needs
