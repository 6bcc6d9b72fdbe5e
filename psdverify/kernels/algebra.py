"""Kernels built from kernels. Each construction keeps a PSD kernel PSD."""

from __future__ import annotations

import math
import operator
from collections.abc import Callable
from copy import copy
from dataclasses import dataclass
from fractions import Fraction
from typing import Any, ClassVar

import numpy as np

from psdverify.kernels.base import Kernel
from psdverify.kernels.driver import Blocks, Floats, finite_diagonal
from psdverify.kernels.inputs import Inputs, record_name
from psdverify.kernels.parameters import as_floats, like_parameters, nonnegative, read_order
from psdverify.numbers import is_symbolic
from psdverify.theory.formula import Alphabet, Formula

_SMALLEST = float(np.finfo(float).tiny)  # Floats below it have lost digits.
# The parameters that can shrink a value without making it 0.
_SCALES = {"factor", "exponent", "decay", "d1", "d2"}
_LISTS_OF_SCALES = {"betas", "window"}


@dataclass(eq=False)
class _Binary(Kernel):
    left: Kernel
    right: Kernel

    _name: ClassVar[str]
    _operation: ClassVar[Any]  # In place on arrays, and plain on numbers.

    def _prepare(self, inputs: list[Any]) -> Blocks:
        parts = [part._prepare(inputs) for part in _parts(self, "left", "right")]
        return Pointwise(self._operation, *parts)

    def _formula(self, length: int | None, alphabet: Alphabet | None) -> Formula:
        parts = _parts(self, "left", "right")
        return Formula(self._name, parts=tuple(part._formula(length, alphabet) for part in parts))

    def pair(self, x: Any, y: Any) -> Any:
        """One value, exact if both parts are."""
        left, right = _parts(self, "left", "right")
        return _finite(lambda: self._operation(left.pair(x, y), right.pair(x, y)))


class Sum(_Binary):
    """``left + right``."""

    _name, _operation = "Sum", operator.iadd


class Product(_Binary):
    """``left * right``, value by value."""

    _name, _operation = "Product", operator.imul


@dataclass(eq=False)
class _Wrapper(Kernel):
    kernel: Kernel

    @property
    def _inner(self) -> Kernel:
        return _parts(self, "kernel")[0]


@dataclass(eq=False)
class Scaled(_Wrapper):
    """``factor * kernel``, for a factor that is not negative."""

    factor: Any

    def _prepare(self, inputs: list[Any]) -> Blocks:
        (factor,) = as_floats([nonnegative(self.factor, "factor")], "factor")
        return Pointwise(lambda a: np.multiply(a, factor, out=a), self._inner._prepare(inputs))

    def _formula(self, length: int | None, alphabet: Alphabet | None) -> Formula:
        parameters = {"factor": nonnegative(self.factor, "factor")}
        return Formula("Scaled", parameters, parts=(self._inner._formula(length, alphabet),))

    def pair(self, x: Any, y: Any) -> Any:
        """One value, exact if the factor and the kernel are."""
        factor = like_parameters(nonnegative(self.factor, "factor"), self.factor)
        return _finite(lambda: factor * self._inner.pair(x, y))


@dataclass(eq=False)
class Power(_Wrapper):
    """``kernel ** exponent``, value by value, for a positive integer exponent."""

    exponent: int

    def _prepare(self, inputs: list[Any]) -> Blocks:
        exponent = read_order(self.exponent, "exponent")
        return Pointwise(lambda a: integer_power(a, exponent), self._inner._prepare(inputs))

    def _formula(self, length: int | None, alphabet: Alphabet | None) -> Formula:
        parameters = {"exponent": read_order(self.exponent, "exponent")}
        return Formula("Power", parameters, parts=(self._inner._formula(length, alphabet),))

    def pair(self, x: Any, y: Any) -> Any:
        """One value, exact if the kernel is."""
        return _finite(lambda: self._inner.pair(x, y) ** read_order(self.exponent, "exponent"))


@dataclass(eq=False)
class Normalized(_Wrapper):
    """k(x, y) / √(k(x, x) k(y, y)), and 0 where a diagonal value is 0."""

    def _prepare(self, inputs: list[Any]) -> Blocks:
        inner = self._inner._prepare(inputs)
        diagonal = finite_diagonal(inner, inputs)
        _refuse_negative(inputs, diagonal)
        _refuse_underflow(self._inner, inputs, diagonal)
        return _Cosines(inner, diagonal)

    def _formula(self, length: int | None, alphabet: Alphabet | None) -> Formula:
        return Formula("Normalized", parts=(self._inner._formula(length, alphabet),))

    def pair(self, x: Any, y: Any) -> Any:
        """One value: symbolic for symbols, exact if the root is rational, and else a float."""
        values = [self._inner.pair(*inputs) for inputs in ((x, y), (x, x), (y, y))]
        between, first, second = values
        if any(map(is_symbolic, values)):
            from sympy import sqrt

            return between / sqrt(first * second) if first * second != 0 else 0
        _refuse_negative(Inputs([x, y], 1), np.array([first, second], dtype=object))
        rounded = [value if isinstance(value, float) else 1.0 for value in (first, second)]
        _refuse_underflow(self._inner, Inputs([x, y], 1), np.array(rounded))
        product = Fraction(first) * Fraction(second)
        square = Fraction(between) ** 2 / product if product else Fraction(0)
        sign = -1 if between < 0 else 1
        root = Fraction(math.isqrt(square.numerator), math.isqrt(square.denominator))
        if root**2 == square:
            return like_parameters(sign * root, values)
        return _finite(lambda: sign * math.sqrt(square))


