"""The matching kernel, and plain functions as kernels."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from psdverify.alphabets import Alphabet
from psdverify.kernels.algebra import Kernel
from psdverify.kernels.driver import Blocks, Floats, Integers
from psdverify.kernels.parts.identity import number_equal
from psdverify.terms.base import Term


@dataclass(eq=False)
class Matching(Kernel):
    """The kernel δ(x, y), which is 1 for equal inputs of any type, and otherwise 0.

    Arrays, containers, trees and graphs are compared by content. Graphs are equal if their
    vertices, edges and attributes are; being isomorphic is not enough.
    """

    def pair(self, x: Any, y: Any) -> int:
        """1 or 0."""
        return int(number_equal([x, y])[1] == 0)

    def _term(self, length: int | None, alphabet: Alphabet | None) -> Term:
        return self._inner_product("the indicators of values")

    def _prepare(self, inputs: list[Any]) -> Blocks:
        return _Equal(number_equal(inputs))


def as_kernel(kernel: Any, name: str) -> Kernel:
    """A kernel, a function of two inputs, or None for equality. Errors call it ``name``."""
    if kernel is None:
        return Matching()
    if isinstance(kernel, type) or not callable(kernel):
        raise TypeError(f"{name} must be a kernel or a function of two inputs, not {kernel!r:.40}")
    return kernel if isinstance(kernel, Kernel) else _Function(kernel)


def read_base(base: Any, name: str) -> Kernel:
    """The kernel on parts, with its own parameters checked."""
    return as_kernel(base, name)._checked()


def is_equality(base: Kernel | None) -> bool:
    """Whether parts are compared for equality. A subclass of ``Matching`` may do otherwise."""
    return base is None or (type(base) is Matching and base._is_as_stated())


@dataclass(eq=False)
class _Function(Kernel):
    function: Callable[[Any, Any], Any]

    def pair(self, x: Any, y: Any) -> Any:
        value = self.function(x, y)
        return value.item() if isinstance(value, np.generic) else value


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
