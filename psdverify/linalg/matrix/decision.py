"""Decides A + τ·diag(A) for a matrix that is symmetric to τ, by the cheapest proof that works."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from fractions import Fraction
from functools import cache, partial
from itertools import chain

import numpy as np

from psdverify.linalg.band import Floats, Integers, Rational, RationalBand, Vector
from psdverify.linalg.banded import Decision, decide, small_minor, vector_evidence
from psdverify.linalg.matrix.dense import Dense
from psdverify.linalg.matrix.rank import MAX_LONG_SIZE, Span, independent_rows, whole_multiple
from psdverify.linalg.matrix.reading import Stored, block, is_dense, nonzero_entries
from psdverify.linalg.matrix.scaled import Scaled, is_asymmetric
from psdverify.linalg.matrix.sparse import MAX_FACTOR_ENTRIES, Sparse, is_dominant
from psdverify.linalg.matrix.witness import as_integers, exact_form, short_vector, strongest_pair
from psdverify.proof import band_evidence
from psdverify.proof.matrix_claim import MAX_NULL_PRODUCTS
from psdverify.verdict import Json

MAX_EXACT_BAND = 400_000
_MAX_DENSIFIED = 4000
_MAX_EXACT_FORM = 4000
_FACTOR_BITS = 60


def prepare(values: Stored) -> Scaled:
    """The scaled form of a matrix; ``find_asymmetry`` completes it."""
    return Dense(values) if is_dense(values) else Sparse(values)


def find_asymmetry(scaled: Scaled, tolerance: Fraction) -> tuple[int, int] | None:
    """A pair of mirrored entries that differ by more than the tolerance."""
    for i, j in scaled.unequal_pairs(float(tolerance)):
        if is_asymmetric(scaled.values, i, j, tolerance):
            return min(i, j), max(i, j)
    return None


def decide_matrix(scaled: Scaled, tolerance: Fraction) -> Decision:
    """The decision, with evidence for the "matrix" claim and vectors in the given rows."""
    if rows := _glaring_rows(scaled):
        decision = _by_minor(scaled.values, rows, tolerance)
        assert decision is not None
        return decision
    if not len(scaled.order) or (
        isinstance(scaled, Sparse) and is_dominant(scaled.values, tolerance)
    ):
        return Decision("psd", "it is diagonally dominant", partial(dict, kind="dominance"))
    if isinstance(scaled, Sparse) and not scaled.can_factor:
        return _without_factor(scaled, tolerance)
    shift = float(tolerance)
    slack = scaled.slack(shift)
    factor, failure = scaled.cholesky(shift - slack)
    if failure is None:
        return _factored(scaled, shift - slack)
    direction = _direction(scaled, factor, failure)
    del factor
    for trial in chain([direction], _failing_directions(scaled, [shift + 4 * slack])):
        if scaled.is_negative(trial, shift):
            scaled.negative_direction = trial
            return _refuted(partial(short_vector, scaled, trial, tolerance))
    return _decide_closely(scaled, tolerance)


def refute_by_pair(scaled: Scaled, tolerance: Fraction) -> Decision | None:
    """A refutation by the two most correlated rows, if they give one."""
    if len(scaled.order) < 2:
        return None
    i, j = pair = strongest_pair(scaled)
    floats = scaled.floats
    if floats[i, j] ** 2 <= floats[i, i] * floats[j, j] * (1 + float(tolerance)):
        return None
    return _by_minor(scaled.values, scaled.order[pair].tolist(), tolerance)


def passes(scaled: Scaled, tolerance: Fraction) -> bool:
    """Whether one factorisation proves a matrix PSD that is symmetric to this tolerance."""
    if not scaled.can_factor or _glaring_rows(scaled):
        return False
    shift = float(tolerance)
    return scaled.cholesky(shift - scaled.slack(shift))[1] is None


def _by_minor(values: Stored, rows: list[int], tolerance: Fraction) -> Decision | None:
    if (vector := small_minor(_band(values, rows, tolerance), len(rows) - 1)) is None:
        return None
    return _refuted(lambda: dict(sorted((rows[k], value) for k, value in vector.items())))


def _glaring_rows(scaled: Scaled) -> list[int]:
    """One or two rows that are plainly indefinite, and would overflow or stall the floats."""
    values, main = scaled.values, scaled.main
    if len(scaled.order) < len(main):
        if (main < 0).any():
            return [int(main.argmin())]
        empty = np.flatnonzero(main == 0)
        rows, columns = values[empty].nonzero()
        if len(rows):
            return [int(columns[0]), int(empty[rows[0]])]
    if len(scaled.order) and max(scaled.floats.max(), -scaled.floats.min()) > 8:
        return [int(row) for row in scaled.order[strongest_pair(scaled)]]
    return []


def _direction(scaled: Scaled, factor: Floats, failure: int) -> Floats:
    vector = scaled.failing_vector(factor, failure) if failure else np.ones(1)
    return np.asarray(np.nan_to_num(vector / np.abs(vector).max()))


def _failing_directions(scaled: Scaled, shifts: Iterable[float]) -> Iterator[Floats]:
    for shift in shifts:
        factor, failure = scaled.cholesky(shift)
        if failure is not None:
            yield _direction(scaled, factor, failure)


def _refuted(find_vector: Callable[[], Vector]) -> Decision:
    vector = cache(find_vector)
    reason = "it has a negative eigenvalue, and rounding in the check cannot explain it"
    return Decision("not_psd", reason, lambda: vector_evidence(vector()), vector)


def _basis_evidence(rows: Integers, inner: Json, null_vectors: Iterable[Vector] = ()) -> Json:
    vectors = [vector_evidence(vector) for vector in null_vectors]
    return {"kind": "basis", "rows": rows.tolist(), "null_vectors": vectors, "block": inner}


def _factored(scaled: Scaled, shift: float) -> Decision:
    def evidence() -> Json:
        size, reach = len(scaled.order), scaled.width
        require_checkable(size * reach, band_evidence.MAX_FACTOR_ENTRIES, "numbers")
        require_checkable(size * reach**2 // 6, band_evidence.MAX_FACTOR_PRODUCTS, "products")
        diagonals = [
            np.rint(np.ldexp(values, _FACTOR_BITS)).astype(np.int64).tolist()
            for values in scaled.factor_diagonals(scaled.cholesky(shift)[0])
        ]
        exponents = (scaled.exponents[scaled.order] + _FACTOR_BITS).tolist()
        factor = {"kind": "factor", "exponents": exponents, "stride": 1, "diagonals": diagonals}
        return _basis_evidence(scaled.order, factor)

    reason = "its Cholesky factorisation succeeds with room for all rounding errors"
    return Decision("psd", reason, evidence)


def require_checkable(count: int, limit: int, what: str) -> None:
    """Refuse to build a proof file that could not be replayed."""
    if count > limit:
        raise ValueError(
            f"the verdict stands, but its proof is too large to write and replay: it takes "
            f"{count:.2g} {what}, and the limit is {limit:.0e}"
        )


def _without_factor(scaled: Sparse, tolerance: Fraction) -> Decision:
    pair = strongest_pair(scaled)
    direction = np.zeros(len(scaled.order))
    direction[pair] = np.linalg.eigh(scaled.correlations(pair))[1][:, 0]
    direction /= np.sqrt(scaled.floats.diagonal())
    if not scaled.is_negative(direction, float(tolerance)):
        direction = scaled.lowest_vector()
    if scaled.is_negative(direction, float(tolerance)):
        return _refuted(partial(short_vector, scaled, direction, tolerance))
    return Decision(
        "undecided",
        f"no negative direction was found, and a factor would have more than "
        f"{MAX_FACTOR_ENTRIES:.0e} entries",
    )


def _decide_closely(scaled: Scaled, tolerance: Fraction) -> Decision:
    """For a matrix whose least eigenvalue is within worst-case rounding of −τ."""
    values, shift, size = scaled.values, float(tolerance), len(scaled.order)
    if isinstance(scaled, Sparse) and values.shape[0] <= _MAX_DENSIFIED:
        return _decide_again(values.toarray(), tolerance)
    if isinstance(scaled, Dense):
        if (fine := scaled.fine_slack(shift)) < scaled.slack(shift):
            factor, failure = scaled.cholesky(shift - fine)
            if failure is None and scaled.has_small_residual(factor, shift):
                return _factored(scaled, shift - fine)
        if decision := _by_structure(scaled, tolerance):
            return decision
    slack = scaled.slack(shift)
    direction = next(_failing_directions(scaled, [shift + slack / 8**k for k in range(5)]), None)
    if direction is not None and (decision := _by_exact_form(scaled, direction, tolerance)):
        return decision
    if size * scaled.width <= 2 * MAX_EXACT_BAND:
        return _by_band(values, scaled.order, tolerance)
    return Decision("undecided", "it is singular or nearly so, and too large for exact work")


def _by_exact_form(scaled: Scaled, direction: Floats, tolerance: Fraction) -> Decision | None:
    places = np.flatnonzero(direction)
    if not len(places) or (isinstance(scaled, Dense) and len(places) > _MAX_EXACT_FORM):
        return None
    if exact_form(scaled.values, as_integers(scaled, places, direction[places]), tolerance) < 0:
        return _refuted(partial(short_vector, scaled, direction, tolerance))
    return None


def _decide_again(values: Stored, tolerance: Fraction) -> Decision:
    scaled = prepare(values)
    find_asymmetry(scaled, tolerance)
    return decide_matrix(scaled, tolerance)


def _by_structure(scaled: Dense, tolerance: Fraction) -> Decision | None:
    """Uses a low rank: exact, or numerical with a negative direction just beyond it."""
    if tolerance:
        return None
    values, order = scaled.values, scaled.order
    places, factor = scaled.pivoted()
    rank = factor.shape[1]
    part = values if len(order) == len(values) else block(values, order)

    def by_noise() -> Decision | None:
        if rank == len(order):
            return None
        return _by_exact_form(scaled, scaled.direction_in_noise(places, factor), tolerance)

    # Floats with a fractional part were most likely rounded, which leaves them indefinite.
    rounded = part.dtype.kind == "f" and (np.rint(part) != part).any()
    if rounded and (decision := by_noise()):
        return decision
    whole = whole_multiple(part)
    if whole is not None and (decision := _by_span(values, order, whole, places[:rank])):
        return decision
    if not rounded and (decision := by_noise()):
        return decision
    if whole is not None and len(order) <= MAX_LONG_SIZE:
        return _by_span(values, order, whole, independent_rows(whole))
    return None


def _by_span(values: Stored, order: Integers, whole: Stored, basis: Integers) -> Decision | None:
    if not 0 < len(basis) < len(order) or not (span := Span(whole, basis)).holds():
        return None
    rows = order[basis]
    inner = _decide_again(block(values, rows), Fraction(0))
    if inner.status != "psd":
        return _in_rows(inner, rows)

    def evidence() -> Json:
        products = (len(span.hard_rows) * (len(rows) + 1)) * len(order)
        require_checkable(products, MAX_NULL_PRODUCTS, "products")
        vectors = [{int(order[k]): c for k, c in v.items()} for v in span.null_vectors()]
        require_checkable(sum(map(len, vectors)) * len(order), MAX_NULL_PRODUCTS, "products")
        found = inner.evidence()
        if found["null_vectors"] or len(found["rows"]) < len(rows):
            return _basis_evidence(order, {"kind": "elimination"})
        return _basis_evidence(rows[found["rows"]], found["block"], vectors)

    reason = f"{len(rows)} of its rows span the rest exactly, and their block is PSD"
    return Decision("psd", reason, evidence)


def _in_rows(decision: Decision, rows: Integers) -> Decision:
    if decision.status != "not_psd":
        return decision
    return _refuted(lambda: dict(sorted((int(rows[k]), c) for k, c in decision.vector().items())))


def _by_band(values: Stored, rows: Integers, tolerance: Fraction) -> Decision:
    decision = decide(_band(values, rows.tolist(), tolerance))
    if decision.status == "psd":
        return Decision("psd", decision.reason, lambda: _basis_evidence(rows, decision.evidence()))
    return _in_rows(decision, rows)


def _band(values: Stored, rows: list[int], tolerance: Fraction) -> RationalBand:
    """(A + Aᵀ)/2 + τ·diag(A) on these rows, exactly."""
    diagonals: dict[int, list[Rational]] = defaultdict(lambda: [0] * len(rows))
    diagonals[0] = [0] * len(rows)
    half = Fraction(1, 2)
    for i, j, value in nonzero_entries(block(values, rows)):
        diagonals[abs(i - j)][min(i, j)] += value * (1 + tolerance if i == j else half)
    return RationalBand(len(rows), diagonals)
