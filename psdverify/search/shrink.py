"""Makes the inputs of a witness simple."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import suppress
from itertools import chain
from random import Random
from typing import Any

import numpy as np

from psdverify.search.blackbox import BlackBox, KernelError, OutOfBudget
from psdverify.search.domain import Domain
from psdverify.search.forms import enough, few_rows, worst_direction
from psdverify.search.judge import Judge, Refutation
from psdverify.search.probes import random_path

_EVALUATIONS = 12_000
_ATTEMPTS = 600


def simplified(found: Refutation, box: BlackBox, domain: Domain, judge: Judge) -> Refutation:
    """A refutation on simpler points, or the one given if no simpler one is confirmed."""
    values = found.values.astype(np.float64)
    noise = judge.noise()
    roots = noise.roots(values)

    def measure(points: list[Any]) -> float:
        if found.coefficients:
            return worst_direction(box.gram(points).astype(np.float64), noise)[1]
        pair = box.full(points).astype(np.float64)
        return float(abs(pair[0, 1] - pair[1, 0]) / noise.roots(pair).prod())

    def refutes(points: list[Any]) -> bool:
        # Round numbers often lie on the very edge of a support, where a defect is an accident.
        steps = (1e-7, -1e-7) if domain.continuous else ()
        moved = ([path(point, step) for point in points] for step in steps)
        return all(measure(trial) >= needed for trial in chain([points], moved))

    start = worst_direction(values, noise)[1] if found.coefficients else -found.form / roots.prod()
    needed, path = enough(float(start)), random_path(domain, Random(0))
    with suppress(OutOfBudget, KernelError):
        points = _descend(found.points, refutes, box, domain)
        if points is found.points or start <= 1:
            return found
        if not found.coefficients:
            return judge.asymmetry(points, box.full(points)) or found
        rows = few_rows(box.gram(points).astype(np.float64), noise)
        return (judge.confirm([points[row] for row in rows]) if rows else None) or found
    return found


def _descend(
    points: list[Any], refutes: Callable[[list[Any]], bool], box: BlackBox, domain: Domain
) -> list[Any]:
    def complexity(points: list[Any]) -> tuple[int, list[str]]:
        texts = list(map(domain.describe, points))
        return sum(map(len, texts)), texts

    def candidates(points: list[Any]) -> Iterator[list[Any]]:
        yield from domain.simpler(points)
        for index, point in enumerate(points):
            for (simpler,) in domain.simpler([point]):
                yield [*points[:index], simpler, *points[index + 1 :]]

    allowed = min(_EVALUATIONS, box.budget.left // 4)
    attempts = min(_ATTEMPTS, allowed // box.cost(len(points)))
    while attempts > 0:
        current = complexity(points)
        for candidate in candidates(points):
            if complexity(candidate) >= current:
                continue
            if len(set(map(domain.key, candidate))) < len(points):
                continue
            attempts -= 1
            with suppress(KernelError):  # A round number may be where a formula divides 0 by 0.
                if refutes(candidate):
                    points = candidate
                    break
            if attempts <= 0:
                break
        else:
            break
    return points
