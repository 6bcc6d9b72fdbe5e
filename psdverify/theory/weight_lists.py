"""Lists of weights, one for each position: how they are read and stored."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Set
from contextlib import suppress
from decimal import Decimal
from fractions import Fraction
from functools import cached_property
from typing import Any, NoReturn, Self, cast

import numpy as np
from numpy.typing import NDArray

from psdverify.linalg.band import Floats, Split, split_numbers
from psdverify.numbers import are_plain_decimals, exact_list, is_float, whole_number
from psdverify.terms.base import MAX_LENGTH
from psdverify.terms.data import Packed

_MANY = 1000


class ExactList(tuple[Any, ...], Packed):
    """Fractions or SymPy expressions, as a tuple that converts each distinct weight only once."""

    #: The weights are ``table[code]`` for each code.
    table: list[Any]
    codes: NDArray[np.intp]

    @classmethod
    def of(cls, table: list[Any], codes: NDArray[np.intp]) -> Self:
        """Each weight of the table must occur among the codes."""
        listed = cls(np.fromiter(table, dtype=object, count=len(table))[codes].tolist())
        listed.table, listed.codes = table, codes
        return listed

    @cached_property
    def is_symbolic(self) -> bool:
        """Whether any weight is a SymPy expression."""
        return set(map(type, self.table)) != {Fraction}

    @cached_property
    def fits_floats(self) -> bool:
        """Whether floats hold every weight exactly."""
        return all(type(weight) is Fraction and is_float(weight) for weight in self.table)

    @cached_property
    def rounded(self) -> Floats:
        """The nearest floats, read-only."""
        return _read_only(np.array(self.table, dtype=np.float64)[self.codes])

    @cached_property
    def split(self) -> Split:
        """The weights' mantissas and exponents, each with one rounding."""
        mantissas, exponents = split_numbers(self.table)
        return mantissas[self.codes], exponents[self.codes]

    def negatives(self) -> NDArray[np.bool_]:
        """Which weights are below 0."""
        return np.array([weight.numerator < 0 for weight in self.table])[self.codes]

    @cached_property
    def _hash(self) -> int:
        return tuple.__hash__(self)

    def __hash__(self) -> int:
        return self._hash

    def __reduce__(self) -> tuple[Any, ...]:
        # Without what is cached, so that equal lists pickle alike.
        return type(self).of, (self.table, self.codes)

    def __array__(self: Any, dtype: Any = None, copy: bool | None = None) -> NDArray[Any]:
        if dtype == np.float64:
            return np.array(self.rounded, copy=copy)
        return np.array(list(self), dtype=dtype)


class Decimals(Packed):
    """A long list of decimals, kept as their text. A verdict needs few of them as fractions."""

    is_symbolic = False

    def __init__(self, texts: list[str], rounded: Floats) -> None:
        self._texts, self.rounded = texts, rounded

    @classmethod
    def of(cls, texts: Any) -> Decimals | None:
        """None unless these are many texts that are plain decimals, or whole numbers."""
        if len(texts) < _MANY or not (kinds := set(map(type, texts))) <= {str, int}:
            return None
        with suppress(ValueError):
            texts = list(map(str, texts) if int in kinds else texts)
            if are_plain_decimals(texts):
                return cls(texts, _read_only(np.array(list(map(float, texts))) + 0.0))
        return None

    def __len__(self) -> int:
        return len(self._texts)

    def __getitem__(self, index: Any) -> Any:
        if isinstance(index, slice):
            return Decimals(self._texts[index], self.rounded[index])
        return _fraction(self._texts[index])

    def __iter__(self) -> Iterator[Fraction]:
        return map(_fraction, self._texts)

    @cached_property
    def fits_floats(self) -> bool:
        """Whether floats hold every weight exactly. Usually one of the first shows that not."""
        return all(map(is_float, self[:_MANY])) and all(
            map(is_float, map(_fraction, set(self._texts)))
        )

    @property
    def split(self) -> Split:
        """The weights' mantissas and exponents, each with one rounding."""
        return np.frexp(self.rounded)

    def negatives(self) -> NDArray[np.bool_]:
        """Which weights are below 0."""
        return self.rounded < 0

    def __eq__(self, other: object) -> bool:
        return isinstance(other, tuple | Decimals) and tuple(self) == tuple(other)

    def __hash__(self) -> int:
        return self._hash

    @cached_property
    def _hash(self) -> int:
        return hash(tuple(self))

    __array__ = ExactList.__array__


