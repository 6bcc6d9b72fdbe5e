"""Finite sets."""

from __future__ import annotations

import math
from collections.abc import Iterable, Iterator
from itertools import combinations
from random import Random
from typing import Any

from psdverify.alphabets import read_symbols
from psdverify.numbers import whole_number
from psdverify.search.domain import MAX_SIZE, Domain, Request, Tactic, read_sizes, total


class Sets(Domain):
    """Frozen subsets of a universe: ``range(universe)``, or the elements listed."""

    def __init__(self, universe: int | Iterable[Any], min_size: int, max_size: int) -> None:
        if not isinstance(universe, Iterable):
            if whole_number(universe, "universe") > 10 * MAX_SIZE:
                raise ValueError(f"universe is {universe}, and the limit is {10 * MAX_SIZE}")
            universe = range(universe)
        self.universe = read_symbols(universe, "universe")
        self._ranks = {element: rank for rank, element in enumerate(self.universe)}
        asked = read_sizes(min_size, max_size, most=10 * MAX_SIZE)
        self.sizes = range(asked.start, min(asked.stop, len(self.universe) + 1))
        if not self.sizes:
            raise ValueError(f"min_size is {min_size}, but the universe has {len(self.universe)}")

    def __repr__(self) -> str:
        numbered = self.universe == tuple(range(len(self.universe)))
        universe = len(self.universe) if numbered else self.universe
        return f"sets({universe!r}, {self.sizes[0]}, {self.sizes[-1]})"

    def __contains__(self, point: Any) -> bool:
        return len(point) in self.sizes and all(element in self._ranks for element in point)

    def _sorted(self, point: Iterable[Any]) -> list[Any]:
        return sorted(point, key=self._ranks.__getitem__)

    def draw(self, rng: Random) -> frozenset[Any]:
        return frozenset(rng.sample(self.universe, rng.choice(self.sizes)))

    def size(self) -> float:
        whole = len(self.universe)
        # Choosing 64 elements, or leaving out as many, is already past counting.
        return total(math.comb(whole, min(size, whole - size, 64)) for size in self.sizes)

    def every(self) -> Iterator[frozenset[Any]]:
        return self.smallest()

    def smallest(self) -> Iterator[frozenset[Any]]:
        """All the sets within the first n elements, for growing n."""
        if 0 in self.sizes:
            yield frozenset()
        for rank in range(max(0, self.sizes[0] - 1), len(self.universe)):
            for size in range(max(1, self.sizes[0]), min(rank + 2, self.sizes.stop)):
                for others in combinations(self.universe[:rank], size - 1):
                    yield frozenset((*others, self.universe[rank]))

    def mutate(self, point: Any, rng: Random) -> frozenset[Any]:
        members, added = self._sorted(point), frozenset([rng.choice(self.universe)])
        removed = frozenset(rng.sample(members, min(1, len(members))))
        edits: list[frozenset[Any]] = [point | added, point - removed, point - removed | added]
        return rng.choice([edit for edit in edits if len(edit) in self.sizes] or [point])

    def simpler(self, points: list[Any]) -> Iterator[list[Any]]:
        used = self._sorted(frozenset().union(*points))
        renamed = dict(zip(used, self.universe, strict=False))
        yield [frozenset(map(renamed.__getitem__, point)) for point in points]
        for element in reversed(used):
            if all(len(point - {element}) in self.sizes for point in points):
                yield [point - {element} for point in points]

    def tactics(self) -> dict[str, Tactic]:
        return super().tactics() | {"unions of blocks": self._unions, "by size": self._by_size}

    def _unions(self, request: Request) -> Iterator[frozenset[Any]]:
        """A common core with each union of a few disjoint blocks."""
        rng, number = request.rng, request.size.bit_length()
        elements = rng.sample(self.universe, min(len(self.universe), 2 * self.sizes[-1] + number))
        core = [elements.pop() for _ in range(rng.randint(0, max(0, self.sizes[-1] - 2)))]
        most = 1 if request.turn % 2 == 0 else max(1, (self.sizes[-1] - len(core)) // 2)
        blocks = [elements[i::number][: rng.randint(1, most)] for i in range(number)]
        for bits in range(2**number):
            union = frozenset(core).union(*(b for i, b in enumerate(blocks) if bits >> i & 1))
            if len(union) in self.sizes:
                yield union

    def _by_size(self, request: Request) -> Iterator[frozenset[Any]]:
        """The subsets of a pool, from the smallest or from the largest."""
        rng = request.rng
        pool = rng.sample(
            self.universe, rng.randint(self.sizes[0], min(len(self.universe), self.sizes[-1] + 8))
        )
        sizes = self.sizes[: len(pool) - self.sizes[0] + 1]
        for size in reversed(sizes) if request.turn % 2 else sizes:
            yield from map(frozenset, combinations(pool, size))
