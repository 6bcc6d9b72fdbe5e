"""Flat weights at every length: C is always PSD exactly when f(θ) = 1 + 2Σ w̄ₛ cos sθ ≥ 0.

A cosine with f < 0 refutes. A proof writes f = |g|²·(|h|² + a dominant remainder) on the circle,
where g holds the double roots exactly and h is a rounded Fejér–Riesz factor.
"""

from __future__ import annotations

import math
from collections.abc import Iterable, Mapping
from fractions import Fraction
from itertools import pairwise

import numpy as np
from flint import acb, acb_poly, arb, ctx, fmpq, fmpq_poly, fmpz_poly

from psdverify.linalg.band import Floats
from psdverify.linalg.banded import Decision
from psdverify.linalg.pencil import Bracket
from psdverify.numbers import to_fraction
from psdverify.proof.weights.symbol import MAX_SYMBOL_DEGREE
from psdverify.proof.weights.symbol_factor import SymbolFactor
from psdverify.proof.weights.symbol_point import SymbolPoint
from psdverify.terms.numerals import show_number
from psdverify.theory.flint_numbers import midpoint, to_flint

_MAX_SAMPLES = 2**21
_MAX_ROOT_WORK = 3 * 10**6  # degree² × bits
# Bits of precision × bits of the weights. Long weights can put two roots extremely close together.
_MAX_CLUSTER_WORK = 10**7


def decide_every_length(shifts: Mapping[int, Fraction]) -> Decision:
    """Whether flat weights with these non-zero shift weights are PSD at every length."""
    cosines = _cosine_coefficients(shifts)
    symbol = fmpq_poly([*cosines[:0:-1], *cosines])
    size = max(map(abs, cosines))
    rounded = np.array([float(value / size) for value in cosines])
    angle, least = _lowest_point(rounded)
    cosine = fmpq(round(math.cos(angle) * 2**52), 2**52)
    if least < 1e-12 and _in_cosine(cosines)(cosine) < 0:
        return _refutation(shifts, cosine)
    factor = _float_factor(rounded, least / 2) if least > 0 and size == 1 else None
    proof = _proof(fmpq_poly([1]), symbol, factor) if factor else None
    return proof or _decide_by_roots(shifts, cosines, symbol)


def every_length_factor(shifts: Mapping[int, Fraction]) -> Bracket:
    """The largest factor on the shift weights that keeps f ≥ 0."""
    if len(shifts) <= 1:
        exact = min((1 / abs(2 * weight) for weight in shifts.values()), default=math.inf)
        return exact, exact, exact
    size = max(map(abs, shifts.values()))
    cosines = _cosine_coefficients({s: weight / size for s, weight in shifts.items()})
    estimate = Fraction(-1 / _lowest_point(np.array([0.0, *map(float, cosines[1:])]))[1]) / size

    def nearest(status: str, direction: int) -> Fraction:
        for gap in (2**-42, 2**-30, 2**-18, 2**-12, 2**-6):
            factor = estimate * Fraction(1 + direction * gap)
            if decide_every_length({s: w * factor for s, w in shifts.items()}).status == status:
                return factor
        # Diagonal dominance below, and a 2 × 2 minor above.
        return 1 / size if direction > 0 else 1 / (2 * sum(map(abs, shifts.values()), Fraction(0)))

    return nearest("psd", -1), estimate, nearest("not_psd", 1)


def _cosine_coefficients(shifts: Mapping[int, Fraction]) -> list[fmpq]:
    """1, then w̄ at each multiple of the shifts' gcd."""
    stride = math.gcd(*shifts) or 1
    degree = max(shifts, default=0) // stride
    if degree > MAX_SYMBOL_DEGREE:
        raise ValueError(
            f"for every length at once the limit is shift {MAX_SYMBOL_DEGREE} (after dividing the "
            "shifts by their gcd): give a length"
        )
    weights = (shifts.get(step * stride, 0) for step in range(1, degree + 1))
    return [fmpq(1), *map(to_flint, weights)]


def _in_cosine(cosines: list[fmpq]) -> fmpq_poly:
    """c₀ + 2Σ cₛ cos sθ as a polynomial in cos θ."""
    terms = (fmpq_poly(fmpz_poly.chebyshev_t(s)) * (2 * c) for s, c in enumerate(cosines) if c)
    return sum(terms, fmpq_poly([-cosines[0]]))


