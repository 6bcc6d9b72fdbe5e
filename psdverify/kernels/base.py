"""What every kernel shares: Gram matrices, scikit-learn's parameters, and the algebra."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, fields
from typing import Any, Self

from psdverify.kernels.driver import Blocks, Floats, gram
from psdverify.theory.formula import UNKNOWN, Alphabet, Formula


@dataclass(eq=False)
class Kernel(ABC):
    """A kernel. Subclasses are dataclasses whose fields are the parameters, stored as given.

    ``set_params`` bypasses ``__init__``, so parameters are read and checked on each use.
    """

    @abstractmethod
    def _prepare(self, inputs: list[Any]) -> Blocks:
        """Check the parameters and the inputs, and encode the inputs together."""

    def _formula(self, length: int | None, alphabet: Alphabet | None) -> Formula:
        """The exact description that ``verify`` decides."""
        return UNKNOWN

    def __call__(self, X: Iterable[Any], Y: Iterable[Any] | None = None) -> Floats:
        """The Gram matrix of X, or the block of X by Y."""
        rows = as_inputs(X, "X")
        columns = None if Y is None or Y is X else as_inputs(Y, "Y")
        return gram(self._prepare, rows, columns)

    def diag(self, X: Iterable[Any]) -> Floats:
        """k(x, x) for each x."""
        inputs = as_inputs(X, "X")
        return self._prepare(inputs).diag(range(len(inputs)))

    def pair(self, x: Any, y: Any) -> Any:
        """One value."""
        return float(self([x], [y])[0, 0])

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        """The parameters, with those of inner kernels as ``inner__name``."""
        own = {field.name: getattr(self, field.name) for field in fields(self) if field.init}
        inner = {
            f"{name}__{key}": value
            for name, part in own.items()
            if deep and isinstance(part, Kernel)
            for key, value in part.get_params().items()
        }
        return own | inner

    def set_params(self, **params: Any) -> Self:
        """Change parameters in place, outer ones first."""
        for key in sorted(params, key=lambda key: key.count("__")):
            if key not in (known := self.get_params()):
                raise ValueError(f"{type(self).__name__} has no {key!r}; it has {', '.join(known)}")
            owner, _, name = key.rpartition("__")
            setattr(known[owner] if owner else self, name, params[key])
        return self


def as_inputs(inputs: Any, name: str) -> list[Any]:
    """A collection of inputs as a list. One bare input is refused, though it may be iterable."""
    single = isinstance(inputs, str | bytes | Mapping) or hasattr(inputs, "adj")
    if single or not isinstance(inputs, Iterable):
        raise TypeError(f"{name} must be a list of inputs, not one {type(inputs).__name__}")
    return list(inputs)
