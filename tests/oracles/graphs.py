"""The graph kernels, written as they are defined."""

import math
from fractions import Fraction
from itertools import product

import numpy as np
import sympy


def arcs(graph):
    """Each edge in each direction that it can be walked."""
    for tail, head, data in graph.edges(data=True):
        yield tail, head, data
        if not graph.is_directed() and tail != head:
            yield head, tail, data


def product_adjacency(g, h, label=None, edge_label=None):
    """E, as an array of fractions."""
    pairs = [(u, v) for u, v in product(g, h) if g.nodes[u].get(label) == h.nodes[v].get(label)]
    place = {pair: index for index, pair in enumerate(pairs)}
    matrix = np.full((len(pairs), len(pairs)), Fraction(0))
    for (a, b, left), (c, d, right) in product(arcs(g), arcs(h)):
        if (a, c) in place and (b, d) in place and left.get(edge_label) == right.get(edge_label):
            weight = Fraction(left.get("weight", 1)) * Fraction(right.get("weight", 1))
            matrix[place[a, c], place[b, d]] += weight
    return matrix


def finite_walks(g, h, decay, series, steps, **labels):
    matrix = product_adjacency(g, h, **labels)
    vector, total = np.full(len(matrix), Fraction(1)), 0
    for n in range(steps + 1):
        total += (
            sum(vector) * decay**n / Fraction(math.factorial(n) if series != "geometric" else 1)
        )
        vector = matrix @ vector
    return total


def geometric_walks(g, h, decay, **labels):
    matrix = product_adjacency(g, h, **labels)
    if not (size := len(matrix)):
        return Fraction(0)
    system = (sympy.eye(size) - sympy.Matrix(Fraction(decay) * matrix)).to_DM().to_field()
    total = sum(system.lu_solve(sympy.ones(size, 1).to_DM().to_field()).to_Matrix())
    return Fraction(total.p, total.q)


def spectral_radius(g, **labels):
    """Of the graph's product with itself."""
    matrix = product_adjacency(g, g, **labels).astype(float)
    return max(abs(np.linalg.eigvals(matrix)), default=0.0)


def negative_laplacian(graph):
    place = {vertex: index for index, vertex in enumerate(graph)}
    matrix = np.full((len(graph), len(graph)), Fraction(0))
    for tail, head, data in arcs(graph):
        matrix[place[tail], place[head]] += Fraction(data.get("weight", 1))
        matrix[place[tail], place[tail]] -= Fraction(data.get("weight", 1))
    return matrix


def exponential(matrix, terms=90):
    """The Taylor series, summed exactly."""
    term = total = np.eye(len(matrix), dtype=int).astype(object)
    for n in range(1, terms):
        term = term @ matrix * Fraction(1, n)
        total = total + term
    return total.astype(float)


def markov_log_likelihood(start, transitions, states):
    return math.log(start[states[0]]) + sum(
        math.log(transitions[states[t - 1]][states[t]]) for t in range(1, len(states))
    )
