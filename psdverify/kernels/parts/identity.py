"""Which inputs are equal, whatever their type."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Mapping, Set
from dataclasses import dataclass
from itertools import chain, count
from typing import Any

import numpy as np

from psdverify.kernels.driver import Integers
from psdverify.kernels.inputs import biopython_letters
from psdverify.kernels.trees.forest import is_tree_object, tree_tag

_NAN = object()
_PLAIN = {str, int, bytes, bool, type(None)}


def number_equal(values: Iterable[Any]) -> Integers:
    """0, 1, 2, ... in order of first appearance, with one number for values that are equal."""
    keys = list(values)
    kinds = set(map(type, keys))
    if kinds == {tuple}:  # Tuples of plain items are their own keys too.
        kinds = set(map(type, chain.from_iterable(keys)))
    if not kinds <= _PLAIN:
        keys = list(map(_key, keys))
    numbers: dict[Hashable, int] = defaultdict(count().__next__)
    return np.fromiter(map(numbers.__getitem__, keys), np.int64, len(keys))


def _key(value: Any) -> Hashable:
    """Equal for equal contents. Equality must be an equivalence, so NaN equals NaN."""
    kind = type(value)
    if kind in _PLAIN:
        return value  # type: ignore[no-any-return]
    if kind is tuple or kind is list:
        kinds = set(map(type, value))
        plain = kinds <= _PLAIN or (kinds == {float} and (total := sum(value)) == total)
        return tuple(value if plain else map(_key, value))
    # ``tolist`` leaves a long double as it is, and makes integers of some dates.
    if isinstance(value, np.ndarray | np.number) and value.dtype.char not in "gGmM":
        return _key(value.tolist())
    if isinstance(value, float | complex | np.inexact):
        return value if value == value else _NAN
    return _structure_key(value)


def _structure_key(value: Any) -> Hashable:
    # Each key starts with a marker that no user's tuple holds.
    if is_tree_object(value):
        return _Kind("tree"), tree_tag(value)
    if hasattr(value, "adj") and hasattr(value, "is_directed"):
        ends = tuple if value.is_directed() else frozenset
        edges = Counter((ends((u, v)), _key(data)) for u, v, data in value.edges(data=True))
        nodes = _key(dict(value.nodes(data=True)))
        return _Kind("graph"), value.is_directed(), nodes, frozenset(edges.items())
    if isinstance(value, list | tuple) or (type(value) is np.ndarray and value.ndim):
        return tuple(map(_key, value))
    if hasattr(value, "tocoo"):
        matrix = value.tocoo(copy=True)
        matrix.sum_duplicates()
        matrix.eliminate_zeros()
        return _Kind("sparse"), matrix.shape, _key(matrix.coords), _key(matrix.data)
    if isinstance(value, Mapping):
        return _Kind("mapping"), frozenset((_key(k), _key(v)) for k, v in value.items())
    if isinstance(value, Set):
        return frozenset(map(_key, value))
    if hasattr(value, "reverse_complement"):  # A Biopython sequence or record.
        return biopython_letters(value)
    if getattr(value, "ndim", 0) and hasattr(value, "__array__"):
        return _key(np.asarray(value))
    try:
        hash(value)
    except TypeError:
        return _Unhashable(value)
    return value  # type: ignore[no-any-return]


@dataclass(frozen=True)
class _Kind:
    name: str


@dataclass(frozen=True)
class _Unhashable:
    """Compared by ``==`` with every other."""

    value: Any

    def __hash__(self) -> int:
        return 0
