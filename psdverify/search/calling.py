"""The ways in which a user's kernel may want to be called."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from copy import deepcopy
from dataclasses import dataclass
from decimal import Decimal
from numbers import Complex
from typing import Any

import numpy as np

from psdverify.kernels.algebra import Kernel
from psdverify.search.libraries import adapter

#: The conventions that a user can state, with the call that each stands for.
CALLING = {
    "pairs": "k(x, y) on two inputs as they are",
    "arrays": "k(x, y) on two NumPy vectors",
    "numbers": "k(x, y) on the only coordinate of each input",
    "blocks": "k(X, Y) on two lists, for the matrix between them",
    "gram": "k(X) on one list, for its Gram matrix",
}

_KEPT_ARRAYS = 4000


def _same(point: Any) -> Any:
    return point


def _only_number(point: Any) -> float:
    (number,) = point
    return float(number)


@dataclass(frozen=True)
class Convention:
    """``call`` takes two points or, if ``batched``, a list of them. ``name`` is in ``CALLING``."""

    name: str
    call: Callable[..., Any]
    #: The Gram matrix of ``inputs`` as Python source, in terms of ``kernel``.
    source: str
    #: Turns a list of points into what a Gram function takes.
    convert: Callable[[Any], Any] = _same

    @property
    def batched(self) -> bool:
        return self.name in ("blocks", "gram")

    @property
    def blocks(self) -> bool:
        """Whether ``call`` also takes two lists, and gives the block between them."""
        return self.name == "blocks"


def conventions(kernel: Any, points: Sequence[Any], calling: str | None = None) -> list[Convention]:
    """The ways to call a kernel on such points, the likeliest first, or the stated one alone."""
    if calling is not None and calling not in CALLING:
        known = "; ".join(f'"{name}" for {call}' for name, call in CALLING.items())
        raise ValueError(f"calling cannot be {calling!r:.40}. It is one of: {known}")
    found = [way for way in _possible(kernel, points) if calling in (None, way.name)]
    if not found:
        raise ValueError(f'calling="{calling}" does not suit this kernel and these inputs')
    return found


def _possible(kernel: Any, points: Sequence[Any]) -> list[Convention]:
    if isinstance(kernel, Kernel):
        changes = _switches(kernel)
        unguarded = deepcopy(kernel).set_params(**changes) if changes else kernel
        spelled = f"kernel.set_params(**{changes!r})" if changes else "kernel"
        return [Convention("blocks", unguarded, f"{spelled}(inputs)")]
    if adapted := adapter(kernel):
        block, source = adapted
        return [Convention("blocks", _on_lists(block, _same, 2), source)]
    vectors = all(map(is_numeric, points))
    numbers = all(isinstance(point, int | float | np.number) for point in points)
    found = [_pairwise("pairs", kernel, _same, "{}")]
    lists: list[tuple[Callable[[Any], Any], str]] = [(list, "inputs")]
    if vectors:
        found.append(_pairwise("arrays", kernel, _array_maker(), "np.array({})"))
        shapes = {np.shape(point) for point in points}
        if shapes == {(1,)}:
            found.append(_pairwise("numbers", kernel, _only_number, "{}[0]"))
        if len(shapes) == 1:
            lists.insert(0, (np.array, "np.array(inputs)"))
    elif numbers:
        found.append(_pairwise("numbers", kernel, _same, "{}"))
        found.append(_pairwise("arrays", kernel, np.atleast_1d, "np.array([{}])"))
        lists += [(_column, "np.array(inputs)[:, None]"), (np.array, "np.array(inputs)")]
    elif all(isinstance(point, str) for point in points):
        lists.append((np.array, "np.array(inputs)"))
    # scikit-learn's Gaussian-process kernels add their white noise to k(X), and not to k(X, X).
    is_gaussian_process = hasattr(kernel, "requires_vector_input")
    for name, copies in (("blocks", 1 if is_gaussian_process else 2), ("gram", 1)):
        for convert, spelled in lists:
            source = f"kernel({', '.join([spelled] * copies)})"
            found.append(Convention(name, _on_lists(kernel, convert, copies), source, convert))
    return found


def _pairwise(name: str, kernel: Any, convert: Callable[[Any], Any], spelled: str) -> Convention:
    call = kernel if convert is _same else lambda x, y: kernel(convert(x), convert(y))
    arguments = f"{spelled.format('x')}, {spelled.format('y')}"
    return Convention(name, call, f"[[kernel({arguments}) for y in inputs] for x in inputs]")


def _on_lists(kernel: Any, convert: Callable[[Any], Any], copies: int) -> Callable[..., Any]:
    def call(*lists: list[Any]) -> Any:
        arguments = list(map(convert, lists))
        values = kernel(*arguments * (copies if len(lists) == 1 else 1))
        return values.toarray() if hasattr(values, "toarray") else values

    return call


def _column(numbers: Sequence[Any]) -> Any:
    return np.array(numbers)[:, None]


def _array_maker() -> Callable[[Any], Any]:
    made: dict[int, tuple[Any, Any]] = {}

    def array(point: Any) -> Any:
        # Reading a long tuple costs more than most kernels do. The kernel may change its copy.
        if id(point) not in made:
            if len(made) > _KEPT_ARRAYS:
                made.clear()
            made[id(point)] = point, np.array(point)
        return made[id(point)][1].copy()

    return array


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
