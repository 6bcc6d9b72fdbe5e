"""The kernel objects of GPyTorch, GPy and GSTools, recognised without importing them."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

#: The block between two arrays of points, and the Gram matrix of ``X`` as Python source.
Adapter = tuple[Callable[[Any, Any], Any], str]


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


def _gpytorch(kernel: Any) -> Adapter:
    import torch

    held = (t.dtype for t in [*kernel.parameters(), *kernel.buffers()] if t.is_floating_point())
    dtype = next(held, torch.get_default_dtype())

    def block(X: Any, Y: Any) -> Any:
        with torch.no_grad():
            left, right = (torch.tensor(Z, dtype=dtype, device=kernel.device) for Z in (X, Y))
            return kernel(left, right).to_dense().cpu().numpy()

    return block, f"kernel(torch.tensor({{}}, dtype={dtype})).to_dense().detach().numpy()"


def _gpy(kernel: Any) -> Adapter:
    def block(X: Any, Y: Any) -> Any:
        # White noise is only in the matrix of one array.
        return kernel.K(X) if X is Y else kernel.K(X, Y)

    return block, "kernel.K({})"


def _gstools(kernel: Any) -> Adapter:
    from scipy.spatial.distance import cdist

    def block(X: Any, Y: Any) -> Any:
        distances = cdist(kernel.isometrize(X.T).T, kernel.isometrize(Y.T).T)
        values = kernel.covariance(distances.ravel()).reshape(distances.shape)
        return values + kernel.nugget * (distances == 0)

    distances = "cdist(*[kernel.isometrize({}.T).T] * 2)"
    return block, f"kernel.covariance(r := {distances}) + kernel.nugget * (r == 0)"


_ADAPTERS = {"gpytorch": _gpytorch, "GPy": _gpy, "gstools": _gstools}
