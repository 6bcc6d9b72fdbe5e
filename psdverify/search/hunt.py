"""The search itself: shares a budget among tactics and sample sizes, and examines each sample."""

from __future__ import annotations

import math
from collections import Counter
from dataclasses import dataclass
from itertools import count
from numbers import Rational
from random import Random
from typing import Any, cast

import numpy as np

from psdverify.kernels.base import Kernel
from psdverify.search.blackbox import BlackBox, Budget, OutOfBudget, Values
from psdverify.search.domain import Domain, Request
from psdverify.search.forms import (
    Noise,
    exact_coefficients,
    few_rows,
    whole_coefficients,
    worst_direction,
)
from psdverify.search.judge import DOUBLE, Judge, Refutation, refutation
from psdverify.search.shrink import simplified

_RESERVE = 0.12  # The share of the budget that is kept for confirming and shrinking.
_LARGEST = 2000
_EXACT_POINTS = 10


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
    noise: Noise
    #: Whether noise that the kernel was seen to have accounts for it.
    explained: bool


class Hunt:
    """One seeded search. After ``run`` its attributes say what was tried and seen."""

    def __init__(
        self,
        kernel: Any,
        domain: Domain,
        seed: int,
        budget: Budget,
        noise: float | None,
        calling: str | None,
    ) -> None:
        self.domain, self.budget = domain, budget
        self._kernel, self._stated, self._rng = kernel, noise, Random(seed)
        self.samples: Counter[str] = Counter()
        self._calling = calling
        self.largest = 0
        self.tactic = "random"
        self.suspicion: Suspicion | None = None
        self.cut_short = False
        self._examined: list[frozenset[Any]] = []

    def run(self) -> Refutation | None:
        """A confirmed refutation, or None when the budget or the domain is used up."""
        try:
            found = self._first_checks() or self._search()
        except OutOfBudget:
            self.cut_short = True
            return None
        return found and simplified(found, self.box, self.domain, self.judge)

    def _first_checks(self) -> Refutation | None:
        """Finiteness, repeatability, symmetry and the diagonal, on a few random points."""
        size = min(20, math.isqrt(self.budget.evaluations // 8))
        points = self.domain.distinct((self.domain.draw(self._rng) for _ in count()), size)
        self.box = BlackBox(self._kernel, points, self.domain.describe, self.budget, self._calling)
        values = self.box.full(points)
        self.judge = Judge(self.box, self.domain, values, self._stated, self._rng)
        self.judge.check_repeatable(points, values)
        self.judge.try_moving(points, values)
        self.samples[self.tactic] += 1
        return self._examine(points, values)

    def _search(self) -> Refutation | None:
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
            if tier.cost > self.budget.left - _RESERVE * total:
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
        while sizes[0] > 60 and not self.box.convention.batched:
            sizes.insert(0, sizes[0] * 2 // 3)
        values = None
        for size in sizes:
            values = self.box.gram(points[:size], values)
            if found := self._examine(points[:size], values):
                return found
        if self.box.convention.batched:
            return None
        some = self._rng.sample(points, min(len(points), 1 + math.isqrt(len(points))))
        return self.judge.asymmetry(some, self.box.full(some))

    def _examine(self, points: list[Any], values: Values) -> Refutation | None:
        judge, floats = self.judge, values.astype(np.float64)
        self.largest = max(self.largest, len(points))
        judge.remember(floats)
        if lopsided := judge.asymmetry(points, values):
            return lopsided
        if _is_definite(floats, judge.level(DOUBLE)):
            exact = self.box.exact and not self._stated
            return self._exact_defect(points, values) if exact else None
        for _ in range(2):  # Noise that the first candidate reveals may leave room for a second.
            noise = judge.noise(floats)
            if not (rows := few_rows(floats, noise)):
                break
            self._suspect(floats, noise, explained=False)
            if found := judge.confirm([points[row] for row in rows]):
                return found
            if judge.noise(floats) == noise:
                break
        if found := self._defect_in_exact_pairs(points, floats):
            return found
        if worst_direction(floats, judge.level(DOUBLE))[1] > 1:
            explained = worst_direction(floats, evident := judge.evident_noise(floats))[1] <= 1
            self._suspect(floats, evident if explained else judge.noise(floats), explained)
        return None

    def _suspect(self, values: Values, noise: Noise, explained: bool) -> None:
        roots = Noise(1.0, 1e-3 * self.judge.median, "").roots(values)
        least = float(np.linalg.eigvalsh(values / roots / roots[:, None])[0])
        worst = self.suspicion
        if worst is None or (not explained, least) <= (not worst.explained, worst.eigenvalue):
            self.suspicion = Suspicion(least, noise, explained)

    def _exact_defect(self, points: list[Any], values: Values) -> Refutation | None:
        """Exact values with many digits can hide a defect from floats."""
        block = values[:_EXACT_POINTS, :_EXACT_POINTS]
        if all(abs(value.numerator) + value.denominator < 10**6 for value in block.flat):
            return None
        if not exact_coefficients(block):
            return None
        rows = list(range(len(block)))
        for row in rows[::-1]:
            rest = [other for other in rows if other != row]
            rows = rest if exact_coefficients(values[np.ix_(rest, rest)]) else rows
        kept = [points[row] for row in rows]
        block = self.box.full(kept)
        return refutation(kept, block, exact_coefficients(block), None)

    def _defect_in_exact_pairs(self, points: list[Any], floats: Values) -> Refutation | None:
        """Our own kernels have exact values in ``pair``, which settle what floats leave open."""
        if not isinstance(self._kernel, Kernel):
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
