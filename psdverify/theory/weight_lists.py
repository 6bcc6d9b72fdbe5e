"""Lists of weights, one for each position: how they are read and stored."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Set
from fractions import Fraction
from functools import cached_property
from typing import Any, NoReturn, Self, cast

import numpy as np
from numpy.typing import NDArray

from psdverify.linalg.band import Floats, Split, split_numbers
from psdverify.numbers import exact_list, whole_number
from psdverify.terms.base import MAX_LENGTH as MAX_LENGTH
from psdverify.terms.data import Packed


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
        return all(type(weight) is Fraction and _is_float(weight) for weight in self.table)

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

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> NDArray[Any]:
        if dtype == np.float64:
            return np.array(self.rounded, copy=copy)
        return np.array(list(self), dtype=dtype)


#: A read-only array if floats hold every weight exactly, and else a tuple.
Stored = Floats | ExactList


class ByPosition(ExactList):
    """The weights of one shift s: one for each i ≤ L − s.

    Unlike a plain tuple it refuses arithmetic, so that it cannot be mistaken for one weight.
    """

    @classmethod
    def where(cls, allowed: NDArray[np.bool_], weight: Any) -> ByPosition:
        """``weight`` at the allowed positions and 0 elsewhere."""
        table = [weight] if allowed.all() else [Fraction(0), weight][: 1 + int(allowed.any())]
        return cls.of(table, allowed.astype(np.intp) * (len(table) - 1))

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
    if whole_number(length, "length") > MAX_LENGTH:
        raise ValueError(f"length is {length}, and the limit is {MAX_LENGTH}")
    return int(length)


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
    if hasattr(values, "__array__") and not isinstance(values, ExactList):
        if np.ma.is_masked(values) or np.ndim(values) != 1:
            raise ValueError(f"{name} must be one-dimensional, with no value missing")
        values = np.asarray(values)
    if len(values) == 0:
        raise ValueError(f"{name} is empty: give one weight for each position")
    read_length(len(values))
    if not isinstance(values, ExactList):
        if (floats := _as_exact_floats(values)) is not None:
            return _read_only(floats)
        values = kind.of(*_tabled(list(values), each))
    if values.fits_floats:
        return cast(Floats, values.rounded)
    return values if type(values) is kind else kind.of(values.table, values.codes)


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


def _is_float(number: Fraction) -> bool:
    top, bottom = number.as_integer_ratio()
    fits = bottom & (bottom - 1) == 0 and top.bit_length() - bottom.bit_length() < 1023
    return fits and (top / bottom).as_integer_ratio() == (top, bottom)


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
