"""A margin as an algebraic number: the root of a determinant that lies in its proved bracket."""

from __future__ import annotations

import math
from bisect import bisect_left
from collections.abc import Callable, Iterator
from fractions import Fraction
from typing import TYPE_CHECKING, Any

import numpy as np
import sympy as sp
from flint import fmpq_mpoly, fmpq_mpoly_ctx, fmpq_poly, fmpz_poly

from psdverify.numbers import to_fraction
from psdverify.theory.admissibility import decide_weights
from psdverify.theory.coefficients import CoefficientMatrix
from psdverify.theory.determinants import band_determinant, live_chains
from psdverify.theory.families import geometric_bound
from psdverify.theory.flint_numbers import to_flint
from psdverify.theory.periodic import PeriodicWeights
from psdverify.theory.real_roots import RealRoot, real_roots, simple_between, univariate
from psdverify.theory.weights import Weights

if TYPE_CHECKING:
    from psdverify.theory.margins import Margin

#: The sum over the chains of length² × bandwidth × the bits of all entries.
MAX_WORK = 3 * 10**9
MAX_EXACT_SYMBOL_DEGREE = 40
_USE_BRACKET = "use .lower and .upper, which are proved"


def exact_margin(margin: Margin) -> Any:
    """The number that the margin brackets, for SymPy."""
    if margin.upper == 0 or margin.lower == math.inf:
        return sp.oo if margin.upper else sp.Integer(0)
    if margin.weights is None:
        raise ValueError(f"only the margin of a matrix C has an exact form: {_USE_BRACKET}")
    if isinstance(weights := margin.weights, PeriodicWeights):
        from psdverify.theory.real_weights import periodic_root

        return periodic_root(weights).to_sympy()
    if weights.is_symbolic:
        raise TypeError(f"an exact margin needs rational weights: {_USE_BRACKET}")
    if (ratio := _common_ratio(weights)) is not None:
        ((shift, weight),) = weights.active_shifts.items()
        chain = geometric_bound(ratio, 1, -(-len(weights.stored_positions) // shift))
        return chain.exact / sp.Rational(abs(weight))
    return margin_root(weights, margin).to_sympy()


def margin_root(weights: Weights, margin: Margin) -> RealRoot:
    """A margin that is neither 0 nor infinite, as a root of a polynomial."""
    bracket = to_flint(margin.lower), to_flint(margin.upper)
    if weights.length is not None:
        # D + tN is definite at t = 0, and stops being so at the first root of its determinant.
        return real_roots(_chain_determinants(weights), bracket)[0]
    candidates = real_roots(map(univariate, touching(_symbol(weights))), bracket)
    return last_admissible(candidates, lambda t: decide_weights(weights.scaled(t)).status)


def last_admissible(candidates: list[RealRoot], status_at: Callable[[Fraction], str]) -> RealRoot:
    """The margin among increasing roots that include it: the first just past which C fails."""

    def fails_past(place: int) -> bool:
        between = simple_between(candidates[place].high, candidates[place + 1].low)
        if (status := status_at(to_fraction(between))) == "undecided":
            raise ValueError("two roots lie too close together to tell which is the margin")
        return status == "not_psd"

    return candidates[bisect_left(range(len(candidates) - 1), True, key=fails_past)]


def touching(symbol: fmpq_mpoly) -> Iterator[fmpq_mpoly]:
    """Polynomials of which one vanishes when the symbol, over x in [−1, 1], first touches 0.

    It does so at an end of the interval, or else in a double root.
    """
    for factor, _ in symbol.factor()[1]:
        yield from (factor.subs({"x": end}) for end in (1, -1))
        if not (slope := factor.derivative("x")).is_zero():
            yield factor.resultant(slope, "x")


def cosine_of_multiple(multiple: int, x: fmpq_mpoly) -> fmpq_mpoly:
    """cos(multiple·θ) as a polynomial in x = cos θ."""
    return sum(c * x**k for k, c in enumerate(fmpz_poly.chebyshev_t(multiple).coeffs()))


def _symbol(weights: Weights) -> fmpq_mpoly:
    """1 + 2tΣ w̄ₛ cos sθ, in t and x = cos θ."""
    shifts = weights.active_shifts
    stride = math.gcd(*shifts)
    if len(shifts) > 1 and max(shifts) // stride > MAX_EXACT_SYMBOL_DEGREE:
        raise ValueError(
            f"for every length, an exact margin is limited to shift {MAX_EXACT_SYMBOL_DEGREE}: "
            f"{_USE_BRACKET}"
        )
    x, t = fmpq_mpoly_ctx.get(("x", "t")).gens()
    waves = (to_flint(weight) * cosine_of_multiple(s // stride, x) for s, weight in shifts.items())
    return 1 + 2 * t * sum(waves)


def _common_ratio(weights: Weights) -> Fraction | None:
    """wᵢ₊ₛ/wᵢ, if there is one shift s and that ratio is the same for all i."""
    if weights.length is None or weights.by_position or len(weights.active_shifts) != 1:
        return None
    (shift,), positions = weights.active_shifts, weights.stored_positions
    if not np.all(positions):
        return None
    if np.array_equal(positions[:-shift], positions[shift:]):
        return Fraction(1)
    pairs = zip(positions, positions[shift:], strict=False)
    ratios = (Fraction(after) / Fraction(before) for before, after in pairs)
    first = next(ratios)
    return first if all(ratio == first for ratio in ratios) else None


def _chain_determinants(weights: Weights) -> list[fmpq_poly]:
    """det(D + tN) of each chain, where D is the diagonal of C and N the rest."""
    matrix = CoefficientMatrix(weights)
    chains, work = live_chains(matrix), 0
    for chain in chains:
        for row, index in enumerate(chain):
            entries = (matrix.at(index, other) for other in chain[row : row + matrix.width + 1])
            bits = sum(part.bit_length() for entry in entries for part in entry.as_integer_ratio())
            work += (len(chain) ** 2 + 1000) * matrix.width * bits
            if work > MAX_WORK:
                raise ValueError(
                    "the polynomial of this exact margin would be too large (the limit is about "
                    f"400 positions with one shift and short fractions): {_USE_BRACKET}"
                )

    def determinant(chain: list[int]) -> fmpq_poly:
        def entry(row: int, column: int) -> fmpq_poly:
            value = to_flint(matrix.at(chain[row], chain[column]))
            return fmpq_poly([value] if row == column else [0, value])

        return band_determinant(len(chain), matrix.width, entry)

    return list(map(determinant, chains))
