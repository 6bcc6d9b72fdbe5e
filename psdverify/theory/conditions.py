"""The paper's conditions. One that is not met gives ``"undecided"``, never ``"not_psd"``.

Each is tested quickly here. The checker goes through it when the argument is shown or saved.
"""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import replace
from fractions import Fraction
from functools import partial
from itertools import pairwise
from typing import Literal

from psdverify.proof.derivation import Derivation, Rule, Step, check
from psdverify.proof.lifts.differences import Differences
from psdverify.proof.lifts.lemma1 import Lemma1
from psdverify.proof.weights.corollary1 import Corollary1
from psdverify.proof.weights.corollary2 import Corollary2
from psdverify.proof.weights.theorem1 import Theorem1
from psdverify.proof.weights.theorem2 import Theorem2
from psdverify.terms.base import Claim, Decided, Inputs, Rows
from psdverify.terms.checks import BASE_WORK, ProofError, allowance
from psdverify.terms.lifts import EveryCharacterKernel, Lift, weights_scope
from psdverify.terms.numerals import show_number
from psdverify.theory.admissibility import verify_weights
from psdverify.theory.coefficients import CoefficientMatrix, coefficients_of
from psdverify.theory.margins import Real, corollary1_bound, margin
from psdverify.theory.prover import attempt
from psdverify.theory.weights import Weights, require_weights
from psdverify.verdict import Verdict

_PIVOT_BITS = (128, 1024, 16_384, 2**20)
_WORK_PER_POSITION = 200


def theorem1(weights: Weights) -> Verdict:
    """The verdict of the paper's Theorem 1, for weights with one shift.

    They are PSD if every γ > 0, and not PSD if some γ < 0. Otherwise the verdict is undecided.
    """
    shift, shift_weight = require_weights(weights).require_numbers().only_shift()
    proved = _shown(weights, "Theorem 1: every γ is positive", partial(_by_gamma, weights, "psd"))
    by_gamma = partial(_lifted, weights, "not_psd", partial(_by_gamma, weights, "not_psd"))
    if weights.length is None or min(weights.stored_positions) > 0:
        # Positive weights are not PSD only if some γ < 0, and inside the margin every γ > 0.
        if (verdict := verify_weights(weights)).status == "not_psd":
            reason = f"Theorem 1: some γ is negative; {verdict.reason}"
            return replace(verdict, reason=reason, build_derivation=by_gamma)
        if weights.length is None or margin(weights).lower > 1:
            return proved
    from psdverify.theory.recurrences import chain_values

    zero = None
    for a, chain in enumerate(CoefficientMatrix(weights.with_shifts({shift: 1})).chains(), 1):
        gammas = chain_values(chain.weights.with_shifts({1: shift_weight}), "gamma")
        for b, value in enumerate(gammas, 1):
            if value < 0:
                reason = f"Theorem 1: γ is negative at (a, b) = ({a}, {b})"
                return replace(verify_weights(weights), reason=reason, build_derivation=by_gamma)
            if value == 0 and zero is None:
                zero = a, b
    if zero:
        return _not_shown(weights, "Theorem 1", f"γ is 0 at (a, b) = {zero}, the marginal case")
    return proved


def corollary1(weights: Weights) -> Verdict:
    """The verdict of the paper's Corollary 1, for weights with one shift.

    They are PSD if |w̄ₛ| ≤ wᵢ/(wᵢ₋ₛ + wᵢ) for every i > s. Otherwise the verdict is undecided.
    """
    require_weights(weights).only_shift()
    quantity = "|w̄ₛ| over the bound of Eq. (4)"
    return _by_shares(weights, "Corollary 1", corollary1_bound, quantity, Corollary1())


def theorem2(weights: Weights, over: Literal["bound", "corollary1"] = "bound") -> Verdict:
    """The verdict of the paper's Theorem 2, for any number of shifts.

    The weights are PSD if Σ |w̄ₛ|/b′ₛ ≤ 1, and otherwise the verdict is undecided. Here b′ₛ is the
    proved lower end of b^(s), or with ``over="corollary1"`` that corollary's bound.
    """
    if over not in ("bound", "corollary1"):
        raise ValueError(f'over must be "bound" or "corollary1", not {over!r}')
    bound = corollary1_bound if over == "corollary1" else _proved_bound
    return _by_shares(require_weights(weights), "Theorem 2", bound, "Σ |w̄ₛ|/b′ₛ")


