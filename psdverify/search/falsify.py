"""``falsify``: look for inputs on which a kernel is not positive semidefinite."""

from __future__ import annotations

import math
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from numbers import Real
from typing import Any

import numpy as np

from psdverify.numbers import whole_number
from psdverify.runtime import one_blas_thread
from psdverify.search.blackbox import Budget
from psdverify.search.hunt import Hunt
from psdverify.search.libraries import library_of
from psdverify.search.pools import as_domain
from psdverify.search.report import verdict_of
from psdverify.verdict import Verdict

BUDGET = 400_000
SECONDS = 30.0

_QUIET_SECONDS = 2.0


def falsify(
    kernel: Any,
    domain: Any,
    *,
    seed: int = 0,
    budget: int = BUDGET,
    seconds: float | None = SECONDS,
    noise: float | None = None,
    calling: str | None = None,
    progress: bool | None = None,
) -> Verdict:
    """``not_psd`` with a small witness, or ``undecided`` with what was tried; never ``psd``.

    ``kernel`` is a function of two inputs, a Gram function of two lists, or one of ours.
    ``domain`` comes from ``psdverify.domains``, or is a list of inputs or a Hypothesis strategy.
    The search ends after ``budget`` kernel values or ``seconds``; until the time ends it, a seed
    always gives the same result. ``noise`` states the relative error of the kernel's values, in
    place of the estimate. ``progress`` shows a bar on long runs, by default on a terminal only.

    ``verdict.details["finding"]`` names the outcome. A kernel that raises, is random, or returns
    anything but a finite number is a ``ValueError`` that names the inputs.
    """
    if not (callable(kernel) or library_of(kernel)) or isinstance(kernel, type):
        raise TypeError(
            f"kernel must be a function or a kernel object, not {kernel!r:.60}: "
            "make an instance of a class, and give a matrix to verify"
        )
    seed, budget = whole_number(seed, "seed", 0), whole_number(budget, "budget", 100)
    if seconds is not None and not (isinstance(seconds, Real) and float(seconds) > 0):
        raise ValueError(f"seconds must be a positive number or None, not {seconds!r:.40}")
    if noise is not None and not (isinstance(noise, Real) and 0 <= float(noise) < 1):
        raise ValueError(f"noise must be a relative error from 0 up to 1, not {noise!r:.40}")
    given = as_domain(domain)
    # One BLAS thread is faster on these small matrices, and gives the same bits on any machine.
    with (
        _progress(budget, sys.stderr.isatty() if progress is None else progress) as report,
        one_blas_thread(),
        np.errstate(all="ignore"),
    ):
        points = given.prepared(seed)
        hunt = Hunt(
            kernel, points, seed, Budget(budget, seconds or math.inf, report), noise, calling
        )
        return verdict_of(hunt, hunt.run(), f"{given!r:.200}", seed)


@contextmanager
def _progress(total: int, shown: bool) -> Iterator[Callable[[int], None]]:
    if not shown:
        yield lambda spent: None
        return
    from rich.console import Console
    from rich.progress import Progress

    bar = Progress(console=Console(stderr=True), transient=True, redirect_stdout=False)
    task, due = bar.add_task("Searching", total=total), time.monotonic() + _QUIET_SECONDS

    def report(spent: int) -> None:
        nonlocal due
        if time.monotonic() > due:
            due = time.monotonic() + 0.1
            bar.update(task, completed=spent)
            bar.start()

    try:
        yield report
    finally:
        if bar.live.is_started:
            bar.stop()
