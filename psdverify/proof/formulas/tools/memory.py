"""Results are remembered within one check or search, so that no work depends on earlier calls."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import wraps
from typing import Any, TypeVar, cast

Function = TypeVar("Function", bound=Callable[..., Any])

_known: ContextVar[dict[Any, Any] | None] = ContextVar("known", default=None)


@contextmanager
def memory() -> Iterator[dict[Any, Any]]:
    """Remember inside the block, unless an outer block already does. Yields what is known."""
    known = _known.get()
    known = {} if known is None else known
    token = _known.set(known)
    try:
        yield known
    finally:
        _known.reset(token)


@contextmanager
def forgetting() -> Iterator[None]:
    """Use nothing that an outer block remembers."""
    token = _known.set(None)
    try:
        yield
    finally:
        _known.reset(token)


def remembered(function: Function) -> Function:
    """For a pure function of hashable, positional arguments."""

    @wraps(function)
    def lookup(*arguments: Any) -> Any:
        if (known := _known.get()) is None:
            return function(*arguments)
        if (key := (lookup, *arguments)) not in known:
            known[key] = function(*arguments)
        return known[key]

    return cast(Function, lookup)
