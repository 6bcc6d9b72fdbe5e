"""Verdicts, bounds and margins on weights. The baselines prove nothing; ours do."""

from __future__ import annotations

import subprocess
import sys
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
