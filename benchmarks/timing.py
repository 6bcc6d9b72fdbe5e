"""Side-by-side timing. Each benchmark module has ``rows()``, which yields ``Row``s."""

from __future__ import annotations

import os
import time
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path

DATA = Path(os.environ.get("PSDVERIFY_DATA", Path(__file__).parents[2] / "shared" / "data"))


@dataclass(frozen=True)
class Row:
    """One job: both times in seconds, and the ratio that we aim for."""

    job: str
    baseline: str
    theirs: float
    ours: float
    target: float | None = None


def best_time(call: Callable[[], object], seconds: float = 1.0) -> float:
    """The least time over at least two calls, repeated for about ``seconds``."""
    time.sleep(0.15)  # Lets the spinning BLAS and OpenMP threads of the last job go idle.
    times: list[float] = []
    while len(times) < 2 or sum(times[1:]) < seconds:
        start = time.perf_counter()
        call()
        times.append(time.perf_counter() - start)
    return min(times)


def compare(
    job: str,
    baseline: str,
    theirs: Callable[[], object],
    ours: Callable[[], object],
    target: float | None = None,
) -> Row:
    """Time both sides in the same way."""
    return Row(job, baseline, best_time(theirs), best_time(ours), target)


def duration(seconds: float) -> str:
    return f"{seconds:.3g} s" if seconds >= 0.9995 else f"{seconds * 1000:.3g} ms"


def print_table(rows: Iterable[Row]) -> None:
    """Print rows as Markdown, as they arrive."""
    print("| Job | Baseline | Its time | Ours | Ratio | Target |\n|---|---|--:|--:|--:|--:|")
    for row in rows:
        ratio = row.theirs / row.ours
        missed = " (missed)" if row.target and ratio < row.target else ""
        target = f"{row.target:g}×{missed}" if row.target else ""
        times = f"{duration(row.theirs)} | {duration(row.ours)}"
        shown = f"{ratio:.0f}" if ratio >= 100 else f"{ratio:.2f}" if ratio < 10 else f"{ratio:.1f}"
        print(f"| {row.job} | {row.baseline} | {times} | {shown}× | {target} |", flush=True)
