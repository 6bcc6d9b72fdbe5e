"""Verdicts on formulas with known answers, beside ``falsify`` on the same kernels as code.

``falsify`` can only refute, and ends without a verdict on a valid kernel. Run as a program, this
counts the verdicts on each named file of ``tests/cases``, which are all model-labelled.
"""

from __future__ import annotations

import statistics
import sys
import time
from collections import Counter
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import psdverify as pv
from benchmarks.timing import Row, print_table
from tests.formulas.known import domain_of, load, name_of
from tests.search.radial_zoo import FORMULAS

#: ``falsify`` is timed on every fifth case, to keep the benchmark short.
STRIDE = 5


def timed(call: Callable[[], Any]) -> tuple[float, Any]:
    start = time.perf_counter()
    result = call()
    return time.perf_counter() - start, result


def verdict_on(case: dict[str, Any]) -> pv.Verdict:
    negative_type = case.get("negative_type", False)
    return pv.verify(case["formula"], domain_of(case), negative_type=negative_type)


def rows() -> Iterator[Row]:
    cases = load("formulas")[::STRIDE]
    entries = [FORMULAS[case["name"]] for case in cases]
    verdict_on(cases[0]), pv.falsify(entries[0].k, entries[0].domain)  # Both sides load first.
    ours = statistics.median(timed(partial(verdict_on, case))[0] for case in cases)
    theirs = statistics.median(timed(partial(pv.falsify, e.k, e.domain))[0] for e in entries)
    yield Row(f"The median verdict on {len(cases)} formulas", "`falsify`", theirs, ours)


def count(name: str) -> None:
    outcomes: Counter[str] = Counter()
    times = []
    for case in load(name):
        seconds, verdict = timed(partial(verdict_on, case))
        is_right = verdict.status == ("psd" if case["psd"] else "not_psd")
        outcome = "right" if is_right else "open" if verdict.status == "undecided" else "wrong"
        outcomes[outcome] += 1
        times.append(seconds)
        if not is_right:
            print(f"{outcome}: {name_of(case)}")
    counts = ", ".join(f"{outcomes[one]} {one}" for one in ("right", "open", "wrong"))
    print(f"{name}: {counts}; median {statistics.median(times):.2f} s, slowest {max(times):.1f} s")


def count_families() -> None:
    for case in load("families"):
        seconds, found = timed(
            partial(pv.admissible, case["formula"], domain_of(case), a=case["range"])
        )
        print(
            f"{case['name']}: {found.proved}, {found.share('undecided'):.1%} open, {seconds:.1f} s"
        )


if __name__ == "__main__":
    for name in sys.argv[1:] or ["formulas", "traps"]:
        count_families() if name == "families" else count(name)
    if not sys.argv[1:]:
        print_table(rows())
