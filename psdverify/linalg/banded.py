"""Decides whether a band is PSD: in floats if a bound allows, else in integers, else exactly."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from fractions import Fraction
from functools import cache, partial

import numpy as np

from psdverify.linalg.band import Band, Integers, Vector
from psdverify.linalg.cholesky import ScaledBand, StreamedBand, cholesky, slack
from psdverify.linalg.elimination import MAX_EXACT_WORK, TooMuchWork, first_exact_failure
from psdverify.linalg.fixed_point import FixedPointBand, estimated_work
from psdverify.proof.band_evidence import MAX_FACTOR_ENTRIES, MAX_FACTOR_PRODUCTS
from psdverify.terms.numerals import write_number
from psdverify.verdict import Json, Status

# The last keeps the factor's integers short enough for JSON.
_PRECISIONS = (192, 768, 3072, 13_000)
_FLOAT_FACTOR_BITS = 60


@dataclass(frozen=True)
class Decision:
    """A proved status. ``evidence()`` and ``vector()`` build their results when called.

    For ``"not_psd"``, the leading block through index ``failure`` is not PSD, and ``vector()``
    has a negative form in exact arithmetic.
    """

    status: Status
    reason: str
    evidence: Callable[[], Json] = dict
    vector: Callable[[], Vector] = dict
    failure: int = -1


def decide(band: Band) -> Decision:
    """Whether the band is PSD. It is ``"undecided"`` only past the budget for exact work."""
    band.require_within_limits()
    floats = StreamedBand.of(band) or ScaledBand.of(band)
    if floats.first_failure(-slack(band.width)) is None:
        reason = "its Cholesky factorisation succeeds with room for all rounding errors"
        return Decision("psd", reason, partial(_float_evidence, band))
    if (failure := floats.first_failure(slack(band.width))) is not None:
        return _refuted(band, failure, partial(_find_vector, band, failure))
    return _decide_closely(band)


def small_minor(band: Band, index: int) -> Vector | None:
    """A negative vector on this index alone, or on it and one earlier index."""
    own = band.entry(index, 0)
    if own < 0:
        return {index: 1}
    for offset in band.offsets:
        if offset > index:
            break
        other, coupling = band.entry(index - offset, 0), band.entry(index - offset, offset)
        if other < 0:
            return {index - offset: 1}
        if coupling * coupling > own * other:
            # Minimise along whichever coordinate has a diagonal entry to divide by.
            pair = (-coupling, other) if other else (own + 1, -coupling)
            return _in_small_integers(band, dict(zip((index - offset, index), pair, strict=True)))
    return None


def _decide_closely(band: Band) -> Decision:
    order = band.chain_order().tolist()
    affordable = [bits for bits in _PRECISIONS if estimated_work(band, bits) < MAX_EXACT_WORK]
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
        return _refuted(band, failure, partial(_find_vector, band, failure))
    reason = "it is singular or nearly so, and exact elimination finds no negative pivot"
    return Decision("psd", reason, partial(dict, kind="elimination"))


def _decide_in_integers(band: Band, order: list[int], bits: int) -> Decision | None:
    fixed = _fixed_point(band, bits)
    rows = fixed.factor(order, -fixed.slack)
    if rows[-1][-1] >= 0:
        reason = f"its Cholesky factor to {bits} bits leaves a diagonally dominant residual"
        return Decision("psd", reason, partial(_integer_evidence, fixed, order, rows))
    if vector := _in_small_integers(band, fixed.negative_vector(order)):
        return _refuted(band, max(vector), vector.copy)
    return None


def _fixed_point(band: Band, bits: int) -> FixedPointBand:
    return FixedPointBand(band, bits, (bits - (band.split(0)[1] >> 1)).tolist())


def _refuted(band: Band, failure: int, find_vector: Callable[[], Vector]) -> Decision:
    vector = cache(find_vector)
    reason = f"its leading block through row {failure + 1} has a negative eigenvalue"
    return Decision("not_psd", reason, lambda: vector_evidence(vector()), vector, failure)


def vector_evidence(vector: Vector) -> Json:
    """A negative vector as a proof file holds it."""
    values = [write_number(value) for value in vector.values()]
    return {"kind": "vector", "indices": list(vector), "values": values}


def _find_vector(band: Band, failure: int) -> Vector:
    """A negative vector of a band that is proved to have one by index ``failure``."""
    vector = small_minor(band, failure)
    vector = vector or _in_small_integers(band, ScaledBand.of(band).negative_vector())
    chain, bits = range(failure % band.stride, failure + 1, band.stride), _PRECISIONS[0]
    while not vector:
        if bits > 2**22:
            raise ArithmeticError("found no negative vector of a matrix proved indefinite")
        proposal = _fixed_point(band, bits).negative_vector(list(chain))
        vector, bits = _in_small_integers(band, proposal), bits * 2
    return vector


def _in_small_integers(band: Band, proposal: Mapping[int, Fraction | int] | None) -> Vector | None:
    """The coarsest rounding of a proposed vector whose form is exactly negative."""
    if not proposal:
        return None
    largest = Fraction(max(max(proposal.values()), -min(proposal.values())))
    unit = {index: (value / largest).as_integer_ratio() for index, value in proposal.items()}
    spread = max(bottom.bit_length() for _, bottom in unit.values())
    for scale in _scales(len(unit) * (band.width + 1), spread):
        rounded = {
            i: (2 * scale * top + bottom) // (2 * bottom) for i, (top, bottom) in unit.items()
        }
        common = math.gcd(*rounded.values())
        vector = {index: value // common for index, value in sorted(rounded.items()) if value}
        if band.form(vector) < 0:
            return vector
    return None


def _scales(cost: int, bits_needed: int) -> Iterator[int]:
    if cost < 20_000:
        yield from (1, 2, 3, 4, 5, 7, 10, 20, 50, 100, 1000, 10**4, 10**6)
    digits = 8
    while digits < bits_needed + 16:
        yield 10**digits
        digits *= 2


def _float_evidence(band: Band) -> Json:
    _require_checkable(band)
    scaled = ScaledBand.of(band)
    lower, failure = cholesky(scaled.storage, -slack(band.width))
    if failure is not None:  # The streaming loop rounds differently, and only just succeeded.
        return _fine_evidence(band)
    natural: Integers = np.empty(lower.shape, np.int64)
    natural[:, scaled.order] = np.rint(np.ldexp(lower, _FLOAT_FACTOR_BITS))
    natural[0, scaled.is_zero] = 0
    exponents = np.where(scaled.is_zero, 0, _FLOAT_FACTOR_BITS - scaled.halves)
    return _factor_evidence(band, exponents.tolist(), natural.tolist())


def _fine_evidence(band: Band) -> Json:
    fixed, order = _fixed_point(band, _PRECISIONS[0]), band.chain_order().tolist()
    return _integer_evidence(fixed, order, fixed.factor(order, -fixed.slack))


def _integer_evidence(fixed: FixedPointBand, order: list[int], rows: list[list[int]]) -> Json:
    diagonals = [[0] * len(order) for _ in range(fixed.band.width + 1)]
    for place, row in enumerate(rows):
        for offset, value in enumerate(reversed(row)):
            diagonals[offset][order[place - offset]] = value
    return _factor_evidence(fixed.band, list(fixed.exponents), diagonals)


def _factor_evidence(band: Band, exponents: list[int], diagonals: list[list[int]]) -> Json:
    trimmed = [row[: band.size - offset * band.stride] for offset, row in enumerate(diagonals)]
    return {"kind": "factor", "exponents": exponents, "stride": band.stride, "diagonals": trimmed}


def _require_checkable(band: Band) -> None:
    entries = band.size * (band.width + 1)
    if entries > MAX_FACTOR_ENTRIES or entries * (band.width + 2) // 2 > MAX_FACTOR_PRODUCTS:
        raise ValueError(
            f"the verdict stands, but its certificate of {entries} numbers is too large to write "
            f"and replay: the limits are {MAX_FACTOR_ENTRIES:.0e} numbers and "
            f"{MAX_FACTOR_PRODUCTS:.0e} products"
        )
