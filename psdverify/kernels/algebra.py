"""``Kernel``, and the ways to build one kernel from others. Each keeps a PSD kernel PSD."""

from __future__ import annotations

import math
import operator
from collections.abc import Callable
from dataclasses import dataclass
from typing import Annotated, Any, ClassVar, TypeGuard

import numpy as np

from psdverify.alphabets import Alphabet
from psdverify.kernels.computation import ANY_LENGTH, Computation
from psdverify.kernels.cosines import Cosines, exact_cosine, refuse_negative
from psdverify.kernels.driver import Blocks
from psdverify.kernels.errors import NotPSDError
from psdverify.kernels.guard import Standing
from psdverify.kernels.inputs import Inputs, read_once, record_name, reusable
from psdverify.kernels.parameters import (
    Count,
    Function,
    Kind,
    NonNegative,
    Scale,
    as_floats,
    nonnegative,
    read_order,
)
from psdverify.kernels.pointwise import Combination, Level, Pointwise, integer_power
from psdverify.numbers import is_symbolic
from psdverify.terms import closure
from psdverify.terms.base import Term

MAX_DEPTH = 100
_LONGEST_CHAIN = 32


class Kernel(Computation):
    """The base class of all kernels.

    Call a kernel on a list of inputs to get their Gram matrix. Kernels combine with ``+``, ``*``
    and ``**``. To write your own, subclass this as a dataclass of its parameters, with a method
    ``pair(x, y)``.
    """

    __array_ufunc__ = None  # Makes a NumPy number leave ``c * k`` to ``__rmul__``.

    def normalized(self) -> Kernel:
        """The kernel k(x, y) / √(k(x, x) k(y, y)), which is 0 where a diagonal value is 0."""
        return Normalized(self)

    def on(self, function: Callable[[Any], Any]) -> Kernel:
        """The kernel k(f(x), f(y)), which first applies ``function`` to each input."""
        return Mapped(self, function)

    def __add__(self, other: Any) -> Kernel:
        if isinstance(other, Kernel):
            return Sum(self, other)
        is_zero = nonnegative(other, "a constant that is added to a kernel") == 0
        return self if is_zero else Sum(self, Constant(other))  # ``sum`` starts from 0.

    def __mul__(self, other: Any) -> Kernel:
        if isinstance(other, Kernel):
            return Product(self, other)
        nonnegative(other, "factor")
        return Scaled(self, other)

    __radd__ = __add__
    __rmul__ = __mul__

    def __pow__(self, exponent: int) -> Kernel:
        read_order(exponent, "exponent")
        return Power(self, exponent)


def require_kernel(kernel: Any, name: str = "kernel") -> Kernel:
    """The argument, which must be a ``Kernel``."""
    if not isinstance(kernel, Kernel):
        raise TypeError(f"{name} must be a psdverify kernel, not {kernel!r:.40}")
    return kernel


def _read_part(part: Any, name: str) -> Kernel:
    return require_kernel(part, name)._checked()


Part = Annotated[Kernel, Kind(_read_part)]


@dataclass(eq=False)
class Constant(Kernel):
    """The kernel with the same ``value`` ≥ 0 on every pair, as in ``kernel + 1``."""

    value: Annotated[NonNegative, Scale] = 1

    def pair(self, x: Any, y: Any) -> Any:
        """The value."""
        return self.value

    def _term(self, length: int | None, alphabet: Alphabet | None) -> Term:
        return closure.Constant(self.value)

    def _prepare(self, inputs: list[Any]) -> Blocks:
        return Level(*as_floats([self.value], "value"))


