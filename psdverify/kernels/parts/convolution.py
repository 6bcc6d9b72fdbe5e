"""Haussler's convolution kernel."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import KW_ONLY, dataclass
from functools import cached_property, reduce
from operator import itemgetter, mul
from typing import Annotated, Any

from psdverify.alphabets import Alphabet
from psdverify.kernels.algebra import Kernel
from psdverify.kernels.driver import Blocks
from psdverify.kernels.parameters import AllowIndefinite, Function, Kind
from psdverify.kernels.parts.lift import Lift
from psdverify.kernels.parts.matching import Matching, is_equality, read_base
from psdverify.terms import closure
from psdverify.terms.base import Term


def _read_bases(bases: Any, name: str) -> Kernel | list[Kernel]:
    if not isinstance(bases, list | tuple):
        return read_base(bases, name)
    if not bases:
        raise ValueError(f"{name} is empty: give one kernel for each part of a decomposition")
    return [read_base(base, name) for base in bases]


@dataclass(eq=False)
class Convolution(Kernel):
    """Haussler's convolution kernel, which compares all the ways to take two inputs apart.

    Its value is Σ ∏_d k_d(x_d, y_d), over the decompositions (x₁..x_D) of x and (y₁..y_D) of y.

    ``parts(x)`` yields the decompositions, and ``base`` lists k₁..k_D. Each is a kernel, a function
    of two parts, or None for equality. If ``base`` is not a list, ``parts`` yields single parts.
    """

    parts: Function
    base: Annotated[Any, Kind(_read_bases)] = None
    _: KW_ONLY
    allow_indefinite: AllowIndefinite = False

    def pair(self, x: Any, y: Any) -> Any:
        """One value, exact if the kernels on the parts are."""
        return self._as_lift.pair(x, y)

    def _term(self, length: int | None, alphabet: Alphabet | None) -> Term:
        bases = self.base if isinstance(self.base, list) else [self.base or Matching()]
        return closure.Convolution(tuple(base.term() for base in bases))

    def _prepare(self, inputs: list[Any]) -> Blocks:
        return self._as_lift._blocks(inputs)

    @cached_property
    def _as_lift(self) -> Lift:
        """The lift with no positions, whose parts are whole decompositions."""
        if not isinstance(self.base, list):
            return Lift(self.parts, base=self.base)._checked()
        if all(map(is_equality, self.base)):
            return Lift(self._tuples)._checked()
        product = reduce(mul, (base.on(itemgetter(d)) for d, base in enumerate(self.base)))
        return Lift(self._tuples, base=product)._checked()

    def _tuples(self, record: Any) -> Iterator[tuple[Any, ...]]:
        for found in self.parts(record):
            if not isinstance(found, list | tuple) or len(found) != len(self.base):
                raise ValueError(
                    f"parts gave {found!r:.40}, but base lists {len(self.base)} kernels: "
                    "each decomposition must be a tuple with one part for each"
                )
            yield tuple(found)
