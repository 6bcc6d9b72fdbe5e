"""A kernel described as exact data: all that a verdict about it may depend on."""

from __future__ import annotations

from collections.abc import Hashable, Mapping
from dataclasses import dataclass, field
from typing import Any

from psdverify.numbers import is_symbolic
from psdverify.theory.weights import Weights

Alphabet = tuple[Hashable, ...]


@dataclass(frozen=True)
class Formula:
    """The name of a kernel's formula, its parameters, and the kernels that it is built from.

    Parameters are fractions, integers, strings, booleans, None, or tuples of those. A name that
    the theory does not know, such as that of a user's function, is ``undecided``.
    """

    name: str
    parameters: Mapping[str, Any] = field(default_factory=dict)
    weights: Weights | None = None
    parts: tuple[Formula, ...] = ()

    @property
    def has_symbols(self) -> bool:
        """Whether any of its own weights or parameters is a SymPy expression."""
        weights = self.weights is not None and self.weights.is_symbolic
        return weights or _holds_symbol(tuple(self.parameters.values()))

    def __hash__(self) -> int:
        return hash((self.name, tuple(self.parameters.items()), self.weights, self.parts))


def _holds_symbol(value: Any) -> bool:
    return any(map(_holds_symbol, value)) if type(value) is tuple else is_symbolic(value)


UNKNOWN = Formula("a user's function")
