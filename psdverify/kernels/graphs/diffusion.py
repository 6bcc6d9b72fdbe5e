"""The diffusion kernel between the vertices of one graph."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import KW_ONLY, dataclass
from typing import Annotated, Any

import numpy as np

from psdverify.alphabets import Alphabet
from psdverify.kernels.algebra import Kernel
from psdverify.kernels.driver import Blocks, Floats
from psdverify.kernels.errors import KernelError
from psdverify.kernels.graphs.encoding import encode_graphs, is_graph
from psdverify.kernels.graphs.exponential import exponential_blocks
from psdverify.kernels.inputs import record_name
from psdverify.kernels.parameters import Attribute, Kind, as_floats, nonnegative
from psdverify.kernels.symmetric import read_symmetric
from psdverify.linalg.band import Integers
from psdverify.numbers import exact
from psdverify.terms.base import Term


def _read_beta(beta: Any, name: str) -> Any:
    return nonnegative(exact(beta, name), name)


@dataclass(eq=False)
class Diffusion(Kernel):
    """The diffusion kernel, which compares two vertices of one graph.

    It is the matrix exp(βH), where H is the negative Laplacian A − D of a ``graph``, or any
    symmetric ``generator``.

    ``graph`` is an undirected NetworkX graph, whose edges are weighted by the attribute ``weight``
    if they have it, or an adjacency matrix. The vertices of a matrix are its row numbers.
    """

    graph: Any = None
    beta: Annotated[Any, Kind(_read_beta, numeric=True)] = None
    _: KW_ONLY
    generator: Any = None
    weight: Attribute = "weight"

    def _term(self, length: int | None, alphabet: Alphabet | None) -> Term:
        self._generator()  # The proof needs it to be symmetric.
        return self._inner_product("the entries of a symmetric matrix's exponential")

    def _prepare(self, inputs: list[Any]) -> Blocks:
        generator, conserving = self._generator()
        with np.errstate(over="ignore", invalid="ignore"):
            generator.data *= as_floats([self.beta], "beta")[0]
        vertices = self.graph if is_graph(self.graph) else range(generator.shape[0])
        return exponential_blocks(generator, _places(inputs, vertices), conserving)

    def _generator(self) -> tuple[Any, bool]:
        """A new sparse H, and whether it comes from a graph with no negative weight."""
        from scipy.sparse import csr_array

        if (self.graph is None) == (self.generator is None):
            raise TypeError("give either graph or generator")
        if self.beta is None:
            raise TypeError("beta must be given: it is the time for which heat spreads")
        if self.generator is not None:
            return read_symmetric(self.generator, "generator"), False
        weights, heads, starts = self._adjacency()
        size = len(starts) - 1
        tails = np.repeat(np.arange(size), np.diff(starts))
        weights = np.where(heads == tails, 0, weights)  # Loops cancel in A − D.
        # Each row gets its diagonal entry in front; SciPy's subtraction costs more on small graphs.
        entries = np.insert(weights, starts[:-1], -np.bincount(tails, weights, size))
        columns = np.insert(heads, starts[:-1], np.arange(size))
        generator = csr_array((entries, columns, starts + np.arange(size + 1)), (size, size))
        return generator, bool((weights >= 0).all())

    def _adjacency(self) -> tuple[Floats, Integers, Integers]:
        """A in compressed rows."""
        if not is_graph(self.graph):
            matrix = read_symmetric(self.graph, "graph")
            if matrix.diagonal().any() or (matrix.data < 0).any():
                raise ValueError(
                    "graph is a matrix with a diagonal or a negative entry, so it may be no "
                    "adjacency matrix: pass generator=H for exp(beta * H), with H = -L for a "
                    "Laplacian L, or convert it with networkx.from_numpy_array"
                )
            return matrix.data, matrix.indices, matrix.indptr
        if self.graph.is_directed():
            raise ValueError("graph is directed, and diffusion needs graph.to_undirected()")
        arrays = encode_graphs([self.graph], lambda _: "graph", self.weight).arrays
        return arrays.weights, arrays.heads, arrays.starts


def _places(inputs: list[Any], vertices: Iterable[Any]) -> Integers:
    place = {vertex: index for index, vertex in enumerate(vertices)}
    places = np.empty(len(inputs), np.int64)
    for index, vertex in enumerate(inputs):
        if isinstance(vertex, np.ndarray | list):  # A row of scikit-learn's two-dimensional X.
            row = tuple(vertex.tolist() if isinstance(vertex, np.ndarray) else vertex)
            vertex = row[0] if len(row) == 1 else row
        try:
            places[index] = place[vertex]
        except (KeyError, TypeError):
            some = f"such as {next(iter(place))!r:.40}" if place else "but it has none"
            raise KernelError(
                record_name(inputs, index),
                f" is {vertex!r:.40}, which is not a vertex: pass vertices of the graph, {some}",
            ) from None
    return places
