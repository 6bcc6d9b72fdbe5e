"""Compiled loops and the one thread pool that runs them."""

from __future__ import annotations

import os
import threading
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from typing import Any, TypeVar, cast

Function = TypeVar("Function", bound=Callable[..., Any])
Task = TypeVar("Task")
Result = TypeVar("Result")

_POOL_NAME = "psdverify"


def compiled(**options: Any) -> Callable[[Function], Function]:
    """Numba's ``njit``, cached and without the GIL. Importing Numba is slow: do it late."""

    def decorate(function: Function) -> Function:
        from numba import njit

        settings = {"nogil": True, "error_model": "numpy", **options}
        try:
            return cast(Function, njit(cache=True, **settings)(function))
        except RuntimeError:  # Neither the install nor the home directory is writable.
            return cast(Function, njit(**settings)(function))

    return decorate


def thread_count() -> int:
    """``PSDVERIFY_THREADS``, or else the number of cores that this process may use."""
    if setting := os.environ.get("PSDVERIFY_THREADS"):
        if not setting.isdecimal() or int(setting) < 1:
            raise ValueError(f"PSDVERIFY_THREADS must be a positive integer, not {setting!r}")
        return int(setting)
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


@cache
def _pool(threads: int, process_id: int) -> ThreadPoolExecutor:
    # Keyed by process, because a forked child inherits the pool without its threads.
    return ThreadPoolExecutor(threads, thread_name_prefix=_POOL_NAME)


def in_threads(function: Callable[[Task], Result], tasks: Iterable[Task]) -> list[Result]:
    """``function`` on each task, in order. Nested calls run in place, so none waits on itself."""
    tasks, threads = list(tasks), thread_count()
    if len(tasks) < 2 or threads == 1 or threading.current_thread().name.startswith(_POOL_NAME):
        return [function(task) for task in tasks]
    return list(_pool(threads, os.getpid()).map(function, tasks))
