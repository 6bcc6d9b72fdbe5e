"""What a search needs to know about inputs, and the tactics that work on any kind of them."""

from __future__ import annotations

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import count, islice
from random import Random
from typing import Any

from psdverify.numbers import whole_number
from psdverify.search.forms import Floats
from psdverify.search.source import Other, spell

MAX_SIZE = 100_000
#: A domain with more points than this counts as infinite.
MAX_COUNT = 10**18


@dataclass(frozen=True)
class Request:
    """What a tactic is given: it yields points, of which the first ``size`` distinct are used."""

    rng: Random
    size: int
    #: How often this tactic has run at this size; the first turn takes the plainest choices.
    turn: int
    #: k(x, y) / √(k(x, x) k(y, y)) for one x and several y, charged to the budget.
    similarity: Callable[[Any, Sequence[Any]], list[float]]


@dataclass(frozen=True)
class Frame:
    """A box inside a domain, from ``corner`` to ``corner + room``."""

    corner: Floats
    room: Floats
    #: The point of the domain that has these coordinates.
    point: Callable[[list[float]], Any] = tuple


Tactic = Callable[[Request], Iterable[Any]]
#: How unlike the kernel finds two points; NaN where it fails or is about to overflow.
Distance = Callable[[Any, Any], float]
#: How fast a number within a point moves, from −1 to 1.
Speed = Callable[[float], float]


class Domain(ABC):
    """A set of inputs. A subclass needs ``draw``; each further method sharpens the search."""

    #: Whether points hold real numbers that can move smoothly.
    movable = False
    #: Whether a point that is moved stays in the domain.
    continuous = False
    #: Whether points hold floats and nothing else, so that moving them can show all the noise.
    all_floats = False
    #: The largest share by which a point may be stretched.
    slack = 1e-3

    @abstractmethod
    def draw(self, rng: Random) -> Any:
        """A random point."""

    def size(self) -> float:
        """The number of points, or ``math.inf`` if there are more than ``MAX_COUNT``."""
        return math.inf

    def every(self) -> Iterator[Any]:
        """Each point of a finite domain once."""
        raise TypeError(f"{self!r:.80} has no list of its points")

    def smallest(self) -> Iterator[Any]:
        """Points from the simplest upward."""
        return iter(())

    def mutate(self, point: Any, rng: Random) -> Any:
        """The point after one small edit, still in the domain."""
        return self.draw(rng)

    def simpler(self, points: list[Any]) -> Iterator[list[Any]]:
        """The points, all changed in the same way to ones of the domain that may be simpler."""
        return iter(())

    def moved(self, point: Any, step: float, speed: Speed) -> Any:
        """The point with each real number moved by up to ``step`` times the domain's width."""
        return point

    def stretched(self, point: Any, share: float) -> Any:
        """The point with all its numbers grown by this share; itself if it has none."""
        return point

    def key(self, point: Any) -> Hashable:
        """Equal for equal points."""
        return point  # type: ignore[no-any-return]

    def describe(self, point: Any, other: Other = repr) -> str:
        """Python source for the point. ``other`` spells any part of an unknown type."""
        return spell(point, other)

    def prepared(self, seed: int) -> Domain:
        """The domain for one run."""
        return self

    def rows(self, points: Iterable[Any]) -> list[int]:
        """Where these points are in the user's data; empty if the domain is not such a list."""
        return []

    def parts(self) -> list[Domain]:
        """The domains to search one after another, in place of this one."""
        return [self]

    def fitted(self, distance: Distance) -> Domain:
        """The part of an unbounded domain that suits the kernel's scale."""
        return self

    def frame(self) -> Frame | None:
        """Where lattices can be laid, if the points are vectors in a box."""
        return None

    def tactics(self) -> dict[str, Tactic]:
        """Ways to propose a sample, by name. The largest samples go to the first few."""
        return {
            "smallest first": self._smallest_first,
            "single mutations": self._mutations,
            "random": self._random,
            "cluster": self._cluster,
        }

    def distinct(self, points: Iterable[Any], size: int) -> list[Any]:
        """The first ``size`` distinct points, or fewer if they keep repeating."""
        found: dict[Hashable, Any] = {}
        for point in islice(points, 6 * size + 20):
            found.setdefault(self.key(point), point)
            if len(found) == size:
                break
        return list(found.values())

    def some(self, size: int, rng: Random) -> list[Any]:
        """Up to ``size`` distinct random points."""
        return self.distinct((self.draw(rng) for _ in count()), size)

    def _random(self, request: Request) -> Iterator[Any]:
        return (self.draw(request.rng) for _ in count())

    def _smallest_first(self, request: Request) -> Iterator[Any]:
        if request.turn == 0:
            return self.smallest()
        small = list(islice(self.smallest(), request.size * min(1 + request.turn, 6)))
        request.rng.shuffle(small)
        return iter(small)

    def _mutations(self, request: Request) -> Iterator[Any]:
        yield (base := self.draw(request.rng))
        while True:
            yield self.mutate(base, request.rng)

    def _cluster(self, request: Request) -> Iterator[Any]:
        """Mutations of mutations, mostly of the early ones, which keeps them all close."""
        rng = request.rng
        small = list(islice(self.smallest(), 30)) if request.turn % 2 else []
        family = [rng.choice(small) if small else self.draw(rng)]
        while True:
            yield family[-1]
            family.append(self.mutate(family[int(len(family) * rng.random() ** 3)], rng))


def total(counts: Iterable[int]) -> float:
    """The sum, or ``math.inf`` as soon as it passes ``MAX_COUNT``."""
    found = 0
    for number in counts:
        if (found := found + number) > MAX_COUNT:
            return math.inf
    return found


def read_sizes(min_size: Any, max_size: Any, least: int = 0, most: int = MAX_SIZE) -> range:
    """The sizes from ``min_size`` to ``max_size``, both included."""
    low = whole_number(min_size, "min_size", least)
    high = whole_number(max_size, "max_size", low)
    if high > most:
        raise ValueError(f"max_size is {high}, and the limit is {most}")
    return range(low, high + 1)