@dataclass(eq=False)
class Mapped(_Wrapper):
    """k(f(x), f(y)) for any ``function`` f."""

    function: Callable[[Any], Any]

    def _prepare(self, inputs: list[Any]) -> Blocks:
        return self._inner._prepare(self._images(inputs))

    def _formula(self, length: int | None, alphabet: Alphabet | None) -> Formula:
        self._images([])
        return Formula("Mapped", parts=(self._inner._formula(None, None),))

    def pair(self, x: Any, y: Any) -> Any:
        """One value, exact if the kernel is."""
        return self._inner.pair(*self._images(Inputs([x, y], 1)))

    def _images(self, inputs: list[Any]) -> Inputs:
        if not callable(self.function):
            raise TypeError(f"function must be callable, not {self.function!r:.40}")
        images = Inputs([], getattr(inputs, "first_column", None))
        try:
            for record in inputs:
                images.append(self.function(record))
        except Exception as error:
            error.add_note(f"while mapping {record_name(inputs, len(images))}")
            raise
        return images


def integer_power(values: Floats, exponent: int) -> Floats:
    """By squaring, which is several times faster than ``pow`` and the same on every machine."""
    result = values
    for bit in bin(exponent)[3:]:
        result = result * result
        if bit == "1":
            result *= values
    return result


class Pointwise(Blocks):
    """Combines the parts' values, and may overwrite them."""

    def __init__(self, combine: Callable[..., Floats], *parts: Blocks) -> None:
        self.combine, self.parts = combine, parts
        self.tile = min((part.tile for part in parts if part.tile), default=None)
        self.cost = sum(part.cost for part in parts) + 1
        self.symmetric = all(part.symmetric for part in parts)

    def block(self, rows: range, columns: range) -> Floats:
        return self.combine(*(np.asarray(part.block(rows, columns), float) for part in self.parts))

    def diag(self, rows: range) -> Floats:
        # A copy, since a part may hand out a diagonal that it keeps.
        return self.combine(*(np.array(part.diag(rows), float) for part in self.parts))


class _Cosines(Blocks):
    def __init__(self, inner: Blocks, diagonal: Floats) -> None:
        self.inner, self.ones = inner, (diagonal > 0).astype(np.float64)
        self.tile, self.cost, self.symmetric = inner.tile, inner.cost + 3, inner.symmetric
        self.squares = np.where(diagonal > 0, diagonal, np.inf)
        # √(d·d) is d exactly, which gives equal inputs exactly 1; but d·d must stay in range.
        self.in_range = bool(np.all(np.abs(np.frexp(diagonal)[1]) < 500))

    def block(self, rows: range, columns: range) -> Floats:
        values = np.asarray(self.inner.block(rows, columns), float)
        down, across = (self.squares[part.start : part.stop] for part in (rows, columns))
        step = max(1, 2**15 // len(columns))  # Keeps the temporary array small.
        for start in range(0, len(rows), step):
            some = down[start : start + step, None]
            norms = np.sqrt(some * across) if self.in_range else np.sqrt(some) * np.sqrt(across)
            values[start : start + step] /= norms
        return values

    def diag(self, rows: range) -> Floats:
        return self.ones[rows.start : rows.stop].copy()


def _parts(kernel: Kernel, *names: str) -> list[Kernel]:
    for name in names:
        if not isinstance(part := getattr(kernel, name), Kernel):
            raise TypeError(f"{name} must be a psdverify kernel, not {part!r:.40}")
    return [getattr(kernel, name) for name in names]


def _refuse_negative(inputs: list[Any], diagonal: Any) -> None:
    if (negative := diagonal < 0).any():
        raise ValueError(
            f"k(x, x) is negative for {record_name(inputs, int(negative.argmax()))}, "
            "so the kernel is not PSD and cannot be normalised: repair its weights first"
        )


def _refuse_underflow(kernel: Kernel, inputs: list[Any], diagonal: Floats) -> None:
    """A diagonal value that only rounds to 0 must not pass for one that is 0."""
    if not len(small := np.flatnonzero(diagonal < _SMALLEST)):
        return
    with np.errstate(over="ignore", invalid="ignore"):
        blocks = _unscaled(kernel)._prepare(Inputs(inputs[index] for index in small))
        lost = (diagonal[small] != 0) | (blocks.diag(range(len(small))) != 0)
    if lost.any():
        raise ValueError(
            f"k(x, x) underflows for {record_name(inputs, int(small[lost.argmax()]))}, so it "
            "cannot be normalised: use larger weights or decays, or smaller exponents"
        )


def _unscaled(kernel: Kernel) -> Kernel:
    """The kernel with 1 for each positive scale, which is 0 on just the same inputs."""
    # A random walk's decay must stay small, and its first term has none.
    if not type(kernel).__module__.startswith("psdverify.") or hasattr(kernel, "series"):
        return kernel
    result = copy(kernel)
    for name, value in kernel.get_params(deep=False).items():
        if isinstance(value, Kernel):
            setattr(result, name, _unscaled(value))
        elif name in _SCALES:
            setattr(result, name, int(nonnegative(value, name) != 0))
        elif name in _LISTS_OF_SCALES and value is not None:
            setattr(result, name, [int(nonnegative(entry, name) != 0) for entry in value])
        elif name == "allow_indefinite":
            setattr(result, name, True)
    return result


def _finite(compute: Callable[[], Any]) -> Any:
    try:
        value = compute()
    except OverflowError:
        value = math.inf
    if isinstance(value, float) and not math.isfinite(value):
        raise ValueError("the kernel's value overflows: use smaller weights or exponents")
    return value
