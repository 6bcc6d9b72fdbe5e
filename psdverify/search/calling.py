"""Finds out how a user's kernel wants to be called."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from copy import deepcopy
from dataclasses import dataclass
from decimal import Decimal
from numbers import Complex
from typing import Any

import numpy as np

from psdverify.kernels.base import Kernel

_KEPT_ARRAYS = 4000


def _same(point: Any) -> Any:
    return point


def _only_number(point: Any) -> float:
    (number,) = point
    return float(number)


@dataclass(frozen=True)
class Convention:
    """``call`` takes two points or, if ``batched``, a list of them."""

    call: Callable[..., Any]
    batched: bool
    #: The Gram matrix of ``inputs`` as Python source, in terms of ``kernel``.
    source: str
    #: Whether ``call`` also takes two lists, and gives the block between them.
    blocks: bool = False
    #: Turns a list of points into what a Gram function takes.
    convert: Callable[[Any], Any] = _same


def _pairwise(kernel: Any, convert: Callable[[Any], Any], spelled: str) -> Convention:
    call = kernel if convert is _same else lambda x, y: kernel(convert(x), convert(y))
    arguments = f"{spelled.format('x')}, {spelled.format('y')}"
    return Convention(call, False, f"[[kernel({arguments}) for y in inputs] for x in inputs]")


def _batched(kernel: Any, convert: Callable[[Any], Any], spelled: str, copies: int) -> Convention:
    def call(*lists: list[Any]) -> Any:
        values = kernel(*list(map(convert, lists)) * (copies // len(lists)))
        return values.toarray() if hasattr(values, "toarray") else values

    return Convention(call, True, f"kernel({', '.join([spelled] * copies)})", copies == 2, convert)


def on_arrays(kernel: Any) -> Convention:
    """A function of two NumPy vectors."""
    made: dict[int, tuple[Any, Any]] = {}

    def array(point: Any) -> Any:
        # Reading a long tuple costs more than most kernels do. The kernel may change its copy.
        if id(point) not in made:
            if len(made) > _KEPT_ARRAYS:
                made.clear()
            made[id(point)] = point, np.array(point)
        return made[id(point)][1].copy()

    return _pairwise(kernel, array, "np.array({})")


def conventions(kernel: Any, points: Sequence[Any]) -> Iterator[Convention]:
    """The ways to call a kernel on such points, the likeliest first."""
    if isinstance(kernel, Kernel):
        changes = _switches(kernel)
        unguarded = deepcopy(kernel).set_params(**changes) if changes else kernel
        spelled = f"kernel.set_params(**{changes!r})" if changes else "kernel"
        yield Convention(unguarded, True, f"{spelled}(inputs)", blocks=True)
        return
    numeric = all(map(is_numeric, points))
    yield _pairwise(kernel, _same, "{}")
    for copies in (2, 1):
        if numeric and len({np.shape(point) for point in points}) == 1:
            yield _batched(kernel, np.array, "np.array(inputs)", copies)
        yield _batched(kernel, list, "inputs", copies)
    if numeric:
        yield on_arrays(kernel)
        if all(np.shape(point) == (1,) for point in points):
            yield _pairwise(kernel, _only_number, "{}[0]")
    elif all(isinstance(point, str) for point in points):
        yield _batched(kernel, np.array, "np.array(inputs)", 2)


def _switches(kernel: Kernel) -> dict[str, bool]:
    """The parameters that let one of our kernels compute where it would refuse."""
    params = kernel.get_params()
    return {k: True for k, value in params.items() if k.endswith("allow_indefinite") and not value}


def is_number(value: Any) -> bool:
    """Whether a kernel's result is one number, of any of the usual types."""
    plain = isinstance(value, Complex | Decimal | np.bool_) or getattr(value, "is_number", False)
    return bool(plain) or getattr(value, "shape", None) == ()


def is_numeric(point: Any) -> bool:
    """Whether a point can be given as an array."""
    if isinstance(point, tuple | list):
        return all(isinstance(part, int | float | np.number) for part in point)
    return isinstance(point, np.ndarray) and point.dtype.kind in "biuf"
