"""Verdicts, bounds and margins on weights. The baselines prove nothing; ours do."""

from __future__ import annotations

import subprocess
import sys
import time
from collections.abc import Iterator
from fractions import Fraction
from functools import partial
from pathlib import Path

import numpy as np
import sympy

import psdverify as pv
from benchmarks import baselines
from benchmarks.timing import Row, best_time, compare, print_table

# Far from diagonal dominance, so that nothing short of a factorisation decides.
SHIFTS = {s: 1 / (2 * (s + 1)) for s in range(1, 11)}


def uneven(length: int) -> np.ndarray:
    return np.random.default_rng(length).uniform(1, 2, length)


def verify(positions: object, shifts: dict, expected: str = "psd") -> None:
    assert pv.verify(pv.Weights(positions, shifts)).status == expected


def by_position() -> Iterator[Row]:
    """The target is at most twice the cost of one weight for each shift."""
    for length, shown in ((400, "400"), (10**4, "10⁴"), (10**6, "10⁶")):
        positions, random = uneven(length), np.random.default_rng(0)
        lists = {s: weight * random.uniform(0.9, 1, length - s) for s, weight in SHIFTS.items()}
        usual, varying = (pv.Weights(positions, shifts) for shifts in (SHIFTS, lists))
        assert pv.verify(varying).status == "psd"
        times = (best_time(partial(pv.verify, weights), 0.3) for weights in (usual, varying))
        job = f"verify, L = {shown}, 10 shifts with a weight for each position"
        yield Row(job, "one weight for each shift", *times, 0.5)


def exact_bound() -> Row:
    """SymPy's determinant is taken over polynomials, which is far quicker than ``Matrix.det``."""
    tops, bottoms = np.random.default_rng(0).integers(10, 30, (2, 60)).tolist()
    positions, t = list(map(Fraction, tops, bottoms)), sympy.Symbol("t")
    matrix = pv.coefficient_matrix(pv.Weights(positions, {1: t})).to_sympy()

    start, entries = time.perf_counter(), matrix.to_DM()
    roots = sympy.real_roots(entries.domain.to_sympy(entries.det()), t)
    theirs = time.perf_counter() - start  # Once, as it takes seconds.
    assert np.isclose(float(roots[30]), float(pv.shift_bound(positions).exact), 1e-14, 0)
    ours = best_time(lambda: pv.shift_bound(positions).exact)
    return Row(
        "b^(1) exactly, 60 rational weights", "SymPy's `real_roots` of det C", theirs, ours, 20
    )


def rows() -> Iterator[Row]:
    positions = uneven(10**4)
    eigenvalue = best_time(partial(baselines.least_eigenvalue, positions, SHIFTS), 0)
    late = np.append(positions[:-1], 0.05)
    for job, call, target in [
        ("verify, L = 10⁴, 10 shifts", partial(verify, positions, SHIFTS), 500),
        ("the same, failing at the last position", partial(verify, late, SHIFTS, "not_psd"), None),
        ("margin, L = 10⁴, 10 shifts", lambda: pv.margin(pv.Weights(positions, SHIFTS)), 30),
        ("the same, flat positions", lambda: pv.margin(pv.Weights(np.ones(10**4), SHIFTS)), 30),
    ]:
        yield Row(job, "`least_eigenvalue`", eigenvalue, best_time(call), target)

    long = uneven(10**6)
    yield compare(
        "verify, L = 10⁶, 10 shifts",
        "`banded_cholesky`",
        partial(baselines.banded_cholesky, long, SHIFTS),
        partial(verify, long, SHIFTS),
        2,
    )
    for job, values in [("b^(1) with its bracket, L = 10⁶", long), ("the same, flat", long**0)]:
        assert np.isclose(pv.shift_bound(values).value, baselines.shift_one_bound(values), 1e-12, 0)
        theirs, ours = partial(baselines.shift_one_bound, values), partial(pv.shift_bound, values)
        yield compare(job, "`shift_one_bound`", theirs, ours, 3)

    rational = [Fraction(10 + i % 7, 10 + i % 3) for i in range(100)]
    three = {s: Fraction(1, 2 * (s + 1)) for s in (1, 2, 3)}
    entries = pv.coefficient_matrix(pv.Weights(rational, three)).to_sympy().tolist()

    def in_sympy() -> None:
        sympy.core.cache.clear_cache()
        assert sympy.Matrix(entries).is_positive_semidefinite

    job = "verify, rational weights, L = 100, 3 shifts"
    yield compare(job, "SymPy", in_sympy, partial(verify, rational, three), 500)

    yield from by_position()
    yield exact_bound()

    run = partial(subprocess.run, check=True, capture_output=True)
    check = [Path(sys.executable).with_name("psdverify"), "check", "--length", "200"]
    yield compare(
        "`psdverify check`, L = 200, whole process",
        "`import scipy.linalg`",
        partial(run, [sys.executable, "-c", "import scipy.linalg"]),
        partial(run, [*check, "--shift", "1=0.25", "--shift", "3=1/8"]),
        0.5,
    )


if __name__ == "__main__":
    print_table(rows())
