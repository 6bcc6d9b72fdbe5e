"""The admissible shift weights as a convex body, with the two questions that searches ask of it:
where does this ray leave it, and which constraints are violated here?
"""

from __future__ import annotations

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Sequence
from fractions import Fraction

import numpy as np

from psdverify.linalg.band import Floats
from psdverify.linalg.barrier import BlockBarrier, central_path
from psdverify.linalg.cholesky import UNIT_ROUNDOFF, ScaledBand, cholesky, slack
from psdverify.proof.weights.symbol import MAX_SYMBOL_DEGREE
from psdverify.theory.coefficients import CoefficientMatrix
from psdverify.theory.weights import Weights

#: No admissible point has a coordinate this large: a 2 × 2 minor would be negative.
BOX = 9.0
#: How far short of the boundary a ray may stop, as a share of its length.
RAY_PRECISION = 3e-11

_WHOLE_SPACE_UP_TO = 40
_MAX_ROUNDS = 300
# A round makes progress if it leaves at most this share of the least violation so far.
_PROGRESS = 0.7
_MORE_VECTORS = 8


def classify(weights: Weights, shifts: Iterable[int]) -> tuple[list[int], list[int]]:
    """The shifts whose weight has an interval to move in, and those whose weight must be 0.

    The others do not reach C, so any weight will do. Position weights must not be negative.
    """
    if weights.length is None:
        return list(shifts), []
    used = CoefficientMatrix(weights).split(0)[0] != 0
    reaching = [s for s in shifts if s < len(used) and used[:-s].any()]
    pinned = [s for s in reaching if (used[:-s] & ~used[s:]).any()]
    return [s for s in reaching if s not in pinned], pinned


class Body(ABC):
    """The points y at which the shift weights w̄ₛ = units[s]·yₛ are admissible.

    It is bounded, and the origin is inside. A *cut* g stands for the constraint 1 + g·y ≥ 0, which
    all its points meet; each entry of a computed cut is within ``cut_error`` of a true cut's.
    """

    units: list[Fraction]
    cut_error: float
    _resolution = 2 * RAY_PRECISION

    @abstractmethod
    def shoot(self, start: Floats, direction: Floats, guess: float = 0) -> tuple[Floats, Floats]:
        """The last point inside along a ray from an inner point, and the cut that ends the ray.

        ``guess`` is a multiple of ``direction`` that is thought to end just inside.
        """

    @abstractmethod
    def relaxation(self) -> Floats:
        """Small blocks Gₛ with I + Σ yₛGₛ PSD on the whole body, as ``BlockBarrier`` takes them."""

    @abstractmethod
    def tighten(self, point: Floats) -> float:
        """Add what the point violates to the relaxation; the largest t with t·point inside."""

    def minimise(
        self,
        mapping: Floats,
        linear: Floats,
        quadratic: Floats,
        allowed_gap: Callable[[Floats], float],
        precision: float,
    ) -> tuple[Floats, float]:
        """Minimise linear·z + Σ quadraticₛzₛ²/2 over |zₛ| < ``BOX`` with mapping·z in the body.

        Gives z, within ``allowed_gap(z)`` of the optimum of a relaxation, and a factor that brings
        it inside by a move of at most ``precision``, or as little as floats can resolve.
        """
        count = len(linear)
        box = np.hstack([np.eye(count), -np.eye(count)])[:, :, None, None] / BOX
        looseness = 1.0
        for _ in range(_MAX_ROUNDS):
            barrier = BlockBarrier([np.tensordot(mapping.T, self.relaxation(), 1), box])
            for point, weight in central_path(barrier, np.zeros(count), linear, quadratic, 0.1):
                if weight * barrier.order <= looseness * allowed_gap(point):
                    break
            shortfall = max(precision / max(float(np.linalg.norm(point)), 1), self._resolution)
            factor = min(self.tighten(mapping @ point), 1.0)
            if 1 - factor <= shortfall and looseness == 1:
                return point, factor
            # A relaxation that is still far from the body is not worth solving closely.
            looseness = max((1 - factor) / shortfall / 100, 1)
        raise ArithmeticError("the search over the admissible shift weights did not converge")


def body_of(weights: Weights, shifts: Sequence[int]) -> Body:
    """The body of these positions, for shifts that ``classify`` gives room to move."""
    return SymbolBody(shifts) if weights.length is None else BandBody(weights, shifts)