def _lowest_point(cosines: Floats) -> tuple[float, float]:
    """Proposes the angle at which c₀ + 2Σ cₛ cos sθ is least, and that value."""
    count = 64 * len(cosines)
    orders = np.arange(len(cosines))
    values = np.fft.hfft(cosines, count)
    dips = np.flatnonzero((values <= np.roll(values, 1)) & (values <= np.roll(values, -1)))
    angles = dips[np.argsort(values[dips])[:200]] * (2 * np.pi / count)
    for _ in range(6):
        phases = np.outer(angles, orders)
        slope, curvature = (
            np.sin(phases) @ (cosines * orders),
            np.cos(phases) @ (cosines * orders**2),
        )
        steps = np.divide(slope, curvature, out=np.zeros_like(slope), where=curvature < 0)
        angles -= np.clip(steps, -np.pi / count, np.pi / count)
    lows = 2 * np.cos(np.outer(angles, orders)) @ cosines - cosines[0]
    return float(angles[lows.argmin()]), float(lows.min())


def _float_factor(cosines: Floats, spare: float) -> list[fmpq] | None:
    """Proposes h with |h|² = f − spare, from the causal half of log f."""
    needed = 32 * len(cosines) / math.sqrt(min(spare, 1.0))
    if needed > _MAX_SAMPLES:
        return None
    count = 2 ** math.ceil(math.log2(needed))
    values = np.maximum(np.fft.hfft(cosines, count) - spare, spare / 2)
    causal = np.fft.ihfft(np.log(values)).real[: count // 2]
    causal[0] /= 2
    factor = np.fft.irfft(np.exp(np.fft.rfft(causal, count)))[: len(cosines)]
    return [fmpq(round(value * 2**52), 2**52) for value in factor.tolist()]


def _decide_by_roots(
    shifts: Mapping[int, Fraction], cosines: list[fmpq], symbol: fmpq_poly
) -> Decision:
    common = fmpq_poly([1])
    for part, multiplicity in symbol.factor_squarefree()[1]:
        common *= part ** (multiplicity // 2)
    rest = symbol // (common * fmpq_poly(common.coeffs()[::-1]))
    halves = rest.coeffs()[rest.degree() // 2 :]
    if proof := _proof(common, rest, []):
        return proof
    in_cosine = _in_cosine(cosines)
    height = max(value.height_bits() for value in halves)
    for bits in (64, 128, 256, 1024, 4096):
        if len(halves) ** 2 * bits > _MAX_ROOT_WORK or bits * height > _MAX_CLUSTER_WORK:
            break
        lowered = [halves[0] - max(map(abs, halves)) / 2**bits, *halves[1:]]
        with ctx.workprec(2 * bits + 4 * len(halves)):
            roots = [root for root, _ in _in_cosine(lowered).complex_roots()]
            crossings = sorted(midpoint(root.real) for root in roots if root.imag == 0)
            inside = [point for point in crossings if -1 < point < 1]
            for point in (1, -1, *((a + b) / 2 for a, b in pairwise(inside))):
                if in_cosine(point) < 0:
                    return _refutation(shifts, fmpq(point))
            if inside or lowered[0] <= 0:
                continue
            if proof := _proof(common, rest, _factor_from_roots(roots, lowered[0])):
                return proof
    return Decision(
        "undecided",
        "1 + 2Σ w̄ₛ cos sθ comes too close to 0 to settle within the work limit: give a length",
    )


def _factor_from_roots(roots: list[acb], mean: fmpq) -> list[fmpq]:
    zeros = [(root - (root - 1).sqrt() * (root + 1).sqrt()).mid() for root in roots]
    monic = [value.real for value in acb_poly.from_roots(zeros).coeffs()]
    scale = (arb(mean) / sum(value * value for value in monic)).sqrt()
    return [midpoint(value * scale) for value in monic]


def _proof(common: fmpq_poly, rest: fmpq_poly, factor: list[fmpq]) -> Decision | None:
    """A decision, if ``rest`` − |factor|² is dominated by its constant term."""
    middle = rest.degree() // 2
    square = fmpq_poly(factor) * fmpq_poly(factor[::-1])
    residual = rest - square.left_shift(middle + 1 - len(factor))
    if 2 * residual[middle] < sum(map(abs, residual.coeffs())):
        return None

    def evidence() -> SymbolFactor:
        return SymbolFactor(*map(_fractions, (common.coeffs(), rest.coeffs()[middle:], factor)))

    return Decision("psd", "1 + 2Σ w̄ₛ cos sθ is a sum of squares, so never negative", evidence)


def _refutation(shifts: Mapping[int, Fraction], cosine: fmpq) -> Decision:
    angle = show_number(math.acos(float(cosine)) / math.gcd(*shifts), 4)
    reason = f"1 + 2Σ w̄ₛ cos sθ is negative near θ = {angle}, so long strings fail"
    return Decision("not_psd", reason, lambda: SymbolPoint(*_fractions([cosine])))


def _fractions(values: Iterable[fmpq]) -> tuple[Fraction, ...]:
    return tuple(map(to_fraction, values))
