"""Section 4 of the paper: a kernel on parts, and a position for each, make a kernel on wholes."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import KW_ONLY, dataclass
from functools import cached_property
from typing import Annotated, Any, NamedTuple

import numpy as np

from psdverify.alphabets import Alphabet
from psdverify.kernels.driver import Blocks, Floats
from psdverify.kernels.features import Features, feature_product, shifted_product
from psdverify.kernels.inputs import Inputs, read_once, record_name
from psdverify.kernels.parameters import (
    AllowIndefinite,
    Function,
    Kind,
    Positions,
    Shifts,
    as_floats,
    as_value,
    has_floats,
    nonnegative,
)
from psdverify.kernels.parts.identity import number_equal
from psdverify.kernels.parts.matching import Matching, is_equality, read_base
from psdverify.kernels.parts.part_pairs import part_pairs
from psdverify.kernels.weighted import WeightedKernel
from psdverify.numbers import exact_or_symbolic, whole_number
from psdverify.terms import closure, lifts
from psdverify.terms.base import MAX_LENGTH, Term
from psdverify.theory.weights import Weights


class _Parts(NamedTuple):
    """The parts of all inputs, one input after another."""

    sizes: list[int]
    keys: list[Any]
    places: list[int]
    values: list[Any]


@dataclass(eq=False)
class Lift(WeightedKernel):
    """A kernel that applies position and shift weights to the parts of any inputs.

    Its value is Σ C[position(p), position(q)]·k′(p, q), over p in ``parts(x)`` and q in
    ``parts(y)``.

    Positions count from 1, and C comes from ``positions`` and ``shifts``; with no ``position``,
    C is all ones. k′(p, q) = value(p)·value(q)·base(key(p), key(q)), where ``base`` is a kernel
    or a function. With no ``base``, keys are compared for equality, and a match counts
    ``weight(key)`` ≥ 0. By default a part is its own key, and values and weights are 1.
    """

    parts: Function
    position: Function = None
    base: Annotated[Any, Kind(read_base)] = None
    positions: Positions = None
    shifts: Shifts = None
    _: KW_ONLY
    key: Function = None
    value: Function = None
    weight: Function = None
    allow_indefinite: AllowIndefinite = False

    @cached_property
    def _weights(self) -> Weights:
        if self.weight is not None and not is_equality(self.base):
            raise ValueError("weight is for parts compared for equality: fold it into base")
        weights = Weights(self.positions, self.shifts)
        if self.position is None and (weights.length or weights.shifts):
            raise ValueError("positions and shifts need position, which places each part")
        return weights

    def _term(self, length: int | None, alphabet: Alphabet | None) -> Term:
        inner = (self.base or Matching()).term()
        lift = self._lift(lifts.Parts(inner))
        return lift if self.position else closure.Convolution((inner,))

    def _extent(self, inputs: list[Any]) -> tuple[int | None, Alphabet | None]:
        return self._weights.length or max(read_once(inputs, self._split).places, default=0), None

    def _refuse_refuted(self, inputs: list[Any]) -> None:
        """No rule refutes a lift, since only its functions know which parts can occur."""

    def _prepare(self, inputs: list[Any]) -> Blocks:
        weights, parts = self._weights.require_numbers(), read_once(inputs, self._split)
        values = None if self.value is None else _floats(parts.values, "value")
        if not is_equality(self.base):
            items = Features.from_sizes(parts.sizes, np.arange(len(parts.keys)), values)
            places = np.array(parts.places, np.int64)
            return part_pairs(inputs, self.base, parts.keys, items, places, weights)
        numbers = number_equal(parts.keys)
        features = Features.from_sizes(parts.sizes, numbers, values)
        if self.position is None and self.weight is None:
            return feature_product(features)
        scales = None
        if self.weight is not None:
            each = _floats(list(map(self.weight, parts.keys)), "weight")
            nonnegative(each.min(initial=0), "weight")
            scales = np.zeros(len(each))
            scales[numbers] = each
            if (differs := scales[numbers] != each).any():
                raise _unlike(parts.keys[differs.argmax()])
        return shifted_product(features, parts.places, weights, scales)

    def pair(self, x: Any, y: Any) -> Any:
        """One value: exact or symbolic if the weights and the values of the functions are."""
        parts = self._split(Inputs([x, y], 1))
        values = [_number(value, "value") for value in parts.values] or [1] * len(parts.keys)
        given, total = [parts.values], 0
        for p, q, coefficient, similarity in self._pairs(parts):
            given.append(similarity)
            read = _number(similarity, "the value of base")
            total += coefficient * values[p] * values[q] * read
        return as_value(total, has_floats(*given))

    def _pairs(self, parts: _Parts) -> Iterator[tuple[int, int, Any, Any]]:
        """The pairs of parts of two inputs that may count: their indices, C and their base."""
        equal = is_equality(self.base)
        compare = self._weigh if equal else self.base.pair
        groups = number_equal(parts.keys).tolist() if equal else [0] * len(parts.keys)
        cells = defaultdict(list)
        for q in range(parts.sizes[0], len(parts.keys)):
            cells[groups[q], parts.places[q]].append(q)
        for p, key in enumerate(parts.keys[: parts.sizes[0]]):
            for place, entry in self._band(parts.places[p]):
                for q in cells.get((groups[p], place), ()):
                    similarity = compare(key, parts.keys[q])
                    yield p, q, entry, similarity

    def _weigh(self, key: Any, equal_key: Any) -> Any:
        if self.weight is None:
            return 1
        weight = self.weight(key)
        nonnegative(_number(weight, "weight"), "weight")
        if weight != self.weight(equal_key):
            raise _unlike(key)
        return weight

    def _split(self, inputs: list[Any]) -> _Parts:
        found, weights = _Parts([], [], [], []), self._weights
        try:
            for record in inputs:
                parts = list(self.parts(record))
                found.keys.extend(parts if self.key is None else map(self.key, parts))
                found.values.extend(() if self.value is None else map(self.value, parts))
                if self.position is None:
                    found.places.extend([1] * len(parts))
                else:
                    places = list(map(self.position, parts))
                    found.places.extend(_checked_places(places, weights.length))
                found.sizes.append(len(parts))
        except Exception as error:
            error.add_note(f"while taking the parts of {record_name(inputs, len(found.sizes))}")
            raise
        return found


def _checked_places(places: list[Any], length: int | None) -> list[int]:
    if set(map(type, places)) - {int}:
        places = [whole_number(place, "a part's position") for place in places]
    if (least := min(places, default=1)) < 1:
        raise ValueError(f"a part's position is {least}: count positions from 1")
    if (greatest := max(places, default=1)) > (length or MAX_LENGTH):
        limit = f"positions has {length} weights" if length else f"the limit is {MAX_LENGTH}"
        raise ValueError(f"a part's position is {greatest}, but {limit}")
    return places


def _unlike(key: Any) -> ValueError:
    return ValueError(
        f"weight differs between {key!r:.40} and a key that is equal to it: "
        "make it depend on the key's contents alone, or pass it as value"
    )


def _number(value: Any, name: str) -> Any:
    return int(value) if isinstance(value, bool | np.bool_) else exact_or_symbolic(value, name)


def _floats(values: list[Any], name: str) -> Floats:
    if set(map(type, values)) - {int, float, np.float64}:
        values = [_number(value, name) for value in values]
    if not np.isfinite(floats := as_floats(values, name)).all():
        raise ValueError(f"{name} must be finite, not {floats[~np.isfinite(floats)][0]}")
    return floats
