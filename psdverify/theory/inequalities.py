"""An admissible region as polynomial inequalities. docs/math/regions.md derives them."""

from __future__ import annotations

import math
from collections.abc import Iterable, Iterator, Sequence
from itertools import combinations, groupby, pairwise
from typing import Any

import sympy as sp
from flint import fmpq, fmpq_mpoly, fmpq_mpoly_ctx, fmpq_poly

from psdverify.numbers import to_fraction
from psdverify.theory.coefficients import CoefficientMatrix
from psdverify.theory.determinants import band_determinant, live_chains
from psdverify.theory.exact_margins import cosine_of_multiple, margin_root, touching
from psdverify.theory.flint_numbers import to_flint
from psdverify.theory.margins import margin
from psdverify.theory.real_roots import real_roots, simple_between, univariate
from psdverify.theory.spectrahedron import classify
from psdverify.theory.weights import Weights, shift_symbol

#: The number of terms that a chain's determinant may have.
MAX_TERMS = 6_000
MAX_CHAINS = 100
MAX_GREATER_SHIFT = 10


def inequalities(weights: Weights, axes: Sequence[int]) -> Any:
    """The condition on the weights of ``axes`` under which they, with ``weights``, are PSD."""
    if weights.first_negative_position() is not None:
        return sp.false
    moving, pinned = classify(weights, [*axes, *weights.active_shifts])
    if set(pinned) - set(axes):
        return sp.false
    if len(moving) == 1:
        bound = margin(weights.with_shifts({moving[0]: 1})).exact
        size = _values(weights, moving)[0]
        conditions = [size >= -bound, size <= bound]
    elif weights.length is None:
        values = _values(weights, moving)
        symbols = dict(zip(map(shift_symbol, moving), values, strict=True))
        conditions = [_Pair(moving).condition().subs(symbols)]
    else:
        # Each factor has only real roots in h. None is above 1 if no derivative is negative there.
        conditions = [
            _at_one(derivative) >= 0
            for factor, _ in _determinant_factors(weights, moving)
            for derivative in _derivatives(factor)[:-1]
        ]
    return sp.And(*conditions, *(sp.Eq(shift_symbol(shift), 0) for shift in pinned))


def boundary(weights: Weights, axes: Sequence[int]) -> Any:
    """A product of irreducible polynomials that is 0 on the boundary."""
    if weights.first_negative_position() is not None:
        return sp.Integer(1)
    moving, pinned = classify(weights, [*axes, *weights.active_shifts])
    if weights.length is not None:
        factors = [_at_one(part) ** count for part, count in _determinant_factors(weights, moving)]
    elif len(moving) == 1:
        factors = [1 + sign * 2 * shift_symbol(moving[0]) for sign in (1, -1)]
    else:
        factors = list(map(_at_one, _Pair(moving).factors))
    product = sp.Mul(*factors, *map(shift_symbol, pinned))
    held = {shift_symbol(s): sp.Rational(weight) for s, weight in weights.shifts.items()}
    return product.subs(held)


def _values(weights: Weights, shifts: Iterable[int]) -> list[Any]:
    """Each shift's weight where it is held, and otherwise its symbol."""
    held = weights.shifts
    return [sp.Rational(held[s]) if s in held else shift_symbol(s) for s in shifts]


def _determinant_factors(weights: Weights, moving: Sequence[int]) -> list[tuple[fmpq_mpoly, int]]:
    """The factors of det(hD + N), with their multiplicities. D is C's diagonal, N the rest."""
    if not moving:
        return []
    axes = [shift for shift in moving if shift not in weights.shifts]
    h, *variables = fmpq_mpoly_ctx.get(("h", *(shift_symbol(s).name for s in axes))).gens()
    scales = {0: h} | dict(zip(axes, variables, strict=True))
    matrix = CoefficientMatrix(weights.with_shifts({s: weights.shifts.get(s, 1) for s in moving}))
    chains = live_chains(matrix)
    unknowns = len(axes) + (len(moving) > len(axes))
    if (
        len(chains) > MAX_CHAINS
        or math.comb(max(map(len, chains)) + unknowns + 1, unknowns + 1) > MAX_TERMS
    ):
        raise ValueError(
            "exact inequalities are limited to about 30 positions for two shifts, and 17 for "
            "three: use .inner and .outer, which are proved"
        )

    def determinant(chain: list[int]) -> fmpq_mpoly:
        def entry(row: int, column: int) -> fmpq_mpoly:
            i, j = chain[row], chain[column]
            return to_flint(matrix.at(i, j)) * scales.get(i - j, h**0)

        return band_determinant(len(chain), matrix.width, entry)

    factors = (pair for chain in chains for pair in determinant(chain).factor()[1])
    return [(_rising(factor), count) for factor, count in factors]


def _derivatives(polynomial: fmpq_mpoly) -> list[fmpq_mpoly]:
    """The polynomial and its derivatives by h, up to the first that is free of h."""
    found = [polynomial]
    while not (derivative := found[-1].derivative("h")).is_zero():
        found.append(derivative)
    return found