class _Composed(Kernel):
    """A kernel that is built from others, and takes its standing from theirs."""

    def __post_init__(self) -> None:
        self._depth = 1 + max(getattr(part, "_depth", 0) for part in self._parts)
        if self._depth > MAX_DEPTH:
            raise ValueError(
                f"kernels are nested more than {MAX_DEPTH} deep, which is the limit: "
                "multiply the factors out, and write one sum"
            )

    @property
    def _parts(self) -> tuple[Kernel, ...]:
        raise NotImplementedError

    def _lengths(self) -> range:
        ranges = [part.accepted_lengths() for part in self._parts]
        return range(max(one.start for one in ranges), min(one.stop for one in ranges))

    def _judge(self, inputs: list[Any]) -> Standing:
        def standing(part: Kernel) -> Standing:
            try:
                return part._judge(inputs)
            except NotPSDError:  # That refutes only the part: the whole may be PSD.
                return Standing.OPEN

        return max(map(standing, self._parts))

    def _refuse_refuted(self, inputs: list[Any]) -> None:
        pass


@dataclass(eq=False)
class _Binary(_Composed):
    left: Part
    right: Part

    _operation: ClassVar[Any]  # In place on arrays, and plain on numbers.
    _combined: ClassVar[type[Pointwise]]

    def __post_init__(self) -> None:
        # Everything that visits a kernel recurses, so a long chain a + b + ... is regrouped.
        chains = [part._chain for part in self._parts if self._continues(part)]
        self._chain: int = 1 + max(chains, default=0)
        if self._chain > _LONGEST_CHAIN:
            vars(self).update(vars(self._balanced(self._operands())))
        super().__post_init__()

    @property
    def _parts(self) -> tuple[Kernel, ...]:
        return self.left, self.right

    def _operands(self) -> list[Kernel]:
        """The terms of the whole sum, or the factors of the whole product."""
        operands: list[Kernel] = []
        for part in self._parts:
            operands += part._operands() if self._continues(part) else [part]
        return operands

    def _continues(self, part: Any) -> TypeGuard[_Binary]:
        return type(part) is type(self) and part._is_as_stated()

    @classmethod
    def _balanced(cls, operands: list[Kernel]) -> Kernel:
        if not (half := len(operands) // 2):
            return operands[0]
        return cls(cls._balanced(operands[:half]), cls._balanced(operands[half:]))

    def pair(self, x: Any, y: Any) -> Any:
        """One value, exact if both parts are."""
        return _finite(lambda: self._operation(self.left.pair(x, y), self.right.pair(x, y)))

    def _prepare(self, inputs: list[Any]) -> Blocks:
        return self._combined(self._operation, *(part._blocks(inputs) for part in self._parts))


class Sum(_Binary):
    """The sum of two kernels, which ``left + right`` builds."""

    _operation, _combined = operator.iadd, Combination

    def _term(self, length: int | None, alphabet: Alphabet | None) -> Term:
        return closure.Sum(tuple(_inner_term(part, length, alphabet) for part in self._operands()))


class Product(_Binary):
    """The product of two kernels, value by value, which ``left * right`` builds."""

    _operation, _combined = operator.imul, Pointwise

    def _term(self, length: int | None, alphabet: Alphabet | None) -> Term:
        return closure.Product(
            tuple(_inner_term(part, length, alphabet) for part in self._operands())
        )


@dataclass(eq=False)
class _Wrapper(_Composed):
    kernel: Part

    @property
    def _parts(self) -> tuple[Kernel, ...]:
        return (self.kernel,)


@dataclass(eq=False)
class Scaled(_Wrapper):
    """A kernel times a factor that is not negative, which ``factor * kernel`` builds."""

    factor: Annotated[NonNegative, Scale]

    def pair(self, x: Any, y: Any) -> Any:
        """One value, exact if the factor and the kernel are."""
        return _finite(lambda: self.factor * self.kernel.pair(x, y))

    def _term(self, length: int | None, alphabet: Alphabet | None) -> Term:
        return closure.Product(
            (closure.Constant(self.factor), _inner_term(self.kernel, length, alphabet))
        )

    def _prepare(self, inputs: list[Any]) -> Blocks:
        (factor,) = as_floats([self.factor], "factor")
        return Combination(lambda a: np.multiply(a, factor, out=a), self.kernel._blocks(inputs))

    def _judge(self, inputs: list[Any]) -> Standing:
        return Standing.PROVED if self.factor == 0 else self.kernel._judge(inputs)

    def _refuse_refuted(self, inputs: list[Any]) -> None:
        if self.factor != 0:
            self.kernel._refuse_refuted(inputs)


@dataclass(eq=False)
class Power(_Wrapper):
    """A positive whole power of each value of a kernel, which ``kernel ** exponent`` builds."""

    exponent: Annotated[Count, Scale]

    def pair(self, x: Any, y: Any) -> Any:
        """One value, exact if the kernel is."""
        return _finite(lambda: self.kernel.pair(x, y) ** self.exponent)

    def _term(self, length: int | None, alphabet: Alphabet | None) -> Term:
        return closure.Power(_inner_term(self.kernel, length, alphabet), self.exponent)

    def _prepare(self, inputs: list[Any]) -> Blocks:
        return Pointwise(lambda a: integer_power(a, self.exponent), self.kernel._blocks(inputs))


@dataclass(eq=False)
class Normalized(_Wrapper):
    """A kernel scaled to 1 on its diagonal, which ``kernel.normalized()`` builds.

    Its value is k(x, y) / √(k(x, x) k(y, y)), and 0 where a diagonal value is 0.
    """

    def pair(self, x: Any, y: Any) -> Any:
        """One value: symbolic for symbols, exact if the root is rational, and else a float."""
        values = [self.kernel.pair(*inputs) for inputs in ((x, y), (x, x), (y, y))]
        between, first, second = values
        if any(map(is_symbolic, values)):
            from sympy import sqrt

            return between / sqrt(first * second) if first * second != 0 else 0
        if not all(hasattr(value, "denominator") for value in values):
            return super().pair(x, y)
        refuse_negative(Inputs([x, y], 1), np.array([first, second], dtype=object))
        return _finite(lambda: exact_cosine(between, first, second))

    def _term(self, length: int | None, alphabet: Alphabet | None) -> Term:
        return closure.Normalized(_inner_term(self.kernel, length, alphabet))

    def _prepare(self, inputs: list[Any]) -> Blocks:
        return Cosines(self.kernel, inputs)

    def _judge(self, inputs: list[Any]) -> Standing:
        return self.kernel._judge(inputs)  # Scaling rows and columns alike keeps a refutation.

    def _refuse_refuted(self, inputs: list[Any]) -> None:
        self.kernel._refuse_refuted(inputs)


@dataclass(eq=False)
class Mapped(_Wrapper):
    """The kernel k(f(x), f(y)) for any ``function`` f, which ``kernel.on(function)`` builds."""

    function: Function

    def pair(self, x: Any, y: Any) -> Any:
        """One value, exact if the kernel is."""
        return self.kernel.pair(*self._images(Inputs([x, y], 1)))

    def _term(self, length: int | None, alphabet: Alphabet | None) -> Term:
        return closure.Pullback(_inner_term(self.kernel, None, None))

    def _prepare(self, inputs: list[Any]) -> Blocks:
        return self.kernel._blocks(read_once(inputs, self._images))

    def _lengths(self) -> range:
        return ANY_LENGTH

    def _judge(self, inputs: list[Any]) -> Standing:
        return super()._judge(read_once(inputs, self._images))

    def _images(self, inputs: list[Any]) -> Inputs:
        images = Inputs([], getattr(inputs, "first_column", None))
        try:
            for record in inputs:
                images.append(reusable(self.function(record)))
        except Exception as error:
            error.add_note(f"while mapping {record_name(inputs, len(images))}")
            raise
        return images


def _inner_term(part: Kernel, length: int | None, alphabet: Alphabet | None) -> Term:
    """A proof names the whole kernel and its leaves, and not each sum or product between them."""
    term = part.term(length, alphabet)
    is_algebra = type(part) in (Sum, Product, Scaled, Power, Normalized, Mapped, Constant)
    return term.term if is_algebra and isinstance(term, closure.Named) else term


def _finite(compute: Callable[[], Any]) -> Any:
    try:
        value = compute()
    except OverflowError:
        value = math.inf
    if isinstance(value, float) and not math.isfinite(value):
        raise ValueError("the kernel's value overflows: use smaller weights or exponents")
    return value
