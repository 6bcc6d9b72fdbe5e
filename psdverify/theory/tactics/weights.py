"""Decides C, and tells the reason in terms of the weights."""

from __future__ import annotations

from dataclasses import replace

from psdverify.terms.base import Rows
from psdverify.terms.weights import Coefficients
from psdverify.theory.admissibility import decide_weights
from psdverify.theory.coefficients import weights_of
from psdverify.theory.prover import Finding, tactic
from psdverify.theory.tactics.matrices import finding_from


@tactic.register
def _coefficients(term: Coefficients, domain: Rows) -> Finding:
    decision = decide_weights(weights_of(term))
    details = {"position": decision.failure + 1} if decision.failure >= 0 else {}
    # The step's own statement says that C is PSD, so its reason need not.
    step = finding_from(replace(decision, reason=decision.reason.removeprefix("C is PSD: ")), term)
    return replace(step, reason=decision.reason, details=details)
