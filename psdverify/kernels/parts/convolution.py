"""Haussler's convolution kernel, and the matching kernel."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import reduce
from operator import itemgetter, mul
from typing import Any

import numpy as np

from psdverify.kernels.base import Kernel
from psdverify.kernels.driver import Blocks, Floats
from psdverify.kernels.parts.identity import number_equal
from psdverify.kernels.trees.forest import Integers
from psdverify.theory.formula import Alphabet, Formula


@dataclass(eq=False)
class Matching(Kernel):
    """k(x, y) = δ(x, y): 1 for equal inputs of any type, and else 0.

    Arrays, containers, trees and graphs are compared by content. Graphs are equal if their
    vertices, edges and attributes are; being isomorphic is not enough.
    """

    def _formula(self, length: int | None, alphabet: Alphabet | None) -> Formula:
        return Formula("Matching")

    def _prepare(self, inputs: list[Any]) -> Blocks:
        return _Equal(number_equal(inputs))

    def pair(self, x: Any, y: Any) -> int:
        """1 or 0."""
        return int(number_equal([x, y])[1] == 0)


@dataclass(eq=False)
class Convolution(Kernel):
    """k(x, y) = Σ ∏_d k_d(x_d, y_d) over the decompositions (x₁..x_D) of x and (y₁..y_D) of y.

    ``parts(x)`` yields the decompositions, and ``base`` lists k₁..k_D. Each is a kernel, a function
    of two parts, or None for equality. If ``base`` is not a list, ``parts`` yields single parts.
    """

    parts: Callable[[Any], Iterable[Any]]
    base: Any = None

    def _formula(self, length: int | None, alphabet: Alphabet | None) -> Formula:
        parts = tuple(base._formula(None, None) for base in self._bases())
        return Formula("Convolution", parts=parts)

    def _prepare(self, inputs: list[Any]) -> Blocks:
        return self._as_lift()._prepare(inputs)

    def pair(self, x: Any, y: Any) -> Any:
        """One value, exact if the kernels on the parts are."""
        return self._as_lift().pair(x, y)

    def _bases(self) -> list[Kernel]:
        if not callable(self.parts):
            raise TypeError(f"parts must be a function of one input, not {self.parts!r:.40}")
        bases = self.base if isinstance(self.base, list | tuple) else [self.base]
        if not bases:
            raise ValueError("base is empty: give one kernel for each part of a decomposition")
        return [as_kernel(base, "base") for base in bases]

    def _as_lift(self) -> Kernel:
        """The lift with no positions, whose parts are whole decompositions."""
        from psdverify.kernels.parts.lift import Lift  # It imports this module.

        bases, several = self._bases(), isinstance(self.base, list | tuple)
        parts = self._tuples if several else self.parts
        if all(isinstance(base, Matching) for base in bases):
            return Lift(parts)
        if not several:
            return Lift(parts, base=self.base)
        return Lift(parts, base=reduce(mul, (k.on(itemgetter(d)) for d, k in enumerate(bases))))

    def _tuples(self, record: Any) -> Iterator[tuple[Any, ...]]:
        for found in self.parts(record):
            if not isinstance(found, list | tuple) or len(found) != len(self.base):
                raise ValueError(
                    f"parts gave {found!r:.40}, but base lists {len(self.base)} kernels: "
                    "each decomposition must be a tuple with one part for each"
                )
            yield tuple(found)


def as_kernel(kernel: Any, name: str) -> Kernel:
    """A kernel, a function of two inputs, or None for equality. Errors call it ``name``."""
    if kernel is None:
        return Matching()
    if isinstance(kernel, type) or not callable(kernel):
        raise TypeError(f"{name} must be a kernel or a function of two inputs, not {kernel!r:.40}")
    return kernel if isinstance(kernel, Kernel) else _Function(kernel)


@dataclass(eq=False)
class _Function(Kernel):
    function: Callable[[Any, Any], Any]

    def _prepare(self, inputs: list[Any]) -> Blocks:
        return _Calls(self.function, inputs)

    def pair(self, x: Any, y: Any) -> Any:
        value = self.function(x, y)
        return value.item() if isinstance(value, np.generic) else value


class _Calls(Blocks):
    cost = 0.0  # Python code gains nothing from threads.

    def __init__(self, function: Callable[[Any, Any], Any], inputs: list[Any]) -> None:
        self.function, self.inputs = function, inputs

    def block(self, rows: range, columns: range) -> Floats:
        function, others = self.function, self.inputs[columns.start : columns.stop]
        return np.array([[function(self.inputs[i], y) for y in others] for i in rows], np.float64)

    def diag(self, rows: range) -> Floats:
        return np.array([self.function(self.inputs[i], self.inputs[i]) for i in rows], np.float64)


class _Equal(Blocks):
    tile, cost, symmetric = None, 1.0, True

    def __init__(self, numbers: Integers) -> None:
        self.numbers = numbers.astype(np.min_scalar_type(len(numbers)))

    def block(self, rows: range, columns: range) -> Floats:
        down, across = (self.numbers[part.start : part.stop] for part in (rows, columns))
        out = np.empty((len(rows), len(columns)))
        np.equal(down[:, None], across, out=out)
        return out

    def diag(self, rows: range) -> Floats:
        return np.ones(len(rows))
