"""Compiled loops, the one thread pool that runs them, and the threads of BLAS."""

from __future__ import annotations

import os
import threading
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from contextvars import ContextVar
from functools import cache
from typing import Any, TypeVar, cast

Function = TypeVar("Function", bound=Callable[..., Any])
Task = TypeVar("Task")
Result = TypeVar("Result")

_IN_PLACE = ContextVar("in_place", default=False)
_BLAS_LOCK = threading.Lock()


def compiled(**options: Any) -> Callable[[Function], Function]:
    """Numba's ``njit``, cached and without the GIL. Importing Numba is slow: do it late."""

    def decorate(function: Function) -> Function:
        from psdverify.compile_cache import cached_njit

        settings = {"nogil": True, "error_model": "numpy", **options}
        return cast(Function, cached_njit(function, settings))

    return decorate


def thread_count() -> int:
    """``PSDVERIFY_THREADS``, or else the number of cores that this process may use."""
    if setting := os.environ.get("PSDVERIFY_THREADS"):
        if not setting.isdecimal() or int(setting) < 1:
            raise ValueError(f"PSDVERIFY_THREADS must be a positive integer, not {setting!r}")
        return int(setting)
    return _usable_cores(os.getpid())


@cache
def _usable_cores(process_id: int) -> int:
    from joblib import cpu_count  # Unlike os.cpu_count, it heeds affinity and a container's quota.

    return int(cpu_count())


@cache
def _pool(threads: int, process_id: int) -> ThreadPoolExecutor:
    # Keyed by process, because a forked child inherits the pool without its threads.
    return ThreadPoolExecutor(threads, "psdverify", _IN_PLACE.set, (True,))


def in_threads(function: Callable[[Task], Result], tasks: Iterable[Task]) -> list[Result]:
    """``function`` on each task, in order. Nested calls run in place, so none waits on itself."""
    tasks, threads = list(tasks), thread_count()
    if len(tasks) < 2 or threads == 1 or _IN_PLACE.get():
        return [function(task) for task in tasks]
    return list(_pool(threads, os.getpid()).map(function, tasks))


@contextmanager
def on_this_thread() -> Iterator[None]:
    """Keep ``in_threads`` off the pool, whose new threads would inherit this one's rounding."""
    token = _IN_PLACE.set(True)
    try:
        yield
    finally:
        _IN_PLACE.reset(token)


@contextmanager
def one_blas_thread() -> Iterator[None]:
    """Hold BLAS to one thread, unless another call already does.

    The limit is the whole process's. A second call would note the first one's limit as the
    original, and restore that for good.
    """
    from threadpoolctl import threadpool_limits

    with ExitStack() as stack:
        if _BLAS_LOCK.acquire(blocking=False):
            stack.callback(_BLAS_LOCK.release)
            stack.enter_context(threadpool_limits(1, "blas"))
        yield
