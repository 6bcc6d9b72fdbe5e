"""Domains that are a list of points: the user's data, or draws from a Hypothesis strategy."""

from __future__ import annotations

import math
import sys
from collections.abc import Hashable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory
from threading import Lock
from typing import Any

import numpy as np

from psdverify.kernels.inputs import as_inputs
from psdverify.search.calling import is_numeric
from psdverify.search.domain import Domain, Request, Speed, Tactic
from psdverify.search.moving import floats_in, map_floats

_DRAWS = 400
_LOOKED_AT = 1000
_TINY = 1e-75
_HYPOTHESIS = Lock()


class Data(Domain):
    """The given points and no others. A witness is made of them."""

    def __init__(self, points: Any) -> None:
        if hasattr(points, "tocsr"):
            points = points.toarray()
        self.points = as_inputs(points, "the domain")
        if not self.points:
            raise ValueError("the domain is empty: give at least one input")
        numbers = [a for a in floats_in(self.points[:200]) if math.isfinite(a)]
        if not all(number.is_integer() for number in numbers):
            self._width = min(max(numbers) - min(numbers), sys.float_info.max)
            self._usual = float(np.median(np.abs(numbers)))
            self.movable = self._width > 0
            self.all_floats = all(isinstance(x, float) or is_numeric(x) for x in self.points[:200])

    def __repr__(self) -> str:
        return f"{len(self.points):,} given inputs"

    def key(self, point: Any) -> Hashable:
        return point if isinstance(point, str) else id(point)

    def draw(self, rng: Random) -> Any:
        return rng.choice(self.points)

    def rows(self, points: Iterable[Any]) -> list[int]:
        places = {self.key(point): row for row, point in reversed(list(enumerate(self.points)))}
        keys = list(map(self.key, points))
        return [places[key] for key in keys] if places.keys() >= set(keys) else []

    def size(self) -> float:
        return len(self.points)

    def every(self) -> Iterator[Any]:
        return iter(self.points)

    def moved(self, point: Any, step: float, speed: Speed) -> Any:
        """Zeros and signs stay, since the kernel may need them. Only noise is measured here."""
        if not self.movable:
            return point

        def move(number: float) -> float:
            # A number that is next to zero must get clear of it, or no stairs would show.
            scale = min(max(abs(number), self._usual), self._width)
            return math.copysign(number + min(step, 0.9) * speed(number) * scale, number)

        return map_floats(point, lambda number: number and move(number))

    def stretched(self, point: Any, share: float) -> Any:
        if not floats_in(point, whole=True):
            return point
        return map_floats(point, lambda a: a + share * a, whole=True)

    def smallest(self) -> Iterator[Any]:
        return iter(sorted(self.points[: 2 * _LOOKED_AT], key=_bulk))

    def simpler(self, points: list[Any]) -> Iterator[list[Any]]:
        if len(points) == 1:
            yield from ([point] for point, _ in zip(self.smallest(), range(40), strict=False))

    def tactics(self) -> dict[str, Tactic]:
        return {
            "random": self._random,
            "nearest neighbours": self._neighbours,
            "smallest first": self._smallest_first,
        }

    def _some(self, rng: Random, number: int) -> list[Any]:
        return rng.sample(self.points, min(number, len(self.points)))

    def _random(self, request: Request) -> Iterator[Any]:
        return iter(self._some(request.rng, 2 * request.size))

    def _neighbours(self, request: Request) -> Iterator[Any]:
        """The points that the kernel itself finds most like one of them."""
        others = self._some(request.rng, min(request.size**2 // 2, 4 * _LOOKED_AT))
        if len(others) <= request.size:
            return iter(others)
        closeness = request.similarity(others[0], others)
        return (others[index] for index in np.argsort(np.negative(closeness), kind="stable"))


def _bulk(point: Any) -> tuple[int, float]:
    size = len(point) if isinstance(point, str | tuple | list | set | frozenset | dict) else 0
    return size, abs(point) if isinstance(point, int | float) else 0


class _Drawn(Data):
    def rows(self, points: Iterable[Any]) -> list[int]:
        return []


class Strategy(Domain):
    """What a Hypothesis strategy generates."""

    def __init__(self, strategy: Any) -> None:
        self.strategy = strategy

    def __repr__(self) -> str:
        return repr(self.strategy)

    def draw(self, rng: Random) -> Any:
        return self.prepared(rng.getrandbits(32)).draw(rng)

    def prepared(self, seed: int) -> Domain:
        # On its own thread, so that Hypothesis allows it inside another Hypothesis test.
        with _isolated_hypothesis(), ThreadPoolExecutor(1) as thread:
            return _Drawn(thread.submit(self._examples, seed).result())

    def _examples(self, seed: int) -> list[Any]:
        import hypothesis

        drawn: dict[str, Any] = {}

        @hypothesis.seed(seed)
        @hypothesis.settings(
            max_examples=_DRAWS,
            database=None,
            deadline=None,
            derandomize=False,
            phases=[hypothesis.Phase.generate],
            suppress_health_check=list(hypothesis.HealthCheck),
            verbosity=hypothesis.Verbosity.quiet,
        )
        @hypothesis.given(self.strategy)
        def collect(point: Any) -> None:
            # Products of such floats leave the range of floats, which breaks valid formulas.
            if not any(0 < abs(number) < _TINY for number in floats_in(point)):
                drawn.setdefault(self.describe(point), point)

        try:
            collect()
        except hypothesis.errors.Unsatisfiable:
            raise ValueError(f"the strategy {self.strategy!r:.80} generates nothing") from None
        return list(drawn.values())


@contextmanager
def _isolated_hypothesis() -> Iterator[None]:
    """Hypothesis mixes in constants from the modules that happen to be loaded, and keeps caches
    in the working folder. It has no setting for either."""
    from unittest.mock import patch

    from hypothesis import configuration
    from hypothesis.internal.conjecture import data

    provider = vars(data)["HypothesisProvider"]
    with (
        _HYPOTHESIS,
        TemporaryDirectory() as folder,
        patch.object(configuration, "__hypothesis_home_directory", Path(folder)),
        patch.object(provider, "_maybe_draw_constant", _no_constant, create=True),
    ):
        yield


def _no_constant(*arguments: Any, **options: Any) -> None:
    return None


def as_domain(domain: Any) -> Domain:
    """A domain, a Hypothesis strategy or a collection of inputs, as a ``Domain``."""
    if isinstance(domain, Domain):
        return domain
    if hasattr(domain, "do_draw"):
        return Strategy(domain)
    if isinstance(domain, str | bytes | dict) or not hasattr(domain, "__iter__"):
        raise TypeError(
            "domain must come from psdverify.domains, or be a list of inputs or a Hypothesis "
            f"strategy, not {domain!r:.40}"
        )
    return Data(sorted(domain, key=repr) if isinstance(domain, set | frozenset) else domain)
