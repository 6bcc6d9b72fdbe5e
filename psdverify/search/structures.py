"""Labelled ordered trees as bracket strings, and undirected graphs as NetworkX graphs."""

from __future__ import annotations

import math
import re
from collections.abc import Hashable, Iterable, Iterator, Sequence
from functools import cache
from itertools import combinations, compress, product
from random import Random
from typing import Any

from psdverify.alphabets import read_symbols
from psdverify.kernels.trees.forest import bracket_tokens
from psdverify.search.domain import Domain, read_sizes, total
from psdverify.search.source import Other, spell

#: A tree as the depth and label of each vertex, in pre-order.
Outline = list[tuple[int, str]]

MAX_VERTICES = 500


class Trees(Domain):
    """Trees such as ``"(A(B)(A))"``, with a number of vertices in ``sizes``."""

    def __init__(self, labels: Iterable[str], min_size: int, max_size: int) -> None:
        self.labels = read_symbols(labels, "labels")
        self.sizes = read_sizes(min_size, max_size, 1, MAX_VERTICES)
        for label in self.labels:
            if not isinstance(label, str) or not re.fullmatch(r"[^\s()]+", label):
                raise ValueError(f"labels must be text without spaces or brackets, not {label!r}")

    def __repr__(self) -> str:
        return f"trees({self.labels!r}, {self.sizes[0]}, {self.sizes[-1]})"

    def __contains__(self, point: Any) -> bool:
        outline = _outline(point)
        return len(outline) in self.sizes and all(label in self.labels for _, label in outline)

    def draw(self, rng: Random) -> str:
        outline, bushiness = [(0, rng.choice(self.labels))], rng.random()
        for _ in range(rng.choice(self.sizes) - 1):
            deepest = outline[-1][0] + 1
            depth = rng.randint(1, deepest) if rng.random() < bushiness else deepest
            outline.append((depth, rng.choice(self.labels)))
        return _brackets(outline)

    def size(self) -> float:
        # Catalan's numbers count the shapes.
        return total(math.comb(2 * n - 2, n - 1) // n * len(self.labels) ** n for n in self.sizes)

    def every(self) -> Iterator[str]:
        return self._labelled(self.labels)

    def smallest(self) -> Iterator[str]:
        return self._labelled(self.labels[:2])

    def _labelled(self, choices: Sequence[str]) -> Iterator[str]:
        for size in self.sizes:
            for labels in product(choices, repeat=size):
                for depths in _shapes(size):
                    yield _brackets(list(zip(depths, labels, strict=True)))

    def mutate(self, point: Any, rng: Random) -> str:
        outline = _outline(point)
        place, label = rng.randrange(len(outline)), rng.choice(self.labels)
        depth, end = outline[place][0], _end(outline, place)
        before, subtree, after = outline[:place], outline[place:end], outline[end:]
        edits = [
            [*before, (depth, label), *outline[place + 1 :]],
            [*before, *subtree, (depth + 1, label), *after],
            [*before, (depth, label), *((d + 1, a) for d, a in subtree), *after],
            _without(outline, place),
        ]
        return _brackets(rng.choice([edit for edit in edits if len(edit) in self.sizes]))

    def simpler(self, points: list[Any]) -> Iterator[list[Any]]:
        outlines = [_outline(point) for point in points]
        for place in reversed(range(max(map(len, outlines)))):
            smaller = [_without(tree, place) if place < len(tree) else tree for tree in outlines]
            if all(len(tree) in self.sizes for tree in smaller):
                yield list(map(_brackets, smaller))
            yield [
                _brackets(
                    [(d, self.labels[0] if i == place else a) for i, (d, a) in enumerate(tree)]
                )
                for tree in outlines
            ]


def _outline(text: str) -> Outline:
    outline, depth = [], -1
    for token in bracket_tokens(text):
        if token in ("(", ")"):
            depth += 1 if token == "(" else -1
        else:
            outline.append((depth, token))
    return outline


def _brackets(outline: Outline) -> str:
    following = [depth for depth, _ in outline[1:]] + [0]
    return "".join(
        f"({label}{')' * (depth - after + 1)}"
        for (depth, label), after in zip(outline, following, strict=True)
    )


def _shapes(size: int) -> Iterator[tuple[int, ...]]:
    pending: list[tuple[int, ...]] = [(0,)]
    while pending:
        if len(depths := pending.pop()) == size:
            yield depths
        else:
            pending.extend((*depths, depth) for depth in range(depths[-1] + 1, 0, -1))


def _end(outline: Outline, place: int) -> int:
    """Where the subtree at ``place`` ends."""
    later = range(place + 1, len(outline))
    return next((i for i in later if outline[i][0] <= outline[place][0]), len(outline))


def _without(outline: Outline, place: int) -> Outline:
    """The children take the vertex's place. A root with several children stays."""
    end = _end(outline, place)
    raised = [(depth - 1, label) for depth, label in outline[place + 1 : end]]
    if place == 0 and sum(depth == 0 for depth, _ in raised) > 1:
        return outline
    return outline[:place] + raised + outline[end:]


class Graphs(Domain):
    """Simple graphs on the vertices 0..n−1; any ``labels`` go in the node attribute "label"."""

    def __init__(self, min_size: int, max_size: int, labels: Iterable[Any] | None = None) -> None:
        self.sizes = read_sizes(min_size, max_size, 0, MAX_VERTICES)
        self.labels = None if labels is None else read_symbols(labels, "labels")
        self._marks = self.labels or (None,)

    def __repr__(self) -> str:
        labels = f", labels={self.labels!r}" if self.labels else ""
        return f"graphs({self.sizes[0]}, {self.sizes[-1]}{labels})"

    def __contains__(self, point: Any) -> bool:
        return len(point) in self.sizes and set(_parts(point)[0]) <= set(self._marks)

    def _graph(self, marks: Sequence[Any], edges: Iterable[tuple[int, int]]) -> Any:
        return build_graph(len(marks), edges, marks if self.labels else None)

    def key(self, point: Any) -> Hashable:
        return _parts(point)

    def describe(self, point: Any, other: Other = repr) -> str:
        marks, edges = _parts(point)
        labels = f", labels={spell(list(marks), other)}" if self.labels else ""
        return f"domains.graph({len(marks)}, {sorted(edges)!r}{labels})"

    def draw(self, rng: Random) -> Any:
        size, density = rng.choice(self.sizes), rng.random()
        edges = [edge for edge in combinations(range(size), 2) if rng.random() < density]
        return self._graph(rng.choices(self._marks, k=size), edges)

    def size(self) -> float:
        return total(2 ** math.comb(n, 2) * len(self._marks) ** n for n in self.sizes)

    def every(self) -> Iterator[Any]:
        """Graphs that differ in their numbering count apart, since a kernel may read it."""
        for size in self.sizes:
            pairs = list(combinations(range(size), 2))
            for marks in product(self._marks, repeat=size):
                for present in product((False, True), repeat=len(pairs)):
                    yield self._graph(marks, compress(pairs, present))

    def smallest(self) -> Iterator[Any]:
        """One graph of each shape up to seven vertices; past that, by the number of edges."""
        for shape in _atlas() if self.sizes[0] <= 7 else ():
            if len(shape) in self.sizes:
                for marks in product(self._marks[:2], repeat=len(shape)):
                    yield self._graph(marks, shape.edges)
        size = max(8, self.sizes[0])
        pairs = list(combinations(range(size), 2)) if size in self.sizes else []
        for number in range(len(pairs)):
            for edges in combinations(pairs, number):
                yield self._graph(self._marks[:1] * size, edges)

    def mutate(self, point: Any, rng: Random) -> Any:
        marks, edges = _parts(point)
        size, mark = len(marks), rng.choice(self._marks)
        place = rng.randrange(max(1, size))
        edits = [((*marks, mark), edges | {(place, size)} if size else edges)]
        if size:
            edits.append(_without_vertex(marks, edges, place))
        if size and self.labels:
            edits.append(((*marks[:place], mark, *marks[place + 1 :]), edges))
        if size > 1:
            first, second = sorted(rng.sample(range(size), 2))
            edits += [(marks, edges ^ {(first, second)})] * 3
        allowed = [edit for edit in edits if len(edit[0]) in self.sizes]
        return self._graph(*rng.choice(allowed)) if allowed else point

    def simpler(self, points: list[Any]) -> Iterator[list[Any]]:
        graphs = [_parts(point) for point in points]
        for vertex in reversed(range(max(map(len, points)))):
            smaller = [_without_vertex(*graph, vertex) for graph in graphs]
            if all(len(marks) in self.sizes for marks, _ in smaller):
                yield [self._graph(*graph) for graph in smaller]
        for edge in sorted(frozenset().union(*(edges for _, edges in graphs))):
            yield [self._graph(marks, edges - {edge}) for marks, edges in graphs]


def build_graph(size: int, edges: Iterable[tuple[int, int]], labels: Sequence[Any] | None) -> Any:
    """The graph with these edges on the vertices 0..size−1."""
    from networkx import Graph

    graph = Graph()
    graph.add_nodes_from((i, {"label": labels[i]} if labels else {}) for i in range(size))
    graph.add_edges_from(sorted(edges))
    return graph


@cache
def _atlas() -> list[Any]:
    from networkx import graph_atlas_g

    return list(graph_atlas_g())


Parts = tuple[tuple[Any, ...], frozenset[tuple[int, int]]]


def _parts(graph: Any) -> Parts:
    marks = tuple(mark for _, mark in graph.nodes(data="label"))
    return marks, frozenset((min(edge), max(edge)) for edge in graph.edges)


def _without_vertex(
    marks: tuple[Any, ...], edges: frozenset[tuple[int, int]], vertex: int
) -> Parts:
    kept = frozenset((a - (a > vertex), b - (b > vertex)) for a, b in edges if vertex not in (a, b))
    return marks[:vertex] + marks[vertex + 1 :], kept
