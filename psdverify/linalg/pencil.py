"""How far the off-diagonal part N of a band can grow: the largest t with D + tN PSD."""

from __future__ import annotations

import math
import sys
from fractions import Fraction

import numpy as np

from psdverify.linalg.band import Band, Floats
from psdverify.linalg.cholesky import UNIT_ROUNDOFF, ScaledBand, StreamedBand, cholesky, slack

#: A proved lower end, an estimate, and a proved upper end. Only infinity is a float.
Bracket = tuple[Fraction | float, Fraction | float, Fraction | float]

_COMPILE_FROM_SIZE = 20_000
#: Up to this length, bisection with LAPACK takes less time than loading Numba does.
_BISECT_UP_TO_SIZE = 2_000_000
_FLAT_FROM_SIZE = 400_000


def largest_factor(band: Band) -> Bracket:
    """Brackets the largest t, to a relative width of about six times ``slack``. Needs D ≥ 0."""
    floats: ScaledBand | StreamedBand
    streamed = StreamedBand.of(band)
    if streamed and _is_long_and_flat(streamed):
        floats, estimate = streamed, _flat_estimate(streamed.ratios, -(-band.size // band.stride))
    elif band.width == 1 and streamed and not streamed.varies:
        floats, main, stride = streamed, streamed.main, band.stride
        couplings = np.zeros(-(-band.size // stride) * stride)
        np.divide(main[:-stride], main[stride:], out=couplings[: band.size - stride])
        estimate = _chain_estimate(couplings.reshape(-1, stride).T.ravel())
        estimate /= abs(streamed.ratios[1])
    else:
        is_zero = band.split(0)[0] == 0
        used = {offset: band.split(offset)[0] != 0 for offset in band.offsets}
        if not any(entries.any() for entries in used.values()):
            return math.inf, math.inf, math.inf
        if any((entries & (is_zero[s:] | is_zero[:-s])).any() for s, entries in used.items()):
            return Fraction(0), Fraction(0), Fraction(0)
        floats = ScaledBand.of(band, normalise=True)
        estimate = _estimate(floats.storage)
    room = slack(band.width)
    below = above = 3 * room
    while floats.first_failure(-room, estimate / (1 + below)) is not None:
        below *= 2
    while floats.first_failure(room, estimate * (1 + above)) is None:
        above *= 2
    unit = Fraction(2) ** -floats.exponent
    lower, upper = Fraction(estimate / (1 + below)), Fraction(estimate * (1 + above))
    return lower * unit, Fraction(estimate) * unit, upper * unit


def _is_long_and_flat(band: StreamedBand) -> bool:
    is_long = band.band.size >= _FLAT_FROM_SIZE * band.band.stride
    return is_long and not band.varies and bool(band.main.min() == band.main.max())


def _flat_estimate(ratios: Floats, length: int) -> float:
    """For a Toeplitz chain. Its least eigenvalue nears its symbol's least value as 1/length²."""
    largest, sample = np.abs(ratios).max(), min(max(length // 128, 8000), length)
    symbol = np.polynomial.Chebyshev(2 * ratios / largest)
    turns = np.append(symbol.deriv().roots().real.clip(-1, 1), [-1, 1])
    unit = np.outer(ratios / largest, np.ones(sample))
    unit[0] = 1
    short = 1 / _estimate(unit)
    limit = max(-symbol(turns).min(), short)
    return float(1 / (largest * (limit - (limit - short) * (sample / length) ** 2)))


def _estimate(storage: Floats) -> float:
    unit, scale = storage.copy(), storage[0] ** -0.5
    for offset, row in enumerate(unit):
        kept = len(row) - offset
        row[:kept] *= scale[:kept] * scale[offset:]
    with np.errstate(under="ignore"):
        return _chain_estimate(unit[1] ** 2) if len(unit) == 2 else 1 / _largest_pull(unit)


def _chain_estimate(couplings: Floats) -> float:
    """For a tridiagonal matrix with a unit diagonal, from its squared couplings and a final 0."""
    largest = float(couplings.max())
    if len(couplings) < _COMPILE_FROM_SIZE:
        from scipy.linalg import eigvalsh_tridiagonal

        sides, zeros = np.sqrt(couplings[:-1] / largest), np.zeros(len(couplings))
        least = eigvalsh_tridiagonal(zeros, sides, select="i", select_range=(0, 0))[0]
        return -1 / (float(least) * math.sqrt(largest))
    if "numba" not in sys.modules and len(couplings) <= _BISECT_UP_TO_SIZE:
        return _bisected(np.sqrt(couplings[:-1] / largest)) / math.sqrt(largest)
    from psdverify.linalg.loops import STEPS, largest_square

    padded = np.concatenate([couplings, np.zeros(-len(couplings) % STEPS)])
    return math.sqrt(largest_square(padded, 0.25 / largest, 1 / largest))


def _bisected(sides: Floats) -> float:
    """The largest factor on these off-diagonal entries, whose greatest is 1."""
    from scipy.linalg.lapack import dpttrf

    low, high = 0.5, 1.0
    diagonal, scaled = np.empty(len(sides) + 1), np.empty_like(sides)
    while high - low > 16 * UNIT_ROUNDOFF:
        middle = (low + high) / 2
        diagonal.fill(1)
        fails = dpttrf(diagonal, np.multiply(sides, middle, out=scaled), True, True)[2]
        low, high = (low, middle) if fails else (middle, high)
    return (low + high) / 2


def _largest_pull(unit: Floats) -> float:
    """The largest eigenvalue μ of −N. Cholesky bounds it above, and inverse iteration below."""
    from scipy.linalg.lapack import dpbtrs

    sizes = np.abs(unit[1:])
    low, high = float(sizes.max()), 2.01 * float(sizes.max(axis=1).sum())
    unit = np.asfortranarray(unit)
    vector = np.random.default_rng(0).standard_normal(unit.shape[1])
    tolerance = 4 * len(unit) * UNIT_ROUNDOFF
    step = high
    while high - low > tolerance * high:
        trial = low + min(max(step, tolerance * low / 2), (high - low) / 2)
        lower, failure = cholesky(unit, 0.0, 1 / trial)
        if failure is not None:
            low, step = trial, 8 * (trial - low)
            continue
        high, quotients = trial, []
        for _ in range(3):
            solved = dpbtrs(lower, vector, lower=1)[0]
            # Not ``@``: waking BLAS threads costs more than these sums.
            square = float(np.einsum("i,i", solved, solved))
            quotients.append(trial * (1 - float(np.einsum("i,i", solved, vector)) / square))
            vector = solved / math.sqrt(square)
        low, step = min(max(low, quotients[-1]), high), 4 * (quotients[-1] - quotients[-2])
    return (low + high) / 2
