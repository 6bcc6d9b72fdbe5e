"""``verify`` on string kernels in plain Python, beside a sample's eigenvalues.

The baseline is one triangle of the Gram matrix of 1,000 random strings, and ``eigvalsh``. It proves
nothing. The time of its kernel values is scaled up from a subsample of 40 strings. Our time
includes the certificate, and for a refutation the witness.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import partial
from itertools import combinations_with_replacement
from random import Random

import numpy as np

import psdverify as pv
from benchmarks.timing import Row, best_time, print_table

STRINGS = 1_000
SUBSAMPLE = 40


def shifted(x: str, y: str) -> float:
    """Eq. (5), with 10 shifts."""
    total = 0.0
    for i in range(len(x)):
        total += x[i] == y[i]
        for s in range(1, min(11, len(x) - i)):
            total += 0.1 / s * ((x[i + s] == y[i]) + (x[i] == y[i + s]))
    return total


def weighted_degree(x: str, y: str) -> float:
    """Degree 8, with 3 shifts."""
    total = 0.0
    for n in range(1, 9):
        beta = 2 * (9 - n) / 72
        for i in range(len(x) - n + 1):
            total += beta * (x[i : i + n] == y[i : i + n])
            for s in range(1, min(4, len(x) - n - i + 1)):
                moved = (x[i + s : i + s + n] == y[i : i + n]) + (
                    x[i : i + n] == y[i + s : i + s + n]
                )
                total += beta / (2 * (s + 1)) * moved
    return total


def codon_improved(x: str, y: str) -> float:
    """With ℓ = 3, d₁ = 4 and d₂ = 1."""
    total = 0.0
    for p in range(3, len(x) - 3):
        window = 0.0
        for i in range(p - 3, p + 4):
            moved = (x[i + 3] == y[i]) + (x[i] == y[i + 3]) if i + 3 < len(x) else 0
            window += (4 - abs(i - p)) * ((x[i] == y[i]) + 0.1 * moved)
        total += window**4
    return total


JOBS = [
    ("Eq. (5), 10 shifts, L = 200, proved", shifted, 200, "psd", 1000),
    ("weighted degree 8, 3 shifts, L = 60, proved", weighted_degree, 60, "psd", 100),
    ("codon-improved, ℓ = 3, d₁ = 4, L = 60, refuted", codon_improved, 60, "not_psd", 100),
]


def sampling_time(kernel: Callable[[str, str], float], length: int) -> float:
    rng = Random(0)
    strings = ["".join(rng.choices("ACGT", k=length)) for _ in range(SUBSAMPLE)]
    pairs = list(combinations_with_replacement(strings, 2))
    values = best_time(lambda: [kernel(x, y) for x, y in pairs], 0.5)
    matrix = np.random.default_rng(0).random((STRINGS, STRINGS))
    eigenvalues = best_time(partial(np.linalg.eigvalsh, matrix), 0.1)
    return values * STRINGS * (STRINGS + 1) / 2 / len(pairs) + eigenvalues


def decide(kernel: Callable[[str, str], float], length: int, status: str) -> None:
    verdict = pv.verify(kernel, length=length, alphabet="ACGT")
    assert (verdict.status, verdict.details["route"]) == (status, "expansion")
    assert verdict.certificate and (status == "psd" or verdict.witness)


def rows() -> Iterator[Row]:
    for job, kernel, length, status, target in JOBS:
        ours = best_time(partial(decide, kernel, length, status))
        baseline = f"{STRINGS:,} random strings and `eigvalsh`, scaled from {SUBSAMPLE}"
        yield Row(job, baseline, sampling_time(kernel, length), ours, target)


if __name__ == "__main__":
    print_table(rows())
