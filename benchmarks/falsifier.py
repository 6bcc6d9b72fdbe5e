"""``falsify`` on kernels with known answers, beside the usual test of 30 random points.

It prints, for each set of kernels, how many were called not PSD on every seed if they are invalid,
and on some seed if they are valid. Name sets to run only those. ``--large`` adds one random sample
that takes as many evaluations as ``falsify`` may, which is slow.
"""

from __future__ import annotations

import argparse
import math
import statistics
import time
from collections.abc import Callable
from functools import partial
from random import Random

import numpy as np

import psdverify as pv
from psdverify.search.pools import as_domain
from psdverify.search.turns import BUDGET
from tests.cases import zoo
from tests.search import radial_zoo, second_zoo

LARGE = math.isqrt(2 * BUDGET) - 1
SETS = {
    "zoo": zoo.ZOO,
    "formulas": radial_zoo.FORMULAS,
    "unseen": radial_zoo.UNSEEN,
    "second": second_zoo.ZOO,
    "models": radial_zoo.MODELS,
}


def by_search(entry: zoo.Entry, seed: int) -> bool:
    verdict = pv.falsify(entry.k, second_zoo.domain_of(entry), seed=seed, seconds=None)
    return verdict.status == "not_psd"


def by_sample(size: int, entry: zoo.Entry, seed: int) -> bool:
    domain, rng = as_domain(second_zoo.domain_of(entry)), Random(seed)
    points = [domain.draw(rng) for _ in range(size)]
    lower = np.zeros((size, size))
    for row, x in enumerate(points):
        lower[row, : row + 1] = [entry.k(x, y) for y in points[: row + 1]]
    return bool(np.linalg.eigvalsh(lower)[0] < -1e-8)


def row(entries: list[zoo.Entry], test: Callable[[zoo.Entry, int], bool], seeds: int) -> str:
    """The refuted, the accused, the median time, and the names of the first few mistakes."""
    times, wrong = [], []
    for entry in entries:
        start = time.process_time()
        if any(test(entry, seed) == entry.psd for seed in range(seeds)):
            wrong.append(entry)
        times.append((time.process_time() - start) / seeds)
    valid, accused = (sum(entry.psd for entry in some) for some in (entries, wrong))
    invalid, missed = len(entries) - valid, len(wrong) - accused
    names = ", ".join(entry.name for entry in wrong[:5]) + ", ..." * (len(wrong) > 5)
    counts = f"{invalid - missed} of {invalid} | {accused} of {valid}"
    return f"{counts} | {statistics.median(times):.3f} s | {names}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sets", nargs="*", default=["zoo", "unseen"], help=", ".join(SETS))
    parser.add_argument("--seeds", type=int, default=1)
    parser.add_argument("--large", action="store_true")
    options = parser.parse_args()
    tests = {"falsify": by_search, "30 points, λ < −1e-8": partial(by_sample, 30)}
    if options.large:
        tests[f"{LARGE} points, λ < −1e-8"] = partial(by_sample, LARGE)

    print("| Kernels | Test | Invalid, refuted | Valid, accused | Median CPU time | Mistakes |")
    print("|---|---|--:|--:|--:|---|")
    for name in options.sets:
        for title, test in tests.items():
            cells = row(list(SETS[name].values()), test, options.seeds)
            print(f"| {name} | {title} | {cells} |", flush=True)


if __name__ == "__main__":
    main()
