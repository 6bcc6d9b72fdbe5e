"""The part of NumPy that the trace follows. NumPy itself never sees a symbol as a number."""

from __future__ import annotations

import operator
from collections.abc import Callable, Iterator
from functools import partial, reduce
from typing import Any

import numpy as np

from psdverify.functions.strings import Text, Token, Tokens
from psdverify.functions.symbols import Symbol
from psdverify.functions.tape import Tape
from psdverify.functions.values import INTEGER, NUMPY, NUMPY_BOOL, REAL, Kind, Value, constant

_KIND_OF = {"bool": NUMPY_BOOL, "int64": NUMPY | INTEGER, "float64": REAL}


def find_tape(thing: Any) -> Tape | None:
    """The tape of a symbol, or of one within nested lists and tuples."""
    if issubclass(type(thing), Symbol):
        return thing.tape  # type: ignore[no-any-return]
    parts = thing if type(thing) in (list, tuple) else ()
    return next(filter(None, map(find_tape, parts)), None)


def as_value(tape: Tape, number: Any) -> Value:
    """A number, symbolic or not, as a ``Value``."""
    value: Value | None = number if type(number) is Value else constant(tape, number)
    if value is None:
        tape.stop(f"uses an object of type {type(number).__name__} as a number")
    return value


def convert(value: Value, kind: Kind) -> Value:
    """``bool``, ``int`` or ``float`` of a value, in Python's type or in NumPy's."""
    if kind <= NUMPY_BOOL < value.kind:
        value = value != 0
    if kind < REAL <= value.kind:
        value.tape.stop("rounds a value that depends on letters")
    return value.as_kind(kind)


def _each(function: Callable[..., Any], *arrays: Any) -> Any:
    return np.frompyfunc(lambda *boxes: _Box(function(*(b.item for b in boxes))), len(arrays), 1)(
        *arrays
    )


class _Box:
    """Hides a symbol from NumPy, which then only arranges and broadcasts."""

    __slots__ = ("item",)

    def __init__(self, item: Any) -> None:
        self.item = item


def _boxed(thing: Any) -> Any:
    if type(thing) is Array:
        return thing.boxes
    if type(thing) in (list, tuple, range) or (type(thing) is np.ndarray and thing.ndim):
        return [_boxed(part) for part in thing]
    if type(thing) is Tokens:
        return [_Box(token) for token in thing]
    return _Box(thing)


def array(tape: Tape, thing: Any, dtype: Any = None) -> Any:
    """``np.array``: all its numbers take one type."""
    if type(thing) is Array:
        return thing if dtype is None else thing.astype(dtype)
    boxes = np.array(_boxed(thing), dtype=object)
    if not all(type(box) is _Box for box in boxes.flat):
        tape.stop("makes an array of rows of unequal lengths")
    items = [box.item for box in boxes.flat]
    if any(type(item) is Token for item in items) and set(map(type, tape.alphabet)) != {int}:
        tape.stop("makes an array of tokens, which NumPy may convert")
    if any(type(item) in (Text, Token) for item in items) or type(thing) is str:
        if "\0" in tape.alphabet:
            tape.stop("makes an array of strings, from which NumPy drops the letter \\0")
        made = Array(tape, boxes)
    else:
        kind = reduce(operator.or_, (as_value(tape, item).kind for item in items), NUMPY)
        made = Array(tape, _each(lambda item: as_value(tape, item).as_kind(kind), boxes))
    return made if dtype is None else made.astype(dtype)


def _elementwise(function: Callable[[Any, Any], Any], reflected: bool = False) -> Any:
    def method(self: Array, other: Any) -> Any:
        def in_numpy(a: Any, b: Any) -> Value:
            value = as_value(self.tape, function(b, a) if reflected else function(a, b))
            return value if value.kind & NUMPY else value.as_kind(value.kind | NUMPY)

        return self._made(_each(in_numpy, self.boxes, array(self.tape, other).boxes))

    return method


