"""The verdict on weights. By Lemma 1 it is the verdict on C."""

from __future__ import annotations

import math
from fractions import Fraction
from itertools import accumulate

from psdverify.linalg.banded import Decision, decide
from psdverify.linalg.vectors import small_minor
from psdverify.numbers import is_float
from psdverify.proof.matrices.dominance import Dominance
from psdverify.terms.lifts import EveryCharacterKernel, Lift
from psdverify.terms.numerals import show_number
from psdverify.theory.coefficients import CoefficientMatrix, coefficients_of
from psdverify.theory.margins import corollary1_bound
from psdverify.theory.periodic import PeriodicWeights
from psdverify.theory.prover import verify_term
from psdverify.theory.weight_lists import is_list
from psdverify.theory.weights import Weights
from psdverify.verdict import Verdict

_WIDE = 64


def verify_weights(weights: Weights | PeriodicWeights) -> Verdict:
    """Whether Eq. (5) with these weights is PSD for every PSD character kernel."""
    if isinstance(weights, PeriodicWeights) or weights.is_symbolic:
        from psdverify.theory.real_weights import verify_real_weights

        return verify_real_weights(weights)
    return verify_term(Lift(coefficients_of(weights), EveryCharacterKernel()))


def decide_weights(weights: Weights) -> Decision:
    """The decision on C, with its reason told in terms of the weights."""
    if weights.require_numbers().length is None:
        from psdverify.theory.every_length import decide_every_length

        return decide_every_length(weights.active_shifts)
    matrix = CoefficientMatrix(weights)
    if matrix.width > _WIDE and not weights.by_position and _is_dominant(weights):
        reason = "C is PSD: it is diagonally dominant"
        return Decision("psd", reason, Dominance)
    decision = decide(matrix)
    reason = {
        "psd": f"C is PSD: {decision.reason}",
        "undecided": f"C is not settled: {decision.reason}",
    }.get(decision.status) or _where_it_fails(matrix, decision.failure)
    return Decision(decision.status, reason, decision.evidence, decision.vector, decision.failure)


def _is_dominant(weights: Weights) -> bool:
    """Theorem 2 over Corollary 1, which implies dominance and costs nothing for long shifts."""
    shifts = weights.active_shifts
    is_too_large = any(total > 1 for total in accumulate(map(abs, shifts.values())))
    if is_too_large or weights.first_negative_position() is not None:
        return False
    bounds = {shift: corollary1_bound(weights, shift) for shift in shifts}
    if 0 in bounds.values() or math.inf in bounds.values():
        return False
    return bool(sum(abs(shifts[shift]) / bound for shift, bound in bounds.items()) <= 1)


def _where_it_fails(matrix: CoefficientMatrix, index: int) -> str:
    places = sorted(small_minor(matrix, index) or ())
    if not places:
        return f"the shift weights are too large for positions 1 to {index + 1} together"
    first = places[0]
    if len(places) == 1:
        value = _in_full(matrix.entry(first, 0))
        return f"the weight at position {first + 1} is negative ({value})"
    shift, before, after = index - first, matrix.entry(first, 0), matrix.entry(index, 0)
    ratio = matrix.ratios[shift]
    ratio = Fraction(ratio[first] if is_list(ratio) else ratio)
    shift_weight = f"the weight {_in_full(ratio)} of shift {shift}"
    if after == 0:
        return (
            f"the weight drops to 0 at position {index + 1}, which {shift_weight} "
            f"ties to position {first + 1}"
        )
    return (
        f"{shift_weight} is too large between position {first + 1} (weight {_in_full(before)}) "
        f"and position {index + 1} (weight {_in_full(after)})"
    )


def _in_full(number: Fraction) -> str:
    """Rounding could show a weight that is admissible."""
    if number.denominator > 1 and is_float(number):
        return repr(float(number))
    return show_number(number, 40)
