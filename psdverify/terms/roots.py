"""Real algebraic numbers: their sums and products, and rational numbers near them."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from fractions import Fraction
from functools import cached_property
from itertools import count, zip_longest
from typing import Annotated, Any

from psdverify.terms.checks import arithmetic_work, require, spend
from psdverify.terms.data import Data
from psdverify.terms.numerals import bit_size

#: The coefficients of 1, x, x², ..., of which the last is not 0.
Polynomial = Annotated[tuple[Fraction, ...], lambda values: len(values) > 1 and values[-1] != 0]


class Root(Data):
    """The only root of the polynomial between ``low`` and ``high``."""

    polynomial: Polynomial
    low: Fraction
    high: Fraction

    def __post_init__(self) -> None:
        super().__post_init__()
        ends = value_at(self.polynomial, self.low) * value_at(self.polynomial, self.high)
        require(self.low < self.high and ends <= 0, "the interval holds no root")
        slope, change = _enclose(_derivative(self.polynomial), self.low, self.high)
        require(abs(slope) > change, "the interval may hold several roots")

    @cached_property
    def _intervals(self) -> dict[int, tuple[Fraction, Fraction]]:
        return {0: (self.low, self.high)}

    def intervals(self) -> Iterator[tuple[Fraction, Fraction]]:
        """Ever shorter intervals that hold the root, without end."""
        for level in count():
            low, high = self._intervals[level]
            yield low, high
            if level + 1 not in self._intervals:
                at_low = value_at(self.polynomial, low)
                for _ in range(16):
                    middle = Fraction(low + high, 2)
                    is_above = at_low * value_at(self.polynomial, middle) > 0
                    low, high = (middle, high) if is_above else (low, middle)
                self._intervals[level + 1] = low, high

    def element(self, coefficients: Sequence[Fraction]) -> Real:
        """The value of a polynomial at this root: a fraction if its remainder is constant."""
        rest, degree = list(coefficients), len(self.polynomial) - 1
        while rest and (len(rest) > degree or not rest[-1]):
            if factor := Fraction(rest.pop()) / self.polynomial[-1]:
                spend(2 * degree * arithmetic_work(bit_size(factor)))
                for k, value in enumerate(self.polynomial[:-1], len(rest) - degree):
                    rest[k] -= factor * value
        return Algebraic(self, tuple(rest)) if len(rest) > 1 else Fraction(sum(rest))


class Algebraic(Data):
    """The value of a polynomial at a root. Numbers at the same root add and multiply."""

    root: Root
    polynomial: Polynomial

    def _beside(self, other: Real | int) -> Sequence[Any]:
        if not isinstance(other, Algebraic):
            return [other]
        require(other.root is self.root or other.root == self.root, "the roots differ")
        return other.polynomial

    def __add__(self, other: Real | int) -> Real:
        pairs = zip_longest(self.polynomial, self._beside(other), fillvalue=0)
        return self.root.element([plus(a, b) for a, b in pairs])

    def __mul__(self, other: Real | int) -> Real:
        return self.root.element(product(self.polynomial, self._beside(other)))

    __radd__, __rmul__ = __add__, __mul__


Real = Fraction | Algebraic


def plus(left: Any, right: Any) -> Any:
    """The sum, with its work accounted for."""
    total = left + right
    spend(1 if isinstance(total, Algebraic) else 2 * arithmetic_work(bit_size(total)))
    return total


def product(left: Sequence[Any], right: Sequence[Any]) -> list[Any]:
    """The coefficients of the product of two polynomials."""
    spend(len(left) * len(right) / 10)
    result = [Fraction(0)] * (len(left) + len(right) - 1)
    for i, a in enumerate(left):
        for k, b in enumerate(right if a else (), i):
            if b:
                result[k] = plus(result[k], a * b)
    return result


def value_at(polynomial: Sequence[Fraction], x: Any) -> Any:
    """By Horner's rule."""
    value = Fraction(0)
    for coefficient in reversed(polynomial):
        value = plus(value * x, coefficient)
    return value


def rounded(number: Real, bits: int) -> Fraction:
    """A fraction r with |number − r| ≤ |r|/2^bits. It has the number's sign."""
    if not isinstance(number, Algebraic):
        return number
    enclosures = (_enclose(number.polynomial, *ends) for ends in number.root.intervals())
    value = next(value for value, change in enclosures if abs(value) > change * 2 ** (bits + 2))
    # At most |value|/2^(bits + 2), so that the two errors together stay within the bound.
    grain = Fraction(2) ** (
        value.numerator.bit_length() - value.denominator.bit_length() - bits - 3
    )
    return round(value / grain) * grain


def _derivative(polynomial: Sequence[Fraction]) -> list[Fraction]:
    return [k * value for k, value in enumerate(polynomial)][1:]


def _enclose(
    polynomial: Sequence[Fraction], low: Fraction, high: Fraction
) -> tuple[Fraction, Fraction]:
    """The value at ``low``, and a bound on how far it changes up to ``high``."""
    steepest = value_at(list(map(abs, _derivative(polynomial))), max(abs(low), abs(high)))
    return value_at(polynomial, low), steepest * (high - low)
