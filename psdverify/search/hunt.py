"""The search itself: shares a budget among tactics and sample sizes, and examines each sample."""

from __future__ import annotations

import math
from collections import Counter
from dataclasses import dataclass
from numbers import Rational
from random import Random
from typing import Any, cast

import numpy as np

from psdverify.kernels.algebra import Kernel
from psdverify.search.anchored import Anchored
from psdverify.search.blackbox import BlackBox, Budget, OutOfBudget, Values
from psdverify.search.digits import DOUBLE
from psdverify.search.domain import Domain, Request
from psdverify.search.forms import Floats, Noise, few_rows, whole_coefficients, worst_direction
from psdverify.search.judge import Judge, Refutation, exact_coefficients, refutation
from psdverify.search.shrink import simplified
from psdverify.search.stationary import shapes
from psdverify.search.waves import Wave, search_waves

#: The shares of the budget that samples leave for confirming and shrinking, or else for waves.
_RESERVE, _WAVES = 0.12, 0.45
_LEAST_FOR_WAVES = 10_000
_LARGEST = 2000
_EXACT_POINTS = 10

BROKEN = "values that overflow, or lose nearly all their digits"


@dataclass(frozen=True)
class Question:
    """What the user asks of one search, beside its domain and its budget."""

    kernel: Any
    seed: int
    noise: float | None
    calling: str | None
    negative_type: bool


@dataclass
class _Tier:
    """Samples of one size, with their share of the budget."""

    size: int
    share: float
    spent: int = 0
    runs: int = 0

    @property
    def cost(self) -> int:
        return self.size * (self.size + 1) // 2


@dataclass(frozen=True)
class Suspicion:
    """A negative form that was not taken for a defect."""

    #: The least eigenvalue, with the matrix scaled to a diagonal near 1.
    eigenvalue: float
    cause: str
    #: Whether noise that the kernel was seen to have accounts for it.
    explained: bool


