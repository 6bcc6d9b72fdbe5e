"""The kernel objects of GPyTorch, GPy and GSTools, recognised without importing them."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np

#: The block between two lists of points, and the Gram matrix of ``inputs`` as Python source.
Adapter = tuple[Callable[[Any, Any], Any], str]

_ROWS = "np.array(inputs, dtype=float).reshape(len(inputs), -1)"


def library_of(kernel: Any) -> str | None:
    """The library that has a base class of this object, if it is one of the three."""
    homes = {base.__module__.partition(".")[0] for base in type(kernel).__mro__}
    return next((library for library in _ADAPTERS if library in homes), None)


def name_of(kernel: Any) -> str:
    """The name of a function, of the function in a ``partial``, or of an object's class."""
    kernel = getattr(kernel, "func", kernel)
    return str(getattr(kernel, "__name__", type(kernel).__name__))[:60]


def adapter(kernel: Any) -> Adapter | None:
    """How to call an object of one of these libraries."""
    library = library_of(kernel)
    return None if library is None else _ADAPTERS[library](kernel)


def channel_count(kernel: Any, point: Any) -> int:
    """How many outputs a kernel has at such a point, times the size of its batch."""
    if library_of(kernel) != "gpytorch":
        return 1
    import torch

    row = torch.tensor(_rows([point]))
    return int(kernel.batch_shape.numel() * kernel.num_outputs_per_input(row, row))


def _rows(points: Any) -> Any:
    return np.array(points, dtype=np.float64).reshape(len(points), -1)


def _gpytorch(kernel: Any) -> Adapter:
    import torch

    held = (t.dtype for t in [*kernel.parameters(), *kernel.buffers()] if t.is_floating_point())
    dtype = next(held, torch.get_default_dtype())

    def block(X: Any, Y: Any) -> Any:
        with torch.no_grad():
            ends = (torch.tensor(_rows(Z), dtype=dtype, device=kernel.device) for Z in (X, Y))
            values = kernel(*ends).to_dense().cpu().numpy()
        return values.reshape(-1, *values.shape[-2:])

    def block_of_pairs(X: Any, Y: Any) -> Any:
        values = block([x for x, _ in X], [y for y, _ in Y])
        outputs = values.shape[1] // len(X)
        # Each input has a row for each output. Different kernels of a batch are unrelated.
        (batch, down), (other, across) = (np.divmod([c for _, c in Z], outputs) for Z in (X, Y))
        rows, columns = outputs * np.arange(len(X)) + down, outputs * np.arange(len(Y)) + across
        return values[batch[:, None], rows[:, None], columns] * (batch[:, None] == other)

    if channel_count(kernel, 0.0) > 1:
        return block_of_pairs, "adapter(kernel)[0](inputs, inputs)"
    source = f"kernel(torch.tensor({_ROWS}, dtype={dtype})).to_dense().detach().numpy()"
    return lambda X, Y: block(X, Y)[0], source


def _gpy(kernel: Any) -> Adapter:
    def block(X: Any, Y: Any) -> Any:
        # White noise is only in the matrix of one array.
        return kernel.K(_rows(X), None if X is Y else _rows(Y))

    return block, f"kernel.K({_ROWS})"


def _gstools(kernel: Any) -> Adapter:
    from scipy.spatial.distance import cdist

    def block(X: Any, Y: Any) -> Any:
        if np.size(X[0]) != kernel.field_dim:  # GSTools would reshape the points in silence.
            raise ValueError(f"the model takes {kernel.field_dim} coordinates")
        distances = cdist(*(kernel.isometrize(_rows(Z).T).T for Z in (X, Y)))
        return kernel.covariance(distances) + kernel.nugget * (distances == 0)

    distances = f"cdist(*[kernel.isometrize({_ROWS}.T).T] * 2)"
    return block, f"kernel.covariance(r := {distances}) + kernel.nugget * (r == 0)"


_ADAPTERS = {"gpytorch": _gpytorch, "GPy": _gpy, "gstools": _gstools}
