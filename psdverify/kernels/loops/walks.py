"""Sums over walks. Weights are not negative, which gives each loop a bound on what it leaves out.

If no entry of the n-th term λₙEⁿ1 exceeds δ, then all the later terms add at most δ times the sum.
"""

from __future__ import annotations

from typing import Any

import numpy as np

from psdverify.runtime import compiled

LANES = 4
NEGLIGIBLE = 2.0**-56
_VANISHED = 1e-200  # Stays negligible beside any factor whose square is a float.


@compiled()
def count_walks(graphs: Any, chosen: Any, factors: Any, counts: Any, tails: Any) -> int:
    """Set ``counts[n, c]`` to 1ᵀAⁿ1 of graph ``chosen[c]``, times the first n ``factors``.

    Gives the number of rows filled. ``tails`` gets the largest entry of each graph's last vector.
    """
    offsets, starts, heads, weights = graphs.offsets, graphs.starts, graphs.heads, graphs.weights
    old, new = np.ones(offsets[-1]), np.ones(offsets[-1])
    for c, graph in enumerate(chosen):
        counts[0, c], tails[c] = offsets[graph + 1] - offsets[graph], 1.0
    for n, factor in enumerate(factors):
        finished = True
        for c, graph in enumerate(chosen):
            if not _VANISHED < tails[c] < np.inf:
                continue
            first, total, largest = offsets[graph], 0.0, 0.0
            for v in range(np.uint64(first), np.uint64(offsets[graph + 1])):
                value = 0.0
                for e in range(np.uint64(starts[v]), np.uint64(starts[v + np.uint64(1)])):
                    value += weights[e] * old[np.uint64(first + heads[e])]
                value *= factor
                new[v] = value
                total += value
                largest = max(largest, value)
            counts[n + 1, c], tails[c] = total, largest if total < np.inf else np.inf
            finished &= not NEGLIGIBLE < tails[c] * tails[c] < np.inf
        if finished:
            return n + 2
        old, new = new, old
    return len(factors) + 1


@compiled()
def _match(graphs: Any, g: int, h: int, runs: Any) -> Any:
    """For each vertex of g: its first partner in h, their number, and their place in a vector."""
    offsets, labels = graphs.offsets, graphs.labels
    for v in range(offsets[h + 1] - 1, offsets[h] - 1, -1):
        runs[labels[v], 0] = v - offsets[h]
        runs[labels[v], 1] += 1
    partners = np.empty((offsets[g + 1] - offsets[g], 3), np.uint64)
    size = 0
    for i in range(len(partners)):
        label = labels[offsets[g] + i]
        partners[i, 0], partners[i, 1], partners[i, 2] = runs[label, 0], runs[label, 1], size
        size += runs[label, 1]
    for v in range(offsets[h], offsets[h + 1]):
        runs[labels[v], 0] = runs[labels[v], 1] = 0
    return partners, size


@compiled()
def _step(graphs: Any, g: int, h: int, partners: Any, old: Any, new: Any, half: Any) -> None:
    """``new = E @ old`` without building E: a step in g, kept in ``half``, then a step in h."""
    starts, heads, kinds, weights = graphs.starts, graphs.heads, graphs.kinds, graphs.weights
    labels = graphs.labels
    in_g, in_h, one = np.uint64(graphs.offsets[g]), np.uint64(graphs.offsets[h]), np.uint64(1)
    stop, size = np.uint64(0), np.uint64(len(partners))
    while stop < size:
        # Up to four vertices of one label share a pass over the edges of h.
        top, stop = stop, stop + one
        partner, count = partners[top, 0], partners[top, 1]
        if count == 0:
            continue
        while stop < size and stop - top < LANES and labels[in_g + stop] == labels[in_g + top]:
            stop += one
        lanes = stop - top
        for lane in range(lanes):
            v = in_g + top + lane
            for e in range(np.uint64(starts[v]), np.uint64(starts[v + one])):
                head, kind, weight = np.uint64(heads[e]), np.uint64(kinds[e]), weights[e]
                first, place = partners[head, 0], partners[head, 2]
                for j in range(partners[head, 1]):
                    half[lane, kind, first + j] += weight * old[place + j]
        for j in range(count):
            v, a, b, c, d = in_h + partner + j, 0.0, 0.0, 0.0, 0.0
            for e in range(np.uint64(starts[v]), np.uint64(starts[v + one])):
                head, kind, weight = np.uint64(heads[e]), np.uint64(kinds[e]), weights[e]
                a += weight * half[0, kind, head]
                b += weight * half[1, kind, head]
                c += weight * half[2, kind, head]
                d += weight * half[3, kind, head]
            place = partners[top, 2] + j
            new[place] = a
            if lanes > 1:
                new[place + count] = b
            if lanes > 2:
                new[place + count + count] = c
            if lanes > 3:
                new[place + count + count + count] = d
        edges = range(np.uint64(starts[in_g + top]), np.uint64(starts[in_g + stop]))
        if half.size <= 64 * len(edges):  # Wiping all is then quicker than retracing the steps.
            half.fill(0.0)
            continue
        for e in edges:
            head, kind = np.uint64(heads[e]), np.uint64(kinds[e])
            for lane in range(lanes):
                for j in range(partners[head, 1]):
                    half[lane, kind, partners[head, 0] + j] = 0.0


@compiled()
def _series(graphs: Any, g: int, h: int, partners: Any, size: int, half: Any, series: Any) -> float:
    """Term by term. NaN if an infinite series has not settled within its steps."""
    old, new, total = np.ones(size), np.empty(size), float(size)
    for factor in series.factors:
        _step(graphs, g, h, partners, old, new, half)
        term, largest = 0.0, 0.0
        for p in range(size):
            old[p] = factor * new[p]
            term += old[p]
            largest = max(largest, old[p])
        total += term
        if not total < np.inf:
            return np.inf
        if largest <= NEGLIGIBLE:
            return total
    return total if series.finite else np.nan


@compiled()
def _solve(graphs: Any, g: int, h: int, partners: Any, size: int, half: Any, decay: float) -> float:
    """1ᵀ(I − λE)⁻¹1 for a symmetric E by conjugate gradients, and infinity if the series diverges.

    The relative error is at most the squared residual. That cannot fall below 1 on a divergent
    series, since the Perron vector overlaps the right-hand side by at least 1.
    """
    residual, direction, image = np.ones(size), np.ones(size), np.empty(size)
    square, total = float(size), 0.0
    while square > 8 * NEGLIGIBLE:
        _step(graphs, g, h, partners, direction, image, half)
        curvature = 0.0
        for p in range(size):
            image[p] = direction[p] - decay * image[p]
            curvature += direction[p] * image[p]
        if not curvature > 0:
            return np.inf
        length, previous, square = square / curvature, square, 0.0
        total += length * previous
        for p in range(size):
            residual[p] -= length * image[p]
            square += residual[p] * residual[p]
        for p in range(size):
            direction[p] = residual[p] + square / previous * direction[p]
    return total


@compiled()
def sum_pairs(graphs: Any, lefts: Any, rights: Any, series: Any, runs: Any, half: Any) -> Any:
    """The walk sum of each pair of graphs. ``runs`` and ``half`` are scratch space, all zero."""
    values = np.empty(len(lefts))
    for pair in range(len(lefts)):
        g, h = lefts[pair], rights[pair]
        partners, size = _match(graphs, g, h, runs)
        if series.resolvent and not (graphs.directed[g] or graphs.directed[h]):
            values[pair] = _solve(graphs, g, h, partners, size, half, series.decay)
        else:
            values[pair] = _series(graphs, g, h, partners, size, half, series)
    return values
