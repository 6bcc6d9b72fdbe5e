"""The decision on floats under the default, which never holds their rounding against them."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, replace
from fractions import Fraction

import numpy as np

from psdverify.linalg.band import Rational
from psdverify.linalg.banded import Decision
from psdverify.linalg.matrix.decision import TOO_WIDE, Attempt, in_rows
from psdverify.linalg.matrix.reading import DOUBLE, Stored, block, is_dense
from psdverify.linalg.matrix.rounding import Rounding
from psdverify.linalg.matrix.sparse import factor_width
from psdverify.linalg.matrix.symmetric import Allowance, asymmetric_pair
from psdverify.terms.numerals import show_number

FINEST = Rounding(DOUBLE.unit, single=False)
_HALF_THE_DIGITS = FINEST.doubt(2).relative


@dataclass(frozen=True)
class Outcome:
    """A decision, and the tolerance to which it is proved."""

    decision: Decision
    tolerance: Rational
    #: The place that refutes the matrix, if it is not symmetric.
    asymmetric: tuple[int, int] | None = None
    #: Whether it is undecided because rounding can explain its defect.
    unstable: bool = False


def decide_to(values: Stored, tolerance: Rational) -> Outcome:
    """Whether A is symmetric to τ, and A + τ·diag(A) is PSD."""
    if pair := asymmetric_pair(values, Allowance(tolerance)):
        return asymmetric(pair, tolerance)
    return Outcome(Attempt(values, Allowance(tolerance)).decide(), tolerance)


def decide_rounded(values: Stored, find_rounding: Callable[[], Rounding]) -> Outcome:
    """Refuted if a defect survives the doubt for its rows; else PSD to a tolerance, or neither."""
    size = values.shape[0]
    count = size if is_dense(values) else max(int(np.diff(values.indptr).max()), 1)
    # Most matrices pass as plain float64, and then their digits need not be looked at.
    width = size if is_dense(values) else factor_width(values)
    finest = FINEST.tolerance(count, width)
    first = Attempt(values, Allowance(finest))
    is_symmetric = not asymmetric_pair(values, Allowance(min(finest, _HALF_THE_DIGITS)))
    if is_symmetric and (proof := first.prove()):
        return Outcome(proof, finest)

    rounding = find_rounding()
    for_two, tolerance = rounding.tolerance(2, 2), rounding.tolerance(count, width)
    if not is_symmetric:
        relative, absolute = rounding.doubt(2)
        if pair := asymmetric_pair(values, Allowance(2 * relative, absolute)):
            return asymmetric(pair, for_two)

    def doubt(rows: int) -> Allowance:
        return rounding.doubt(max(min(rows, count), 2))

    if refutation := (is_symmetric and first.refute_beyond(doubt)) or _refute(values, doubt):
        reason = "it has a negative eigenvalue, and rounding of its entries cannot explain that"
        return Outcome(replace(refutation, reason=reason), for_two)
    last = Attempt(values, Allowance(tolerance))
    if (is_symmetric or not asymmetric_pair(values, last.allowance)) and (proof := last.prove()):
        return Outcome(proof, tolerance)
    if not last.plain and last.floats is None:
        return Outcome(TOO_WIDE, tolerance)
    reason = (
        "it is not PSD to this tolerance, but rounding can explain the defect: entries like these "
        f"may be off by {show_number(rounding.absolute, 2)}, and by "
        f"{show_number(Fraction(doubt(2).relative, 2), 2)} times the diagonal"
    )
    return Outcome(Decision("undecided", reason), tolerance, unstable=True)


def _refute(values: Stored, doubt: Callable[[int], Allowance]) -> Decision | None:
    """The doubt for many rows must not hide a defect in a few."""
    if not (least_doubted := Attempt(values, doubt(2)).refute()):
        return None
    if whole := Attempt(values, doubt(values.shape[0])).refute():
        return whole
    rows = np.array([*least_doubted.vector()])
    local = Attempt(block(values, rows), doubt(len(rows))).refute()
    return local and in_rows(local, rows)


def asymmetric(pair: tuple[int, int], tolerance: Rational) -> Outcome:
    """The refutation by a pair of mirrored entries."""
    return Outcome(Decision("not_psd", "it is not symmetric"), tolerance, pair)
