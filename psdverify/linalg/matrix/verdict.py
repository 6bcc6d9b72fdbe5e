"""The verdict on one matrix, dense or sparse."""

from __future__ import annotations

import math
from bisect import bisect_left
from fractions import Fraction
from functools import lru_cache, partial
from typing import Any

import numpy as np

from psdverify.linalg.banded import Decision
from psdverify.linalg.matrix.decision import (
    decide_matrix,
    find_asymmetry,
    passes,
    prepare,
    refute_by_pair,
    require_checkable,
)
from psdverify.linalg.matrix.reading import (
    PrintedMatrix,
    Stored,
    block,
    count_entries,
    nonzero_entries,
    rational,
    read_square,
)
from psdverify.linalg.matrix.scaled import Scaled, cholesky_slack
from psdverify.linalg.matrix.witness import exact_form
from psdverify.numbers import exact
from psdverify.proof.matrix_claim import MAX_ENTRIES, coverage
from psdverify.terms.numerals import show_number, write_number
from psdverify.verdict import Json, Verdict, Witness

MAX_DEFAULT_TOLERANCE = Fraction(1, 20)
_ROUND_TRIP_ROUNDING = 4e-15  # A decimal of up to 15 digits is the shortest one for its float.


def verify_matrix(matrix: Any, tolerance: Any = None) -> Verdict:
    """Whether A is symmetric to the tolerance τ, and A + τ·diag(A) is positive semidefinite.

    τ is 0 for integers and rationals. For floats it follows from their type and the size, unless
    it is given, and any two rows are also held to the τ of a 2 × 2 matrix.
    ``tolerance=0`` decides the bits as they are. The verdict is proved either way.
    """
    given = None if tolerance is None else _read_tolerance(tolerance)
    printed = matrix.rounding if isinstance(matrix, PrintedMatrix) else 0.0
    if given == 0 and printed > _ROUND_TRIP_ROUNDING:
        matrix = np.asarray(matrix).astype(str)
    values, precision = read_square(matrix)
    size = values.shape[0]
    with np.errstate(all="ignore"):  # Overflow and underflow are expected, and accounted for.
        scaled = prepare(values)
        chosen = for_pairs = for_symmetry = given or Fraction(0)
        rounded = precision if given is None else None
        if rounded is not None:
            chosen = default_tolerance(rounded, *scaled.row_lengths(), printed)
            for_pairs = min(chosen, default_tolerance(rounded, 2, 2, printed))
            # Inverses and centred matrices are often a little asymmetric, and no worse for it.
            for_symmetry = min(chosen, max(for_pairs, _cancellation(rounded)))
        if pair := find_asymmetry(scaled, for_symmetry):
            remark = _small_defect(scaled, rounded, for_symmetry, symmetric=False)
            return _asymmetric(values, for_symmetry, *pair, remark)
        decision = decide_matrix(scaled, chosen)
        if decision.status == "undecided" and given is None and chosen and scaled.can_factor:
            chosen += _two_digits(6 * scaled.slack(float(chosen)))
            decision = decide_matrix(scaled, chosen)
        # The allowance for many rows must not hide a defect in two.
        may_hide = decision.status != "not_psd" and for_pairs < chosen
        if may_hide and (local := refute_by_pair(scaled, for_pairs)):
            decision, chosen = local, for_pairs
        reason = decision.reason
        if decision.status == "not_psd":
            reason += _small_defect(scaled, _likely_origin(values, rounded), chosen, symmetric=True)
    if decision.status == "undecided" and scaled.can_factor:
        enough = chosen + _two_digits(6 * scaled.slack(float(chosen)))
        reason += f"; tolerance={show_number(enough)} would settle it"

    @np.errstate(all="ignore")
    def witness() -> Witness:
        vector = decision.vector()
        return Witness([*vector], [*vector.values()], exact_form(values, vector))

    @np.errstate(all="ignore")
    def evidence() -> Json:
        if decision.status == "psd":
            require_checkable(count_entries(values), MAX_ENTRIES, "entries")
        return decision.evidence()

    return Verdict(
        decision.status,
        coverage(size, chosen),
        reason,
        build_claim=partial(_claim, values, chosen, decision),
        build_evidence=evidence,
        build_witness=witness if decision.status == "not_psd" else None,
        details={"size": size, "tolerance": float(chosen)},
    )


