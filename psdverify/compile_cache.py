"""Keeps Numba's machine code on disk, under a name that covers all that it was made from.

Numba's own cache looks only at a function's own file, so it misses a change to a helper that was
inlined from another. It also data its files through a shared index, and two processes that
compile at once can leave an entry pointing at the other's code. Here there is no index: each file
is named by a hash, and appears whole or not at all.
"""

from __future__ import annotations

import hashlib
import inspect
import pickle
import sys
from collections.abc import Iterator
from contextlib import suppress
from enum import Enum
from functools import cache
from pathlib import Path
from types import ModuleType
from typing import Any

import llvmlite
import numba
import numpy as np
from numba.core import caching, config, serialize

from psdverify.files import atomic_path

_CONSTANTS = (int, float, complex, str, bytes, type(None), Enum, np.generic, np.dtype)


def cached_njit(function: Any, options: dict[str, Any]) -> Any:
    """``njit`` with these options, cached where the install or the home directory is writable."""
    seen = {__name__, "psdverify.runtime"}  # These put no code into a compiled function.
    sources = _digest(*_facts(function, seen))
    cells = [cell.cell_contents for cell in function.__closure__ or ()]
    settings = {name: sorted(v) if isinstance(v, set) else v for name, v in options.items()}
    data = [cell for cell in cells if not callable(cell)]
    variant = _digest(function.__qualname__, settings, data, *_facts(cells, seen))
    # Machine code is linked by name, so two closures of one function must not share theirs.
    function.__qualname__ += f"_{variant}"
    dispatcher = numba.njit(**options)(function)
    if function.__module__ in seen:  # Its source was found.
        with suppress(RuntimeError):  # There is nowhere to write.
            dispatcher._cache = _Cache(function, sources, variant)
    return dispatcher


def _facts(value: Any, seen: set[str]) -> Iterator[object]:
    """All about ``value`` that compiled code can depend on: constants, fields and source."""
    if isinstance(value, _CONSTANTS):
        yield value
    elif isinstance(value, np.ndarray):
        yield value.dtype, value.shape, value.tobytes()
    elif isinstance(value, tuple | list):
        yield len(value)
        for item in value:
            yield from _facts(item, seen)
    elif isinstance(value, type):
        yield value.__name__, getattr(value, "_fields", None)
    elif isinstance(value, numba.types.Type):
        yield value.name
    elif isinstance(value, ModuleType):
        yield value.__name__
        if value.__name__ not in seen and _is_our_source(value):
            seen.add(value.__name__)
            yield _source_digest(value)
            for key, item in list(vars(value).items()):
                if not key.startswith("__"):
                    yield from _facts(item, seen)
    elif callable(value):  # A function, a compiled function or an intrinsic.
        yield getattr(value, "__qualname__", None)
        yield from _facts(inspect.getmodule(value), seen)


def _is_our_source(module: ModuleType) -> bool:
    """Other libraries are left to their version numbers."""
    package, file = module.__name__.partition(".")[0], getattr(module, "__file__", None)
    if file is None or package in sys.stdlib_module_names:
        return False
    return package == "psdverify" or "-packages" not in file  # site-packages or dist-packages.


@cache
def _source_digest(module: ModuleType) -> str:
    """Read once, while the module is imported: an upgrade may replace the file later on."""
    return _digest(module.__loader__.get_data(module.__file__))  # type: ignore[union-attr]


def _digest(*facts: object) -> str:
    return hashlib.sha256(repr(facts).encode()).hexdigest()[:16]


class _Cache(caching.FunctionCache):  # type: ignore[misc]
    """One file for each list of argument types and each processor."""

    def __init__(self, function: Any, sources: str, variant: str) -> None:
        super().__init__(function)
        self._stem = f"{function.__module__.rpartition('.')[2]}.{function.__name__}-{variant}"
        self._sources = sources

    def _path(self, signature: Any, codegen: Any) -> Path:
        versions = sys.version, numba.__version__, llvmlite.__version__, np.__version__
        compiler = versions, codegen.magic_tuple(), config.BOUNDSCHECK, config.OPT
        key = _digest(signature, compiler)
        return Path(self.cache_path, f"{self._stem}-{self._sources}-{key}.nbc")

    def _load_overload(self, signature: Any, context: Any) -> Any:
        try:
            saved_for, code = pickle.loads(self._path(signature, context.codegen()).read_bytes())
        except (OSError, EOFError, pickle.UnpicklingError):
            return None
        return self._impl.rebuild(context, code) if saved_for == signature else None

    def _save_overload(self, signature: Any, result: Any) -> None:
        if not self._impl.check_cachable(result):
            return
        path = self._path(signature, result.codegen)
        with suppress(OSError):  # A full disk only costs the next run its time.
            self._impl.locator.ensure_cache_path()
            with atomic_path(path) as scratch:
                scratch.write_bytes(serialize.dumps((signature, self._impl.reduce(result))))
            for other in path.parent.glob(f"{self._stem}-*.nbc"):
                if self._sources not in other.name:  # Compiled from earlier source.
                    other.unlink()
