"""Whether a matrix D is of negative type: cᵀDc ≤ ε·cᵀc for all c that sum to zero.

Here ε is the tolerance times s, the largest entry in size. With b = (D + Dᵀ)/2 − εI, this holds
exactly when the anchored matrix Kᵢⱼ = s + bᵢ₀ + bⱼ₀ − b₀₀ − bᵢⱼ is PSD.
"""

from __future__ import annotations

from dataclasses import replace
from fractions import Fraction

import numpy as np

from psdverify.linalg.band import Floats, Rational, Vector
from psdverify.linalg.banded import Decision
from psdverify.linalg.cholesky import UNIT_ROUNDOFF
from psdverify.linalg.matrix.decision import Attempt, refuted
from psdverify.linalg.matrix.forgiving import Outcome, asymmetric, decide_rounded
from psdverify.linalg.matrix.reading import Square, Stored, rational
from psdverify.linalg.matrix.rounding import Rounding
from psdverify.linalg.matrix.symmetric import Allowance, asymmetric_pair

_SAFE_RANGE = 10**250


def largest_entry(values: Stored) -> Rational:
    """s, exactly."""
    return max(rational(values.max()), -rational(values.min()))


def decide_distances(square: Square, tolerance: Rational | None) -> Outcome:
    """The outcome, whose vector sums to zero, and whose evidence is about K."""
    values, largest = square.values, largest_entry(square.values)
    fits_floats = Fraction(1, _SAFE_RANGE) < largest < _SAFE_RANGE
    if tolerance is None and square.precision and fits_floats:
        return _decide_rounded(square, largest)
    tolerance = tolerance or 0
    if pair := asymmetric_pair(values, Allowance(0, tolerance * largest)):
        return asymmetric(pair, tolerance)
    decision = _decide_in_floats(values, largest, tolerance) if fits_floats else None
    decision = decision or Attempt(anchored(values, largest, tolerance), Allowance()).decide()
    return Outcome(_about_distances(decision), tolerance)


def anchored(values: Stored, largest: Rational, tolerance: Rational) -> Stored:
    """K, exactly, for a matrix that is symmetric to the tolerance."""
    if not tolerance and largest < 2**60 and (values.astype(np.int64) == values).all():
        return _anchor(values.astype(np.int64), int(largest))
    lowered = np.frompyfunc(rational, 1, 1)(values)
    if tolerance:
        lowered = (lowered + lowered.T) * Fraction(1, 2)
        np.fill_diagonal(lowered, lowered.diagonal() - tolerance * largest)
    return _anchor(lowered, largest)


def _anchor(lowered: Stored, constant: Rational | float) -> Stored:
    return np.add.outer(lowered[0], lowered[0]) + (constant - lowered[0, 0]) - lowered


def _anchored_in_floats(values: Stored, largest: Rational, tolerance: Rational) -> Floats:
    """K, with each entry within 32 roundings of s."""
    floats = values.astype(np.float64)
    lowered = (floats + floats.T) / 2
    np.fill_diagonal(lowered, lowered.diagonal() - float(tolerance * largest))
    result: Floats = _anchor(lowered, float(largest))
    return result


def _decide_in_floats(values: Stored, largest: Rational, tolerance: Rational) -> Decision | None:
    floats = _anchored_in_floats(values, largest, tolerance)
    margin = 128 * len(values) * UNIT_ROUNDOFF * float(largest) * np.eye(len(values))
    return (
        Attempt(floats - margin, Allowance()).prove()
        or Attempt(floats + margin, Allowance()).refute()
    )


def _decide_rounded(square: Square, largest: Rational) -> Outcome:
    values, floats = square.values, _anchored_in_floats(square.values, largest, 0)
    own = Rounding.of(square, np.array([float(largest)]))
    rounding = replace(own, stored=4 * own.stored, absolute=4 * own.absolute)  # Kᵢⱼ sums four.
    relative, absolute = rounding.doubt(2)
    if pair := asymmetric_pair(values, Allowance(0, relative * largest + absolute)):
        return asymmetric(pair, 0)
    outcome = decide_rounded(floats, lambda: rounding)
    if outcome.decision.status == "not_psd":  # Its doubt outweighs the roundings in K.
        return Outcome(_about_distances(outcome.decision), 0)
    tolerance = 10 * outcome.tolerance  # The diagonal of K is at most 5s.
    is_symmetric = not asymmetric_pair(values, Allowance(0, tolerance * largest))
    if outcome.decision.status == "psd" and is_symmetric:
        proof = _decide_in_floats(values, largest, tolerance)
        if proof and proof.status == "psd":
            return Outcome(_about_distances(proof), tolerance)
    reason = "it is not of negative type to this tolerance, but rounding can explain the defect"
    return Outcome(Decision("undecided", reason), tolerance, unstable=True)


def _about_distances(decision: Decision) -> Decision:
    """A decision on K, as one on D."""
    if decision.status != "not_psd":
        return replace(decision, reason=f"as for its inner products about row 0, {decision.reason}")

    def vector() -> Vector:
        others = {row: c for row, c in decision.vector().items() if row}
        total = sum(others.values())
        return {0: -total} | others if total else others

    reason = "coefficients that sum to zero give it a positive form, so it is not of negative type"
    return replace(refuted(vector), reason=reason)
