"""What every kernel shares: Gram matrices, scikit-learn's parameters, and the algebra."""

from __future__ import annotations

import reprlib
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable
from dataclasses import dataclass, fields
from types import ModuleType
from typing import Any, Self, cast

from psdverify.kernels.driver import Blocks, Floats, diagonal, gram
from psdverify.kernels.inputs import as_inputs
from psdverify.kernels.parameters import nonnegative, read_order
from psdverify.theory.formula import UNKNOWN, Alphabet, Formula

__all__ = ["Kernel", "as_inputs"]


@dataclass(eq=False, repr=False)
class Kernel(ABC):
    """A kernel. Subclasses are dataclasses whose fields are the parameters, stored as given.

    ``set_params`` bypasses ``__init__``, so parameters are read and checked on each use.
    """

    __array_ufunc__ = None  # Makes a NumPy number leave ``c * k`` to ``__rmul__``.

    def __init_subclass__(cls) -> None:
        # ``dataclass`` keeps a class's own repr, and would otherwise print every weight.
        if "__repr__" not in vars(cls):
            cls.__repr__ = cls.__repr__  # type: ignore[method-assign]
        # A user's subclass that computes in its own way must not inherit its parent's proof.
        computes = vars(cls).keys() & {"__call__", "diag", "pair", "_prepare"}
        is_foreign = cls.__module__.partition(".")[0] != "psdverify"
        if is_foreign and computes and "_formula" not in vars(cls):
            cls._formula = Kernel._formula  # type: ignore[method-assign]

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
        return diagonal(self._prepare, as_inputs(X, "X"))

    def pair(self, x: Any, y: Any) -> Any:
        """One value."""
        return float(self([x], [y])[0, 0])

    def normalized(self) -> Kernel:
        """k(x, y) / √(k(x, x) k(y, y)), and 0 where a diagonal value is 0."""
        return cast(Kernel, _algebra().Normalized(self))

    def on(self, function: Callable[[Any], Any]) -> Kernel:
        """k(f(x), f(y)): this kernel after a map of the inputs."""
        return cast(Kernel, _algebra().Mapped(self, function))

    def __add__(self, other: Any) -> Kernel:
        if isinstance(other, Kernel):
            return cast(Kernel, _algebra().Sum(self, other))
        # ``sum`` starts from 0.
        return self if isinstance(other, int | float) and other == 0 else NotImplemented

    def __mul__(self, other: Any) -> Kernel:
        if isinstance(other, Kernel):
            return cast(Kernel, _algebra().Product(self, other))
        nonnegative(other, "factor")
        return cast(Kernel, _algebra().Scaled(self, other))

    __radd__ = __add__
    __rmul__ = __mul__

    def __pow__(self, exponent: int) -> Kernel:
        read_order(exponent, "exponent")
        return cast(Kernel, _algebra().Power(self, exponent))

    def __repr__(self) -> str:
        shown = [
            f"{field.name}={_SHORT.repr(value)}"
            for field in fields(self)
            if field.init and not _is_default(value := getattr(self, field.name), field.default)
        ]
        return f"{type(self).__name__}({', '.join(shown)})"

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


def _algebra() -> ModuleType:
    from psdverify.kernels import algebra  # Its classes derive from Kernel.

    return algebra


def _is_default(value: Any, default: Any) -> bool:
    return type(value) is type(default) and bool(value == default)


class _ShortRepr(reprlib.Repr):
    def repr_instance(self, x: Any, level: int) -> str:
        if isinstance(x, Kernel):
            return repr(x)
        if getattr(x, "ndim", 0) > 1:
            return f"<{' by '.join(map(str, x.shape))} table>"
        if hasattr(x, "tolist"):
            return self.repr1(x.tolist(), level)
        return getattr(x, "__name__", None) or super().repr_instance(x, level)


_SHORT = _ShortRepr()
