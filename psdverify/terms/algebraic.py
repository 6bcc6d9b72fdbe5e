"""The matrix C of weights that are algebraic numbers, or that repeat with a period."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from fractions import Fraction
from functools import cached_property
from typing import Annotated, Any

from psdverify.terms.base import Length, Status, Term
from psdverify.terms.checks import require, spend
from psdverify.terms.data import PositiveCount
from psdverify.terms.lifts import weights_scope
from psdverify.terms.roots import Algebraic, Real, Root, plus, product, rounded
from psdverify.terms.weights import Coefficients, coupling

#: The columns and entries of one row of a matrix.
Row = Iterator[tuple[int, Real]]
#: Weights that start again from the first when they run out.
Pattern = Annotated[tuple[Real, ...], lambda values: len(values) > 0]
_FLAT = (Fraction(1),)


class RealCoefficients(Term):
    """C as in ``Coefficients``, from patterns of real weights. No ``length`` is every length."""

    length: Length | None
    positions: Pattern
    shifts: tuple[tuple[PositiveCount, Pattern], ...]

    def __post_init__(self) -> None:
        super().__post_init__()
        require(len(dict(self.shifts)) == len(self.shifts), "a shift is given twice")

    @cached_property
    def roots(self) -> list[Root]:
        """The distinct roots in which the weights are written."""
        patterns = [self.positions, *(pattern for _, pattern in self.shifts)]
        return list({w.root: None for one in patterns for w in one if isinstance(w, Algebraic)})

    @property
    def period(self) -> int:
        """After how many positions all the patterns repeat."""
        return math.lcm(len(self.positions), *(len(pattern) for _, pattern in self.shifts))

    @property
    def is_flat(self) -> bool:
        """Whether this is every length, with wᵢ = 1 and one weight for each shift."""
        return self.length is None and self.period == 1 and self.positions == _FLAT

    def row(self, index: int) -> Row:
        """The columns and entries of a row. For every length, C is endless in both directions."""
        yield index, repeating(self.positions, index)
        for shift, pattern in self.shifts:
            for first, other in ((index, index + shift), (index - shift, index - shift)):
                if self.length is None or 0 <= other < self.length:
                    yield (
                        other,
                        coupling(
                            repeating(self.positions, first), repeating(pattern, first), first
                        ),
                    )

    def symbol(self) -> list[Real]:
        """For flat weights, the coefficients of 1 + Σ w̄ₛ(zˢ + z⁻ˢ) from the lowest power up.

        The shifts are first divided by their gcd, which changes none of its values on the circle.
        """
        require(self.is_flat, "this holds only for flat weights at every length")
        entries = {shift: weight for shift, weight in self.row(0) if weight}
        stride, reach = math.gcd(*entries) or 1, max(entries)
        spend(reach // stride)
        return [entries.get(shift, Fraction(0)) for shift in range(-reach, reach + 1, stride)]

    def mapped(self, change: Callable[[Real], Real]) -> RealCoefficients:
        """With ``change`` applied to every weight."""
        shifts = tuple((shift, tuple(map(change, pattern))) for shift, pattern in self.shifts)
        return RealCoefficients(self.length, tuple(map(change, self.positions)), shifts)

    def rational(self, bits: int, factor: Fraction = Fraction(1)) -> Coefficients:
        """With every weight ``rounded``, and then the shift weights multiplied by ``factor``."""
        require(self.length or self.is_flat, "these weights are periodic")
        near, size = self.mapped(lambda weight: rounded(weight, bits)), self.length or 0

        def listed(pattern: Sequence[Any], places: int) -> tuple[Fraction, ...]:
            spend(places / 5)
            return tuple(repeating(pattern, index) for index in range(places))

        shifts = []
        for shift, pattern in near.shifts:
            if self.length is None or shift < size:
                scaled: list[Any] = [factor * weight for weight in pattern]
                shifts.append((shift, listed(scaled, size - shift) if scaled[1:] else scaled[0]))
        positions = listed(near.positions, size) if size and near.positions != _FLAT else None
        return Coefficients(self.length, positions, tuple(shifts))

    def describe(self) -> str:
        return "C at every length" if self.length is None else f"C on {self.length} positions"


def repeating(pattern: Sequence[Any], index: int) -> Any:
    """The item at any index, counted from 0."""
    return pattern[index % len(pattern)]


def times(row: Callable[[int], Row], vector: Mapping[int, Real]) -> dict[int, Real]:
    """A sparse vector times the matrix with these rows."""
    result: dict[int, Real] = {}
    for index, value in vector.items():
        for column, entry in row(index):
            result[column] = plus(result.get(column, 0), value * entry)
    return result


def minor_sums(period: int, row: Callable[[int], Row]) -> dict[int, list[Real]]:
    """For each k, the sum eₖ of the principal k × k minors of an endless periodic matrix's symbol.

    It is c₀ + 2Σ cₘ cos mθ, and is given by c₀, c₁, .... The symbol has the entries
    F[i, j] = Σₘ A[i, j + m·period]·zᵐ, so the powers of A give the traces of its powers. Newton's
    identities turn those into the eₖ. Lists of coefficients are centred on z⁰.
    """
    spend(period**2)
    rows = [list(row(index)) for index in range(period)]
    reach = max(abs(column - index) for index in range(period) for column, _ in rows[index])
    half = reach // period + 1

    def moved(index: int) -> Row:
        start = index - index % period
        return ((start + column, entry) for column, entry in rows[index % period] if entry)

    powers: list[Any] = [{index: Fraction(1)} for index in range(period)]
    traces: list[list[Any]] = []
    sums: list[list[Any]] = [[Fraction(1)]]
    for k in range(1, period + 1):
        spend(k * half * period)
        powers = [times(moved, power) for power in powers]
        offsets = range(-k * half * period, k * half * period + 1, period)
        traces.append([sum(one.get(i + m, 0) for i, one in enumerate(powers)) for m in offsets])
        terms = [
            product([Fraction((-1) ** n, k)], product(trace, earlier))
            for n, (trace, earlier) in enumerate(zip(traces, reversed(sums), strict=True))
        ]
        sums.append([sum(column) for column in zip(*terms, strict=True)])
    return {k: sums[k][k * half :] for k in range(1, period + 1)}


def flat_symbol(cosines: Sequence[Real]) -> RealCoefficients:
    """Flat weights at every length, with these weights of the shifts 1, 2, ...."""
    shifts = tuple((shift, (weight,)) for shift, weight in enumerate(cosines, 1) if weight)
    return RealCoefficients(None, _FLAT, shifts)


class RealWeights(Term):
    """Eq. (5) with these coefficients, for every PSD character kernel."""

    coefficients: RealCoefficients

    def covers(self, domain: Any, status: Status) -> str:
        return weights_scope(status, self.coefficients.length)
