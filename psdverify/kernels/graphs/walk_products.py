"""Walks on the product of two graphs, pair by pair."""

from __future__ import annotations

from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from psdverify.kernels.driver import Blocks, Floats
from psdverify.kernels.graphs.encoding import Graphs
from psdverify.kernels.memory import require_memory
from psdverify.linalg.band import Integers

_GEOMETRIC_STEPS = 2000  # About the work of solving the linear system instead.
_EXPONENTIAL_STEPS = 8000  # By then the terms have vanished or overflowed.
_WORTH_ITERATING = 1000  # Vertices, beyond which the fill-in of an LU factor can be costly.


class Series(NamedTuple):
    """The weights of the walks: λₙ is the product of the first n ``factors``."""

    decay: float
    factors: Floats
    finite: bool
    resolvent: bool  # The whole geometric series, 1ᵀ(I − λE)⁻¹1.


def make_series(decay: float, exponential: bool = False, steps: int | None = None) -> Series:
    """λⁿ or λⁿ/n!, for n up to ``steps``."""
    count = (_EXPONENTIAL_STEPS if exponential else _GEOMETRIC_STEPS) if steps is None else steps
    factors = decay / np.arange(1.0, count + 1) if exponential else np.full(count, decay)
    return Series(decay, factors, steps is not None, steps is None and not exponential)


class Product(NamedTuple):
    """A product graph. Its edge e joins the edges ``lefts[e]`` and ``rights[e]`` of the factors."""

    size: int
    tails: Integers
    heads: Integers
    lefts: Integers
    rights: Integers


def product_graph(graphs: Graphs, g: int, h: int) -> Product:
    """The pairs of equally labelled vertices, and the pairs of edges between them."""
    arrays = graphs.arrays
    labels = [arrays.labels[graphs.vertices(x)] for x in (g, h)]
    edges = [graphs.edges(x) for x in (g, h)]
    tails = [graphs.tails(x) for x in (g, h)]
    heads = [arrays.heads[part] for part in edges]
    count = 1 + max(int(part.max(initial=0)) for part in labels)
    classes = [
        (arrays.kinds[edges[x]] * count + labels[x][tails[x]]) * count + labels[x][heads[x]]
        for x in (0, 1)
    ]
    i, j = _equal_pairs(*labels)
    e, f = _equal_pairs(*classes)
    width = len(labels[1])
    ends = [np.searchsorted(i * width + j, end[0][e] * width + end[1][f]) for end in (tails, heads)]
    return Product(len(i), ends[0], ends[1], e + edges[0].start, f + edges[1].start)


def _equal_pairs(left: Integers, right: Integers) -> tuple[Integers, Integers]:
    """All (i, j) with ``left[i] == right[j]``, sorted."""
    order = np.argsort(right, kind="stable")
    firsts = np.searchsorted(right[order], left)
    counts = np.searchsorted(right[order], left, side="right") - firsts
    total = int(counts.sum())
    require_memory(80 * total, "the product graph", "use a smaller decay, or steps")
    i = np.repeat(np.arange(len(left)), counts)
    return i, order[np.arange(total) + (firsts - counts.cumsum() + counts)[i]]


def product_matrix(graphs: Graphs, g: int, h: int) -> Any:
    """The sparse adjacency matrix E of the product graph."""
    from scipy.sparse import coo_array

    size, tails, heads, lefts, rights = product_graph(graphs, g, h)
    weights = graphs.arrays.weights[lefts] * graphs.arrays.weights[rights]
    return coo_array((weights, (tails, heads)), shape=(size, size))


def resolvent_sum(matrix: Any, decay: float) -> float:
    """1ᵀ(I − λE)⁻¹1 for any E ≥ 0, and infinity if the series diverges.

    It converges exactly when the solution of (I − λE)x = 1 is positive.
    """
    from scipy.sparse import eye_array
    from scipy.sparse.linalg import splu

    size = matrix.shape[0]
    system = (eye_array(size) - decay * matrix).tocsc()
    # Long paths and cycles are slow to iterate on, but their factors stay sparse.
    crowded = matrix.nnz - size > _WORTH_ITERATING and size > _WORTH_ITERATING
    with np.errstate(all="ignore"):
        if not crowded or (solution := _iterated(system)) is None:
            try:
                # Pivots on the diagonal keep every sign, so small entries stay accurate.
                solution = splu(system, "MMD_AT_PLUS_A", diag_pivot_thresh=0).solve(np.ones(size))
            except RuntimeError:  # Exactly singular.
                return np.inf
        return float(solution.sum()) if (solution > 0).all() else np.inf


