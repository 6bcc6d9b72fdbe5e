"""Named position weights and shift weights. Those that are rational are exact.

Position weights are a list of ``length`` numbers. Shift weights map each shift from 1 to ``count``
to its weight.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from fractions import Fraction
from itertools import cycle, islice
from typing import Any

import numpy as np

from psdverify.linalg.band import MAX_BAND_ENTRIES
from psdverify.mismatch_weights import leslie as leslie
from psdverify.mismatch_weights import lsgkm as lsgkm
from psdverify.numbers import exact, exact_list, whole_number
from psdverify.theory.weight_lists import ByPosition, is_list, read_length
from psdverify.theory.weights import Weights

MAX_SHIFTS = 100_000


def flat(length: int) -> list[int]:
    """Position weights that are all 1."""
    return [1] * read_length(length)


def ramp(length: int) -> list[Fraction]:
    """The rising position weights wᵢ = i/L, to which Corollary 2 applies."""
    return [Fraction(i, length) for i in range(1, read_length(length) + 1)]


def peak(length: int, site: Any, width: Any, floor: Any = "0.1") -> list[float]:
    """Position weights on a floor, with a Gaussian bump of height 1 at ``site``.

    ``width`` is the bump's standard deviation.
    """
    distances = (np.arange(1, read_length(length) + 1) - _real(site, "site")) / _width(width)
    base = _real(floor, "floor")
    weights: list[float] = (base + (1 - base) * np.exp(-(distances**2) / 2)).tolist()
    return weights


def taper(length: int, edge: int) -> list[Fraction]:
    """Position weights of 1 that fall linearly to 1/edge over ``edge`` positions at each end."""
    edge = whole_number(edge, "edge")
    places = range(1, read_length(length) + 1)
    return [Fraction(min(i, length + 1 - i, edge), edge) for i in places]


def periodic(length: int, first: Any, *others: Any) -> list[Any]:
    """The given weights over and over: ``periodic(60, 2, 2, 1)`` weighs the codon positions."""
    return list(islice(cycle(exact_list((first, *others), "weight")), read_length(length)))


def raetsch(count: int) -> dict[int, Fraction]:
    """The shift weights w̄ₛ = 1/(2(s+1)) of Rätsch, Sonnenburg and Schölkopf (2005)."""
    return {s: Fraction(1, 2 * (s + 1)) for s in _shifts(count)}


def shogun(count: int) -> dict[int, Fraction]:
    """The shift weights w̄ₛ = 1/(2s), which Shogun uses."""
    return {s: Fraction(1, 2 * s) for s in _shifts(count)}


def linear(count: int) -> dict[int, Fraction]:
    """The shift weights w̄ₛ = 1 − s/(S+1), where S is ``count``."""
    return {s: 1 - Fraction(s, count + 1) for s in _shifts(count)}


def exponential(count: int, width: Any) -> dict[int, float]:
    """The shift weights w̄ₛ = exp(−s/width)."""
    return {s: float(np.exp(-s / _width(width))) for s in _shifts(count)}


def gaussian(count: int, width: Any) -> dict[int, float]:
    """The shift weights w̄ₛ = exp(−s²/width²)."""
    return {s: float(np.exp(-((s / _width(width)) ** 2))) for s in _shifts(count)}


def limited(shifts: Mapping[Any, Any], reach: Iterable[int]) -> dict[int, tuple[Any, ...]]:
    """Shift weights by position: position i keeps w̄ₛ if s ≤ ``reach[i]``, and otherwise has 0.

    ``reach`` lists the greatest shift of each of the L positions. With ``shogun(S)`` this is the
    shift vector of Shogun's weighted-degree kernel. Shifts of L or more are left out.
    """
    if not is_list(reach):
        raise TypeError(f"reach must list the greatest shift of each position, not {reach!r:.40}")
    greatest = np.asarray(reach if hasattr(reach, "__len__") else list(reach))
    if greatest.dtype.kind == "U":  # As a file or a command gives it.
        greatest = np.array([_real(word, "each reach") for word in greatest.tolist()])
    if greatest.ndim != 1 or not len(greatest) or greatest.dtype.kind not in "iuf":
        raise ValueError("reach must list one whole number for each position")
    if len(wrong := np.flatnonzero(~(greatest >= 0) | (greatest != np.floor(greatest)))):
        raise ValueError(
            f"the reach of position {wrong[0] + 1} must be a whole number of 0 or more, "
            f"not {greatest[wrong[0]]}"
        )
    length = read_length(len(greatest))
    given = Weights(None, shifts).require_uniform("limited").shifts
    if length * sum(shift < length for shift in given) > MAX_BAND_ENTRIES:
        raise ValueError(f"positions × shifts is past the limit of {MAX_BAND_ENTRIES:.1e}")
    return {s: ByPosition.where(greatest[:-s] >= s, w) for s, w in given.items() if s < length}


POSITION_PROFILES: dict[str, Callable[..., Any]] = {
    profile.__name__: profile for profile in (flat, ramp, peak, taper, periodic)
}
SHIFT_PROFILES: dict[str, Callable[..., Any]] = {
    profile.__name__: profile for profile in (raetsch, shogun, linear, exponential, gaussian)
}


def _shifts(count: int) -> range:
    return range(1, whole_number(count, "the number of shifts", limit=MAX_SHIFTS) + 1)


def _real(value: Any, name: str) -> float:
    if abs(number := exact(value, name)) > 1e100:
        raise ValueError(f"{name} must be below 1e100 in size")
    return float(number)


def _width(value: Any) -> float:
    if (width := _real(value, "width")) < 1e-9:
        raise ValueError(f"width must be positive (at least 1e-9), not {value}")
    return width
