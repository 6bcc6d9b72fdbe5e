"""Readers of the numeric parameters that several kernels share."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from fractions import Fraction
from functools import lru_cache
from typing import Any

import numpy as np

from psdverify.kernels.driver import Floats
from psdverify.kernels.inputs import is_ordered
from psdverify.numbers import exact_or_symbolic, is_symbolic, whole_number
from psdverify.theory.weights import Weights

MAX_ORDER = 100_000


def nonnegative(value: Any, name: str) -> Any:
    """A fraction that is not negative, or a SymPy expression."""
    number = exact_or_symbolic(value, name)
    if number.is_negative if is_symbolic(number) else number < 0:
        raise ValueError(f"{name} must not be negative, but is {value}")
    return number


def nonnegative_list(values: Any, name: str) -> tuple[Any, ...]:
    """A list of ``nonnegative`` numbers, with at least one."""
    if isinstance(values, str | bytes) or not is_ordered(values) or isinstance(values, Iterator):
        raise TypeError(f"{name} must be a list of numbers, not {values!r:.40}")
    if not (listed := tuple(values)):
        raise ValueError(f"{name} is empty: give at least one weight")
    plain = len(listed) <= 256 and set(map(type, listed)) <= {int, float, str, np.float64}
    return _remembered_list(listed, name) if plain else _read_list(listed, name)


def _read_list(values: tuple[Any, ...], name: str) -> tuple[Any, ...]:
    return tuple(nonnegative(value, f"{name}[{i}]") for i, value in enumerate(values))


# Reading exactly takes longer than a small Gram matrix does.
_remembered_list = lru_cache(maxsize=64)(_read_list)


def read_betas(betas: Any, order: Any, name: str = "k") -> tuple[Any, ...]:
    """β₁..β_order, by default (0, ..., 0, 1). Errors call the order ``name``."""
    order = read_order(order, name)
    if betas is None:
        return (*[Fraction(0)] * (order - 1), Fraction(1))
    if len(numbers := nonnegative_list(betas, "betas")) != order:
        raise ValueError(
            f"betas has {len(numbers)} weights, but {name} is {order}: "
            f"give one for each length from 1 to {order}"
        )
    return numbers


def read_order(order: Any, name: str) -> int:
    """A degree, a word length or an exponent, within the limit."""
    if whole_number(order, name) > MAX_ORDER:
        raise ValueError(f"{name} is {order}, and the limit is {MAX_ORDER}")
    return int(order)


def read_flag(value: Any, name: str) -> bool:
    """True or False. A string such as "no" would count as true, so it is refused."""
    if value not in (False, True):
        raise TypeError(f"{name} must be True or False, not {value!r:.40}")
    return bool(value)


def read_weights(positions: Any, shifts: Any) -> Weights:
    """A kernel's weights. They are read on each use, which an iterator would not survive."""
    if isinstance(positions, Iterator):
        raise TypeError(
            "positions must be a list of numbers, not an iterator: pass list(positions)"
        )
    return Weights(positions, shifts)


def as_floats(numbers: Iterable[Any], name: str) -> Floats:
    """Exact numbers, rounded for a Gram matrix."""
    try:
        return np.array([_rounded(number, name) for number in numbers], dtype=np.float64)
    except OverflowError:
        raise ValueError(f"{name} must fit in floats: scale it down") from None


def _rounded(number: Any, name: str) -> float:
    if type(number) is Fraction:
        return number.numerator / number.denominator
    if is_symbolic(number):
        raise TypeError(
            f"{name} must be rational or float for a matrix: symbols work in pair(x, y)"
        )
    return float(number)


def like_parameters(value: Any, *parameters: Any) -> Any:
    """An exact ``value`` as ``pair`` returns it: symbolic, a float if a parameter is, or exact."""
    if is_symbolic(value):
        return value
    number = exact_fraction(value)
    if has_floats(*parameters):
        return float(as_floats([number], "the kernel's value")[0])
    return number.numerator if number.denominator == 1 else number


def exact_fraction(value: Any) -> Fraction:
    """A computed rational, which unlike a user's number may have any size."""
    return Fraction(int(value.numerator), int(value.denominator))


def has_floats(*parameters: Any) -> bool:
    """Whether any parameter, as the user gave it, is or holds a float."""
    for value in parameters:
        if isinstance(value, float | np.floating):
            return True
        if hasattr(value, "dtype") and value.dtype.kind != "O":
            if value.dtype.kind == "f":
                return True
        elif isinstance(value, Iterable) and not isinstance(value, str | bytes):
            values = getattr(value, "values", value)
            if has_floats(*(values() if callable(values) else values)):
                return True
    return False
