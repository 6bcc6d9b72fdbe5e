"""Runs code with the processor rounding toward zero, which shows how much rounding matters to it.

This is Kahan's test of a computation that one cannot see into. Of the directed roundings only this
one lets a term fall to zero, so that a loop which waits for a sum to settle still ends.
"""

from __future__ import annotations

import ctypes
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache

from psdverify.runtime import on_this_thread

#: C's FE_TOWARDZERO on x86, on Arm, on Windows, and on most other processors.
_TOWARD_ZERO = (0xC00, 0xC00000, 0x300, 1)
#: The whole process has one hook for new threads.
_HOOK_LOCK = threading.RLock()


@cache
def _c_library() -> ctypes.CDLL:
    return ctypes.CDLL("ucrtbase" if sys.platform == "win32" else None)


def _is_chopping(one: float = 1.0) -> bool:
    return one - 1e-30 < one and -one + 1e-30 > -one


@contextmanager
def chopping() -> Iterator[None]:
    """Round toward zero on this thread. Where that cannot be set, nothing changes."""
    library = _c_library()
    before = library.fegetround()
    # Our own kernels stay off their pool, so that all their arithmetic is in this mode.
    with _new_threads_rounding(before), on_this_thread():
        try:
            for mode in _TOWARD_ZERO:
                if library.fesetround(mode) == 0 and _is_chopping():
                    break
                library.fesetround(before)
            yield
        finally:
            library.fesetround(before)


@contextmanager
def _new_threads_rounding(mode: int) -> Iterator[None]:
    """Give this mode to new threads. They inherit their parent's, and a pool would keep it."""

    def on_start(*event: object) -> None:
        _c_library().fesetround(mode)
        sys.setprofile(profiler)

    with _HOOK_LOCK:
        profiler = threading.getprofile()
        try:
            threading.setprofile(on_start)
            yield
        finally:
            threading.setprofile(profiler)