class Hunt:
    """One seeded search. After ``run`` its attributes say what was tried and seen."""

    def __init__(self, question: Question, domain: Domain, budget: Budget) -> None:
        self.question, self.domain, self.budget = question, domain, budget
        self._rng = Random(question.seed)
        self.samples: Counter[str] = Counter()
        self.largest = 0
        self.tactic = "random"
        self.cut_short = False
        self._examined: list[frozenset[Any]] = []
        #: Gram matrices with a defect that is not confirmed, and whether it was dropped.
        self._indefinite: list[tuple[Floats, bool]] = []

    def run(self) -> Refutation | Wave | None:
        """A confirmed refutation, or None when the budget or the domain is used up."""
        try:
            found, lattices = self._examine(self._begin(), self.judge.first), []
            if not found and self.budget.evaluations >= _LEAST_FOR_WAVES:
                lattices = shapes(self.box, self.domain, self._rng)
            if found := found or self._search(_WAVES if lattices else _RESERVE):
                found = simplified(found, self.box, self.domain, self.judge)
                if self.judge.is_broken():  # Simpler points may be what shows it.
                    return None
                return self.box.restored(found) if isinstance(self.box, Anchored) else found
            self.tactic = "lattices and waves"
            return search_waves(lattices, self.judge, self._rng, self.samples)
        except OutOfBudget:
            self.cut_short = True
            return None

    def suspicion(self) -> Suspicion | None:
        """The worst of the negative forms, judged by all that is now known of the noise."""
        found = []
        for values, dropped in self._indefinite:
            evident = self.judge.evident_noise()
            roots = Noise(1.0, 1e-3 * self.judge.median, "").roots(values)
            least = float(np.linalg.eigvalsh(values / roots / roots[:, None])[0])
            if worst_direction(values, evident)[1] <= 1:
                found.append(Suspicion(least, evident.cause, True))
            elif self.judge.is_broken():
                found.append(Suspicion(least, BROKEN, False))
            elif dropped:
                # On discrete inputs, a tie at a threshold of an invalid formula looks the same.
                found.append(Suspicion(least, BROKEN, self.domain.movable))
            else:
                found.append(Suspicion(least, self.judge.noise().cause, False))
        return min(found, key=lambda one: (one.explained, one.eigenvalue), default=None)

    def upholds(self, points: list[Any]) -> bool:
        """Whether a defect that was found on these points in another way is more than noise."""
        self._begin()
        return self.judge.confirm(points) is not None

    def _begin(self) -> list[Any]:
        """A few random points, on which the kernel was finite and repeatable."""
        question, size = self.question, min(20, math.isqrt(self.budget.evaluations // 12))
        kind = Anchored if question.negative_type else BlackBox
        trial = self.domain.some(3, self._rng)
        self.box = kind(question.kernel, trial, self.domain.describe, self.budget, question.calling)
        self.domain = self.domain.fitted(self.box.distance)
        points = self.domain.some(size, self._rng)
        self.judge = Judge(self.box, self.domain, points, question.noise, self._rng)
        self.samples[self.tactic] += 1
        return points

    def _search(self, reserve: float) -> Refutation | None:
        total = self.budget.evaluations
        largest = min(_LARGEST, math.isqrt(total // 4))
        tiers = [
            _Tier(min(12, largest), 0.04),
            _Tier(min(40, largest), 0.14),
            _Tier(min(largest, max(110, largest // 3)), 0.36),
            _Tier(largest, 0.46),
        ]
        tactics, idle = list(self.domain.tactics().items()), 0
        while tiers and idle < 8 * len(tactics):
            tier = min(tiers, key=lambda tier: (tier.spent + tier.cost / 2) / tier.share)
            if tier.cost > self.budget.left - reserve * total:
                tiers.remove(tier)
                continue
            turn, index = divmod(tier.runs, len(tactics))
            self.tactic, tactic = tactics[index]
            before = self.budget.spent
            request = Request(self._rng, tier.size, turn, self.box.similarity)
            points = self.domain.distinct(tactic(request), tier.size)
            keys = frozenset(map(self.domain.key, points))
            idle = idle + 1 if not keys or any(map(keys.issubset, self._examined)) else 0
            if not idle:
                self._examined.append(keys)
                self.samples[self.tactic] += 1
                if found := self._grow(points):
                    return found
            tier.runs += 1
            # A small domain repeats itself; charging for that too gives each tier its turn.
            tier.spent += max(self.budget.spent - before, tier.cost // 4)
        return None

    def _grow(self, points: list[Any]) -> Refutation | None:
        """Examine ever longer starts of the sample, so that an early defect costs little."""
        sizes = [len(points)]
        while sizes[0] > 60 and not (self.box.convention.batched or self.question.negative_type):
            sizes.insert(0, sizes[0] * 2 // 3)
        values = None
        for size in sizes:
            values = self.box.gram(points[:size], values)
            self.judge.digits.read(self.box.latest)
            if found := self._examine(points[:size], values):
                return found
        if self.box.convention.batched:
            return None
        some = self._rng.sample(points, min(len(points), 1 + math.isqrt(len(points))))
        return self.judge.asymmetry(some, self.box.full(some))

    def _examine(self, points: list[Any], values: Values) -> Refutation | None:
        judge, floats = self.judge, values.astype(np.float64)
        self.largest = max(self.largest, len(points))
        if lopsided := judge.asymmetry(points, values):
            return lopsided
        if _is_definite(floats, judge.level(DOUBLE)):
            return self._exact_defect(points, values) if judge.exact else None
        if worst_direction(floats, judge.level(DOUBLE))[1] <= 1:
            return None
        dropped = judge.dropped
        self._indefinite.append((floats, False))  # It stands if the budget ends below.
        for _ in range(3):  # Noise that one candidate reveals may leave room for another.
            noise = judge.evident_noise()
            if not (rows := few_rows(floats, judge.noise()) or few_rows(floats, noise)):
                break
            if found := judge.confirm([points[row] for row in rows], floats[np.ix_(rows, rows)]):
                return found
            if judge.evident_noise() == noise:
                break
        self._indefinite[-1] = floats, judge.dropped > dropped
        return self._defect_in_exact_pairs(points, floats)

    def _exact_defect(self, points: list[Any], values: Values) -> Refutation | None:
        """Exact values with many digits can hide a defect from floats."""
        block = values[:_EXACT_POINTS, :_EXACT_POINTS]
        if all(abs(value.numerator) + value.denominator < 10**6 for value in block.flat):
            return None
        used = [x for x, weight in zip(points, exact_coefficients(block), strict=False) if weight]
        return self.judge.confirm(used) if used else None

    def _defect_in_exact_pairs(self, points: list[Any], floats: Values) -> Refutation | None:
        """Our own kernels have exact values in ``pair``, which settle what floats leave open."""
        if not isinstance(self.question.kernel, Kernel) or self.question.negative_type:
            return None
        level = self.judge.level(DOUBLE)
        rows, pair = few_rows(floats, level), cast(Kernel, self.box.convention.call).pair
        kept = [points[row] for row in rows]
        if not 0 < len(kept) <= 60 or not isinstance(pair(kept[0], kept[-1]), Rational):
            return None
        exact = BlackBox(pair, kept, self.domain.describe, self.budget)
        values = exact.full(kept)
        coefficients = whole_coefficients(values.astype(np.float64), level) if exact.exact else []
        return refutation(kept, values, coefficients, None)


def _is_definite(values: Values, noise: Noise) -> bool:
    """A quick pass for the many samples that have nothing to show."""
    roots = noise.roots(values)
    try:
        np.linalg.cholesky(values / roots / roots[:, None] + np.eye(len(values)))
    except np.linalg.LinAlgError:
        return False
    return True
