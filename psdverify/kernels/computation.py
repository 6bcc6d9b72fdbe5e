"""From a class's ``pair``, blocks and term to guarded Gram matrices."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import fields, is_dataclass, replace
from fractions import Fraction
from functools import cache, partial, wraps
from itertools import chain
from typing import Any, ClassVar, Self

import numpy as np

from psdverify.alphabets import Alphabet
from psdverify.kernels.audit import Audit
from psdverify.kernels.driver import Blocks, Floats, finite_diagonal, gram
from psdverify.kernels.errors import NotPSDError, Record
from psdverify.kernels.guard import Standing, judge
from psdverify.kernels.inputs import Inputs, as_inputs, reusable
from psdverify.kernels.memory import require_memory
from psdverify.kernels.parameterized import Parameterized, declarations
from psdverify.kernels.parameters import (
    UNREAD,
    as_value,
    has_floats,
    map_numbers,
    read_flag,
    refuse_symbols,
)
from psdverify.kernels.python_blocks import Calls, Pairs
from psdverify.terms import closure
from psdverify.terms.base import Term

ANY_LENGTH = range(2**62)
_MOST_AUDITED = 4096  # Inputs of a matrix that is never whole in memory.
_STATED_TYPES = int, str, Fraction, tuple
_IN_BLOCKS = "compute it in blocks, k(X[a:b], Y), or on disk with psdverify.scale"
_HARMLESS = {"compares", "get_params", "set_params", "_abc_impl", "_is_ours"}


class Computation(Parameterized):
    """A subclass writes ``pair``, and may add ``_term``, ``_prepare``, ``_extent``, ``_lengths``.

    Those run on a checked copy, in which each declared parameter is in exact form.
    """

    #: "strings", "trees" or "graphs", for a kernel that the command line should offer.
    compares: ClassVar[str | None] = None
    #: On a checked copy, the last extent that the guard saw, and its standing.
    _memory: tuple[Any, ...] = ()

    def __init_subclass__(cls) -> None:
        super().__init_subclass__()
        pair, blocks = _owner(cls, "pair"), _owner(cls, "_prepare")
        replaces_blocks = _owner(pair, "_prepare") not in (blocks, Computation)
        if replaces_blocks and issubclass(pair, Computation):  # That formula is of other blocks.
            cls.pair = Computation.pair  # type: ignore[method-assign]
        if not hasattr(cls.pair, "is_guarded"):
            cls.pair = _guarded(cls.pair)  # type: ignore[method-assign]

    def __call__(self, X: Iterable[Any], Y: Iterable[Any] | None = None) -> Floats:
        """The Gram matrix of X, or the matrix that has rows for X and columns for Y."""
        inputs = Inputs.of(X, Y)
        kernel, (height, width) = self._checked(), inputs.shape
        if not (height and width):
            return np.empty((height, width))
        require_memory(8 * height * width, f"a Gram matrix of {height:,} by {width:,}", _IN_BLOCKS)
        standing, blocks = kernel._judge(inputs), kernel._own_blocks(inputs)
        values = gram(blocks, inputs)
        if standing is Standing.OPEN:
            kernel._audit(inputs, blocks).matrix(values)
        return values

    def diag(self, X: Iterable[Any]) -> Floats:
        """The diagonal of the Gram matrix alone: k(x, x) for each x."""
        kernel = self._checked()
        if not (inputs := Inputs(as_inputs(X, "X"))):
            return np.empty(0)
        standing, blocks = kernel._judge(inputs), kernel._own_blocks(inputs)
        if standing is Standing.OPEN:
            return kernel._audit(inputs, blocks).diagonal()
        return finite_diagonal(blocks, inputs)

    def pair(self, x: Any, y: Any) -> Any:
        """One value. It is exact or symbolic where the kernel's formula and parameters are."""
        return self._float_pair(Inputs([x, y], 1))

    def term(self, length: int | None = None, alphabet: Alphabet | None = None) -> Term:
        """What the kernel is, as exact data, on inputs of this length over this alphabet."""
        if not self._is_as_stated():
            return closure.Opaque(f"the code of {type(self).__name__}")
        kernel = self._checked()
        # Parts, weights and tables are in the term itself, and a function cannot be stated.
        plain = (n for n in kernel._declared if isinstance(getattr(kernel, n), _STATED_TYPES))
        return replace(kernel._exact_term(length, alphabet), parameters=kernel._shown(plain))

    def accepted_lengths(self) -> range:
        """The lengths that an input may have, as far as the parameters limit them."""
        return self._checked()._lengths()

    # What a subclass may add.

    def _term(self, length: int | None, alphabet: Alphabet | None) -> Term:
        """The structure of the kernel, which is all that a verdict depends on."""
        raise NotImplementedError

    def _prepare(self, inputs: list[Any]) -> Blocks:
        """Check the inputs and encode them together, for a faster way than pair by pair."""
        raise TypeError(f"{type(self).__name__} must define pair(self, x, y)")

    def _extent(self, inputs: list[Any]) -> tuple[int | None, Alphabet | None]:
        """The length and the letters of these inputs, for which the guard decides the term."""
        return None, None

    def _lengths(self) -> range:
        return ANY_LENGTH

    # What other kernels and the rest of the package call.

    def _blocks(self, inputs: list[Any]) -> Blocks:
        """The values on these inputs, without the guard."""
        if type(self).__call__ is not Computation.__call__:
            return Calls(self._original, inputs)
        return self._checked()._own_blocks(inputs)

    def _standing(self, inputs: list[Any]) -> Standing:
        """What is known of the kernel on these inputs. A refuted one raises ``NotPSDError``."""
        return self._checked()._judge(inputs)

    def _admit(self, inputs: Inputs) -> Standing:
        """The guard for a matrix that will be computed block by block, and is never whole."""
        standing = self._standing(inputs)
        if standing is Standing.OPEN and inputs.first_column is None:
            step = -(-len(inputs) // _MOST_AUDITED)
            try:
                self(inputs[::step])
            except NotPSDError as error:
                raise error.restate(Record, lambda one: Record("X", one.place * step)) from None
        return standing

    def _audit(self, inputs: Inputs, blocks: Blocks) -> Audit:
        """The checks for computed values of a kernel whose standing is open."""
        is_double = all(
            part._is_ours and part._is_as_stated() for part in self._checked()._with_parts()
        )
        return Audit(blocks, inputs, is_double)

    # The machinery, which runs on checked copies.

    def _own_blocks(self, inputs: list[Any]) -> Blocks:
        if _computes_by_pairs(self._class):
            return Pairs(self.pair, inputs)
        blocks = self._prepare(inputs)
        if blocks.unsigned is None:
            blocks.unsigned = partial(self._unsigned_blocks, inputs)
        return blocks

    def _float_pair(self, inputs: Inputs) -> float:
        return float(gram(self._prepare(inputs), inputs)[0, 0])

    def _unsigned_blocks(self, inputs: list[Any]) -> Blocks | None:
        return None if (kernel := self._unsigned()) is None else kernel._prepare(inputs)

    def _unsigned(self) -> Self | None:
        """The kernel with each negative parameter made positive, or None if it has none."""
        signed = [name for name, one in self._declared.items() if one.kind.signed]
        if all(map_numbers(abs, getattr(self, name)) == getattr(self, name) for name in signed):
            return None
        return self._changed(lambda one, v: map_numbers(abs, v) if one.kind.signed else v)

    def _judge(self, inputs: list[Any]) -> Standing:
        has_switch = hasattr(self, "allow_indefinite")
        if has_switch and read_flag(self.allow_indefinite, "allow_indefinite"):  # type: ignore[attr-defined]
            return Standing.WAIVED
        if not self._is_as_stated():
            return Standing.OPEN if has_switch else Standing.UNKNOWN
        if not has_switch and self._is_ours:
            return Standing.PROVED  # We leave the switch out only of inner products.
        extent, last = self._extent(inputs), self._memory
        if last and last[0] == extent:
            return Standing(last[1])
        standing = judge(self._exact_term, *extent)
        if self._given is not None:
            self._memory = extent, standing
        return standing

    def _refuse_refuted(self, inputs: list[Any]) -> None:
        """The guard for one value, which cannot be checked if the standing is open."""
        self._judge(inputs)

    def _exact_term(self, length: int | None, alphabet: Alphabet | None) -> closure.Named:
        for name, numbers in self._numbers().items():
            refuse_symbols(name, *numbers)
        return closure.Named(type(self).__name__, self._term(length, alphabet))

    def _inner_product(self, features: str) -> Term:
        """The term of a kernel that adds up products of ``features``, weighted by its numbers."""
        return closure.Features(features, tuple(chain.from_iterable(self._numbers().values())))

    def _numbers(self) -> dict[str, tuple[Any, ...]]:
        """The parameters that were read as a number or as a list of numbers."""
        values = {n: getattr(self, n) for n, one in self._declared.items() if one.kind.numeric}
        return {n: v if type(v) is tuple else (v,) for n, v in values.items() if v is not None}

    def _is_as_stated(self) -> bool:
        """Whether there is a term, and nothing replaces a method of the class that states it."""
        names, others = _stated_behaviour(self._class)
        return bool(names) and all(map(names.isdisjoint, map(vars, (self._original, *others))))

    def _has_floats(self) -> bool:
        return has_floats(
            *(
                getattr(part._original, name)
                for part in self._with_parts()
                for name, declaration in part._declared.items()
                if declaration.kind.numeric or declaration.kind is UNREAD
            )
        )


def _guarded(formula: Callable[..., Any]) -> Any:
    """A class's ``pair``, behind the checks of its parameters and the guard."""

    @wraps(formula)
    def pair(self: Computation, x: Any, y: Any) -> Any:
        if (kernel := self._checked()) is self:
            return formula(self, x, y)
        inputs, rounded = Inputs(map(reusable, (x, y)), 1), kernel._has_floats()
        kernel._refuse_refuted(inputs)
        if rounded and not _computes_by_pairs(self._class):
            with suppress(TypeError):  # Symbols do not fit in floats, and need the formula.
                return kernel._float_pair(inputs)
        return as_value(formula(kernel, *inputs), rounded)

    pair.is_guarded = True  # type: ignore[attr-defined]
    return pair


def _owner(cls: type, name: str) -> type:
    return next((base for base in cls.__mro__ if name in vars(base)), Computation)


@cache
def _computes_by_pairs(cls: type) -> bool:
    """Whether ``pair`` is newer than the blocks, which are then of another formula or missing."""
    pair, blocks = (_owner(cls, name) for name in ("pair", "_prepare"))
    is_written = getattr(cls.pair, "__wrapped__", None) is not Computation.pair  # type: ignore[attr-defined]
    return is_written and cls.__mro__.index(pair) < cls.__mro__.index(blocks)


@cache
def _stated_behaviour(cls: type) -> tuple[frozenset[str], list[type]]:
    """The names by which the class that states the term computes, and who could replace them."""
    owner = _owner(cls, "_term")
    ours, theirs = declarations(cls), declarations(owner) if is_dataclass(owner) else {}
    if owner is Computation or any(ours[name].kind is not theirs[name].kind for name in theirs):
        return frozenset(), []
    names = {name for name in dir(owner) if not name.startswith("__")} - _HARMLESS
    names = (names | {"__call__", "__getattribute__"}) - {field.name for field in fields(cls)}
    return frozenset(names), [base for base in cls.__mro__ if base not in owner.__mro__]