def _rising(factor: fmpq_mpoly) -> fmpq_mpoly:
    """The factor or its negative: that whose leading term, in which h comes first, is positive."""
    return factor if factor.leading_coefficient() > 0 else -factor


def _at_one(polynomial: fmpq_mpoly) -> Any:
    """A positive multiple of the polynomial at h = 1, with whole coefficients, for SymPy."""
    symbols = [sp.Symbol(name, real=True) for name in polynomial.context().names()]
    terms = {
        tuple(map(int, powers)): sp.Rational(to_fraction(value))
        for powers, value in polynomial.subs({"h": 1}).terms()
    }
    return sp.Poly.from_dict(terms, symbols).primitive()[1].as_expr()


class _Pair:
    """Flat weights at every length with two shifts a < b, whose weights are u and v.

    Let μ(u, v) be minus the least value of 2u·cos aθ + 2v·cos bθ. The region is μ ≤ 1, and h = μ
    is a root of one of ``factors``. Which root it is depends only on the direction of (u, v).
    """

    def __init__(self, shifts: Sequence[int]) -> None:
        self._shifts = sorted(shifts)
        self._orders = [shift // math.gcd(*shifts) for shift in self._shifts]
        if len(shifts) > 2 or self._orders[1] > MAX_GREATER_SHIFT:
            raise ValueError(
                "for every length, exact inequalities are limited to two shifts in all, of at most "
                f"{MAX_GREATER_SHIFT} times their common divisor: use .inner and .outer"
            )
        self._symbols = list(map(shift_symbol, self._shifts))
        h, u, v, x = fmpq_mpoly_ctx.get(("h", *(s.name for s in self._symbols), "x")).gens()
        first, second = (cosine_of_multiple(order, x) for order in self._orders)
        self._ends = [(h + 2 * (u * first + v * second)).subs({"x": end}) for end in (1, -1)]
        found = (
            part
            for one in touching(h + 2 * (u * first + v * second))
            for part, _ in one.factor()[1]
        )
        distinct = {str(_rising(part)): _rising(part) for part in found if part.degrees()[0]}
        self.factors = list(distinct.values())

    def condition(self) -> Any:
        """The two lines from θ = 0 and θ = π, and a curve in each sector that they leave."""
        u, v = self._symbols
        conditions = [_at_one(end) >= 0 for end in self._ends]
        if self._orders[0] % 2 == 0:  # Then on the axis v = 0 the two lines are the same one.
            conditions.append(sp.Ne(v, 0) | (2 * u <= 1))
        for side in (1, -1):
            for low, high, inside in self._sectors(side):
                before = sp.false if low is None else u < side * low.to_sympy() * v
                after = sp.false if high is None else u > side * high.to_sympy() * v
                conditions.append(sp.Or(side * v <= 0, before, after, inside))
        return sp.And(*conditions)

    def _sectors(self, side: int) -> Iterator[tuple[Any, Any, Any]]:
        """Where v has this sign: the least and greatest u/|v| of a sector, and its condition."""
        along = {self._symbols[1].name: side}
        meeting = [(f, derivative) for f in self.factors for derivative in _derivatives(f)[1:]]
        meeting += combinations(self.factors, 2)
        resultants = (f.subs(along).resultant(g.subs(along), "h") for f, g in meeting)
        edges = real_roots(map(univariate, resultants))
        slopes = [simple_between(a.high, b.low) for a, b in pairwise(edges)]
        slopes = [edges[0].low.floor() - 1, *slopes, edges[-1].high.ceil() + 1]
        cells = zip([None, *edges], [*edges, None], slopes, strict=True)
        for inside, group in groupby(cells, lambda cell: self._on_ray(fmpq(cell[2]), side)):
            merged = list(group)
            if inside is not sp.true:
                yield merged[0][0], merged[-1][1], inside

    def _on_ray(self, u: fmpq, v: int) -> Any:
        """1 ≥ μ, by Thom's lemma from the signs that the derivatives have at μ on this ray."""
        weights = Weights(None, dict(zip(self._shifts, (to_fraction(u), v), strict=True)))
        root = margin_root(weights, margin(weights))

        def sign(polynomial: fmpq_mpoly) -> int:
            # The polynomials are homogeneous, and the margin is 1/μ.
            terms = ((value * u**j * v**k, j + k) for (_, j, k, _), value in polynomial.terms())
            return root.sign_of(sum(fmpq_poly([value]).left_shift(n) for value, n in terms))

        if any(sign(end) == 0 for end in self._ends):
            return sp.true
        derivatives = _derivatives(next(factor for factor in self.factors if sign(factor) == 0))
        signs = list(map(sign, derivatives))
        condition = signs[1] * _at_one(derivatives[0]) >= 0
        for order in range(1, len(derivatives) - 1):
            rising = signs[order + 1] * _at_one(derivatives[order]) >= 0
            condition = (
                (condition & rising) if signs[order] == signs[order + 1] else (condition | rising)
            )
        return condition