class Array(Symbol):
    """An array of letters or of values."""

    __slots__ = ("boxes",)
    __hash__ = Symbol.__hash__

    def __init__(self, tape: Tape, boxes: Any) -> None:
        self.tape, self.boxes = tape, np.asarray(boxes, dtype=object)

    def _made(self, boxes: Any) -> Any:
        return boxes.item if type(boxes) is _Box else Array(self.tape, boxes)

    shape = property(lambda self: self.boxes.shape)
    size = property(lambda self: self.boxes.size)
    T = property(lambda self: self._made(self.boxes.T))

    def __len__(self) -> int:
        return len(self.boxes)

    def __iter__(self) -> Iterator[Any]:
        return map(self._made, self.boxes)

    def __getitem__(self, index: Any) -> Any:
        return self._made(self.boxes[index])

    def astype(self, dtype: Any) -> Any:
        """The numbers in another type."""
        if (kind := _KIND_OF.get(np.dtype(dtype).name)) is None:
            self.tape.stop(f"converts to {np.dtype(dtype)}. The trace follows bool, int and float")
        return self._made(_each(lambda item: convert(as_value(self.tape, item), kind), self.boxes))

    def _reduced(self, function: Any, start: Any, axis: int | None = None) -> Any:
        step = np.frompyfunc(lambda a, b: _Box(function(a.item, b.item)), 2, 1)
        boxes = self.boxes.ravel() if axis is None else self.boxes
        return self._made(step.reduce(boxes, axis or 0, initial=_Box(constant(self.tape, start))))

    def sum(self, axis: int | None = None) -> Any:
        """As NumPy's, which counts truth values."""
        return self._reduced(operator.add, np.int64(0), axis)

    def prod(self, axis: int | None = None) -> Any:
        """As NumPy's."""
        return self._reduced(operator.mul, np.int64(1), axis)

    def mean(self, axis: int | None = None) -> Any:
        """As NumPy's."""
        return self.sum(axis) / (self.size if axis is None else self.shape[axis])

    def all(self, axis: int | None = None) -> Any:
        """As NumPy's."""
        return self.astype(bool)._reduced(operator.and_, np.True_, axis)

    def any(self, axis: int | None = None) -> Any:
        """As NumPy's."""
        return self.astype(bool)._reduced(operator.or_, np.False_, axis)

    def dot(self, other: Any) -> Any:
        """As NumPy's, for vectors and matrices. Truth values give a truth value."""
        other = array(self.tape, other)
        if (
            not 0
            < min(self.boxes.ndim, other.boxes.ndim)
            <= max(map(len, (self.shape, other.shape)))
            <= 2
        ):
            self.tape.stop("takes a dot product of something other than vectors and matrices")
        if self.shape[-1] != other.shape[0]:
            raise ValueError(f"shapes {self.shape} and {other.shape} are not aligned")
        products = (self[..., None] if other.boxes.ndim == 2 else self) * other
        return products._reduced(operator.add, np.False_, self.boxes.ndim - 1)

    __matmul__ = dot

    def __rmatmul__(self, other: Any) -> Any:
        return array(self.tape, other).dot(self)

    def __neg__(self) -> Any:
        return self._made(_each(operator.neg, self.boxes))

    def __invert__(self) -> Any:
        return self._made(_each(operator.invert, self.boxes))

    def _in_place(self, other: Any) -> Any:
        self.tape.stop("changes an array in place. Write `a = a + b` for `a += b`")

    __iadd__ = __isub__ = __imul__ = __itruediv__ = __ipow__ = _in_place
    __iand__ = __ior__ = __ixor__ = __imatmul__ = _in_place


for _name in ("eq", "ne", "lt", "le", "gt", "ge"):
    setattr(Array, f"__{_name}__", _elementwise(getattr(operator, _name)))
for _name in ("add", "sub", "mul", "truediv", "pow", "and", "or", "xor"):
    _operator = getattr(operator, f"__{_name}__")
    setattr(Array, f"__{_name}__", _elementwise(_operator))
    setattr(Array, f"__r{_name}__", _elementwise(_operator, reflected=True))


def _where(condition: Array, chosen: Any, otherwise: Any) -> Any:
    tape, holds = condition.tape, condition.astype(bool)
    holds = array(tape, holds)
    return holds * array(tape, chosen) + array(tape, ~holds) * array(tape, otherwise)


def _array_equal(first: Array, second: Any) -> Any:
    second = array(first.tape, second)
    return first.shape == second.shape and array(first.tape, first == second).all().as_kind(0)


#: Each takes its first argument as an ``Array``.
_FUNCTIONS: dict[str, Callable[..., Any]] = {
    "array": lambda a, dtype=None: a if dtype is None else a.astype(dtype),
    "sum": Array.sum,
    "prod": Array.prod,
    "mean": Array.mean,
    "all": Array.all,
    "any": Array.any,
    "dot": Array.dot,
    "where": _where,
    "array_equal": _array_equal,
    "count_nonzero": lambda a: array(a.tape, a.astype(bool)).sum(),
    "trace": lambda a, offset=0: Array(a.tape, a.boxes.diagonal(offset)).sum(),
    "roll": lambda a, shift: Array(a.tape, np.roll(a.boxes, shift)),
    "equal": operator.eq,
    "not_equal": operator.ne,
    "multiply": operator.mul,
    "power": operator.pow,
    "square": lambda a: a**2,
}
_FUNCTIONS["asarray"] = _FUNCTIONS["array"]


def _followed(name: str, *arguments: Any, **options: Any) -> Any:
    if (tape := find_tape(arguments)) is None:
        return getattr(np, name)(*arguments, **options)
    return _FUNCTIONS[name](array(tape, arguments[0]), *arguments[1:], **options)


#: What the traced function gets in place of these functions of NumPy.
NUMPY_STAND_INS = {name: partial(_followed, name) for name in _FUNCTIONS}