def _iterated(system: Any) -> Floats | None:
    """The solution for a right-hand side of ones, if GMRES gets it as well as rounding allows."""
    from scipy.sparse.linalg import gmres

    solution, residual = np.zeros(system.shape[0]), np.ones(system.shape[0])
    for _ in range(8):
        solution += gmres(system, residual, rtol=1e-9, restart=60, maxiter=1)[0]
        residual = 1 - system @ solution
        if (abs(residual) <= np.minimum(1e-14 * (1 + abs(solution)), 0.5)).all():
            return solution
    return None


class ProductWalks(Blocks):
    """The kernel from the product graphs, which are never stored unless they must be solved."""

    def __init__(self, graphs: Graphs, series: Series) -> None:
        self.graphs, self.series = graphs, series
        arrays = graphs.arrays
        self.widest = int(np.diff(arrays.offsets).max())
        self.label_count = 1 + int(arrays.labels.max(initial=0))
        self.kind_count = 1 + int(arrays.kinds.max(initial=0))
        self.cost = 1000 + 20 * len(arrays.heads) * len(arrays.labels) / len(graphs) ** 2
        self.symmetric = True

    def block(self, rows: range, columns: range) -> Floats:
        down, across = np.meshgrid(rows, columns, indexing="ij")
        # A square on the diagonal holds each pair twice.
        twice = (across > down) & (across < rows.stop) & (down >= columns.start)
        twice &= (across >= rows.start) & (down < columns.stop)
        values = np.empty(down.shape)
        values[~twice] = self.pairs(down[~twice], across[~twice])
        values[twice] = values[across[twice] - rows.start, down[twice] - columns.start]
        return values

    def diag(self, rows: range) -> Floats:
        return self.pairs(np.array(rows), np.array(rows))

    def pairs(self, lefts: Integers, rights: Integers) -> Floats:
        """k(g, h) for each pair of graphs."""
        swap = self._order[lefts] > self._order[rights]
        lefts, rights = np.where(swap, rights, lefts), np.where(swap, lefts, rights)
        values = self.iterate(lefts, rights, self.series)
        for pair in np.flatnonzero(np.isnan(values)) if self.series.resolvent else ():
            matrix = product_matrix(self.graphs, lefts[pair], rights[pair])
            values[pair] = resolvent_sum(matrix, self.series.decay)
        return values

    def iterate(self, lefts: Integers, rights: Integers, series: Series) -> Floats:
        """The compiled sums, which are NaN for directed graphs close to the limit."""
        from psdverify.kernels.loops.walks import LANES, sum_pairs

        if 24 * self.widest**2 > 2**25:
            sizes = map(self._product_size, lefts, rights)
            require_memory(24 * max(sizes, default=0), "the product graph", "use smaller graphs")
        runs = np.zeros((self.label_count, 2), np.int64)
        half = np.zeros((LANES, self.kind_count, self.widest))
        values: Floats = sum_pairs(self.graphs.arrays, lefts, rights, series, runs, half)
        return values

    def _product_size(self, g: int, h: int) -> int:
        labels = [self.graphs.arrays.labels[self.graphs.vertices(x)] for x in (g, h)]
        left, right = (np.bincount(part, minlength=self.label_count) for part in labels)
        return int(left @ right)

    @cached_property
    def _order(self) -> Integers:
        """Ranks the graphs by content, so that k(g, h) and k(h, g) round alike in any batch."""
        graphs, arrays = self.graphs, self.graphs.arrays

        def content(graph: int) -> tuple[Any, ...]:
            vertices, edges = graphs.vertices(graph), graphs.edges(graph)
            starts = arrays.starts[vertices] - edges.start
            shape = starts.tobytes(), arrays.heads[edges].tobytes(), arrays.weights[edges].tobytes()
            codes = arrays.labels[vertices].tolist(), arrays.kinds[edges].tolist()
            return len(starts), shape, codes

        return np.argsort(sorted(range(len(graphs)), key=content))
