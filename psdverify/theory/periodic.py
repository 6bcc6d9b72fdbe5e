"""Weights that repeat with a period, for strings of every length."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Mapping
from itertools import cycle, islice
from typing import Any

from psdverify.numbers import exact_or_symbolic
from psdverify.theory.weight_lists import is_list, read_length
from psdverify.theory.weights import Weights, show_weight

MAX_PERIOD = 24


class PeriodicWeights:
    """Weights that repeat, such as one for each codon position. They cannot be changed.

    ``positions`` lists w₁..w_p, and then wᵢ₊ₚ = wᵢ. ``shifts`` maps each shift to one weight, or to
    a list that repeats in the same way. ``verify`` and ``margin`` answer for every length at once.
    """

    length = None

    def __init__(self, positions: Iterable[Any], shifts: Mapping[Any, Any] | None = None) -> None:
        if shifts is not None and not isinstance(shifts, Mapping):
            raise TypeError(f'shifts must be a mapping such as {{1: "1/4"}}, not {shifts!r:.40}')
        if positions is None:
            raise TypeError("positions must list the weights of one period, such as [2, 2, 1]")
        self.positions: tuple[Any, ...] = Weights(positions).positions or ()
        self._shifts: dict[int, Any] = {}
        for key, weight in (shifts or {}).items():
            ((shift, read),) = Weights(None, {key: weight}).shifts.items()
            if shift in self._shifts:
                raise ValueError(f"shift {shift} is given twice")
            self._shifts[shift] = read
        lists = [self.positions, *filter(is_list, self._shifts.values())]
        if (period := math.lcm(*map(len, lists))) > MAX_PERIOD:
            raise ValueError(f"the period is {period}, and the limit is {MAX_PERIOD}")

    @property
    def shifts(self) -> dict[int, Any]:
        """w̄ₛ by increasing s, as one weight or as a tuple that repeats."""
        return dict(sorted(self._shifts.items()))

    def at_length(self, length: int | None) -> Any:
        """Ordinary ``Weights`` for strings of this length. With None, the weights stay periodic."""
        if length is None:
            return self
        size = read_length(length)
        shifts = {
            shift: list(islice(cycle(weight), size - shift)) if is_list(weight) else weight
            for shift, weight in self._shifts.items()
            if shift < size
        }
        return Weights(list(islice(cycle(self.positions), size)), shifts)

    def scaled(self, factor: Any) -> PeriodicWeights:
        """These weights with every shift weight multiplied by ``factor``."""
        factor = exact_or_symbolic(factor, "factor")
        return self.map_shifts(lambda weight: weight * factor)

    def map_shifts(self, change: Callable[[Any], Any]) -> PeriodicWeights:
        """The same positions, with ``change`` applied to every shift weight."""
        shifts = {
            s: [*map(change, w)] if is_list(w) else change(w) for s, w in self._shifts.items()
        }
        return PeriodicWeights(self.positions, shifts)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, PeriodicWeights) and vars(self) == vars(other)

    def __hash__(self) -> int:
        return hash((self.positions, *self.shifts.items()))

    def __repr__(self) -> str:
        shifts = ", ".join(f"{s}: {show_weight(w)}" for s, w in self.shifts.items())
        return f"PeriodicWeights(positions={show_weight(self.positions)}, shifts={{{shifts}}})"
