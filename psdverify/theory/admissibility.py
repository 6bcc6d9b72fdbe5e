"""The verdict on weights. By Lemma 1 it is the verdict on C."""

from __future__ import annotations

import math
from fractions import Fraction
from functools import partial
from itertools import accumulate

from psdverify.linalg.band import Vector
from psdverify.linalg.banded import Decision, decide, small_minor
from psdverify.proof.fields import show_number, write_number
from psdverify.proof.verdict import Json, Verdict, Witness
from psdverify.proof.weights_claim import weights_scope
from psdverify.proof.witnesses import mutation_witness
from psdverify.theory.coefficients import CoefficientMatrix
from psdverify.theory.margins import Margin, corollary1_bound, margin
from psdverify.theory.weights import Weights

_MAX_WITNESS_LENGTH = 2**13
_WIDE = 64
_MAX_MARGIN_WORK = 10**9


def verify_weights(weights: Weights) -> Verdict:
    """Whether Eq. (5) with these weights is PSD for every PSD character kernel."""
    decision = decide_weights(weights)
    refuted = decision.status == "not_psd"
    return Verdict(
        decision.status,
        weights_scope(decision.status, weights.length),
        decision.reason,
        build_claim=lambda: {"kind": "weights", **stated_weights(weights)},
        build_evidence=decision.evidence,
        build_witness=partial(_witness, weights, decision) if refuted else None,
        build_margin=partial(margin_if_any, weights),
        details={"position": decision.failure + 1} if decision.failure >= 0 else {},
    )


def decide_weights(weights: Weights, name: str = "C") -> Decision:
    """The decision on C, with its reason told in terms of the weights."""
    if weights.require_numbers().length is None:
        from psdverify.theory.every_length import decide_every_length

        return decide_every_length(weights.active_shifts)
    matrix = CoefficientMatrix(weights)
    if matrix.width > _WIDE and _is_dominant(weights):
        reason = f"{name} is PSD: it is diagonally dominant"
        return Decision("psd", reason, partial(dict, kind="dominance"))
    decision = decide(matrix)
    reason = {
        "psd": f"{name} is PSD: {decision.reason}",
        "undecided": f"{name} is not settled: {decision.reason}",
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


def stated_weights(weights: Weights) -> Json:
    """The weights as a proof file states them."""
    positions = (
        None if weights.length is None else list(map(write_number, weights.stored_positions))
    )
    shifts = {str(shift): write_number(weight) for shift, weight in weights.shifts.items()}
    return {"positions": positions, "shifts": shifts}


def margin_if_any(weights: Weights) -> Margin | None:
    """The margin, unless it has no meaning or would take far longer than the verdict."""
    if not weights.active_shifts or weights.first_negative_position() is not None:
        return None
    if (
        weights.length
        and weights.length * (CoefficientMatrix(weights).width + 10) ** 2 > _MAX_MARGIN_WORK
    ):
        return None
    return margin(weights)


def negative_vector(weights: Weights, refutation: Decision) -> tuple[Vector, Fraction, int] | None:
    """v, vᵀCv and the length. Weights for every length take a short length at which they fail."""
    length = weights.length
    if length is None:
        trial = 2 * min(weights.active_shifts)
        while trial <= _MAX_WITNESS_LENGTH and length is None:
            if (refutation := decide_weights(weights.at_length(trial))).status == "not_psd":
                length = max(refutation.vector()) + 1
            trial *= 2
    if length is None:
        return None
    vector = refutation.vector()
    return vector, CoefficientMatrix(weights.at_length(length)).form(vector), length


def _witness(weights: Weights, refutation: Decision) -> Witness | None:
    found = negative_vector(weights, refutation)
    return mutation_witness(*found) if found else None


def _where_it_fails(matrix: CoefficientMatrix, index: int) -> str:
    places = sorted(small_minor(matrix, index) or ())
    if not places:
        return f"the shift weights are too large for positions 1 to {index + 1} together"
    first = places[0]
    if len(places) == 1:
        value = _in_full(matrix.entry(first, 0))
        return f"the weight at position {first + 1} is negative ({value})"
    shift, before, after = index - first, matrix.entry(first, 0), matrix.entry(index, 0)
    shift_weight = f"the weight {_in_full(matrix.ratios[shift])} of shift {shift}"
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
    is_float = abs(number) < 1e300 and float(number) == number and number.denominator > 1
    return repr(float(number)) if is_float else show_number(number, 40)
