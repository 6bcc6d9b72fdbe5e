"""Exact algebra in the field of one root, in FLINT. It proposes evidence, and proves nothing.

A number is a polynomial in the root. A polynomial over the field is a list of such numbers, from
the constant term up, whose last is not 0.
"""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from itertools import count
from typing import Any

from flint import fmpq_mpoly_ctx, fmpq_poly

from psdverify.numbers import to_fraction
from psdverify.terms.algebraic import RealCoefficients
from psdverify.terms.roots import Real, Root
from psdverify.theory.algebraic_numbers import stated_root
from psdverify.theory.determinants import eliminate
from psdverify.theory.flint_numbers import to_flint
from psdverify.theory.real_roots import real_roots, univariate

MAX_COMMON_DEGREE = 64
_X = fmpq_poly([0, 1])
Polynomial = list[fmpq_poly]


class Field:
    """The numbers that are polynomials in ``root``, whose polynomial must be irreducible."""

    def __init__(self, root: Root) -> None:
        self.root = root
        self.modulus = fmpq_poly(list(map(to_flint, root.polynomial)))

    def read(self, number: Real | int) -> fmpq_poly:
        """From the checker's form."""
        return fmpq_poly([*map(to_flint, getattr(number, "polynomial", [number]))])

    def write(self, number: fmpq_poly) -> Real:
        """To the checker's form."""
        return self.root.element(list(map(to_fraction, (number % self.modulus).coeffs())))

    def is_zero(self, number: fmpq_poly) -> bool:
        """Whether it is 0 at the root."""
        return bool((number % self.modulus).is_zero())

    def inverse(self, number: fmpq_poly) -> fmpq_poly:
        """One over the number."""
        return number.xgcd(self.modulus)[1]

    def divide(self, top: Polynomial, bottom: Polynomial) -> tuple[Polynomial, Polynomial]:
        """The quotient and the remainder."""
        rest, quotient, scale = list(top), [], self.inverse(bottom[-1])
        while len(rest) >= len(bottom):
            quotient.append(factor := rest.pop() * scale % self.modulus)
            for k, value in enumerate(bottom[:-1], len(rest) - len(bottom) + 1):
                rest[k] = (rest[k] - factor * value) % self.modulus
        while rest and rest[-1].is_zero():
            rest.pop()
        return quotient[::-1], rest

    def gcd(self, left: Polynomial, right: Polynomial) -> Polynomial:
        """The greatest common divisor, with the leading coefficient 1."""
        while right:
            left, right = self.divide(right, right[-1:])[0], self.divide(left, right)[1]
        return self.divide(left, left[-1:])[0]


def common_field(roots: Sequence[Root]) -> tuple[tuple[Root, Any], ...] | None:
    """Each root as a polynomial in one root; None if that one's degree could be too large."""
    field, images = Field(roots[0]), [_X]
    for root in roots[1:]:
        if field.modulus.degree() * (len(root.polynomial) - 1) > MAX_COMMON_DEGREE:
            return None
        field, old, new = _adjoined(field, Field(root))
        images = [*(image(old) % field.modulus for image in images), new]
    return tuple(zip(roots, map(field.write, images), strict=True))


def _adjoined(first: Field, second: Field) -> tuple[Field, fmpq_poly, fmpq_poly]:
    """The field of γ = α + kβ, with α and β in it. All but a few whole numbers k will do."""
    x, y = fmpq_mpoly_ctx.get(("x", "y")).gens()
    for k in count(1):
        # Both vanish at x = γ and y = β.
        own = sum(c * y**n for n, c in enumerate(second.modulus.coeffs()))
        other: Any = sum(c * (x - k * y) ** n for n, c in enumerate(first.modulus.coeffs()))
        sums = univariate(other.resultant(own, "y"))
        if sums.gcd(sums.derivative()).degree() == 0:
            break
    candidates = real_roots([sums])
    for (a, b), (c, d) in zip(first.root.intervals(), second.root.intervals(), strict=True):
        low, high = to_flint(a + k * c), to_flint(b + k * d)
        candidates = [root for root in candidates if root.low <= high and low <= root.high]
        if len(candidates) == 1:
            break
    field = Field(stated_root(candidates[0]))
    by_power = [fmpq_poly()] * (first.modulus.degree() + 1)
    for (power_of_x, power_of_y), value in other.terms():
        by_power[power_of_y] += value * _X**power_of_x % field.modulus
    beta = -field.gcd(by_power, [fmpq_poly([c]) for c in second.modulus.coeffs()])[0]
    return field, (_X - k * beta) % field.modulus, beta


def null_vectors(term: RealCoefficients, field: Field) -> Iterator[tuple[int, dict[int, Real]]]:
    """Where elimination meets a row of zeros that was not there at first: its index, and Cv = 0."""
    shifts = [shift for shift, _ in term.shifts]
    stride = math.gcd(*shifts)
    for start in range(min(stride, term.length or 0)):
        chain = range(start, term.length or 0, stride)
        rows = [dict(term.row(index)) for index in chain]

        def entry(row: int, column: int) -> fmpq_poly:
            return field.read(rows[row].get(chain[column], 0))  # noqa: B023

        kept: dict[int, list[fmpq_poly]] = {}
        steps = eliminate(len(chain), max(shifts) // stride, entry, field.is_zero)
        for step, column in enumerate(steps):
            if not field.is_zero(column[0]):
                kept[step] = column
            elif not all(map(field.is_zero, column)):
                return  # C is not PSD, which finer rounding will show.
            elif any(rows[step].values()):
                vector = _back_substituted(kept, step)
                values = {chain[place]: field.write(value) for place, value in vector.items()}
                yield chain[step], {index: value for index, value in values.items() if value}


def _back_substituted(kept: dict[int, list[fmpq_poly]], last: int) -> dict[int, fmpq_poly]:
    """By Cramer's rule the entries are minors, so each division is exact."""
    vector = {last: kept[max(kept)][0] if kept else fmpq_poly([1])}
    for step, (pivot, *below) in reversed(kept.items()):
        total = sum((v * vector.get(k, 0) for k, v in enumerate(below, step + 1)), fmpq_poly())
        vector[step] = -total // pivot
    return vector


def double_roots(
    symbol: Sequence[Real], field: Field
) -> tuple[Real, list[Real], list[Real]] | None:
    """c, g and h's shift weights with f = c·|g|²·h, where g holds f's repeated roots, if any."""
    whole = list(map(field.read, symbol))
    repeated = field.gcd(whole, [n * value for n, value in enumerate(whole)][1:])
    if len(repeated) == 1:
        return None
    # Each repeated root once. Those that are repeated further are left for the next round.
    again = field.gcd(repeated, [n * value for n, value in enumerate(repeated)][1:])
    common = field.divide(repeated, again)[0]
    rest = field.divide(field.divide(whole, common)[0], common[::-1])[0]
    mean, *cosines = rest[len(rest) // 2 :]
    if mean.is_zero():
        return None
    scale = field.inverse(mean)
    weights = [field.write(value * scale) for value in cosines]
    return field.write(mean), list(map(field.write, common)), weights
