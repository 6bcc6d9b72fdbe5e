"""The ladder that decides a symmetric matrix: in floats, then in integers, then exactly.

A dense matrix is a band of full width, which brings its own ``Floating`` form.
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, partial
from typing import Any

from psdverify.linalg.band import Band, Vector
from psdverify.linalg.cholesky import Floating, ScaledBand, StreamedBand
from psdverify.linalg.elimination import MAX_EXACT_WORK, TooMuchWork, first_exact_failure
from psdverify.linalg.fixed_point import FixedPointBand, estimated_work
from psdverify.linalg.vectors import in_small_integers, small_minor
from psdverify.proof.derivation import Rule
from psdverify.proof.matrices.elimination import Elimination
from psdverify.proof.matrices.vector import Vector as VectorRule
from psdverify.terms.base import Status

MAX_FACTOR_ENTRIES = 3 * 10**7
MAX_FACTOR_PRODUCTS = 2 * 10**9
# The last keeps the factor's integers short enough for JSON.
_PRECISIONS = (192, 768, 3072, 13_000)


@dataclass(frozen=True)
class Decision:
    """A proved status. ``evidence()`` and ``vector()`` build their results when called.

    For ``"not_psd"``, the leading block through index ``failure`` is not PSD, and ``vector()``
    has a negative form in exact arithmetic.
    """

    status: Status
    reason: str
    evidence: Callable[[], Rule] = Rule
    vector: Callable[[], Vector] = dict
    failure: int = -1


def decide(
    band: Band,
    floats: Floating | None = None,
    shortcut: Callable[[], Decision | None] = lambda: None,
) -> Decision:
    """Whether the band is PSD. It is ``"undecided"`` only past the budget for exact work.

    ``shortcut`` is tried when the floats cannot tell, before the slow rungs.
    """
    if floats is None:
        band.require_within_limits()
        floats = StreamedBand.of(band) or ScaledBand.of(band)
    return (
        prove_in_floats(band, floats)
        or refute_in_floats(band, floats)
        or shortcut()
        or _decide_closely(band, floats)
    )


def prove_in_floats(band: Band, floats: Floating) -> Decision | None:
    """The first rung: a factorisation that succeeds although the diagonal was lowered."""
    if floats.first_failure(-floats.slack) is not None:
        return None
    return factored(band, floats, floats.slack)


def refute_in_floats(band: Band, floats: Floating) -> Decision | None:
    """The second rung: a factorisation that breaks down although the diagonal was raised."""
    failure = floats.first_failure(floats.slack)
    if failure is None:
        return None
    return refuted(failure, partial(_find_vector, band, floats, failure))


def factored(band: Band, floats: Floating, lowered: float) -> Decision:
    """The decision on a band whose factorisation succeeded at a shift that covers its errors."""

    def evidence() -> Rule:
        entries = (band.size - band.width // 2) * (band.width + 1)
        require_checkable(entries, MAX_FACTOR_ENTRIES, "numbers")
        require_checkable(entries * (band.width + 2) // 2, MAX_FACTOR_PRODUCTS, "products")
        return floats.factor(-lowered) or _decide_closely(band, floats).evidence()

    return Decision("psd", factored_reason(lowered), evidence)


def factored_reason(lowered: float) -> str:
    """Why a factorisation in floats is a proof."""
    return (
        "its Cholesky factorisation succeeds even with the diagonal shifted down by a "
        f"relative {lowered:.1e}, which outweighs all rounding errors"
    )


def refuted(failure: int, find_vector: Callable[[], Vector]) -> Decision:
    """The decision on a band that is proved to have a negative vector by index ``failure``."""
    vector = cache(find_vector)
    reason = f"its leading block through row {failure + 1} has a negative eigenvalue"
    return Decision("not_psd", reason, lambda: _as_rule(vector()), vector, failure)


def require_checkable(count: int, limit: int, what: str) -> None:
    """Refuse to build a proof that could not be replayed."""
    if count > limit:
        raise ValueError(
            f"the verdict stands, but its proof is too large to write and replay: it takes "
            f"{count:.2g} {what}, and the limit is {limit:.0e}"
        )


def _decide_closely(band: Band, floats: Floating) -> Decision:
    order = band.chain_order().tolist()
    affordable = [bits for bits in _PRECISIONS if estimated_work(band, bits) < 2 * MAX_EXACT_WORK]
    if affordable and (decision := _decide_in_integers(band, order, affordable[0])):
        return decision
    try:
        failure = first_exact_failure(band)
    except TooMuchWork:
        for bits in affordable[1:]:
            if decision := _decide_in_integers(band, order, bits):
                return decision
        return Decision(
            "undecided",
            "it is singular or very nearly so, and exact elimination is past the work limit",
        )
    if failure is not None:
        return refuted(failure, partial(_find_vector, band, floats, failure))
    reason = "it is singular or nearly so, and exact elimination finds no negative pivot"
    return Decision("psd", reason, Elimination)


def _decide_in_integers(band: Band, order: list[int], bits: int) -> Decision | None:
    fixed = FixedPointBand.of(band, bits)
    rows = fixed.factor(order, -fixed.slack)
    if rows[-1][-1] >= 0:
        reason = f"its Cholesky factor to {bits} bits leaves a diagonally dominant residual"
        return Decision("psd", reason, partial(fixed.as_rule, order, rows))
    if vector := in_small_integers(band, fixed.negative_vector(order)):
        return refuted(max(vector), vector.copy)
    return None


def _find_vector(band: Band, floats: Floating, failure: int) -> Vector:
    vector = small_minor(band, failure) or in_small_integers(band, floats.negative_vector())
    chain, bits = range(failure % band.stride, failure + 1, band.stride), _PRECISIONS[0]
    while not vector:
        if bits > 2**22:
            raise ArithmeticError("found no negative vector of a matrix proved indefinite")
        proposal = FixedPointBand.of(band, bits).negative_vector(list(chain))
        vector, bits = in_small_integers(band, proposal), bits * 2
    return vector


def _as_rule(vector: Vector) -> Rule:
    values: Any = tuple(vector.values())
    return VectorRule(tuple(vector), values)
