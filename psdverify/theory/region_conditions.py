"""The sufficient conditions as polytopes in floats. Each is Σₛ cost[i, s]·|w̄ₛ| ≤ 1 for all i."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from fractions import Fraction
from itertools import pairwise, product

import numpy as np

from psdverify.linalg.band import Floats
from psdverify.linalg.polytopes import corners, hull
from psdverify.theory.coefficients import CoefficientMatrix
from psdverify.theory.margins import Real, corollary1_bound, margin
from psdverify.theory.weights import Weights

# Rounding must not carry a vertex out of the admissible set, which some of them touch.
_INWARD = 1 - 1e-12


def condition_polytopes(
    weights: Weights, axes: Sequence[int], held: Sequence[int]
) -> dict[str, Floats]:
    """Vertices over ``axes``, with the ``held`` shifts as in ``weights``. All shifts reach C."""
    sizes = np.array([_rounded(abs(weights.shifts[shift])) for shift in held])
    with np.errstate(all="ignore"):
        return {
            name: _polytope(costs[:, : len(axes)], 1 - _spent(costs[:, len(axes) :], sizes))
            for name, costs in _costs(weights, [*axes, *held])
        }


def _costs(weights: Weights, shifts: Sequence[int]) -> Iterator[tuple[str, Floats]]:
    bounds = [margin(weights.with_shifts({shift: 1})).lower for shift in shifts]
    yield "theorem2", 1 / np.array([list(map(_rounded, bounds))])
    bounds = [corollary1_bound(weights, shift) for shift in shifts]
    yield "theorem2_corollary1", 1 / np.array([list(map(_rounded, bounds))])
    positions = () if weights.length is None else weights.stored_positions
    if all(before <= after for before, after in pairwise(positions)):
        yield "corollary2", np.full((1, len(shifts)), 2.0)
    yield "dominance", _row_sums(weights, shifts)


def _rounded(number: Real) -> float:
    return float(number) if number < Fraction(10) ** 308 else np.inf


def _row_sums(weights: Weights, shifts: Sequence[int]) -> Floats:
    """What a unit of each shift weight adds to each row of C, over the row's diagonal entry."""
    if weights.length is None:
        return np.full((1, len(shifts)), 2.0)
    mantissas, exponents = CoefficientMatrix(weights).split(0)
    costs = np.zeros((weights.length, len(shifts)))
    for column, s in zip(costs.T, shifts, strict=True):
        falls = np.ldexp(mantissas[:-s] / mantissas[s:], exponents[:-s] - exponents[s:])
        column[s:] = np.where(mantissas[:-s] == 0, 0, falls)
        column[:-s] += mantissas[:-s] != 0
    return costs


def _spent(costs: Floats, sizes: Floats) -> Floats:
    spent: Floats = np.where(costs == 0, 0, costs * sizes).sum(axis=1)
    return spent


def _polytope(costs: Floats, rooms: Floats) -> Floats:
    dimension = costs.shape[1]
    if not (rooms >= 0).all():
        return np.empty((0, dimension))
    intercepts = np.where(costs > 0, rooms[:, None] / costs, np.inf).min(axis=0)
    wide = np.flatnonzero(intercepts > 0)
    if len(wide) == 0:
        return np.zeros((1, dimension))
    rows = np.unique((costs[:, wide] * intercepts[wide] / rooms[:, None])[rooms > 0], axis=0)
    normals = np.vstack([rows * signs for signs in product((-1, 1), repeat=len(wide))])
    halfspaces = np.column_stack([np.ones(len(normals)), normals])
    outline = hull(corners(halfspaces, np.zeros(len(wide)))[0])[0]
    vertices = np.zeros((len(outline), dimension))
    vertices[:, wide] = outline * intercepts[wide] * _INWARD
    return vertices