def _read_tolerance(tolerance: Any) -> Fraction:
    value = exact(tolerance, "tolerance")
    if not 0 <= value < 1:
        raise ValueError(
            f"tolerance is relative to the diagonal, and must be at least 0 and below 1, "
            f"not {show_number(value)}"
        )
    return value


def _cancellation(precision: np.dtype[Any]) -> Fraction:
    """√eps of the type that such numbers are computed in: half of their digits lost."""
    return Fraction(15, 10**9) if precision.itemsize >= 8 else Fraction(35, 10**5)


def _likely_origin(values: Stored, precision: np.dtype[Any] | None) -> np.dtype[Any] | None:
    """float32 for doubles that were widened from it. This only words a remark."""
    if precision is None or values.dtype != np.float64:
        return precision
    some = values[0] if isinstance(values, np.ndarray) else values.data[:1000]
    is_widened = (some.astype(np.float32) == some).all() and (some % 1).any()
    return np.dtype(np.float32) if is_widened else precision


def _small_defect(
    scaled: Scaled, precision: np.dtype[Any] | None, failed: Fraction, symmetric: bool
) -> str:
    """A remark on refuted floats that pass at a tolerance which cancellation could account for."""
    if precision is None:
        return ""
    most = _cancellation(precision)
    direction = scaled.negative_direction
    if failed >= most or (direction is not None and scaled.is_negative(direction, float(most))):
        return ""
    decades = (Fraction(1, 10**power) for power in range(13, 3, -1))
    trials = [*(trial for trial in decades if failed < trial < most), most]

    def is_enough(trial: Fraction) -> bool:
        return (symmetric or not find_asymmetry(scaled, trial)) and passes(scaled, trial)

    if not is_enough(trials[-1]):
        return ""
    enough = trials[bisect_left(trials, True, hi=len(trials) - 1, key=is_enough)]
    return (
        "; the defect is small enough to come from cancellation in computing the entries, and it "
        f"passes at tolerance={show_number(enough)}"
    )


@lru_cache(maxsize=256)
def default_tolerance(
    precision: np.dtype[Any], count: int, width: int, printed: float = 0.0
) -> Fraction:
    """For ``count`` entries in a row, and ``width`` in a row of the factorisation."""
    stored = max(float(np.finfo(precision).eps), 2.0**-52)
    # Half precision is a way to store numbers, not to sum them; double has digits to spare.
    computed = 2.0**-44 if stored == 2.0**-52 else 2.0**-18
    allowance = count * (stored / 2 + printed) + math.sqrt(count) * computed
    return min(_two_digits(allowance + 2 * cholesky_slack(width)), MAX_DEFAULT_TOLERANCE)


def _two_digits(number: float) -> Fraction:
    """Rounded up, so that the tolerance that is printed is the one that is proved."""
    unit = Fraction(10) ** (math.floor(math.log10(number)) - 1)
    return math.ceil(Fraction(number) / unit) * unit


def _asymmetric(values: Stored, tolerance: Fraction, i: int, j: int, remark: str) -> Verdict:
    here, there, size = rational(values[i, j]), rational(values[j, i]), values.shape[0]
    reason = (
        f"it is not symmetric: A[{i}, {j}] = {show_number(here)} and A[{j}, {i}] = "
        f"{show_number(there)} differ by {show_number(abs(Fraction(here - there)), 3)}{remark}"
    )
    decision = Decision("not_psd", reason, vector=lambda: {i: 1, j: 1})
    return Verdict(
        "not_psd",
        coverage(size, tolerance),
        reason,
        build_claim=partial(_claim, values, tolerance, decision),
        build_evidence=partial(dict, kind="asymmetry", row=i, column=j),
        details={"size": size, "tolerance": float(tolerance), "asymmetric_entry": [i, j]},
    )


@np.errstate(all="ignore")
def _claim(values: Stored, tolerance: Fraction, decision: Decision) -> Json:
    size = values.shape[0]
    claim: Json = {"kind": "matrix", "size": size, "tolerance": write_number(tolerance)}
    rows: Any = range(size)
    if count_entries(values) > MAX_ENTRIES and decision.status != "psd":
        rows = claim["block"] = list(decision.vector())
        values = block(values, rows)
    require_checkable(count_entries(values), MAX_ENTRIES, "entries")
    entries = [[rows[i], rows[j], write_number(value)] for i, j, value in nonzero_entries(values)]
    return claim | {"entries": entries}
