"""The kinds of parameter that kernels have. A kernel declares one by its annotation.

``decay: Annotated[NonNegative, Option("How fast gaps fade.")]`` is all there is to say: the value
is checked on each use, stated exactly in proofs, and offered as ``--decay`` on the command line.
"""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable, Iterator
from dataclasses import dataclass
from fractions import Fraction
from functools import partial
from typing import Annotated, Any

import numpy as np

from psdverify.kernels.driver import Floats
from psdverify.kernels.errors import SymbolicError
from psdverify.kernels.inputs import is_ordered
from psdverify.numbers import exact_or_symbolic, is_symbolic, to_fraction, whole_number
from psdverify.terms.matrices import plain

MAX_ORDER = 100_000


@dataclass(frozen=True)
class Kind:
    """How a parameter is read. A parameter whose default is None may always be None."""

    #: ``read(value, name)`` checks what the user gave, and returns it in exact form.
    read: Callable[[Any, str], Any]
    #: Turns the text of a command-line option into a value that ``read`` takes.
    parse: Callable[[str], Any] = str
    #: Whether ``read`` gives a number or a tuple of numbers. A float among them rounds ``pair``.
    numeric: bool = False
    #: Whether its numbers may be negative, so that the kernel's terms can cancel.
    signed: bool = False


@dataclass(frozen=True)
class Option:
    """Offers a parameter on the command line, under its own name or under ``name``."""

    help: str
    name: str | None = None


class Scale:
    """Marks a parameter that sets how large values are, but not which of them are 0."""


def nonnegative(value: Any, name: str) -> Any:
    """A fraction that is not negative, or a SymPy expression."""
    number = exact_or_symbolic(value, name)
    if number.is_negative if is_symbolic(number) else number < 0:
        raise ValueError(f"{name} must not be negative, but is {value}")
    return number


def read_list(read: Callable[[Any, str], Any], values: Any, name: str) -> tuple[Any, ...]:
    """A list of at least one number, each as ``read`` takes it."""
    if isinstance(values, str | bytes) or not is_ordered(values) or isinstance(values, Iterator):
        raise TypeError(f"{name} must be a list of numbers, not {values!r:.40}")
    if not (listed := tuple(values)):
        raise ValueError(f"{name} is empty: give at least one weight")
    return tuple(read(value, f"{name}[{i}]") for i, value in enumerate(listed))


def read_betas(betas: tuple[Any, ...] | None, order: int, name: str = "k") -> tuple[Any, ...]:
    """β₁..β_order, by default (0, ..., 0, 1). Errors call the order ``name``."""
    if betas is None:
        return (*[Fraction(0)] * (order - 1), Fraction(1))
    if len(betas) != order:
        raise ValueError(
            f"betas has {len(betas)} weights, but {name} is {order}: "
            f"give one for each length from 1 to {order}"
        )
    return betas


def read_order(order: Any, name: str) -> int:
    """A degree, a word length or an exponent, within the limit."""
    return whole_number(order, name, limit=MAX_ORDER)


def read_flag(value: Any, name: str) -> bool:
    """True or False. A string such as "no" would count as true, so it is refused."""
    if not isinstance(value, int | np.bool_ | np.integer) or value not in (False, True):
        raise TypeError(f"{name} must be True or False, not {value!r:.40}")
    return bool(value)


def one_of(*choices: str) -> Kind:
    """The kind of a parameter that is one of these words."""

    def read(value: Any, name: str) -> str:
        if not isinstance(value, str) or value not in choices:
            listed = " or ".join(f'"{choice}"' for choice in choices)
            raise ValueError(f"{name} must be {listed}, not {value!r:.40}")
        return value

    return Kind(read, str.lower)


def _read_function(value: Any, name: str) -> Any:
    if not callable(value):
        raise TypeError(f"{name} must be a function of one input, not {value!r:.40}")
    return value


def _read_attribute(value: Any, name: str) -> Any:
    """The name of an attribute of a graph's vertices or edges, or None."""
    if not isinstance(value, Hashable) or isinstance(value, bool):
        raise TypeError(f"{name} must name an attribute, or be None, not {value!r:.40}")
    return value


def _reusable(value: Any, name: str) -> Any:
    """Parameters are read on each use, which an iterator would not survive."""
    if isinstance(value, Iterator):
        raise TypeError(f"{name} must be a list of numbers, not an iterator: pass list({name})")
    return value


def _text_or_none(text: str) -> str | None:
    return None if text.lower() == "none" else text


def _split(text: str) -> list[str]:
    return text.strip("[] ").split("," if "," in text else None)


Attribute = Annotated[Any, Kind(_read_attribute, _text_or_none)]
Count = Annotated[int, Kind(read_order, int)]
Flag = Annotated[bool, Kind(read_flag, bool)]
Function = Annotated[Any, Kind(_read_function)]
Number = Annotated[Any, Kind(exact_or_symbolic, numeric=True, signed=True)]
Numbers = Annotated[
    Any, Kind(partial(read_list, exact_or_symbolic), _split, numeric=True, signed=True)
]
NonNegative = Annotated[Any, Kind(nonnegative, numeric=True)]
NonNegatives = Annotated[Any, Kind(partial(read_list, nonnegative), _split, numeric=True)]

#: Lets a kernel compute without the guard. Any kernel that can be indefinite should have it.
AllowIndefinite = Flag
Betas = Annotated[NonNegatives, Scale, Option("A weight for each word length, as 1,1/2,1/4.")]
Decay = Annotated[NonNegative, Option("The decay of gaps, subtrees or walks.")]
WordLength = Annotated[Count, Option("The degree, or word length k.", "degree")]
#: For numbers that the kernel reads itself, together with other parameters or with its inputs.
UNREAD = Kind(_reusable)
Positions = Annotated[Any, UNREAD]
Shifts = Positions


def as_floats(numbers: Iterable[Any], name: str) -> Floats:
    """Exact numbers, rounded for a Gram matrix."""
    try:
        return np.array([_rounded(number, name) for number in numbers], dtype=np.float64)
    except OverflowError:
        raise ValueError(f"{name} must fit in floats: scale it down") from None


def _rounded(number: Any, name: str) -> float:
    if type(number) is Fraction:
        return number.numerator / number.denominator
    refuse_symbols(name, number)
    return float(number)


def refuse_symbols(name: str, *numbers: Any) -> None:
    """A matrix and a verdict both need numbers."""
    if any(type(number) is not Fraction and is_symbolic(number) for number in numbers):
        raise SymbolicError(
            f"{name} must be rational or float for a matrix or a verdict: symbols work in "
            "pair(x, y), so substitute numbers for the symbolic parameters"
        )


def as_value(value: Any, rounded: bool) -> Any:
    """A rational ``value`` as ``pair`` returns it: exact, or a float if its data was rounded."""
    if not hasattr(value, "denominator") or is_symbolic(value):
        return value
    number = to_fraction(value)
    if rounded:
        return float(as_floats([number], "the kernel's value")[0])
    return plain(number)


def map_numbers(change: Callable[[Any], Any], value: Any) -> Any:
    """Apply ``change`` to a parameter that has been read: a number, a list of them, or None."""
    if isinstance(value, tuple):
        return tuple(map(change, value))
    return None if value is None else change(value)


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
