"""Objects whose dataclass fields are their parameters, as scikit-learn expects them."""

from __future__ import annotations

import reprlib
import sys
from collections.abc import Callable, Hashable, Iterable, Iterator
from copy import copy, deepcopy
from dataclasses import dataclass, fields
from fractions import Fraction
from functools import cache, lru_cache
from inspect import get_annotations
from typing import Any, NamedTuple, Self

import numpy as np

from psdverify.kernels.parameters import Kind, Option, Scale

_ATOMS = {type(None), bool, int, float, str, Fraction, np.float64, np.int64}
_MOST_REMEMBERED = 1024


class Declaration(NamedTuple):
    """What the annotation and the default of one parameter say."""

    kind: Kind
    default: Any
    option: Option | None
    is_scale: bool


@cache
def declarations(cls: type) -> dict[str, Declaration]:
    """The parameters that have a ``Kind``. A subclass that only changes a default keeps it."""
    defaults = {field.name: field.default for field in fields(cls)}
    found = {}
    for owner in reversed(cls.__mro__):
        for name, annotation in get_annotations(owner).items():
            marks = _marks(annotation, owner) if name in defaults else ()
            by_type = {type(mark): mark for mark in marks}
            if kind := by_type.get(Kind):
                found[name] = Declaration(kind, defaults[name], by_type.get(Option), Scale in marks)
    return found


@cache
def _names(cls: type) -> tuple[str, ...]:
    return tuple(field.name for field in fields(cls) if field.init)


def _marks(annotation: Any, owner: type) -> tuple[Any, ...]:
    if isinstance(annotation, str):
        try:
            annotation = eval(annotation, vars(sys.modules[owner.__module__]))
        except (NameError, TypeError):  # A hint that is meant for type checkers alone.
            return ()
    return getattr(annotation, "__metadata__", ())


@dataclass(eq=False, repr=False)
class Parameterized:
    """Stores parameters as given, and reads them on each use: ``set_params`` skips ``__init__``."""

    #: On a checked copy, the object that it was read from.
    _given = None
    #: Whether the class is one of this package. A user's readers may depend on more than values.
    _is_ours = False

    def __init_subclass__(cls) -> None:
        cls._is_ours = cls.__module__.startswith("psdverify.")
        # ``dataclass`` keeps a class's own repr, and would otherwise print every weight.
        if "__repr__" not in vars(cls):
            cls.__repr__ = cls.__repr__  # type: ignore[method-assign]

    @property
    def _class(self) -> type:
        return type(self)

    @property
    def _declared(self) -> dict[str, Declaration]:
        return declarations(self._class)

    def _checked(self) -> Self:
        """A copy whose declared parameters have been checked, and are in exact form."""
        if self._given is not None or not (declared := self._declared):
            return self
        if not self._is_ours or (key := _frozen(vars(self))) is None:
            return self._read(declared)
        # Reading exactly takes longer than a small Gram matrix does, so equal kernels share it.
        if not (slot := _slot(self._class, key)):
            slot.append(deepcopy(self)._read(declared))
        return slot[0]  # type: ignore[no-any-return]

    def _read(self, declared: dict[str, Declaration]) -> Self:
        values = {
            name: declaration.kind.read(value, name)
            for name, declaration in declared.items()
            if (value := getattr(self, name)) is not None or declaration.default is not None
        }
        return self._holding(values)

    def _changed(self, change: Callable[[Declaration, Any], Any]) -> Self:
        """Another checked copy, with ``change`` applied to each declared parameter."""
        declared = self._declared.items()
        return self._holding({name: change(one, getattr(self, name)) for name, one in declared})

    def _holding(self, values: dict[str, Any]) -> Self:
        twin = copy(given := self._original)
        for name, value in (*values.items(), ("_given", given)):
            setattr(twin, name, value)
        return twin

    @property
    def _original(self) -> Self:
        """The object with its parameters as the user gave them."""
        return self if self._given is None else self._given

    def _with_parts(self) -> Iterator[Self]:
        """This checked copy, and those that it is built from, at any depth."""
        yield self
        for name in self._declared:
            value = getattr(self, name)
            for part in value if type(value) is list else [value]:
                if isinstance(part, Parameterized):
                    yield from part._with_parts()  # type: ignore[misc]

    def _shown(self, names: Iterable[str]) -> tuple[tuple[str, str], ...]:
        """Those of these parameters that are not at their defaults, each in a few words."""
        values = {name: getattr(self._original, name) for name in names}
        return tuple(
            (name, _SHORT.repr(value))
            for name, value in values.items()
            if not _is_default(value, self.__dataclass_fields__[name].default)
        )

    def __repr__(self) -> str:
        shown = ", ".join(f"{name}={text}" for name, text in self._shown(_names(self._class)))
        return f"{type(self).__name__}({shown})"

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        """The parameters, with those of inner kernels as ``inner__name``."""
        own = {name: getattr(self, name) for name in _names(self._class)}
        inner = {
            f"{name}__{key}": value
            for name, part in own.items()
            if deep and isinstance(part, Parameterized)
            for key, value in part.get_params().items()
        }
        return own | inner

    def set_params(self, **params: Any) -> Self:
        """Change parameters in place, outer ones first."""
        for key in sorted(params, key=lambda key: key.count("__")):
            *path, name = key.split("__")
            owner: Any = self
            for step in path:
                owner = getattr(owner, step, None)
            if not isinstance(owner, Parameterized) or name not in owner.get_params(deep=False):
                known = ", ".join(self.get_params())
                raise ValueError(f"{type(self).__name__} has no {key!r}; it has {known}")
            setattr(owner, name, params[key])
        return self


def _frozen(value: Any) -> Any:
    """Equal for data of equal types and contents. None if it is large, or could change unseen."""
    if (kind := type(value)) in _ATOMS:
        return kind, value
    if kind in (list, tuple, dict) and len(value) <= _MOST_REMEMBERED:
        items = (*value, *value.values()) if kind is dict else tuple(value)
        if not _ATOMS.issuperset(kinds := tuple(map(type, items))):
            items = tuple(map(_frozen, items))
            return None if None in items else (kind, items)
        return kind, kinds, items
    if kind is np.ndarray and value.dtype.kind in "iuf" and value.size <= _MOST_REMEMBERED:
        return kind, value.dtype, value.shape, value.tobytes()
    return None


@lru_cache(maxsize=64)
def _slot(cls: type, parameters: Hashable) -> list[Any]:
    return []


def _is_default(value: Any, default: Any) -> bool:
    return type(value) is type(default) and bool(value == default)


class _ShortRepr(reprlib.Repr):
    def repr_instance(self, x: Any, level: int) -> str:
        if isinstance(x, Parameterized):
            return repr(x)
        if getattr(x, "ndim", 0) > 1:
            return f"<{' by '.join(map(str, x.shape))} table>"
        if hasattr(x, "tolist"):
            return self.repr1(x.tolist(), level)
        return getattr(x, "__name__", None) or super().repr_instance(x, level)


_SHORT = _ShortRepr()
