"""Tests that code computes a given function, on the samples that a search would take."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from itertools import combinations_with_replacement, product
from random import Random
from typing import Any

import numpy as np

from psdverify.search.blackbox import BlackBox, Budget
from psdverify.search.domain import Domain, Request
from psdverify.search.judge import Judge

_SIZE, _TURNS = 10, 4
#: Values agree within their own noise, but it counts as no less and no more than this share.
_TOLERANCES = 1e-10, 2e-3


class Mismatch(Exception):
    """The code gives another value than the function."""


@dataclass(frozen=True)
class Agreement:
    """The comparison of ``code`` with a function. The options are those of ``falsify``."""

    code: Any
    function: Callable[[Any, Any], float]
    seed: int = 0
    noise: float | None = None
    calling: str | None = None

    def compared_pairs(self, domain: Domain) -> int:
        """How many pairs agreed. The first that does not raises ``Mismatch``."""
        with np.errstate(all="ignore"):
            return sum(self._on_part(part) for part in domain.parts())

    def _on_part(self, domain: Domain) -> int:
        rng, budget = Random(self.seed), Budget()
        box = BlackBox(self.code, domain.some(3, rng), domain.describe, budget, self.calling)
        domain = domain.fitted(box.distance)
        judge = Judge(box, domain, domain.some(20, rng), self.noise, rng)
        pairs = 0
        for turn, tactic in product(range(_TURNS), domain.tactics().values()):
            points = domain.distinct(tactic(Request(rng, _SIZE, turn, box.similarity)), _SIZE)
            self._compare(points, box, judge)
            pairs += len(points) ** 2
        return pairs

    def _compare(self, points: list[Any], box: BlackBox, judge: Judge) -> None:
        found, wanted = box.full(points).astype(np.float64), np.empty((len(points),) * 2)
        for i, j in combinations_with_replacement(range(len(points)), 2):
            wanted[i, j] = wanted[j, i] = self.function(points[i], points[j])
        gaps = np.nan_to_num(judge.gaps(wanted, found))  # The formula may be undefined at a point.
        for i, j in (divmod(int(n), len(points)) for n in np.argsort(-gaps, axis=None)[:5]):
            pair = [points[i], points[j]]
            if gaps[i, j] > self._tolerance(judge):
                judge.probe(pair, found[np.ix_([i, j], [i, j])], far=True)
            if gaps[i, j] > self._tolerance(judge):
                hint = ". If that is rounding, state it with noise=" if gaps[i, j] < 0.02 else ""
                raise Mismatch(
                    f"the code gives {found[i, j]} on {box.name(*pair)}, where the formula gives "
                    f"{wanted[i, j]}{hint}"
                )

    def _tolerance(self, judge: Judge) -> float:
        share = 4 * judge.evident_noise().at(judge.median) / (judge.median or 1)
        return max(self.noise or 0, float(np.clip(share, *_TOLERANCES)))
