"""The verdict on one matrix, dense or sparse."""

from __future__ import annotations

from fractions import Fraction
from functools import lru_cache, partial
from typing import Any

import numpy as np

from psdverify.linalg.band import Vector
from psdverify.linalg.banded import factored_reason
from psdverify.linalg.cholesky import slack
from psdverify.linalg.matrix.forgiving import FINEST, Outcome
from psdverify.linalg.matrix.proofs import absolute_tolerance, decide, derivation
from psdverify.linalg.matrix.reading import (
    FileMatrix,
    Square,
    densified,
    is_dense,
    rational,
    read_square,
)
from psdverify.linalg.matrix.symmetric import exact_form
from psdverify.numbers import exact
from psdverify.proof.derivation import Derivation
from psdverify.terms.matrices import coverage, distance_coverage
from psdverify.terms.numerals import show_number
from psdverify.verdict import Json, Verdict, Witness

_QUICK_UP_TO = 200
_RAISED = "once the tolerance has raised its diagonal, "
_ROUND_TRIP_DIGITS = 15  # A decimal of up to 15 digits is the shortest one for its float.


def verify_matrix(matrix: Any, tolerance: Any = None, negative_type: bool = False) -> Verdict:
    """Whether A is symmetric to the tolerance τ, and A + τ·diag(A) is positive semidefinite.

    τ is 0 for integers and rationals. For floats the default allows for their rounding, and a
    defect that rounding can explain is never a refutation. A given τ is decided as it stands, so
    ``tolerance=0`` decides the bits as they are. ``negative_type`` asks instead whether cᵀAc ≤ 0
    for all c that sum to zero, which is whether exp(−t·A) is PSD, entry by entry, for all t > 0.
    """
    if tolerance is None and not negative_type and _passes_at_once(matrix):
        _, _, covers, reason, proved_to = _for_size(len(matrix))
        details = {"size": len(matrix), "tolerance": proved_to}
        later = partial(_derivation_of, matrix.copy())
        return Verdict("psd", covers, reason, details=details, build_derivation=later)
    given = None if tolerance is None else _read_tolerance(tolerance)
    printing = matrix.printing if isinstance(matrix, FileMatrix) else None
    if given == 0 and printing and printing.digits <= _ROUND_TRIP_DIGITS:
        matrix = np.asarray(matrix).astype(str)
    square = read_square(matrix)
    if negative_type and square.is_complex:
        raise TypeError("negative_type needs a real matrix")
    if negative_type and not is_dense(square.values):
        square = densified(square)
    return _verdict(square, decide(square, given, negative_type), negative_type)


def _verdict(square: Square, outcome: Outcome, negative_type: bool) -> Verdict:
    status, reason, size = outcome.decision.status, outcome.decision.reason, square.size
    details: Json = {"size": size, "tolerance": float(outcome.tolerance)}
    if outcome.asymmetric:
        reason = _asymmetry(square, *outcome.asymmetric)
        details["asymmetric_entry"] = [place % size for place in outcome.asymmetric]
    elif status == "psd" and outcome.tolerance and not negative_type:
        reason = _RAISED + reason
    elif outcome.unstable:
        details["finding"] = "numerically_unstable"
    elif status == "undecided" and is_dense(square.values):
        reason += f"; a tolerance above {4 * slack(size, size):.1e} leaves the floats enough room"
    covers = coverage(size, Fraction(outcome.tolerance))
    if negative_type:
        covers = distance_coverage(size, absolute_tolerance(square, outcome))
    parts = square, outcome, negative_type
    has_witness = status == "not_psd" and not outcome.asymmetric
    return Verdict(
        status,
        covers,
        reason,
        build_derivation=None if status == "undecided" else partial(derivation, *parts),
        build_witness=partial(_witness, *parts) if has_witness else None,
        details=details,
    )


def _passes_at_once(matrix: Any) -> bool:
    """The first rung for a small symmetric array of float64, whose diagonal needs no scaling."""
    if type(matrix) is not np.ndarray or matrix.ndim != 2 or matrix.dtype != np.float64:
        return False
    size, width = matrix.shape
    if not 0 < size == width <= _QUICK_UP_TO or matrix.tobytes() != matrix.tobytes("F"):
        return False
    factorise, raised, *_ = _for_size(size)
    lower, info = factorise((matrix * raised).T, 1, 0, 1)
    pivots = lower.diagonal().tolist()
    # The sum is NaN if any pivot is. No diagonal entry is less than its pivot.
    return not info and min(pivots) > 1e-50 and sum(pivots) < 1e50


@lru_cache(maxsize=32)
def _for_size(size: int) -> tuple[Any, Any, str, str, float]:
    from scipy.linalg.lapack import dpotrf

    tolerance, lowered = FINEST.tolerance(size, size), slack(size - 1, size)
    raised = 1 + np.eye(size) * (float(tolerance) - lowered)
    return (
        dpotrf,
        raised,
        coverage(size, tolerance),
        _RAISED + factored_reason(lowered),
        float(tolerance),
    )


def _derivation_of(matrix: Any) -> Derivation:
    square = read_square(matrix)
    return derivation(
        square, decide(square, FINEST.tolerance(square.size, square.size), False), False
    )


def _read_tolerance(tolerance: Any) -> Fraction:
    value = exact(tolerance, "tolerance")
    if not 0 <= value < 1:
        raise ValueError(
            f"tolerance is relative to the diagonal, and must be at least 0 and below 1, "
            f"not {show_number(value)}"
        )
    return value


def _asymmetry(square: Square, i: int, j: int) -> str:
    here, there = (rational(square.values[place]) * square.unit for place in ((i, j), (j, i)))
    gap = show_number(abs(Fraction(here - there)), 3)
    row, column = (repr(square.label(place % square.size)) for place in (i, j))
    if square.is_complex:
        return (
            f"it is not Hermitian: A[{row}, {column}] is {gap} or more from its mirror's conjugate"
        )
    reason = (
        f"it is not symmetric: A[{row}, {column}] = {show_number(here)} and A[{column}, {row}] = "
        f"{show_number(there)} differ by {gap}"
    )
    rows, columns = square.values.nonzero() if not (here and there) else ((0, 1), (1, 0))
    if np.all(np.greater_equal(rows, columns)) or np.all(np.less_equal(rows, columns)):
        reason += "; it is triangular, so if it holds half of a symmetric matrix, fill in the rest"
    return reason


@np.errstate(all="ignore")
def _witness(square: Square, outcome: Outcome, negative_type: bool) -> Witness:
    vector, size = outcome.decision.vector(), square.size
    value = exact_form(square.values, vector) * square.unit
    rows = sorted({place % size for place in vector})
    coefficients = [
        _complex(vector, row, size) if square.is_complex else vector[row] for row in rows
    ]
    return Witness([*map(square.label, rows)], coefficients, -value if negative_type else value)


def _complex(vector: Vector, row: int, size: int) -> complex:
    return complex(vector.get(row, 0), vector.get(row + size, 0))
