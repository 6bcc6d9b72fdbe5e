"""The paper's conditions. One that is not met gives ``"undecided"``, never ``"not_psd"``."""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import replace
from fractions import Fraction
from itertools import pairwise
from typing import Literal

from psdverify.proof.fields import show_number
from psdverify.proof.verdict import Verdict
from psdverify.proof.weights_claim import weights_scope
from psdverify.theory.admissibility import stated_weights, verify_weights
from psdverify.theory.coefficients import CoefficientMatrix
from psdverify.theory.margins import Real, corollary1_bound, margin
from psdverify.theory.weights import Weights, require_weights


def theorem1(weights: Weights) -> Verdict:
    """For one shift: PSD if every γ > 0, not PSD if some γ < 0, and else undecided."""
    shift, shift_weight = require_weights(weights).require_numbers().only_shift()
    if weights.length is None or min(weights.stored_positions) > 0:
        # Positive weights are not PSD only if some γ < 0, and inside the margin every γ > 0.
        if (verdict := verify_weights(weights)).status == "not_psd":
            return replace(verdict, reason=f"Theorem 1: some γ is negative; {verdict.reason}")
        if weights.length is None or margin(weights).lower > 1:
            return _shown(weights, "Theorem 1: every γ is positive")
    from psdverify.theory.recurrences import chain_values

    zero = None
    for a, chain in enumerate(CoefficientMatrix(weights.with_shifts({shift: 1})).chains(), 1):
        for b, value in enumerate(
            chain_values(chain.weights.with_shifts({1: shift_weight}), "gamma"), 1
        ):
            if value < 0:
                reason = f"Theorem 1: γ is negative at (a, b) = ({a}, {b})"
                return replace(verify_weights(weights), reason=reason)
            zero = zero or ((a, b) if value == 0 else None)
    if zero:
        return _not_shown(weights, "Theorem 1", f"γ is 0 at (a, b) = {zero}, the marginal case")
    return _shown(weights, "Theorem 1: every γ is positive")


def corollary1(weights: Weights) -> Verdict:
    """For one shift: PSD if |w̄ₛ| ≤ min wᵢ/(wᵢ₋ₛ + wᵢ)."""
    require_weights(weights).only_shift()
    return _by_shares(weights, "Corollary 1", corollary1_bound, "|w̄ₛ| over the bound of Eq. (4)")


def theorem2(weights: Weights, over: Literal["bound", "corollary1"] = "bound") -> Verdict:
    """PSD if Σ |w̄ₛ|/b′ₛ ≤ 1, where b′ₛ is the proved lower end of b^(s) or Corollary 1's bound."""
    if over not in ("bound", "corollary1"):
        raise ValueError(f'over must be "bound" or "corollary1", not {over!r}')
    bound = corollary1_bound if over == "corollary1" else _proved_bound
    return _by_shares(require_weights(weights), "Theorem 2", bound, "Σ |w̄ₛ|/b′ₛ")


def corollary2(weights: Weights) -> Verdict:
    """PSD if 0 ≤ w₁ ≤ ... ≤ w_L and Σ |w̄ₛ| ≤ 1/2."""
    positions = require_weights(weights).require_numbers().positions or ()
    for position, (before, after) in enumerate(pairwise(positions), 2):
        if after < before:
            return _not_shown(weights, "Corollary 2", f"the weight falls at position {position}")
    return _by_shares(weights, "Corollary 2", lambda *_: Fraction(1, 2), "2Σ |w̄ₛ|")


def _proved_bound(weights: Weights, shift: int) -> Real:
    return margin(weights.with_shifts({shift: 1})).lower


def _by_shares(
    weights: Weights, name: str, bound: Callable[[Weights, int], Real], quantity: str
) -> Verdict:
    if (position := weights.require_numbers().first_negative_position()) is not None:
        return _not_shown(weights, name, f"the weight at position {position} is negative")
    total = Fraction(0)
    for shift, weight in weights.active_shifts.items():
        if (limit := bound(weights, shift)) == 0:
            return _not_shown(weights, name, f"the bound for shift {shift} is 0")
        total += 0 if limit == math.inf else abs(weight) / Fraction(limit)
    if bound is _proved_bound and 1 < total < 1 + Fraction(1, 10**12):
        # The brackets cannot tell, but with one shift the condition is the verdict itself.
        if len(weights.active_shifts) == 1 and verify_weights(weights).status == "psd":
            return _shown(weights, f"{name}: {quantity} is at most 1")
        return _not_shown(weights, name, f"{quantity} is within 1e-12 of 1")
    if total > 1:
        return _not_shown(weights, name, f"{quantity} is {show_number(total, 15)}, above 1")
    return _shown(weights, f"{name}: {quantity} is {show_number(total)}, at most 1")


def _shown(weights: Weights, reason: str) -> Verdict:
    def evidence() -> dict[str, object]:
        if (verdict := verify_weights(weights)).status != "psd":
            raise ValueError(f"no certificate can be written: {verdict.reason}")
        return verdict.certificate or {}

    return Verdict(
        "psd",
        weights_scope("psd", weights.length),
        reason,
        build_claim=lambda: {"kind": "weights", **stated_weights(weights)},
        build_evidence=evidence,
    )


def _not_shown(weights: Weights, name: str, why: str) -> Verdict:
    reason = f"not shown by {name}, as {why}. The weights may still be PSD: verify() decides"
    return Verdict("undecided", weights_scope("undecided", weights.length), reason)
