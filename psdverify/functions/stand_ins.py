"""A copy of the user's function in which ``int``, ``float``, ``all`` and NumPy accept symbols.

Python makes ``int(match)`` return a plain integer, whatever ``match`` is. So the copy, and the
copies of the helpers that it names, get globals of their own. The user's module is not changed.
"""

from __future__ import annotations

import builtins
import math
import operator
from collections.abc import Callable, Iterator
from fractions import Fraction
from functools import cache, partial, reduce
from types import CellType, CodeType, FunctionType, MethodType
from typing import Any

import numpy as np

from psdverify.functions.arrays import NUMPY_STAND_INS, as_value, convert, find_tape
from psdverify.functions.exponentials import Exponential
from psdverify.functions.strings import Letters
from psdverify.functions.symbols import Symbol
from psdverify.functions.values import BOOL, INTEGER, REAL, Kind, Value


class _Conversion:
    """Stands in for the type ``bool``, ``int``, ``float`` or ``Fraction``."""

    def __init__(self, real: type, kind: Kind) -> None:
        self._real, self._kind = real, kind
        self.dtype = np.dtype(real)  # NumPy reads this in ``dtype=float``.

    def __call__(self, *arguments: Any, **options: Any) -> Any:
        if options or Value not in map(type, arguments):
            return self._real(*arguments, **options)
        if self._real is Fraction and len(arguments) == 2:
            return arguments[0] * Fraction(1) / arguments[1]
        (value,) = arguments
        return convert(value, self._kind)

    def __instancecheck__(self, thing: Any) -> bool:
        return isinstance(thing, self._real)

    def __subclasscheck__(self, other: type) -> bool:
        return issubclass(other, self._real)

    def __eq__(self, other: object) -> bool:
        return other is self or other is self._real

    def __hash__(self) -> int:
        return hash(self._real)


def _all_or_any(real: Callable[..., bool], join: Callable[[Any, Any], Any], items: Any) -> Any:
    """Stops where the real one is certain to stop."""
    decisive, open_items = real is any, []
    try:
        for item in items:
            if type(item) is Value:
                open_items.append(convert(item, BOOL))
            elif bool(item) is decisive:
                return decisive
    except Exception:
        if open_items:
            open_items[0].tape.stop(
                f"raises in `{real.__name__}`, which real letters may cut short"
            )
        raise
    return reduce(join, open_items) if open_items else not decisive


def _min_or_max(real: Callable[..., Any], *arguments: Any, **options: Any) -> Any:
    items = list(arguments[0]) if len(arguments) == 1 else list(arguments)
    if options or (tape := find_tape(items)) is None:
        return real(items, **options)

    def chosen(a: Value, b: Value) -> Value:
        if a.kind | b.kind in (BOOL, INTEGER):
            gain = (+a - b).through(partial(real, 0), INTEGER, f"takes the {real.__name__} of")
            return b.plus(gain, a.kind | b.kind)
        tape.stop(f"takes the {real.__name__} of values that are not Python's integers")

    return reduce(chosen, (as_value(tape, item) for item in items))


def _exp(real: Callable[..., Any], *arguments: Any, **options: Any) -> Any:
    if len(arguments) == 1 and type(arguments[0]) is Value and not options:
        return Exponential(arguments[0])
    return real(*arguments, **options)


class _Module:
    """Stands in for a module, whose functions may have stand-ins."""

    def __init__(self, real: Any) -> None:
        self._real = real

    def __getattr__(self, name: str) -> Any:
        found = getattr(self._real, name)
        return _STAND_IN_OF.get(id(found), found)


_STAND_INS: list[tuple[Any, Any]] = [
    (bool, _Conversion(bool, BOOL)),
    (int, _Conversion(int, INTEGER)),
    (float, _Conversion(float, REAL)),
    (Fraction, _Conversion(Fraction, REAL)),
    (all, partial(_all_or_any, all, operator.and_)),
    (any, partial(_all_or_any, any, operator.or_)),
    (min, partial(_min_or_max, min)),
    (max, partial(_min_or_max, max)),
    (math.exp, partial(_exp, math.exp)),
    (np.exp, partial(_exp, np.exp)),
    (math, _Module(math)),
    (np, _Module(np)),
    *((getattr(np, name), stand_in) for name, stand_in in NUMPY_STAND_INS.items()),
]
_CACHED: Any = type(cache(abs))
_STAND_IN_OF = {id(real): stand_in for real, stand_in in _STAND_INS}


def accepting_symbols(function: Any) -> Any:
    """The copy. What cannot be copied stays as it is, and may then end the trace."""
    if not isinstance(function, FunctionType | MethodType | partial | _CACHED):
        function = MethodType(type(function).__call__, function)
    return _copied(function, {})


def _copied(thing: Any, copies: dict[int, Any]) -> Any:
    if (known := _STAND_IN_OF.get(id(thing), copies.get(id(thing)))) is not None:
        return known
    if type(thing) is _CACHED:
        return copies.setdefault(
            id(thing), partial(_recall, _copied(thing.__wrapped__, copies), {})
        )
    if type(thing) is MethodType:
        return MethodType(_copied(thing.__func__, copies), thing.__self__)
    if type(thing) is partial:
        options = {name: _copied(value, copies) for name, value in thing.keywords.items()}
        function, *arguments = (_copied(part, copies) for part in (thing.func, *thing.args))
        return partial(function, *arguments, **options)
    if type(thing) is not FunctionType:
        return thing
    names = dict(thing.__globals__)
    cells = tuple(CellType() for _ in thing.__closure__ or ())
    copy = copies[id(thing)] = FunctionType(thing.__code__, names, thing.__name__, None, cells)
    copy.__dict__.update(thing.__dict__)
    copy.__defaults__ = tuple(_copied(value, copies) for value in thing.__defaults__ or ())
    copy.__kwdefaults__ = {k: _copied(v, copies) for k, v in (thing.__kwdefaults__ or {}).items()}
    for cell, own in zip(cells, thing.__closure__ or (), strict=True):
        if own != CellType():  # It is not empty.
            cell.cell_contents = _copied(own.cell_contents, copies)
    for name in {name for code in _codes(thing.__code__) for name in code.co_names}:
        if name in names or hasattr(builtins, name):
            names[name] = _copied(names.get(name, getattr(builtins, name, None)), copies)
    return copy


def _recall(function: Any, known: dict[Any, Any], /, *arguments: Any, **options: Any) -> Any:
    """Stands in for ``functools.cache``, without which a recursion may never end."""
    key = _as_key(arguments), _as_key(tuple(options.items()))
    if key not in known:
        # The arguments are kept, so that no other object takes their identity.
        known[key] = function(*arguments, **options), arguments, options
    return known[key][0]


def _as_key(thing: Any) -> Any:
    if type(thing) is tuple:
        return tuple(map(_as_key, thing))
    if issubclass(type(thing), Letters):
        return type(thing), thing.operands
    return type(thing), id(thing) if issubclass(type(thing), Symbol) else thing


def _codes(code: CodeType) -> Iterator[CodeType]:
    yield code
    for inner in code.co_consts:
        if type(inner) is CodeType:
            yield from _codes(inner)
