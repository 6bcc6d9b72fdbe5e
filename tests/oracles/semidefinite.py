"""The repairs as semidefinite programs for CVXPY, and C written out densely."""

import cvxpy as cp
import numpy as np


def dense(positions, shifts):
    matrix = np.diag(np.array(positions, dtype=float))
    for shift, weight in shifts.items():
        for i in range(len(positions) - shift):
            matrix[i, i + shift] = matrix[i + shift, i] = float(weight) * float(positions[i])
    return matrix


def _least(objective, constraints):
    problem = cp.Problem(cp.Minimize(objective), constraints)
    problem.solve(solver=cp.CLARABEL)
    # An answer that is too inaccurate fails the comparison that it is used in.
    assert problem.status in (cp.OPTIMAL, cp.OPTIMAL_INACCURATE)
    return problem.value


def least_distance(positions, shifts):
    weights, base = cp.Variable(len(shifts)), dense(positions, {})
    matrix = base + sum(
        weights[k] * (dense(positions, {s: 1}) - base) for k, s in enumerate(shifts)
    )
    return _least(cp.norm(weights - np.array(list(shifts.values()), dtype=float)), [matrix >> 0])


def least_distance_at_every_length(shifts):
    """By Fejér and Riesz, the symbol's coefficients are the diagonal sums of a PSD matrix."""
    size = max(shifts) + 1
    gram = cp.Variable((size, size), PSD=True)
    sums = [cp.sum(gram[: size - s, s:][range(size - s), range(size - s)]) for s in range(size)]
    constraints = [sums[0] == 1] + [sums[s] == 0 for s in range(1, size) if s not in shifts]
    return _least(cp.norm(cp.hstack([sums[s] - float(w) for s, w in shifts.items()])), constraints)


def least_added_weight(positions, shifts):
    weights, given = cp.Variable(len(positions)), np.array(positions, dtype=float)
    matrix = sum(weights[i] * dense(unit, shifts) for i, unit in enumerate(np.eye(len(positions))))
    return _least(cp.sum(weights - given), [matrix >> 0, weights >= given])
