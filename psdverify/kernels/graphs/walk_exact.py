"""One value of the random-walk kernel in exact arithmetic."""

from __future__ import annotations

import math
from fractions import Fraction
from typing import Any

import numpy as np

from psdverify.kernels.graphs.encoding import Graphs
from psdverify.kernels.graphs.walk_limit import is_labelled
from psdverify.kernels.graphs.walk_products import product_graph
from psdverify.numbers import exact, is_symbolic, to_fraction

MAX_SOLVED_VERTICES = 1000
MAX_SYMBOLIC_VERTICES = 300
MAX_EDGE_STEPS = 20_000_000
MAX_STEPS = 2000


def finite_sum(graphs: Graphs, decay: Any, exponential: bool, steps: int) -> Any:
    """Σ λₙ 1ᵀEⁿ1 over n ≤ ``steps``, between graphs 0 and 1."""
    _within(steps, MAX_STEPS, "steps")
    if is_labelled(graphs):
        walks = _walks(*_product(graphs), steps)
    else:
        left, right = (_walks(*_factor(graphs, graph), steps) for graph in (0, 1))
        walks = [a * b for a, b in zip(left, right, strict=True)]
    terms = [count / (math.factorial(n) if exponential else 1) for n, count in enumerate(walks)]
    return sum(term * decay**n for n, term in enumerate(terms))


def geometric_sum(graphs: Graphs, decay: Any) -> Any:
    """1ᵀ(I − λE)⁻¹1 between graphs 0 and 1: a fraction, or a rational function of symbols."""
    from flint import fmpq, fmpq_mat, fmpq_poly

    from psdverify.theory.flint_numbers import to_flint

    size, tails, heads, weights = product = _product(graphs)
    _within(size, MAX_SOLVED_VERTICES, "vertices in the product graph")
    if is_symbolic(decay):
        _within(size, MAX_SYMBOLIC_VERTICES, "vertices in the product graph for a symbolic decay")
    scale = Fraction(1) if is_symbolic(decay) else decay
    matrix = fmpq_mat(size, size)
    for tail, head, weight in zip(tails.tolist(), heads.tolist(), weights, strict=True):
        matrix[tail, head] += to_flint(scale * weight)
    if not is_symbolic(decay):
        for vertex in range(size):
            matrix[vertex, vertex] -= 1
        solution = matrix.solve(fmpq_mat(size, 1, [-1] * size))
        return to_fraction(sum(solution.entries(), fmpq(0)))
    # The series times det(I − λE) is a polynomial of degree below the size.
    below = fmpq_poly(matrix.charpoly().coeffs()[::-1])
    series = fmpq_poly(list(map(to_flint, _walks(*product, size))))
    above = fmpq_poly((series * below).coeffs()[:size])
    common = above.gcd(below)
    common /= common[0]
    top, bottom = (
        sum(to_fraction(c) * decay**n for n, c in enumerate((part // common).coeffs()))
        for part in (above, below)
    )
    return top / bottom


def _exact_weights(graphs: Graphs) -> Any:
    given = (int(w) if isinstance(w, bool | np.bool_) else w for w in graphs.given_weights)
    numbers = (exact(weight, "an edge weight") for weight in given)
    return np.array([int(w) if w.denominator == 1 else w for w in numbers], dtype=object)


def _factor(graphs: Graphs, graph: int) -> tuple[int, Any, Any, Any]:
    edges, size = graphs.edges(graph), len(graphs.arrays.labels[graphs.vertices(graph)])
    return size, graphs.tails(graph), graphs.arrays.heads[edges], _exact_weights(graphs)[edges]


def _product(graphs: Graphs) -> tuple[int, Any, Any, Any]:
    size, tails, heads, lefts, rights = product_graph(graphs, 0, 1)
    weights = _exact_weights(graphs)
    return size, tails, heads, weights[lefts] * weights[rights]


def _walks(size: int, tails: Any, heads: Any, weights: Any, steps: int) -> list[Fraction]:
    _within(len(tails) * steps, MAX_EDGE_STEPS, "edges times steps")
    vector, totals = np.ones(size, dtype=object), [Fraction(size)]
    for _ in range(steps):
        terms, vector = weights * vector[heads], np.zeros(size, dtype=object)
        np.add.at(vector, tails, terms)
        totals.append(Fraction(vector.sum()))
    return totals


def _within(count: int, limit: int, what: str) -> None:
    if count > limit:
        raise ValueError(
            f"an exact value is limited to {limit:,} {what}, and this has {count:,}: "
            "pass the decay as a float"
        )