def corollary2(weights: Weights) -> Verdict:
    """The verdict of the paper's Corollary 2, for position weights that never fall.

    The weights are PSD if 0 ≤ w₁ ≤ ... ≤ w_L and Σ |w̄ₛ| ≤ 1/2. Otherwise the verdict is undecided.
    """
    positions = require_weights(weights).require_numbers().positions or ()
    for position, (before, after) in enumerate(pairwise(positions), 2):
        if after < before:
            return _not_shown(weights, "Corollary 2", f"the weight falls at position {position}")
    return _by_shares(weights, "Corollary 2", lambda *_: Fraction(1, 2), "2Σ |w̄ₛ|", Corollary2())


def _proved_bound(weights: Weights, shift: int) -> Real:
    return margin(weights.with_shifts({shift: 1})).lower


def _by_shares(
    weights: Weights,
    name: str,
    bound: Callable[[Weights, int], Real],
    quantity: str,
    rule: Rule | None = None,
) -> Verdict:
    """Theorem 2, of which each corollary is a case that has a ``rule`` of its own."""
    weights.require_numbers().require_uniform(name)
    if (position := weights.first_negative_position()) is not None:
        return _not_shown(weights, name, f"the weight at position {position} is negative")
    shifts, bounds = weights.active_shifts, {}
    for shift in shifts:
        if (limit := bound(weights, shift)) == 0:
            return _not_shown(weights, name, f"the bound for shift {shift} is 0")
        bounds[shift] = abs(shifts[shift]) if limit == math.inf else Fraction(limit)
    total = Theorem2(tuple(bounds.items())).share(coefficients_of(weights))
    if rule == Corollary2():
        total = 2 * sum(map(abs, shifts.values()), Fraction(0))
    if bound is _proved_bound and 1 < total < 1 + Fraction(1, 10**12):
        # The brackets cannot tell, but with one shift the condition is the verdict itself.
        if len(shifts) > 1 or verify_weights(weights).status != "psd":
            return _not_shown(weights, name, f"{quantity} is within 1e-12 of 1")
        bounds, total = {shift: abs(weight) for shift, weight in shifts.items()}, Fraction(1)
    if total > 1:
        return _not_shown(weights, name, f"{quantity} is {show_number(total, 15)}, above 1")
    step: Callable[[], Step | Derivation] = partial(Step, rule or Corollary1())
    if rule is None:
        step = partial(
            _by_bounds, weights, Theorem2(tuple(bounds.items())), bound is corollary1_bound
        )
    return _shown(weights, f"{name}: {quantity} is {show_number(total)}, at most 1", step)


def _by_bounds(weights: Weights, rule: Theorem2, by_corollary1: bool) -> Step | Derivation:
    if by_corollary1:
        return Step(rule, [Step(Corollary1())] * len(rule.bounds))
    finding = attempt(rule, coefficients_of(weights), Rows(), "psd")
    if not finding.derivation:
        raise ProofError(finding.reason)
    return finding.derivation


def _by_gamma(weights: Weights, status: Decided) -> Derivation:
    """Theorem 1, with pivots as short as will do."""
    for bits in _PIVOT_BITS:
        finding = attempt(Theorem1(bits), coefficients_of(weights), Rows(), status)
        if finding.derivation:
            return finding.derivation
    raise ProofError(finding.reason)


def _lifted(weights: Weights, status: Decided, on_c: Callable[[], Step | Derivation]) -> Derivation:
    """Lemma 1 carries the status of C over to Eq. (5)."""
    claim = Claim(Lift(coefficients_of(weights), EveryCharacterKernel()), Inputs(), status)
    with allowance(BASE_WORK + _WORK_PER_POSITION * (weights.length or 0)):
        return check(claim, Step(Lemma1() if status == "psd" else Differences(), [on_c()]))


def _shown(weights: Weights, reason: str, on_c: Callable[[], Step | Derivation]) -> Verdict:
    covers = weights_scope("psd", weights.length)
    return Verdict("psd", covers, reason, build_derivation=partial(_lifted, weights, "psd", on_c))


def _not_shown(weights: Weights, name: str, why: str) -> Verdict:
    reason = f"not shown by {name}, as {why}. The weights may still be PSD: verify() decides"
    return Verdict("undecided", weights_scope("undecided", weights.length), reason)
