"""The verdict and the margin of weights that are algebraic numbers, or periodic."""

from __future__ import annotations

import math
from dataclasses import replace
from fractions import Fraction
from functools import partial

from flint import fmpq, fmpq_mpoly_ctx

from psdverify.linalg.pencil import Bracket
from psdverify.numbers import to_fraction
from psdverify.terms.algebraic import RealCoefficients, RealWeights, Row, minor_sums, repeating
from psdverify.terms.roots import rounded
from psdverify.theory.algebraic_numbers import as_real, real_coefficients
from psdverify.theory.exact_margins import cosine_of_multiple, last_admissible, touching
from psdverify.theory.flint_numbers import to_flint
from psdverify.theory.margins import Margin, margin
from psdverify.theory.periodic import PeriodicWeights
from psdverify.theory.prover import verify_term
from psdverify.theory.real_roots import RealRoot, real_roots, univariate
from psdverify.theory.weights import Weights
from psdverify.verdict import Verdict

#: Of the period times the greatest shift.
MAX_PERIODIC_MARGIN, _QUICK_PERIODIC_MARGIN = 100, 40
_BITS = 128


def verify_real_weights(weights: Weights | PeriodicWeights) -> Verdict:
    """Whether Eq. (5) with these weights is PSD for every PSD character kernel."""
    term = real_coefficients(weights)
    verdict = verify_term(RealWeights(term))
    return replace(verdict, build_margin=partial(_margin_if_quick, weights, term))


def _margin_if_quick(weights: Weights | PeriodicWeights, term: RealCoefficients) -> Margin | None:
    if not term.shifts or any(rounded(weight, 0) < 0 for weight in term.positions):
        return None
    reach = max(shift for shift, _ in term.shifts)
    if isinstance(weights, PeriodicWeights):
        return margin(weights) if term.period * reach <= _QUICK_PERIODIC_MARGIN else None
    return margin(weights) if (term.length or 1) * (reach + 10) ** 2 <= 10**8 else None


def real_bracket(weights: Weights | PeriodicWeights) -> Bracket:
    """The bracket of the rounded weights, widened by far more than rounding can move a margin."""
    near = weights.map_shifts(_rounded)
    positions = weights.positions and list(map(_rounded, weights.positions))
    if isinstance(weights, PeriodicWeights):
        lower, value, upper = _periodic_bracket(PeriodicWeights(positions or (), near.shifts))
    else:
        found = margin(Weights(positions, near.shifts))
        lower, value, upper = found.lower, found.value, found.upper
    if value in (0, math.inf) or not real_coefficients(weights).roots:
        return lower, value, upper
    room = Fraction(1, 2 ** (_BITS // 2))
    return Fraction(lower) * (1 - room), value, Fraction(upper) * (1 + room)


def _rounded(weight: object) -> Fraction:
    return Fraction(rounded(as_real(weight), _BITS))


def _periodic_bracket(weights: PeriodicWeights) -> Bracket:
    term = real_coefficients(weights)
    if negative := [place for place, weight in enumerate(weights.positions, 1) if weight < 0]:
        raise ValueError(
            f"the weight at position {negative[0]} is negative: no shift weight is PSD"
        )
    tied = [i for i in range(term.period) for j, entry in term.row(i) if entry and i != j]
    if not tied or not all(repeating(term.positions, index) for index in tied):
        end = Fraction(0) if tied else math.inf
        return end, end, end
    root = periodic_root(weights)
    while root.high - root.low > root.low / 2**60:
        root.refine()
    return to_fraction(root.low), to_fraction(root.low), to_fraction(root.high)


def periodic_root(weights: PeriodicWeights) -> RealRoot:
    """The margin of rational periodic weights, where it is neither 0 nor infinite."""
    term = real_coefficients(weights)
    if term.roots:
        raise TypeError("an exact margin needs rational weights")
    if term.period * max(shift for shift, _ in term.shifts) > MAX_PERIODIC_MARGIN:
        raise ValueError(
            f"for the margin at every length, period × greatest shift is limited to "
            f"{MAX_PERIODIC_MARGIN}: use at_length(...)"
        )

    def over_diagonal(index: int) -> Row:
        weight = repeating(term.positions, index)
        return (
            (j, entry * (1 / Fraction(weight)))
            for j, entry in term.row(index)
            if entry and j != index
        )

    # With D the diagonal of the symbol and N the rest, det(I + tD⁻¹N) = Σ tᵏ·eₖ(D⁻¹N).
    x, t = fmpq_mpoly_ctx.get(("x", "t")).gens()
    determinant = t**0
    for order, cosines in minor_sums(term.period, over_diagonal).items():
        for multiple, value in enumerate(cosines):
            wave = 2 * cosine_of_multiple(multiple, x) if multiple and value else 1
            determinant += to_flint(rounded(value, 0)) * wave * t**order
    roots = real_roots(map(univariate, touching(determinant)))
    positive = [root for root in roots if root.low > fmpq(0)]
    return last_admissible(positive, lambda t: verify_real_weights(weights.scaled(t)).status)
