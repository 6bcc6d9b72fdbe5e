"""A kernel with several outputs is a kernel on pairs of an input and the number of an output."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Iterator
from dataclasses import replace
from random import Random
from typing import Any

from psdverify.search.domain import Distance, Domain, Request, Speed, Tactic
from psdverify.search.libraries import channel_count
from psdverify.search.source import Other

_AT_ONE_INPUT = 4


def with_channels(domain: Domain, kernel: Any) -> Domain:
    """The domain, or for a kernel with several outputs or a batch of kernels, its pairs."""
    is_plain = isinstance(domain, Channels) or channel_count(kernel, 0.0) == 1
    return domain if is_plain else Channels(domain, kernel)


class Channels(Domain):
    """Pairs ``(x, channel)``. The channels run through the outputs of each kernel of a batch."""

    def __init__(self, inputs: Domain, kernel: Any) -> None:
        self._inputs, self._kernel = inputs, kernel
        self.movable, self.continuous = inputs.movable, inputs.continuous
        self.all_floats, self.slack = inputs.all_floats, inputs.slack

    def __repr__(self) -> str:
        return f"{self._inputs!r}, each with the number of an output"

    def draw(self, rng: Random) -> tuple[Any, int]:
        point = self._inputs.draw(rng)
        return point, rng.randrange(channel_count(self._kernel, point))

    def key(self, point: Any) -> Hashable:
        return self._inputs.key(point[0]), point[1]

    def describe(self, point: Any, other: Other = repr) -> str:
        return f"({self._inputs.describe(point[0], other)}, {point[1]})"

    def rows(self, points: Iterable[Any]) -> list[int]:
        return self._inputs.rows(x for x, _ in points)

    def moved(self, point: Any, step: float, speed: Speed) -> tuple[Any, int]:
        return self._inputs.moved(point[0], step, speed), point[1]

    def stretched(self, point: Any, share: float) -> tuple[Any, int]:
        return self._inputs.stretched(point[0], share), point[1]

    def simpler(self, points: list[Any]) -> Iterator[list[Any]]:
        for inputs in self._inputs.simpler([x for x, _ in points]):
            yield [(x, channel) for x, (_, channel) in zip(inputs, points, strict=True)]

    def prepared(self, seed: int) -> Domain:
        return Channels(self._inputs.prepared(seed), self._kernel)

    def parts(self) -> list[Domain]:
        return [Channels(part, self._kernel) for part in self._inputs.parts()]

    def fitted(self, distance: Distance) -> Domain:
        return Channels(self._inputs.fitted(lambda x, y: distance((x, 0), (y, 0))), self._kernel)

    def tactics(self) -> dict[str, Tactic]:
        return {name: self._on_pairs(tactic) for name, tactic in self._inputs.tactics().items()}

    def _on_pairs(self, tactic: Tactic) -> Tactic:
        def run(request: Request) -> Iterator[tuple[Any, int]]:
            count = channel_count(self._kernel, self._inputs.draw(request.rng))
            channels = request.rng.sample(range(count), min(count, _AT_ONE_INPUT))

            def similarity(x: Any, others: Iterable[Any]) -> list[float]:
                return request.similarity((x, channels[0]), [(y, channels[0]) for y in others])

            size = max(3, request.size // len(channels))
            inputs = tactic(replace(request, size=size, similarity=similarity))
            return ((x, channel) for x in inputs for channel in channels)

        return run
