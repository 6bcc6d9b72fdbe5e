"""``falsify`` on kernels with known answers, beside the two usual tests by sampling.

Each cell counts the seeds on which the kernel was called not PSD. One large sample takes as many
evaluations as ``falsify`` may, so by default it runs on one seed.
"""

from __future__ import annotations

import argparse
import math
import statistics
import time
from collections import Counter
from random import Random

import numpy as np

import psdverify as pv
from psdverify.search.falsify import BUDGET
from psdverify.search.pools import as_domain
from tests.cases import zoo
from tests.search import second_zoo

LARGE = math.isqrt(2 * BUDGET) - 1
TESTS = (
    "falsify",
    "30 points, λ < −1e-8",
    f"{LARGE} points, λ < −1e-8",
    "the same, λ < −1e-8 λmax",
)


def spectrum(entry: zoo.Entry, size: int, seed: int) -> tuple[float, float]:
    """The least and the greatest eigenvalue on random points."""
    domain, rng = as_domain(second_zoo.domain_of(entry)), Random(seed)
    points = [domain.draw(rng) for _ in range(size)]
    lower = np.zeros((size, size))
    for row, x in enumerate(points):
        lower[row, : row + 1] = [entry.k(x, y) for y in points[: row + 1]]
    eigenvalues = np.linalg.eigvalsh(lower)
    return eigenvalues[0], eigenvalues[-1]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=5)
    parser.add_argument("--large-seeds", type=int, default=1)
    parser.add_argument("--second", action="store_true", help="use the second set of kernels")
    options = parser.parse_args()
    entries = (second_zoo if options.second else zoo).ZOO.values()

    print(f"| Kernel | PSD | {' | '.join(TESTS)} | falsify, slowest run |")
    print("|---|---|" + "--:|" * (len(TESTS) + 1))
    times: list[float] = []
    totals: Counter[tuple[bool, int]] = Counter()
    for entry in entries:
        refuted = []
        for seed in range(options.seeds):
            start = time.perf_counter()
            verdict = pv.falsify(entry.k, second_zoo.domain_of(entry), seed=seed)
            times.append(time.perf_counter() - start)
            refuted.append(verdict.status == "not_psd")
        large = [spectrum(entry, LARGE, seed) for seed in range(options.large_seeds)]
        outcomes = [
            refuted,
            [spectrum(entry, 30, seed)[0] < -1e-8 for seed in range(options.seeds)],
            [least < -1e-8 for least, _ in large],
            [least < -1e-8 * greatest for least, greatest in large],
        ]
        for test, runs in enumerate(outcomes):
            totals[entry.psd, test] += any(runs) if entry.psd else bool(runs) and all(runs)
        cells = " | ".join(f"{sum(runs)}/{len(runs)}" for runs in outcomes)
        slowest = max(times[-options.seeds :])
        print(
            f"| {entry.name} | {'yes' if entry.psd else 'no'} | {cells} | {slowest:.2f} s |",
            flush=True,
        )

    for psd, title in (False, "Refuted on every seed"), (True, "Accused on some seed"):
        number = sum(entry.psd == psd for entry in entries)
        cells = " | ".join(f"{totals[psd, test]} of {number}" for test in range(len(TESTS)))
        print(f"| **{title}** | {'yes' if psd else 'no'} | {cells} | |")
    print(f"\nfalsify: median {statistics.median(times):.2f} s, slowest {max(times):.2f} s")


if __name__ == "__main__":
    main()