class BandBody(Body):
    """One length. Every point that ``shoot`` returns is proved inside by ``cholesky``."""

    def __init__(self, weights: Weights, shifts: Sequence[int]) -> None:
        matrices = (CoefficientMatrix(weights.with_shifts({shift: 1})) for shift in shifts)
        alone = (ScaledBand.of(matrix, normalise=True) for matrix in matrices)
        # Powers of two add no rounding, and bring each shift's largest entry into [1/4, 1).
        self.units = [Fraction(2) ** -scaled.exponent for scaled in alone]
        band = CoefficientMatrix(weights.with_shifts(dict(zip(shifts, self.units, strict=True))))
        self._storage = np.asfortranarray(ScaledBand.of(band).storage)
        self._offsets = [s // band.stride for s in shifts]
        self._diagonal = self._storage[0].copy()
        self._sides = [2 * self._storage[k, :-k] for k in self._offsets]
        self._slack = slack(band.width)
        self._resolution += 2 * self._slack
        # Two sums of L products, whose terms add up in size to at most 4vᵀDv and vᵀDv.
        self.cut_error = 10 * (band.size + 8) * UNIT_ROUNDOFF
        self._random = np.random.default_rng(0)
        self._noise = self._random.standard_normal(band.size) / math.sqrt(band.size)
        self._vector: Floats = self._noise
        self._factor = np.ones((1, band.size))
        self._capacity, self._violation = 12 + 2 * len(shifts), math.inf
        self._root = np.sqrt(self._diagonal)
        # The relaxation is the matrix on the span of these rows, which are D-orthonormal.
        self._basis, self._blocks = np.empty((0, band.size)), np.empty((len(shifts), 0, 0))
        self._extend(np.eye(band.size if band.size <= _WHOLE_SPACE_UP_TO else 1, band.size))

    def _cholesky(self, point: Floats) -> Floats | None:
        ratios = np.ones(len(self._storage))
        ratios[self._offsets] = point
        # With the rounding of a weight and of this product, an entry has the three allowed.
        lower, failure = cholesky(self._storage * ratios[:, None], -self._slack)
        return lower if failure is None else None

    def _cut(self, vector: Floats) -> Floats:
        # Not ``@``: waking BLAS threads costs more than these sums.
        sums = [
            np.einsum("i,i,i", side, vector[:-k], vector[k:])
            for k, side in zip(self._offsets, self._sides, strict=True)
        ]
        cut: Floats = np.array(sums) / np.einsum("i,i,i", self._diagonal, vector, vector)
        return cut

    def shoot(self, start: Floats, direction: Floats, guess: float = 0) -> tuple[Floats, Floats]:
        from scipy.linalg.lapack import dpbtrs

        def crossing(cut: Floats) -> float:
            slope = float(cut @ direction)
            return (1 + float(cut @ start)) / -slope if slope < 0 else math.inf

        # Neighbouring rays end at nearly the same vector; the noise lets another take over.
        vector = self._vector + 1e-4 * self._noise
        cut = self._cut(vector)
        size = float(np.abs(direction).max())
        low, high = 0.0, min(crossing(cut), 2 * BOX / size)
        step = high - guess if 0 < guess < high else high / 256
        point = start
        while high - low > RAY_PRECISION * high and high * size > UNIT_ROUNDOFF:
            trial = high - min(max(step, RAY_PRECISION * high / 2), (high - low) / 2)
            candidate = start + trial * direction
            if (lower := self._cholesky(candidate)) is None:
                high, step = trial, 16 * (high - trial)
                continue
            low, point, self._factor = trial, candidate, lower
            ends = []
            for solves in (2, 1):
                for _ in range(solves):
                    vector = dpbtrs(lower, self._diagonal * vector, lower=1)[0]
                vector /= math.sqrt(np.einsum("i,i", vector, vector))
                cut = self._cut(vector)
                ends.append(crossing(cut))
            step = 2 * (ends[0] - ends[1]) if ends[1] < high else math.inf
            high = min(high, ends[1])
        self._vector = vector
        return point, cut

    def relaxation(self) -> Floats:
        return self._blocks[:, None]

    def tighten(self, point: Floats) -> float:
        from scipy.linalg.lapack import dpbtrs

        largest = float(np.abs(point).max())
        if largest < 1e-100:
            return math.inf
        size, count = len(self._diagonal), len(point)
        violated_first = np.linalg.eigh(np.tensordot(point, self._blocks, 1))[1]
        self._vector = violated_first[:, 0] @ self._basis
        edge = self.shoot(np.zeros(count), point / largest)[0]
        factor = float(np.abs(edge).max()) / largest
        if size <= _WHOLE_SPACE_UP_TO or factor >= 1:
            return factor
        # Forgetting vectors keeps the relaxation small, but can cycle: without progress, keep more.
        violation = 1 - factor
        if violation > _PROGRESS * self._violation:
            self._capacity += _MORE_VECTORS
        self._violation = min(self._violation, violation)
        kept = violated_first[:, : self._capacity]
        self._basis, self._blocks = kept.T @ self._basis, kept.T @ self._blocks @ kept
        # Inverse iteration from as far inside as the point is outside finds all violated modes.
        lower = self._cholesky(edge * max(factor, 0.5))
        lower = self._factor if lower is None else lower
        fresh = self._random.standard_normal((3 + count // 2, size))
        for _ in range(3):
            for _ in range(2):
                fresh = dpbtrs(lower, (self._diagonal * fresh).T, lower=1)[0].T
            fresh = _orthonormal_rows(fresh * self._root) / self._root
        self._extend(np.vstack([self._vector, fresh]))
        return factor

    def _extend(self, vectors: Floats) -> None:
        fresh = vectors * self._root
        fresh /= np.linalg.norm(fresh, axis=1, keepdims=True)
        old = self._basis * self._root
        for _ in range(2):  # Once leaves rounding errors that are large beside what remains.
            fresh = _orthonormal_rows(fresh - fresh @ old.T @ old, 1e-13)
        fresh /= self._root
        self._basis, known = np.vstack([self._basis, fresh]), len(old)
        blocks = np.empty((len(self._sides), len(self._basis), len(self._basis)))
        blocks[:, :known, :known] = self._blocks
        for block, k, side in zip(blocks, self._offsets, self._sides, strict=True):
            image = np.zeros_like(fresh)
            np.multiply(fresh[:, :-k], side, out=image[:, k:])
            image[:, :-k] += fresh[:, k:] * side
            block[known:] = image @ self._basis.T / 2
            block[:, known:] = block[known:].T
        self._blocks = blocks


def _orthonormal_rows(rows: Floats, smallest: float = 0.0) -> Floats:
    """Orthonormal rows with the same span, less the directions of size ``smallest`` or below."""
    columns, sizes, _ = np.linalg.svd(rows.T, full_matrices=False)
    basis: Floats = columns.T[sizes > smallest]
    return basis


class SymbolBody(Body):
    """Flat weights at every length: 1 + 2Σ w̄ₛ cos sθ ≥ 0 for all θ. Its points are not proved."""

    def __init__(self, shifts: Sequence[int]) -> None:
        self._degrees = np.array([s // math.gcd(*shifts) for s in shifts], dtype=np.float64)
        if (degree := int(self._degrees.max())) > MAX_SYMBOL_DEGREE:
            raise ValueError(f"without positions, shifts are limited to {MAX_SYMBOL_DEGREE}")
        self.units = [Fraction(1)] * len(shifts)
        self.cut_error = 16 * (degree + 1) * UNIT_ROUNDOFF
        self._grid = np.linspace(0, np.pi, 16 * degree + 1)
        self._grid_cuts = self._cuts(self._grid)
        self._angles = np.array([0, np.pi])

    def _cuts(self, angles: Floats) -> Floats:
        return 2 * np.cos(np.multiply.outer(angles, self._degrees))

    def _minima(self, point: Floats) -> Floats:
        """The angles of the symbol's local minima, the lowest first."""
        values = np.pad(self._grid_cuts @ point, 1, mode="reflect")
        seeds = self._grid[(values[1:-1] <= values[:-2]) & (values[1:-1] <= values[2:])]
        # The ends are always stationary, so Newton's method must start beside them.
        angles = np.clip(seeds, self._grid[1] / 2, np.pi - self._grid[1] / 2)
        for _ in range(6):
            phases = np.multiply.outer(angles, self._degrees)
            slope = np.sin(phases) @ (point * self._degrees)
            bend = np.maximum(-np.cos(phases) @ (point * self._degrees**2), 1e-200)
            angles = angles + np.clip(slope / bend, -self._grid[1] / 2, self._grid[1] / 2)
        angles = np.where(self._cuts(angles) @ point < self._cuts(seeds) @ point, angles, seeds)
        ordered: Floats = angles[np.argsort(self._cuts(angles) @ point)]
        return ordered

    def shoot(self, start: Floats, direction: Floats, guess: float = 0) -> tuple[Floats, Floats]:
        heights = np.maximum(1 + self._grid_cuts @ start, 1e-200)
        cut = self._grid_cuts[np.argmin(self._grid_cuts @ direction / heights)]
        for _ in range(40):
            length = max(1 + float(cut @ start), 0) / -float(cut @ direction)
            lowest = self._cuts(self._minima(start + length * direction))[0]
            if 1 + lowest @ (start + length * direction) > -1e-14 or lowest @ direction >= 0:
                break
            cut = lowest
        return start + length * (1 - RAY_PRECISION) * direction, cut

    def relaxation(self) -> Floats:
        return self._cuts(self._angles).T[:, :, None, None]

    def tighten(self, point: Floats) -> float:
        angles = self._minima(point)[: 2 * len(point) + 2]
        pulls = -self._cuts(angles) @ point
        self._angles = np.concatenate([self._angles, angles[pulls > 1]])
        return 1 / float(pulls[0]) if pulls[0] > 1e-100 else math.inf
