"""The geometric series of undirected, unlabelled graphs, however close to the limit.

A Gauss rule with 1ᵀf(A)1 ≈ Σ aᵢf(μᵢ) for each graph gives k = Σ aᵢbⱼ/(1 − λμᵢνⱼ).
"""

from __future__ import annotations

import math

import numpy as np

from psdverify.kernels.driver import Floats
from psdverify.kernels.graphs.encoding import Graphs, Integers
from psdverify.kernels.graphs.walk_products import in_order

_RESIDUAL = 1e-9  # The relative error is about its square.


class Quadrature:
    """The rules of the ``chosen`` graphs, for a decay that converges on each."""

    def __init__(self, graphs: Graphs, chosen: Integers, decay: float) -> None:
        rules = [_gauss_rule(graphs, graph, math.sqrt(decay)) for graph in chosen]
        self.starts = np.cumsum([0, *(rule.shape[1] for rule in rules)])
        self.rules = np.concatenate(rules, axis=1)
        # Ranked by content, so that k(g, h) and k(h, g) round alike in any batch.
        self.order = np.argsort(sorted(range(len(rules)), key=lambda g: rules[g].tobytes()))

    def pairs(self, lefts: Integers, rights: Integers) -> Floats:
        """k for each pair of places in ``chosen``."""
        from psdverify.kernels.loops.walks import sum_rules

        values: Floats = sum_rules(self.rules, self.starts, *in_order(self.order, lefts, rights))
        return values


def _gauss_rule(graphs: Graphs, graph: int, root: float) -> Floats:
    """Nodes √λ·μ and weights, by Lanczos steps until the rule is right for 1/(1 ∓ √λ·μ).

    The other graph asks for 1/(1 − tμ) with |t| < √λ, where the error is smaller still.
    """
    from scipy.linalg import eigh_tridiagonal

    vertices, edges = graphs.vertices(graph), graphs.edges(graph)
    size, tails = vertices.stop - vertices.start, graphs.tails(graph)
    heads, weights = graphs.arrays.heads[edges], root * graphs.arrays.weights[edges]
    previous, vector = np.zeros(size), np.full(size, size**-0.5)
    diagonal: list[float] = []
    beside = [0.0]
    signs, pivots, residuals = np.array([1, -1]), np.ones(2), np.full(2, math.sqrt(size))
    while abs(residuals).max() > _RESIDUAL:
        image = np.bincount(tails, weights * vector[heads], size) - beside[-1] * previous
        diagonal.append(float((vector * image).sum()))
        image -= diagonal[-1] * vector
        pivots = 1 - signs * diagonal[-1] - beside[-1] ** 2 / pivots
        beside.append(math.sqrt((image * image).sum()))
        residuals *= beside[-1] / pivots
        previous, vector = vector, image / (beside[-1] or 1)
    nodes, vectors = eigh_tridiagonal(np.array(diagonal), np.array(beside[1:-1]))
    return np.array([nodes, size * vectors[0] ** 2])
