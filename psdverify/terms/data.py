"""Frozen records whose annotations are enforced, and decide how they are written to a file.

A field is a ``bool``, ``int``, ``Fraction``, ``str``, ``Literal``, another record, a tuple or
``Sequence`` of those, a union, or one of the ranges below.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, fields
from fractions import Fraction
from functools import cache
from operator import call
from types import UnionType
from typing import (
    Annotated,
    Any,
    Literal,
    Union,
    dataclass_transform,
    get_args,
    get_origin,
    get_type_hints,
    overload,
)

from psdverify.terms.checks import require

Count = Annotated[int, lambda number: number >= 0]
PositiveCount = Annotated[int, lambda number: number >= 1]
NonNegative = Annotated[Fraction, lambda number: number >= 0]
Positive = Annotated[Fraction, lambda number: number > 0]

UNIONS = (Union, UnionType)
_EXACT_TYPES: dict[Any, set[type]] = {int: {int}, Fraction: {int, Fraction}}


@dataclass_transform(frozen_default=True, field_specifiers=(field,))
@dataclass(frozen=True)
class Data:
    """Each subclass is a frozen dataclass that refuses a value outside a field's type."""

    def __init_subclass__(cls) -> None:
        dataclass(frozen=True)(cls)

    def __post_init__(self) -> None:
        own: type = type(self)
        wrong = [name for name, test in _tests(own) if not test(getattr(self, name))]
        require(not wrong, f"{own.__name__} has {wrong} outside the exact type or range")

    @classmethod
    def topic(cls) -> str:
        """The module of ``terms``, or the folder of ``proof``, that defines this class."""
        return ".".join(cls.__module__.split(".")[2:3])


@cache
def _tests(record: type) -> list[tuple[str, Callable[[Any], bool]]]:
    return [(name, fits(hint)) for name, hint in field_types(record).items()]


@cache
def field_types(record: type) -> dict[str, Any]:
    """The annotation of each field."""
    hints = get_type_hints(record, include_extras=True)
    return {one.name: hints[one.name] for one in fields(record)}


@cache
def fits(hint: Any) -> Callable[[Any], bool]:
    """The test of whether a value has this type."""
    origin, arguments = get_origin(hint), get_args(hint)
    if origin is Annotated:
        has_type, in_range = fits(arguments[0]), arguments[1]
        return lambda value: has_type(value) and in_range(value)
    if origin is Literal:
        return lambda value: type(value) is type(arguments[0]) and value in arguments
    if origin in UNIONS:
        arms = list(map(fits, arguments))
        return lambda value: any(arm(value) for arm in arms)
    if origin is tuple and arguments[-1] is not ...:
        tests = list(map(fits, arguments))
        return lambda value: (
            type(value) is tuple and len(value) == len(tests) and all(map(call, tests, value))
        )
    if origin is tuple:
        return lambda value: type(value) is tuple and _all_fit(arguments[0], value)
    if origin is Sequence:
        return lambda value: (
            isinstance(value, Packed)
            or (isinstance(value, tuple) and _all_fit(arguments[0], value))
        )
    if hint in _EXACT_TYPES:
        return lambda value: type(value) in _EXACT_TYPES[hint]
    return lambda value: isinstance(value, hint)


def _all_fit(hint: Any, values: tuple[Any, ...]) -> bool:
    if hint in _EXACT_TYPES:  # Far quicker, for the millions of numbers in a factor.
        return set(map(type, values)) <= _EXACT_TYPES[hint]
    return all(map(fits(hint), values))


class Packed(Sequence[Any]):
    """An immutable sequence that makes its items on demand. It may fill a ``Sequence`` field."""


class Doubles(Packed):
    """The exact values of an array of finite floats, which is shared and not copied."""

    def __init__(self, floats: Any) -> None:
        self.floats = floats

    def __len__(self) -> int:
        return len(self.floats)

    @overload
    def __getitem__(self, index: int) -> Fraction: ...
    @overload
    def __getitem__(self, index: slice) -> Doubles: ...
    def __getitem__(self, index: int | slice) -> Fraction | Doubles:
        item = self.floats[index]
        return Doubles(item) if isinstance(index, slice) else Fraction(item)

    def __iter__(self) -> Iterator[Fraction]:
        return map(Fraction, self.floats.tolist())

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Doubles) and self.floats.tobytes() == other.floats.tobytes()

    def __hash__(self) -> int:
        return hash(self.floats.tobytes())
