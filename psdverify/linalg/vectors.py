"""Negative vectors in small integers, each checked by its exact form."""

from __future__ import annotations

import math
from collections.abc import Iterator, Mapping
from fractions import Fraction

from psdverify.linalg.band import Band, Vector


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
            return in_small_integers(band, dict(zip((index - offset, index), pair, strict=True)))
    return None


def in_small_integers(band: Band, proposal: Mapping[int, Fraction | int] | None) -> Vector | None:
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
