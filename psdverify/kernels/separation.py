"""Is there an α with (Gα)ᵢ ≥ 0 where sᵢ = 1, and (Gα)ᵢ < 0 where sᵢ = −1?

By Farkas's lemma there is none exactly when some c with cᵀG = 0 has sᵢcᵢ ≥ 0 throughout, and
cᵢ < 0 somewhere. Floats propose an α or the rows of such a c; exact arithmetic finds either.
"""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from fractions import Fraction
from typing import Any

import numpy as np

from psdverify.kernels.driver import Floats
from psdverify.kernels.parameters import exact_fraction
from psdverify.kernels.trees import Integers

Rows = list[list[Fraction]]

_RANK_CUTOFF = 1e-11
_SOLVER = {"time_limit": 30.0}


def propose_alphas(gram: Floats, signs: Integers) -> Iterator[Floats]:
    """Unchecked candidates for α, the cheapest first."""
    from scipy.optimize import linprog

    size = len(gram)
    with suppress(np.linalg.LinAlgError):
        yield np.asarray(np.linalg.solve(gram + 1e-9 * np.eye(size), signs), np.float64)
    basis, values = _range_of(gram)
    if len(values):
        bounds = -signs[:, None] * basis, -np.ones(size)
        found = linprog(np.zeros(len(values)), *bounds, bounds=(None, None), options=_SOLVER)
        if found.success:
            yield basis @ (found.x / values)


def propose_rows(gram: Floats, signs: Integers) -> list[int]:
    """The rows on which a c seems to live. A vertex of the linear programme has few."""
    from scipy.optimize import linprog

    basis, values = _range_of(gram)
    equations = np.vstack([basis.T * signs, signs < 0])
    totals = np.append(np.zeros(len(values)), 1.0)
    found = linprog(np.ones(len(gram)), A_eq=equations, b_eq=totals, options=_SOLVER)
    return np.flatnonzero(found.x > 1e-9).tolist() if found.success else []


def cancel_exactly(rows: Rows, signs: list[int]) -> list[Fraction] | None:
    """A c on these rows, if the first linear relation among them is one."""
    reduced, rank = _matrix(rows).transpose().rref()
    free = next((j for j in range(rank) if reduced[j, j] == 0), rank)
    if free == len(rows):
        return None
    relation = [-exact_fraction(reduced[i, free]) for i in range(free)] + [Fraction(1)]
    weights = [signs[free] * c for c in relation] + [Fraction(0)] * (len(rows) - free - 1)
    return weights if _refutes(weights, rows, signs) else None


def solve_exactly(rows: Rows, signs: list[int]) -> tuple[bool, list[Fraction]]:
    """(True, α) or (False, c), by the first phase of the simplex method with Bland's rule.

    The unknowns are uᵢ = sᵢcᵢ ≥ 0, with cᵀG = 0 and Σ uᵢ = 1 over the negative rows.
    """
    size = len(rows)
    system = [[s * row[j] for s, row in zip(signs, rows, strict=True)] for j in range(size)]
    system.append([Fraction(s < 0) for s in signs])
    lines = [
        [*line, *(Fraction(i == j) for j in range(size + 1)), Fraction(i == size)]
        for i, line in enumerate(system)
    ]
    costs = [-sum(column, Fraction(0)) for column in zip(*lines, strict=True)]
    costs[size:-1] = [Fraction(0)] * (size + 1)
    tableau = _matrix([*lines, costs])
    basis, cost, total = list(range(size, 2 * size + 1)), size + 1, 2 * size + 1
    while (entering := next((j for j in range(total) if tableau[cost, j] < 0), None)) is not None:
        column = [tableau[i, entering] for i in range(cost + 1)]
        candidates = (i for i in range(cost) if column[i] > 0)
        *_, leaving = min((tableau[i, total] / column[i], basis[i], i) for i in candidates)
        pivot_row = [tableau[leaving, j] / column[leaving] for j in range(total + 1)]
        column[leaving] -= 1
        tableau -= _matrix([column]).transpose() * _matrix([pivot_row])
        basis[leaving] = entering

    if tableau[cost, total] == 0:
        found = {j: exact_fraction(tableau[i, total]) for i, j in enumerate(basis)}
        weights = [sign * found.get(j, Fraction(0)) for j, sign in enumerate(signs)]
        if _refutes(weights, rows, signs):
            return False, weights
    else:  # The prices of the equations are an α.
        alphas = [exact_fraction(tableau[cost, size + j]) - 1 for j in range(size)]
        scores = (_matrix(rows) * _matrix([alphas]).transpose()).entries()
        if [score >= 0 for score in scores] == [sign > 0 for sign in signs]:
            return True, alphas
    raise ArithmeticError("the simplex method's answer failed its check")


def _refutes(weights: list[Fraction], rows: Rows, signs: list[int]) -> bool:
    signed = all(sign * weight >= 0 for sign, weight in zip(signs, weights, strict=True))
    combination = (_matrix([weights]) * _matrix(rows)).entries()
    return signed and min(weights) < 0 and all(value == 0 for value in combination)


def _range_of(gram: Floats) -> tuple[Floats, Floats]:
    """The eigenvectors and eigenvalues that rounding has not swamped."""
    values, vectors = np.linalg.eigh(gram)
    kept = np.abs(values) > _RANK_CUTOFF * np.abs(values).max()
    return vectors[:, kept], values[kept]


def _matrix(rows: list[list[Any]]) -> Any:
    from flint import fmpq, fmpq_mat

    return fmpq_mat([[fmpq(v.numerator, v.denominator) for v in row] for row in rows])
