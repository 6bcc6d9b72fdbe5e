"""Strings, and the tactics that they share with series of real numbers."""

from __future__ import annotations

from abc import abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, count, product
from random import Random
from typing import Any

from psdverify.alphabets import read_alphabet
from psdverify.search.domain import Domain, Request, Tactic, read_sizes, total


class Sequences(Domain):
    """Sequences of letters, with lengths in ``sizes``."""

    sizes: range

    @abstractmethod
    def _letters(self, request: Request, number: int) -> Sequence[Any]:
        """Up to ``number`` distinct letters to build one sample from."""

    @abstractmethod
    def _letter(self, rng: Random) -> Any:
        """A random letter."""

    def _join(self, letters: Iterable[Any]) -> Any:
        return tuple(letters)

    def draw(self, rng: Random) -> Any:
        return self._join([self._letter(rng) for _ in range(rng.choice(self.sizes))])

    def mutate(self, point: Any, rng: Random) -> Any:
        letters = list(point)
        edits = [(1, 1)] * bool(letters) + [(1, 0)] * (len(letters) - 1 in self.sizes)
        edits += [(0, 1)] * (len(letters) + 1 in self.sizes)
        if not edits:
            return point
        removed, added = rng.choice(edits)
        place = rng.randint(0, len(letters) - removed)
        letters[place : place + removed] = [self._letter(rng)] * added
        return self._join(letters)

    def _shorter(self, points: list[Any]) -> Iterator[list[Any]]:
        """The same stretch cut from each point, the longest stretches first."""
        longest = max(map(len, points))
        cut = longest - self.sizes[0]
        while cut:
            for start in range(0, longest - cut + 1, cut):
                shorter = [point[:start] + point[start + cut :] for point in points]
                if all(len(point) in self.sizes for point in shorter):
                    yield shorter
            cut //= 2

    def tactics(self) -> dict[str, Tactic]:
        return {
            "smallest first": self._words,
            "one mutation a position": self._each_position,
            "random": self._random,
            "cluster": self._cluster,
            "periodic": self._periodic,
            "all words in a window": self._window,
            "single mutations": self._mutations,
            "double mutations": self._double_mutations,
            "runs and substrings": self._pieces,
            "each letter": self._each_letter,
        }

    def _length(self, request: Request) -> int:
        """The greatest length at first, and later any."""
        return request.rng.choice(self.sizes) if request.turn % 3 == 2 else self.sizes[-1]

    def _words(self, request: Request) -> Iterator[Any]:
        letters = self._letters(request, 2 + request.turn % 3)
        for length in self.sizes:
            yield from map(self._join, product(letters, repeat=length))

    def _background(self, request: Request) -> tuple[list[Any], Sequence[Any]]:
        """A constant, random or periodic sequence, and letters that are rare in it."""
        length, rng = self._length(request), request.rng
        first, *others = self._letters(request, 3)
        others = others or [first]
        if request.turn % 2 == 0:
            return [first] * length, others
        period = length if rng.random() < 0.5 else rng.randint(2, 4)
        motif = [rng.choice([first, others[-1]]) for _ in range(period)]
        return [motif[i % period] for i in range(length)], [*others, first]

    def _changed(self, base: list[Any], places: Iterable[int], letters: Sequence[Any]) -> Any:
        changed = base.copy()
        for place in places:
            changed[place] = letters[0] if base[place] != letters[0] else letters[-1]
        return self._join(changed)

    def _each_position(self, request: Request) -> Iterator[Any]:
        base, letters = self._background(request)
        yield self._join(base)
        for place in _stretch(request, len(base), request.size - 1):
            yield self._changed(base, [place], letters)
        for gap in range(1, len(base)):
            for place in range(len(base) - gap):
                yield self._changed(base, [place, place + gap], letters)

    def _double_mutations(self, request: Request) -> Iterator[Any]:
        """Second differences, which cancel all that single positions contribute."""
        base, letters = self._background(request)
        yield self._join(base)
        gap = 1 + min(request.turn, int(request.rng.expovariate(0.3)))
        for place in _stretch(request, len(base) - gap, request.size // 2):
            for places in ([place], [place + gap], [place, place + gap]):
                yield self._changed(base, places, letters)

    def _window(self, request: Request) -> Iterator[Any]:
        base, letters = self._background(request)
        number = min(len(base), request.size.bit_length() - 1)
        places = _stretch(request, len(base), number)
        if request.turn % 4 == 3:
            places = request.rng.sample(range(len(base)), number)
        for bits in range(2**number):
            yield self._changed(base, [p for i, p in enumerate(places) if bits >> i & 1], letters)

    def _periodic(self, request: Request) -> Iterator[Any]:
        length, letters = self._length(request), self._letters(request, 2 + request.turn % 3)
        for period in range(1, length + 1):
            for motif in product(letters, repeat=period):
                yield self._join((motif * (length // period + 1))[:length])

    def _pieces(self, request: Request) -> Iterator[Any]:
        """A run of one letter at each place and length, or the substrings of one sequence."""
        base, letters = self._background(request)
        spans = (
            (start, start + n) for n in range(len(base) + 1) for start in range(len(base) - n + 1)
        )
        if len(self.sizes) > 2 and request.turn % 2:
            for length in reversed(range(self.sizes[0], len(base) + 1)):
                yield from (self._join(base[i : i + length]) for i in range(len(base) - length + 1))
            return
        ends = ((0, stop) for stop in range(len(base) + 1))
        for start, stop in chain(ends, spans):
            yield self._changed(base, range(start, stop), letters)

    def _each_letter(self, request: Request) -> Iterator[Any]:
        """Many letters at one place, or everywhere: this tests a table of letter scores."""
        letters, length = self._letters(request, request.size), self._length(request)
        if request.turn % 2:
            yield from (self._join([letter] * length) for letter in letters)
        base = [letters[0]] * length
        for _ in count() if length else ():
            place = request.rng.randrange(length)
            yield from (self._changed(base, [place], [letter]) for letter in letters)


def _stretch(request: Request, length: int, number: int) -> Sequence[int]:
    """``number`` consecutive places, or all there are; often at one end."""
    spare = max(0, length - number)
    start = request.rng.choice([0, spare, request.rng.randint(0, spare)])
    return range(start, min(length, start + number))


class Strings(Sequences):
    """Strings over an alphabet, or tuples of tokens if its symbols are not single characters."""

    def __init__(self, alphabet: Iterable[Any], min_size: int, max_size: int) -> None:
        self.alphabet = read_alphabet(alphabet)
        self.sizes = read_sizes(min_size, max_size)
        self._text = all(isinstance(letter, str) and len(letter) == 1 for letter in self.alphabet)

    def __repr__(self) -> str:
        return f"strings({self._join(self.alphabet)!r}, {self.sizes[0]}, {self.sizes[-1]})"

    def __contains__(self, point: Any) -> bool:
        return len(point) in self.sizes and set(point) <= set(self.alphabet)

    def _join(self, letters: Iterable[Any]) -> Any:
        return "".join(letters) if self._text else tuple(letters)

    def _letter(self, rng: Random) -> Any:
        return rng.choice(self.alphabet)

    def _letters(self, request: Request, number: int) -> Sequence[Any]:
        if request.turn == 0:
            return self.alphabet[:number]
        return request.rng.sample(self.alphabet, min(number, len(self.alphabet)))

    def size(self) -> float:
        return total(len(self.alphabet) ** length for length in self.sizes)

    def every(self) -> Iterator[Any]:
        return self.smallest()

    def smallest(self) -> Iterator[Any]:
        for length in self.sizes:
            yield from map(self._join, product(self.alphabet, repeat=length))

    def simpler(self, points: list[Any]) -> Iterator[list[Any]]:
        yield from self._shorter(points)
        first, used = self.alphabet[0], set(chain(*points))
        for letter in filter(used.__contains__, self.alphabet):
            for other in self.alphabet[: min(4, self.alphabet.index(letter))]:
                for renamed in ({letter: other}, {letter: other, other: letter}):
                    yield [self._join(renamed.get(a, a) for a in point) for point in points]
        for place in range(max(map(len, points))):
            yield [
                self._join(first if i == place else a for i, a in enumerate(point))
                for point in points
            ]