def _fraction(text: str) -> Fraction:
    return Fraction(Decimal(text))


#: A read-only array if floats hold every weight exactly.
Stored = Floats | ExactList | Decimals


class ByPosition(ExactList):
    """The weights of one shift s: one for each i ≤ L − s.

    Unlike a plain tuple it refuses arithmetic, so that it cannot be mistaken for one weight.
    """

    @classmethod
    def where(cls, allowed: NDArray[np.bool_], weight: Any) -> ByPosition:
        """``weight`` at the allowed positions and 0 elsewhere."""
        if allowed.any() and not allowed.all():
            return cls.of([Fraction(0), weight], allowed.astype(np.intp))
        return cls.of([weight if allowed.all() else Fraction(0)], np.zeros(len(allowed), np.intp))

    @classmethod
    def exactly(cls, floats: Floats) -> ByPosition:
        """The exact values of stored floats."""
        table, codes = np.unique(floats, return_inverse=True)
        return cls.of(list(map(Fraction, table.tolist())), codes)

    def _refuse(self, *_: Any) -> NoReturn:
        raise TypeError("this needs one weight for each shift, not a weight for each position")

    __add__ = __radd__ = __mul__ = __rmul__ = __abs__ = __float__ = _refuse


def read_length(length: Any) -> int:
    """A string length within the limit."""
    return whole_number(length, "length", limit=MAX_LENGTH)


def is_list(value: Any) -> bool:
    """Whether this holds weights in an order, as opposed to being one weight."""
    if isinstance(value, str | bytes | Mapping | Set):
        return False
    return isinstance(value, Iterable) and getattr(value, "ndim", 1) != 0


def read_list(weights: Any, name: str, each: str, kind: type[ExactList] = ExactList) -> Stored:
    """The weights in their one stored form. Errors call the list ``name``, an item ``each``."""
    if not is_list(weights):
        raise TypeError(f"{name} must be a list of numbers, not {weights!r:.40}")
    values: Any = weights if hasattr(weights, "__len__") else list(weights)
    if hasattr(values, "__array__") and not isinstance(values, ExactList | Decimals):
        if np.ma.is_masked(values) or np.ndim(values) != 1:
            raise ValueError(f"{name} must be one-dimensional, with no value missing")
        values = np.asarray(values)
    if len(values) == 0:
        raise ValueError(f"{name} is empty: give one weight for each position")
    read_length(len(values))
    if isinstance(values, Decimals) and kind is not ExactList:
        values = list(values)
    if not isinstance(values, ExactList | Decimals):
        if (floats := _as_exact_floats(values)) is not None:
            return _read_only(floats)
        decimals = Decimals.of(values) if kind is ExactList else None
        values = decimals or kind.of(*_tabled(list(values), each))
    if values.fits_floats:
        return cast(Floats, values.rounded)
    return values if type(values) in (kind, Decimals) else kind.of(values.table, values.codes)


def _tabled(values: list[Any], each: str) -> tuple[list[Any], NDArray[np.intp]]:
    """The exact value of each distinct object, in order of first occurrence, and the codes."""
    identities = np.fromiter(map(id, values), dtype=np.uintp, count=len(values))
    _, firsts, codes = np.unique(identities, return_index=True, return_inverse=True)
    places = np.sort(firsts).tolist()
    table = exact_list(map(values.__getitem__, places), each, [place + 1 for place in places])
    return list(table), np.searchsorted(places, firsts)[codes]


def _read_only(floats: Floats) -> Floats:
    floats.flags.writeable = False
    return floats


def _as_exact_floats(values: Any) -> Floats | None:
    """A float copy, where that is quick to make and surely loses nothing."""
    if isinstance(values, np.ndarray):
        if values.dtype.kind not in "iuf" or values.dtype.itemsize > 8:
            return None
        has_integers = values.dtype.kind != "f"
    elif (kinds := set(map(type, values))) <= {int, float, np.float64}:
        has_integers = int in kinds
    else:
        return None
    try:
        floats: Floats = np.add(np.asarray(values, dtype=np.float64), 0.0)  # Turns -0.0 into 0.0.
    except OverflowError:
        return None
    limit = 2.0**53 if has_integers else np.inf
    return floats if -limit < floats.min() and floats.max() < limit else None
