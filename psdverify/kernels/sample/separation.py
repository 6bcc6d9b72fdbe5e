"""Is there an α with (Gα)ᵢ ≥ 0 where sᵢ = 1, and (Gα)ᵢ < 0 where sᵢ = −1?

By Farkas's lemma there is none exactly when some c with cᵀG = 0 has sᵢcᵢ ≥ 0 throughout, and
cᵢ < 0 somewhere. Floats propose an α or the rows of such a c; exact arithmetic finds either.
"""

from __future__ import annotations

import math
import time
from collections.abc import Iterator
from contextlib import suppress
from fractions import Fraction
from typing import Any

import numpy as np

from psdverify.kernels.driver import Floats, Integers
from psdverify.numbers import to_fraction

Rows = list[list[Fraction]]

_RANK_CUTOFF = 1e-11
_SOLVER = {"time_limit": 30.0}
_MOST_BITS = 50_000_000  # In a matrix under elimination, which cannot be interrupted.
EXACT_SECONDS = 10


class Unsettled(Exception):
    """Exact arithmetic cannot go on, for the reason in the message."""


def stop_after(deadline: float) -> None:
    """Give up once ``time.monotonic`` is past this."""
    if time.monotonic() > deadline:
        raise Unsettled(f"and exact arithmetic stops after {EXACT_SECONDS} seconds")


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
    _stop_if_long(rows)
    reduced, rank = _matrix(rows).transpose().rref()
    free = next((j for j in range(rank) if reduced[j, j] == 0), rank)
    if free == len(rows):
        return None
    relation = [-to_fraction(reduced[i, free]) for i in range(free)] + [Fraction(1)]
    weights = [signs[free] * c for c in relation] + [Fraction(0)] * (len(rows) - free - 1)
    return weights if _refutes(weights, rows, signs) else None


def solve_exactly(
    rows: Rows, signs: list[int], deadline: float = math.inf
) -> tuple[bool, list[Fraction]]:
    """(True, α) or (False, c), by the simplex method.

    The unknowns are uᵢ = sᵢcᵢ ≥ 0. In echelon form, cᵀG = 0 comes with a basis for u = 0, and it
    remains to raise Σ uᵢ over the negative rows above 0.
    """
    _stop_if_long(rows)
    size = len(rows)
    # Beside the equations stands an identity, which records how they were combined.
    system = [
        [*(s * row[j] for s, row in zip(signs, rows, strict=True)), *(i == j for i in range(size))]
        for j in range(size)
    ]
    reduced = _matrix(system).rref()[0].tolist()
    lines = [line for line in reduced if any(line[:size])]
    basis = [next(j for j in range(size) if line[j]) for line in lines]
    gains = _matrix([[*(s < 0 for s in signs), *[0] * size]])
    for line, j in zip(lines, basis, strict=True):
        gains -= _matrix([line]) * gains[0, j]
    tableau, last = _matrix([*lines, gains.entries()]), len(lines)

    greedy_steps = 10 * size  # The largest pivots are quick, but only Bland's rule cannot cycle.
    while improving := [j for j in range(size) if tableau[last, j] > 0]:
        stop_after(deadline)
        greedy = (greedy_steps := greedy_steps - 1) > 0
        entering = max(improving, key=lambda j: tableau[last, j] if greedy else -j)
        column = [tableau[i, entering] for i in range(last + 1)]
        if not (blocking := [i for i in range(last) if column[i] > 0]):
            ray = {j: -to_fraction(column[i]) for i, j in enumerate(basis)}
            weights = [s * ray.get(j, Fraction(j == entering)) for j, s in enumerate(signs)]
            if _refutes(weights, rows, signs):
                return False, weights
            break
        leaving = max(blocking, key=lambda i: column[i] if greedy else -basis[i])
        pivot_row = [tableau[leaving, j] / column[leaving] for j in range(2 * size)]
        column[leaving] -= 1
        tableau -= _matrix([column]).transpose() * _matrix([pivot_row])
        basis[leaving] = entering
    # The prices of the equations are an α.
    alphas = [-to_fraction(tableau[last, size + j]) for j in range(size)]
    scores = (_matrix(rows) * _matrix([alphas]).transpose()).entries()
    if [score >= 0 for score in scores] != [sign > 0 for sign in signs]:
        raise ArithmeticError("the simplex method's answer failed its check")
    return True, alphas


def _stop_if_long(rows: Rows) -> None:
    """Elimination makes each entry a minor of the equations, cleared of their denominators."""
    bits = 0
    for equation in zip(*rows, strict=True):
        common = math.lcm(*(value.denominator for value in equation))
        bits += int(max(map(abs, equation)) * common).bit_length()
        if bits * len(rows) ** 2 > _MOST_BITS:
            raise Unsettled("and the exact values have too many digits for exact search")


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

    return fmpq_mat(
        [
            [v if isinstance(v, fmpq) else fmpq(v.numerator, v.denominator) for v in row]
            for row in rows
        ]
    )
