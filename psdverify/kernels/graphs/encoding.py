"""NetworkX graphs as arrays: one sparse adjacency matrix, with the graphs along its diagonal."""

from __future__ import annotations

from collections.abc import Callable, Hashable
from dataclasses import dataclass
from itertools import chain
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from psdverify.kernels.driver import Floats
from psdverify.kernels.errors import KernelError, Record, Setting
from psdverify.linalg.band import Integers
from psdverify.numbers import exact


class Arrays(NamedTuple):
    """Graph g has the vertices ``offsets[g]:offsets[g + 1]``, grouped by their ``labels``.

    The edges out of vertex v are ``starts[v]:starts[v + 1]``. Their ``heads`` count from the first
    vertex of the graph, and ``kinds`` are their labels. An undirected edge stands in both
    directions, a loop once, and parallel edges stay apart.
    """

    offsets: Integers
    labels: Integers
    starts: Integers
    heads: Integers
    kinds: Integers
    weights: Floats
    directed: NDArray[np.bool_]


@dataclass(frozen=True, eq=False)
class Graphs:
    """Encoded graphs, with their edge weights as the user gave them."""

    arrays: Arrays
    given_weights: list[Any]

    def __len__(self) -> int:
        return len(self.arrays.directed)

    def vertices(self, graph: int) -> slice:
        """Where the graph's vertices stand."""
        return slice(*self.arrays.offsets[graph : graph + 2].tolist())

    def edges(self, graph: int) -> slice:
        """Where the graph's edges stand."""
        return slice(*self.arrays.starts[self.arrays.offsets[graph : graph + 2]].tolist())

    def tails(self, graph: int) -> Integers:
        """The vertex that each of the graph's edges leaves."""
        vertices = self.vertices(graph)
        degrees = np.diff(self.arrays.starts[vertices.start : vertices.stop + 1])
        return np.repeat(np.arange(len(degrees)), degrees)


def is_graph(value: Any) -> bool:
    """Whether this is a NetworkX graph, without importing NetworkX."""
    return hasattr(value, "adjacency") and hasattr(value, "is_multigraph")


def encode_graphs(
    graphs: list[Any],
    name: Callable[[int], Record | str],
    weight: Hashable | None,
    label: Hashable | None = None,
    edge_label: Hashable | None = None,
) -> Graphs:
    """Read the named attributes. Errors call graph g ``name(g)``."""
    sizes: list[int] = []
    labels: list[Any] = []
    degrees: list[int] = []
    heads: list[int] = []
    edges: list[Any] = []
    for index, graph in enumerate(graphs):
        if not is_graph(graph):
            raise TypeError(
                f"{name(index)} must be a NetworkX graph, not {graph!r:.40}: "
                "networkx.from_numpy_array converts an adjacency matrix"
            )
        around = dict(graph.adjacency())
        if label is not None:
            values = dict(graph.nodes(data=label))
            _refuse_unlabelled(values, name(index), "vertex", label)
            rank = _ranks(list(values.values()))
            around = {v: around[v] for v in sorted(around, key=lambda v: rank[values[v]])}
            labels += map(values.__getitem__, around)
        if edge_label is not None:
            values = {(u, v, n): x for n, (u, v, x) in enumerate(graph.edges(data=edge_label))}
            _refuse_unlabelled(values, name(index), "edge", edge_label)
        if weight not in (None, "weight"):
            absent = [weight not in data for *_, data in graph.edges(data=True)]
            if absent and all(absent):
                raise KernelError(
                    "no edge of ",
                    name(index),
                    f" has the attribute {weight!r}: correct that name, or pass ",
                    Setting("weight", None),
                )
        place = dict(zip(around, range(len(around)), strict=True))
        sizes.append(len(around))
        if graph.is_multigraph():
            for near in around.values():
                degrees.append(sum(map(len, near.values())))
                for vertex, parallel in near.items():
                    heads += [place[vertex]] * len(parallel)
                    edges += parallel.values()
        else:
            degrees += map(len, around.values())
            heads += map(place.__getitem__, chain.from_iterable(around.values()))
            if weight is not None or edge_label is not None:
                edges += chain.from_iterable([near.values() for near in around.values()])
    weighted = weight is not None and any(edges)
    if weighted and weight == "weight":
        _refuse_other_case(edges)
    given = [edge.get(weight, 1) for edge in edges] if weighted else [1] * len(heads)
    offsets, starts = _running_total(sizes), _running_total(degrees)

    def edge_name(edge: int) -> tuple[Any, ...]:
        graph = int(np.searchsorted(starts[offsets], edge, side="right")) - 1
        return f"the edge attribute {weight!r} in ", name(graph)

    arrays = Arrays(
        offsets,
        _codes(labels, len(degrees)),
        starts,
        np.fromiter(heads, np.int64, len(heads)),
        _codes([] if edge_label is None else [edge[edge_label] for edge in edges], len(heads)),
        _floats(given, edge_name) if weighted else np.ones(len(heads)),
        np.array([graph.is_directed() for graph in graphs], bool),
    )
    return Graphs(arrays, given)


def _running_total(counts: list[int]) -> Integers:
    return np.fromiter(chain([0], counts), np.int64, len(counts) + 1).cumsum()


def _refuse_other_case(edges: list[Any]) -> None:
    """Gephi and spreadsheets write "Weight", which must not leave a graph unweighted in silence."""
    for name in set().union(*edges) & {"Weight", "WEIGHT"}:
        if any(name in edge and "weight" not in edge for edge in edges):
            raise KernelError(
                f"edges have the attribute {name!r}, not 'weight': pass ",
                *(Setting("weight", name), " to use it, or "),
                *(Setting("weight", None), " to ignore it"),
            )


def _refuse_unlabelled(
    values: dict[Any, Any], name: Record | str, kind: str, attribute: Any
) -> None:
    try:
        distinct = set(values.values())
    except TypeError as error:
        raise TypeError(
            f"the {kind} attribute {attribute!r} in {name} is of {error}: "
            "use strings, numbers or tuples"
        ) from None
    if missing := [value for value in distinct if value is None or value != value]:
        where = next(key for key, value in values.items() if value is missing[0])
        raise KernelError(
            f"{kind} {where if kind == 'vertex' else where[:2]!r} of ",
            name,
            f" has no {attribute!r}: give every {kind} that attribute, or name another",
        )


def _ranks(labels: list[Any]) -> dict[Any, int]:
    """Numbers the labels. Their order, and so the rounding of sums, is the same in any batch."""
    return {label: rank for rank, label in enumerate(sorted(dict.fromkeys(labels), key=repr))}


def _codes(labels: list[Any], count: int) -> Integers:
    if not labels:
        return np.zeros(count, np.int64)
    return np.fromiter(map(_ranks(labels).__getitem__, labels), np.int64, count)


def _floats(given: list[Any], name: Callable[[int], tuple[Any, ...]]) -> Floats:
    try:
        if np.isfinite(weights := np.fromiter(given, np.float64, len(given))).all():
            return weights
    except (TypeError, ValueError, OverflowError):
        pass  # The exact reader takes more, such as "1/4", and names the edge that it cannot.
    floats = np.empty(len(given))
    for edge, value in enumerate(given):
        try:
            floats[edge] = exact(value, "")
        except (ValueError, OverflowError):
            fault = f" must be finite and fit in a float, not {value!r:.40}"
            raise KernelError(*name(edge), fault) from None
        except TypeError:
            named = "".join(map(str, name(edge)))
            raise TypeError(f"{named} must be a real number, not {value!r:.40}") from None
    return floats
