"""A kernel that computes a formula has the formula's status on the points that it accepts.

A proof covers any of them. A counterexample counts only if it is among the inputs in question.
"""

from __future__ import annotations

from psdverify.proof.derivation import Rule
from psdverify.terms.base import Claim, Decided, Inputs
from psdverify.terms.checks import require
from psdverify.terms.vectors import OnPoints


class Accepted(Rule):
    def check(self, term: OnPoints, domain: Inputs, status: Decided) -> list[Claim]:
        require(not term.formula.negative_type, "negative type does not make a kernel PSD")
        whole = Inputs(), Inputs(getattr(term.points, "dimension", 1))
        require(status == "psd" or domain in whole, "the points may not be among the inputs")
        return [Claim(term.formula, term.points, status)]
