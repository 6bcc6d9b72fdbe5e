"""``falsify``: look for inputs on which a kernel is not positive semidefinite."""

from __future__ import annotations

import math
import sys
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import partial
from numbers import Real
from typing import Any

import numpy as np

from psdverify.numbers import whole_number
from psdverify.runtime import one_blas_thread
from psdverify.search.blackbox import Budget
from psdverify.search.channels import with_channels
from psdverify.search.domain import Domain
from psdverify.search.hunt import Hunt, Question
from psdverify.search.libraries import library_of
from psdverify.search.pools import as_domain
from psdverify.search.report import verdict_of
from psdverify.search.turns import BUDGET, SECONDS, check_limits, in_turn, over_params
from psdverify.verdict import Verdict

_QUIET_SECONDS = 2.0


def falsify(
    kernel: Any,
    domain: Any,
    *,
    params: Mapping[str, Any] | None = None,
    negative_type: bool = False,
    seed: int = 0,
    budget: int = BUDGET,
    seconds: float | None = SECONDS,
    noise: float | None = None,
    calling: str | None = None,
    progress: bool | None = None,
) -> Verdict:
    """Search for inputs on which a kernel is not positive semidefinite.

    The verdict is ``not_psd`` with a witness, or ``undecided`` with what was tried. It is never
    ``psd``. ``verdict.details["finding"]`` names the outcome.

    ``kernel`` is a function of two inputs, a function of one or two lists that returns a matrix,
    or a kernel object of ours, of scikit-learn, GPyTorch, GPy or GSTools. ``domain`` comes from
    ``psdverify.domains``, or is a list of inputs or a Hypothesis strategy. The options are:

    - ``params`` gives hyperparameters to vary, each a range ``(low, high)`` or a list of values.
      The kernel is then an object, a function that builds one, or a function that takes them.
    - ``negative_type=True`` takes the function for a distance d, and asks whether exp(−t·d) is
      PSD for every t > 0.
    - ``seed`` fixes the result, unless the time limit ends the search.
    - ``budget`` and ``seconds`` limit the number of kernel values, and the time, in all.
    - ``noise`` states the relative error of the kernel's values, in place of the estimate.
    - ``calling`` states how the kernel is called, which is otherwise found by trial: ``"pairs"``,
      ``"arrays"``, ``"numbers"``, ``"blocks"`` or ``"gram"``.
    - ``progress`` shows a bar on long runs. By default it does so on a terminal only.

    A kernel that raises, is random, or returns anything but a finite number is a ``ValueError``
    that names the inputs.
    """
    seed = whole_number(seed, "seed", 0)
    check_limits(budget, seconds)
    if noise is not None and not (isinstance(noise, Real) and 0 <= float(noise) < 1):
        raise ValueError(f"noise must be a relative error from 0 up to 1, not {noise!r:.40}")
    given = as_domain(domain)
    prepared = given.prepared(seed)
    shown = sys.stderr.isatty() if progress is None else progress

    def on_part(question: Question, part: Domain, budget: int, seconds: float | None) -> Verdict:
        name = f"{given if part is prepared else part!r:.200}"
        # One BLAS thread is faster on these small matrices, and gives the same bits on any machine.
        with _progress(budget, shown) as report, one_blas_thread(), np.errstate(all="ignore"):
            hunt = Hunt(question, part, Budget(budget, seconds or math.inf, report))
            return verdict_of(hunt, hunt.run(), name)

    def search(kernel: Any, budget: int, seconds: float | None, seed: int) -> Verdict:
        if not (callable(kernel) or library_of(kernel)) or isinstance(kernel, type):
            raise TypeError(
                f"kernel must be a function or a kernel object, not {kernel!r:.60}: "
                "make an instance of a class, and give a matrix to verify"
            )
        question = Question(kernel, seed, noise, calling, negative_type)
        if len(parts := with_channels(prepared, kernel).parts()) == 1:
            return on_part(question, parts[0], budget, seconds)
        runs = [partial(on_part, question, part) for part in parts]
        return in_turn(runs, "dimensions", budget, seconds)

    if params is None:
        return search(kernel, budget, seconds, seed)
    return over_params(search, kernel, params, budget, seconds, seed=seed)


def is_beyond_noise(
    kernel: Any, domain: Domain, points: Sequence[Any], negative_type: bool, **search: Any
) -> bool:
    """Whether the kernel's noise is too small to explain its defect on these points."""
    question = Question(kernel, 0, search.get("noise"), search.get("calling"), negative_type)
    hunt = Hunt(question, domain, Budget())
    with np.errstate(all="ignore"):
        return hunt.upholds(list(points))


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
