"""An interior-point method for small semidefinite programs. It proposes, and proves nothing."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from typing import Protocol

import numpy as np

from psdverify.linalg.band import Floats

_REDUCTION = 12.0
_STEPS_PER_WEIGHT = 200
_SHORTEST_STEP = 1e-8


class Barrier(Protocol):
    """A self-concordant barrier φ of a convex set."""

    def value(self, point: Floats) -> float:
        """φ, which is infinite outside the set."""

    def derivatives(self, point: Floats) -> tuple[Floats, Floats]:
        """Its gradient and its Hessian."""


class BlockBarrier:
    """−log det of the blocks I + Σ yₛGₛ. Each stack is indexed by s, block, row and column."""

    def __init__(self, stacks: Sequence[Floats]) -> None:
        self._stacks = stacks
        #: A point on the central path at weight μ is within μ·order of the optimum.
        self.order = sum(stack.shape[1] * stack.shape[2] for stack in stacks)

    def _factors(self, point: Floats) -> list[Floats]:
        return [
            np.linalg.cholesky(np.eye(stack.shape[2]) + np.einsum("s,sbij", point, stack))
            for stack in self._stacks
        ]

    def value(self, point: Floats) -> float:
        try:
            factors = self._factors(point)
        except np.linalg.LinAlgError:
            return math.inf
        return -2 * sum(float(np.log(lower.diagonal(0, 1, 2)).sum()) for lower in factors)

    def derivatives(self, point: Floats) -> tuple[Floats, Floats]:
        gradient, hessian = np.zeros(len(point)), np.zeros((len(point), len(point)))
        for stack, lower in zip(self._stacks, self._factors(point), strict=True):
            inverse = np.linalg.inv(lower)
            whitened = inverse @ stack @ np.ascontiguousarray(inverse.mT)
            gradient -= np.einsum("sbii->s", whitened)
            flat = whitened.reshape(len(point), -1)
            hessian += flat @ flat.T
        return gradient, hessian


def central_path(
    barrier: Barrier, start: Floats, linear: Floats, quadratic: Floats, weight: float
) -> Iterator[tuple[Floats, float]]:
    """Near-minimisers of linear·y + Σ quadraticₛyₛ²/2 + μφ(y), each with its μ, as μ falls.

    ``start`` is inside the set, and ``weight`` is the first μ. The caller stops the iteration.
    """
    from scipy.linalg import cho_factor, cho_solve

    point, height = start, barrier.value(start)
    gradient, hessian = barrier.derivatives(point)
    diagonal = np.diag_indices(len(point))
    # Keeping the last μ in the Hessian makes the first step at a new μ follow the path's tangent.
    hessian_weight = weight
    while True:
        for _ in range(_STEPS_PER_WEIGHT):
            slope = linear + quadratic * point
            system = hessian_weight * hessian
            # The ridge keeps the system definite where the optimum is not unique.
            system[diagonal] = system[diagonal] * (1 + 1e-13) + quadratic
            residual = slope + weight * gradient
            factor = cho_factor(system, overwrite_a=True, check_finite=False)
            step = -cho_solve(factor, residual, check_finite=False)
            gain = -float(residual @ step)
            if hessian_weight == weight and gain < weight / 4:
                break
            hessian_weight, length = weight, 1.0
            first, second = float(slope @ step), float(quadratic @ step**2) / 2
            while length > _SHORTEST_STEP:
                trial = barrier.value(point + length * step)
                change = length * (first + length * second) + weight * (trial - height)
                if change <= -0.1 * length * gain:
                    break
                length *= 0.6
            else:
                break
            point, height = point + length * step, trial
            gradient, hessian = barrier.derivatives(point)
        yield point, weight
        hessian_weight, weight = weight, weight / _REDUCTION


def banded_inverse(lower: Floats | None) -> Floats:
    """The dense inverse of a band, from its Cholesky factor."""
    from scipy.linalg.lapack import dpbtrs

    assert lower is not None, "a barrier is differentiated only inside its set"
    inverse: Floats = dpbtrs(lower, np.eye(lower.shape[1]), lower=1)[0].T
    # Far entries underflow, and arithmetic on subnormal numbers is slow.
    inverse[np.abs(inverse) < 1e-150] = 0
    return inverse
