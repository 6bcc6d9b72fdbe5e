"""Computes blocks in this process or on a Dask cluster, with few in memory at a time."""

from __future__ import annotations

import logging
import signal
import threading
from collections.abc import Generator, Iterator, Mapping
from contextlib import contextmanager
from itertools import islice
from typing import Any

from psdverify.kernels.algebra import Kernel
from psdverify.kernels.driver import Floats
from psdverify.runtime import thread_count
from psdverify.scale.job import Piece, compute_block

_CONNECT_SECONDS = 10


@contextmanager
def connected(scheduler: Any) -> Iterator[Any]:
    """The Dask client for this scheduler, or None for this process's threads."""
    if scheduler == "threads":
        yield None
    elif hasattr(scheduler, "nthreads"):
        yield scheduler
    elif scheduler == "processes" or (isinstance(scheduler, str) and ":" in scheduler):
        with _new_client(scheduler) as client:
            yield client
    else:
        raise ValueError(
            'scheduler must be "threads", "processes", a Dask client or the address of a Dask '
            f"scheduler (tcp://HOST:PORT), not {scheduler!r:.40}"
        )


def computed_blocks(
    kernel: Kernel, blocks: Mapping[int, tuple[Piece, Piece]], client: Any
) -> Generator[tuple[int, Floats], None, None]:
    """The number and the values of each block, in the order in which they are finished."""
    if client is None:
        for number, pieces in blocks.items():
            yield number, compute_block(kernel, *pieces)
        return
    from distributed import as_completed

    waiting, running = iter(blocks), dict[Any, int]()
    finished = as_completed(loop=client.loop)
    try:
        while True:
            # Inputs go inside each task, so the scheduler can repeat those of a lost worker.
            room = 2 * max(1, sum(client.nthreads().values())) - len(running)
            for number in islice(waiting, max(0, room)):
                future = client.submit(_Call(kernel, *blocks[number]), pure=False)
                running[future] = number
                finished.add(future)
            if not running:
                return
            future = next(finished)
            yield running.pop(future), future.result()
    finally:
        if running:
            client.cancel(list(running))


class _Call:
    """A block's computation as one object, inside which Dask does not look for other tasks."""

    def __init__(self, kernel: Kernel, down: Piece, across: Piece) -> None:
        self.__name__, self.arguments = "gram", (kernel, down, across)

    def __call__(self) -> Floats:
        return compute_block(*self.arguments)


def _new_client(scheduler: str) -> Any:
    try:
        from distributed import Client
    except ImportError:
        raise ValueError(
            f"scheduler {scheduler!r} needs dask.distributed: pip install distributed"
        ) from None
    if scheduler != "processes":
        return Client(scheduler, timeout=_CONNECT_SECONDS, set_as_default=False)
    with _interrupts_ignored():
        return Client(
            n_workers=thread_count(),
            threads_per_worker=1,
            host="127.0.0.1",
            dashboard_address=None,
            # Without this the scheduler still opens its HTTP port, on every interface.
            scheduler_kwargs={"dashboard_address": "127.0.0.1:0"},
            env={"PSDVERIFY_THREADS": "1"},
            silence_logs=logging.ERROR,  # Stopping busy workers is no cause for warnings.
            set_as_default=False,
        )


@contextmanager
def _interrupts_ignored() -> Iterator[None]:
    """Workers started meanwhile ignore Ctrl-C for good: this process stops them."""
    if threading.current_thread() is not threading.main_thread():
        yield
        return
    handler = signal.signal(signal.SIGINT, signal.SIG_IGN)
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, handler)
