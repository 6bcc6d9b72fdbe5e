"""The decay at which the geometric series of a graph with itself starts to diverge.

The kernel is an inner product of walk counts, so by Cauchy–Schwarz the series of two graphs
converges if that of each with itself does. This makes the rule one about single graphs.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable
from typing import Any

import numpy as np

from psdverify.kernels.driver import Floats
from psdverify.kernels.graphs.encoding import Arrays, Graphs
from psdverify.kernels.graphs.walk_products import (
    ProductWalks,
    make_series,
    product_matrix,
    resolvent_sum,
)

#: Rounding the decay changes a value by about 1e-16 over its relative distance from the limit.
MARGIN = 1e-10
PRECISION = 1e-13
_LONG, _THIN = 300, 32  # Vertices, and the width of a band.


def is_labelled(graphs: Graphs) -> bool:
    """Whether any two labels of vertices or of edges differ."""
    return bool(graphs.arrays.labels.any() or graphs.arrays.kinds.any())


def least_limit(graphs: Graphs, among: Iterable[int], ceiling: float) -> tuple[float, int | None]:
    """The least 1/ρ(E) of a graph with itself, and that graph; or ``ceiling`` and None."""
    culprit = None
    # Likely culprits first, so that most others are cleared by a single test.
    for graph in sorted(among, key=lambda graph: -_largest_degree(graphs, graph)):
        degree = _largest_degree(graphs, graph)
        low = max(1 / degree / degree, math.ulp(0)) if degree else math.inf
        if low >= ceiling or (converges := _convergence_test(graphs, graph)) is None:
            continue
        if ceiling < math.inf and converges(ceiling * (1 - PRECISION)):
            continue
        high = 2 * low
        while high < ceiling and converges(high):
            low, high = high, 2 * high
        high = min(high, ceiling)
        while high - low > PRECISION * high and low < (middle := (low + high) / 2) < high:
            low, high = (middle, high) if converges(middle) else (low, middle)
        ceiling, culprit = low, graph
    return ceiling, culprit


def _largest_degree(graphs: Graphs, graph: int) -> float:
    weights = graphs.arrays.weights[graphs.edges(graph)]
    return float(np.bincount(graphs.tails(graph), weights).max(initial=0))


def _convergence_test(graphs: Graphs, graph: int) -> Callable[[float], bool] | None:
    """Tells whether a decay converges. None if all do, as the graph has no cycle."""
    pair = _with_loop(graphs, graph)
    # Without labels ρ(E) is ρ(A)², and A is the product of the graph with a single loop.
    other, power = (0, 1.0) if is_labelled(pair) else (1, 0.5)
    if pair.arrays.directed[0]:
        matrix = _within_cycles(product_matrix(pair, 0, other))
        return (lambda d: resolvent_sum(matrix, d**power) < math.inf) if matrix.nnz else None
    if other and (band := _thin_band(pair)) is not None:
        from scipy.linalg.lapack import dpbtrf

        identity = np.eye(len(band), 1)
        return lambda d: bool(dpbtrf(identity - d**power * band, lower=1)[1] == 0)
    walks, left, right = ProductWalks(pair, make_series(0.0)), np.array([0]), np.array([other])
    return lambda d: bool(walks.iterate(left, right, make_series(d**power))[0] < math.inf)


def _thin_band(pair: Graphs) -> Floats | None:
    """A's lower band if the graph is long and thin: iterating takes a step for each of its layers.

    Cholesky's method succeeds on I − tA exactly when t < 1/ρ(A).
    """
    if pair.vertices(0).stop < _LONG:
        return None
    from scipy.sparse import tril
    from scipy.sparse.csgraph import reverse_cuthill_mckee

    matrix = product_matrix(pair, 0, 1).tocsr()
    order = reverse_cuthill_mckee(matrix, symmetric_mode=True)
    lower = tril(matrix[order][:, order])
    if (width := (lower.row - lower.col).max(initial=0)) > _THIN:
        return None
    band = np.zeros((width + 1, len(order)))
    band[lower.row - lower.col, lower.col] = lower.data
    return band


def _with_loop(graphs: Graphs, graph: int) -> Graphs:
    """This graph with its labels numbered from 0, and a second that is one vertex with a loop."""
    arrays, vertices, edges = graphs.arrays, graphs.vertices(graph), graphs.edges(graph)
    size, count = vertices.stop - vertices.start, edges.stop - edges.start
    pair = Arrays(
        np.array([0, size, size + 1]),
        np.append(np.unique_inverse(arrays.labels[vertices]).inverse_indices, 0),
        np.append(arrays.starts[vertices] - edges.start, [count, count + 1]),
        np.append(arrays.heads[edges], 0),
        np.append(np.unique_inverse(arrays.kinds[edges]).inverse_indices, 0),
        np.append(arrays.weights[edges], 1.0),
        np.array([arrays.directed[graph], False]),
    )
    return Graphs(pair, [*graphs.given_weights[edges], 1])


def _within_cycles(matrix: Any) -> Any:
    """Without the edges that lie on no cycle, which cannot change the spectral radius."""
    from scipy.sparse.csgraph import connected_components

    matrix.eliminate_zeros()
    _, component = connected_components(matrix, connection="strong")
    matrix.data[component[matrix.row] != component[matrix.col]] = 0
    matrix.eliminate_zeros()
    return matrix.tocsc()
