"""Lists of weights, one for each position: how they are read and stored."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Set
from fractions import Fraction
from functools import cached_property
from typing import Any, NoReturn

import numpy as np
from numpy.typing import NDArray

from psdverify.linalg.band import Floats, Split, split_number, split_numbers
from psdverify.numbers import exact_list, whole_number

MAX_LENGTH = 10**7

#: A read-only array if floats hold every weight exactly, and else a tuple.
Stored = Floats | tuple[Any, ...]


class ByPosition(tuple[Any, ...]):
    """The weights of one shift s, as fractions or SymPy expressions: one for each i ≤ L − s.

    Unlike a plain tuple it refuses arithmetic, so that it cannot be mistaken for one weight.
    """

    @classmethod
    def where(cls, allowed: NDArray[np.bool_], weight: Any) -> ByPosition:
        """``weight`` at the allowed positions and 0 elsewhere."""
        row = cls(np.array([Fraction(0), weight], dtype=object)[allowed.astype(np.intp)].tolist())
        if type(weight) is Fraction:  # Two values need not be converted one position at a time.
            mantissa, exponent = split_number(weight)
            row.split = allowed * mantissa, allowed * np.int32(exponent)
            row.is_symbolic = False
            if _is_float(weight) or not allowed.any():
                row.floats = _read_only(np.ldexp(*row.split) + 0.0)
        return row

    @classmethod
    def of(cls, floats: Floats) -> ByPosition:
        """The exact values of stored floats."""
        row = cls(map(Fraction, floats.tolist()))
        row.floats = floats
        return row

    @cached_property
    def floats(self) -> Floats | None:
        """The weights as floats, if that loses nothing."""
        return _lossless(self)

    @cached_property
    def split(self) -> Split:
        """The weights' mantissas and exponents, each with one rounding."""
        return split_numbers(self if self.floats is None else self.floats)

    @cached_property
    def is_symbolic(self) -> bool:
        """Whether any weight is a SymPy expression."""
        return set(map(type, self)) != {Fraction}

    @cached_property
    def _hash(self) -> int:
        return tuple.__hash__(self)

    def __hash__(self) -> int:
        return self._hash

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


def read_list(weights: Any, name: str, each: str) -> Stored:
    """The weights in their one stored form. Errors call the list ``name``, an item ``each``."""
    if not is_list(weights):
        raise TypeError(f"{name} must be a list of numbers, not {weights!r:.40}")
    values: Any = weights if hasattr(weights, "__len__") else list(weights)
    if hasattr(values, "__array__"):
        if np.ma.is_masked(values) or np.ndim(values) != 1:
            raise ValueError(f"{name} must be one-dimensional, with no value missing")
        values = np.asarray(values)
    if len(values) == 0:
        raise ValueError(f"{name} is empty: give one weight for each position")
    read_length(len(values))
    if isinstance(values, ByPosition):
        return values if values.floats is None else values.floats
    if (floats := _as_exact_floats(values)) is not None:
        return _read_only(floats)
    numbers = exact_list(values, each)
    return numbers if (floats := _lossless(numbers)) is None else floats


def _lossless(numbers: tuple[Any, ...]) -> Floats | None:
    if not all(type(number) is Fraction and _is_float(number) for number in numbers):
        return None
    return _read_only(np.array(numbers, dtype=np.float64))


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
