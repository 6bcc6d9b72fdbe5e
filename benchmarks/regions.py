"""Regions against dense generalised eigenvalues, and repairs against CVXPY.

CVXPY runs once, in a process that is stopped after ``CVXPY_SECONDS`` (default 40), or once
another solver has proved faster. If the row says that its baseline was stopped, the ratio is only
a lower bound.
"""

from __future__ import annotations

import multiprocessing
import os
import time
from collections.abc import Iterator
from functools import partial
from multiprocessing.connection import Connection

import numpy as np
import scipy.linalg
import scipy.sparse

import psdverify as pv
from benchmarks.baselines import Floats
from benchmarks.timing import Row, best_time, print_table
from psdverify import profiles

CVXPY_SECONDS = float(os.environ.get("CVXPY_SECONDS", 40))
# Every dense ray costs the same, so at length 1000 a tenth of them is timed.
TIMED_RAYS = {200: 360, 1000: 36}


def dense_rays(positions: Floats, shifts: tuple[int, ...], directions: Floats) -> Floats:
    """How far each direction reaches: one generalised eigenvalue problem a ray."""
    diagonal = np.diag(positions)
    parts = np.array([np.diag(positions[:-s], -s) for s in shifts])
    least = [
        scipy.linalg.eigvalsh(np.tensordot(ray, parts, 1), diagonal, subset_by_index=(0, 0))[0]
        for ray in directions
    ]
    return -1 / np.array(least)


def region_row(name: str, positions: Floats, target: float | None) -> Row:
    ours = partial(pv.region, positions, (1, 3))
    count, vertices = TIMED_RAYS[len(positions)], ours().inner
    sample = vertices[np.linspace(0, len(vertices) - 1, count).astype(int)]
    start = time.perf_counter()
    reaches = dense_rays(positions, (1, 3), sample)
    theirs = (time.perf_counter() - start) * 360 / count
    np.testing.assert_allclose(reaches, 1, rtol=1e-9)
    baseline = "dense generalised eigenvalues" + (f" ({count} rays, scaled)" if count < 360 else "")
    return Row(
        f"region, 360 rays, L = {len(positions)}, {name}", baseline, theirs, best_time(ours), target
    )


def cvxpy_distance(positions: Floats, goal: Floats, solver: str, parent: Connection) -> None:
    """Says when it starts, then sends the least distance and the time taken."""
    import cvxpy as cp

    parent.send(None)
    start, size = time.perf_counter(), len(positions)
    sides = [scipy.sparse.diags_array(positions[:-s], offsets=s) for s in range(1, len(goal) + 1)]
    columns = scipy.sparse.hstack([(side + side.T).reshape((-1, 1)) for side in sides]).tocsc()
    weights = cp.Variable(len(goal))
    matrix = scipy.sparse.diags_array(positions) + cp.reshape(columns @ weights, (size, size), "C")
    problem = cp.Problem(cp.Minimize(cp.sum_squares(weights - goal)), [matrix >> 0])
    problem.solve(solver, **({"eps": 1e-7} if solver == "SCS" else {}))
    parent.send((float(np.linalg.norm(weights.value - goal)), time.perf_counter() - start))


def capped_cvxpy(
    positions: Floats, goal: Floats, solver: str, seconds: float
) -> tuple[float, float] | None:
    context = multiprocessing.get_context("spawn")
    ours, theirs = context.Pipe()
    process = context.Process(target=cvxpy_distance, args=(positions, goal, solver, theirs))
    process.start()
    theirs.close()
    try:
        ours.recv()
        return ours.recv() if ours.poll(seconds) else None
    finally:
        process.kill()
        process.join()


def repair_row(length: int, count: int, target: float | None) -> Row:
    positions = np.array(profiles.peak(length, length / 2, length / 10))
    weights = pv.Weights(positions, profiles.raetsch(count)).scaled(4)
    goal = np.array(list(weights.shifts.values()), dtype=float)
    answer = np.array(list(pv.repair(weights).shifts.values()), dtype=float)
    ours = best_time(partial(pv.repair, weights))
    times: dict[str, float] = {}
    for solver in ("CLARABEL", "SCS"):
        seconds = min(times.values(), default=CVXPY_SECONDS)
        if (result := capped_cvxpy(positions, goal, solver, seconds)) is None:
            times[f"CVXPY, {solver} (stopped unfinished)"] = seconds
        elif abs(result[0] - np.linalg.norm(answer - goal)) <= 1e-6:
            times[f"CVXPY, {solver}"] = result[1]
        else:
            raise AssertionError(f"{solver} finds the distance {result[0]}, and repair another")
    best = min(times, key=times.__getitem__)
    return Row(f"repair, L = {length}, {count} shifts", best, times[best], ours, target)


def rows() -> Iterator[Row]:
    uneven = np.random.default_rng(0).uniform(0.5, 1.5, 1000)
    yield region_row("flat", np.ones(200), None)
    yield region_row("flat", np.ones(1000), 20)
    yield region_row("uneven", uneven, 20)
    yield repair_row(60, 10, None)
    yield repair_row(1000, 20, 10)


if __name__ == "__main__":
    print_table(rows())
