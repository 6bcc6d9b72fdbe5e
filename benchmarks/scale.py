"""Past memory: ``python -m benchmarks.scale --strings 30000 --training 100000``.

Writes 8 n² bytes to a temporary folder, and deletes them. It prints its own report, since these
jobs have no peer; ``rows()`` gives a small version of the first.
"""

from __future__ import annotations

import argparse
import os
import resource
import sys
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from fractions import Fraction
from multiprocessing import get_context
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np

from benchmarks.timing import Row, best_time
from psdverify import kernels, scale
from psdverify.kernels.algebra import Kernel

KERNELS = {
    "weighted degree 20": kernels.WeightedDegree(20),
    "weighted degree 20, 5 shifts": kernels.WeightedDegree(
        20, shifts={s: Fraction(1, 4 * (s + 1)) for s in range(1, 6)}
    ),
}
_IN_MEMORY = 8000  # Strings in the run that sets the in-memory rate.
_MILLION = 10**6


def planted(count: int, length: int) -> tuple[list[str], Any]:
    """Random DNA. Every other string has a 16-letter motif in the middle, a quarter redrawn."""
    random = np.random.default_rng(0)
    codes, labels = random.integers(4, size=(count, length), dtype=np.uint8), np.arange(count) % 2
    middle = codes[:, length // 2 - 8 : length // 2 + 8]
    kept = (random.random(middle.shape) < 0.75) & (labels[:, None] == 1)
    np.copyto(middle, random.integers(4, size=16, dtype=np.uint8), where=kept)
    return [row.tobytes().decode() for row in np.frombuffer(b"ACGT", np.uint8)[codes]], labels


def _peak_gigabytes() -> float:
    unit = 1 if sys.platform == "darwin" else 1024
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * unit / 1e9


def _alone(function: Callable[..., Any], *arguments: Any) -> Any:
    """Run in a new process, whose peak memory is then this job's."""
    with ProcessPoolExecutor(1, get_context("forkserver")) as pool:
        return pool.submit(function, *arguments).result()


def _in_memory_rate(kernel: Kernel, count: int, length: int) -> float:
    strings, _ = planted(min(count, _IN_MEMORY), length)
    return len(strings) ** 2 / best_time(lambda: kernel(strings))


def _stream(kernel: Kernel, count: int, length: int, folder: str | None) -> tuple[float, float]:
    strings, _ = planted(count, length)
    kernel(strings[:200])
    with TemporaryDirectory(dir=folder) as scratch:
        path, start = Path(scratch, "K.npy"), time.perf_counter()
        scale.stream_gram(kernel, strings, path=path)
        seconds, peak = time.perf_counter() - start, _peak_gigabytes()
        step = max(1, count // 20)
        assert np.array_equal(
            np.load(path, mmap_mode="r")[::step], kernel(strings[::step], strings)
        )
    return seconds, peak


def _disk_rate(size: int, folder: str | None) -> float:
    """Bytes a second of a plain sequential write, flushed: what the disk allows."""
    chunk = os.urandom(2**24)
    repeats = -(-size // len(chunk))
    with TemporaryDirectory(dir=folder) as scratch, Path(scratch, "bytes").open("wb") as file:
        start = time.perf_counter()
        file.writelines([chunk] * repeats)
        os.fsync(file.fileno())
        return repeats * len(chunk) / (time.perf_counter() - start)


def _train(count: int, length: int, components: int) -> tuple[float, float, float]:
    from sklearn.linear_model import RidgeClassifier
    from sklearn.pipeline import make_pipeline

    from psdverify.sklearn import Nystroem

    strings, labels = planted(count + 10_000, length)
    features = Nystroem(KERNELS["weighted degree 20"].normalized(), components, random_state=0)
    model, start = make_pipeline(features, RidgeClassifier(copy_X=False)), time.perf_counter()
    model.fit(strings[:count], labels[:count])
    seconds = time.perf_counter() - start
    return seconds, model.score(strings[count:], labels[count:]), _peak_gigabytes()


def rows(count: int = _IN_MEMORY, length: int = 200) -> Iterator[Row]:
    """Streaming to disk against the same matrix in memory."""
    for name, kernel in KERNELS.items():
        theirs = count**2 / _in_memory_rate(kernel, count, length)
        ours, _ = _stream(kernel, count, length, None)
        yield Row(f"{name}, {count:,} strings to disk", "the same in memory", theirs, ours, 0.5)


def main() -> None:
    """Measure and report."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--strings", type=int, default=30_000)
    parser.add_argument("--length", type=int, default=200)
    parser.add_argument("--training", type=int, default=100_000)
    parser.add_argument("--components", type=int, default=500)
    parser.add_argument("--folder", help="where to write; by default the temporary folder")
    given = parser.parse_args()
    values = given.strings**2
    disk = _disk_rate(8 * values, given.folder)
    print(f"A plain write of {8 * values / 1e9:.2f} GB runs at {disk / 1e9:.2f} GB/s.", flush=True)
    for name, kernel in KERNELS.items():
        rate = _alone(_in_memory_rate, kernel, given.strings, given.length)
        seconds, peak = _alone(_stream, kernel, given.strings, given.length, given.folder)
        print(
            f"{name}: {given.strings:,} strings to disk in {seconds:.1f} s with {peak:.2f} GB of "
            f"memory, at {values / seconds / rate:.2f} of the in-memory rate of "
            f"{rate / 1e6:.0f} million values a second and {8 * values / seconds / disk:.2f} of "
            f"the plain write's.\n  On paper, a million strings: {_MILLION**2 / rate / 3600:.1f} h "
            f"to compute, {_MILLION**2 * seconds / values / 3600:.1f} h to stream, "
            f"{8 * _MILLION**2 / 1e12:.0f} TB.",
            flush=True,
        )
    seconds, accuracy, peak = _alone(_train, given.training, given.length, given.components)
    print(
        f"Ridge classifier on {given.components} Nyström features of {given.training:,} strings "
        f"with a planted motif: {seconds:.1f} s, {peak:.2f} GB, held-out accuracy {accuracy:.3f}."
    )


if __name__ == "__main__":
    main()
