"""The sets of inputs on which a kernel is proved or searched. All bounds are inclusive.

A list of inputs or a Hypothesis strategy is a domain as it stands.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import Any

from psdverify.search.domain import Domain
from psdverify.search.reals import Series, Vectors
from psdverify.search.sequences import Strings
from psdverify.search.sets import Sets
from psdverify.search.spaces import Interval, Space, Sphere
from psdverify.search.structures import Graphs, Trees, build_graph

__all__ = [
    "Domain",
    "graph",
    "graphs",
    "interval",
    "series",
    "sets",
    "space",
    "sphere",
    "strings",
    "trees",
    "vectors",
]


def strings(alphabet: Iterable[Any] = "ACGT", min_size: int = 1, max_size: int = 12) -> Domain:
    """Strings over an alphabet; tuples of tokens if its symbols are not single characters."""
    return Strings(alphabet, min_size, max_size)


def vectors(dim: int, low: Any = -3.0, high: Any = 3.0) -> Domain:
    """Tuples of ``dim`` floats in a box. A bound is one number, or one for each axis."""
    return Vectors(dim, low, high)


def space(dim: int | None) -> Domain:
    """All vectors of ``dim`` real numbers. ``space(None)`` stands for every dimension at once."""
    return Space(dim)


def sphere(dim: int | None) -> Domain:
    """The unit vectors of ``dim`` real numbers, so ``sphere(3)`` is the surface of the globe.

    ``sphere(None)`` stands for every dimension at once.
    """
    return Sphere(dim)


def interval(low: Any, high: Any) -> Domain:
    """The real numbers from ``low`` to ``high``.

    An end is a number, or exact text such as ``"1/3"``, ``"-oo"`` or ``"oo"``.
    """
    return Interval(low, high)


def series(min_size: int = 1, max_size: int = 8, low: float = -1.0, high: float = 1.0) -> Domain:
    """Tuples of floats, of varying length."""
    return Series(min_size, max_size, low, high)


def sets(universe: int | Iterable[Any], min_size: int = 1, max_size: int = 10) -> Domain:
    """Frozen subsets of ``range(universe)``, or of the elements listed."""
    return Sets(universe, min_size, max_size)


def trees(labels: Iterable[str] = "AB", min_size: int = 1, max_size: int = 8) -> Domain:
    """Ordered labelled trees as bracket strings, such as ``"(A(B)(A))"``. Sizes count vertices."""
    return Trees(labels, min_size, max_size)


def graphs(min_size: int = 1, max_size: int = 7, labels: Iterable[Any] | None = None) -> Domain:
    """Simple undirected NetworkX graphs, with any ``labels`` in the node attribute "label"."""
    return Graphs(min_size, max_size, labels)


def graph(size: int, edges: Iterable[tuple[int, int]], labels: Sequence[Any] | None = None) -> Any:
    """One point of ``graphs``. A printed witness is written with this."""
    return build_graph(size, edges, labels)
