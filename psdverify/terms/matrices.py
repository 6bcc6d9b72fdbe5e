"""Symmetric matrices, which are kernels on their row numbers."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from fractions import Fraction
from functools import cached_property
from typing import Annotated, Any

from psdverify.terms.base import Status, Term
from psdverify.terms.checks import arithmetic_work, require, spend
from psdverify.terms.data import Count, NonNegative, Positive, PositiveCount
from psdverify.terms.numerals import bit_size, show_number

Rational = Fraction | int


class Band(Term):
    """A symmetric matrix that is 0 off the diagonal, except at the distances ``offsets``."""

    @property
    def size(self) -> int:
        """The number of rows."""
        raise NotImplementedError

    @property
    def offsets(self) -> Sequence[int]:
        """Distinct distances from the diagonal, each between 1 and ``size`` − 1."""
        raise NotImplementedError

    def entry(self, column: int, offset: int) -> Rational:
        """The entry at (column + offset, column), for 0 or one of ``offsets``."""
        raise NotImplementedError

    def form(self, vector: Mapping[int, Rational]) -> Fraction:
        """vᵀAv for a sparse vector."""
        spend(len(vector) * len(self.offsets) / 10)
        return exact_sum(
            (2 if offset else 1) * value * vector[index + offset] * self.entry(index, offset)
            for offset in (0, *self.offsets)
            for index, value in vector.items()
            if index + offset in vector
        )

    def describe(self) -> str:
        return f"a {self.size} × {self.size} matrix"


def exact_sum(numbers: Iterable[Rational]) -> Fraction:
    """The sum of rational numbers, with the work accounted for as it grows."""
    by_denominator: defaultdict[int, int] = defaultdict(int)  # Integers add far more quickly.
    for number in numbers:
        top, bottom = number.as_integer_ratio()
        spend(1 + (top.bit_length() + bottom.bit_length()) ** 1.6 / 10**5)
        by_denominator[bottom] += top
    total = Fraction(0)
    for bottom, top in by_denominator.items():
        total += Fraction(top, bottom)
        spend(3 * arithmetic_work(bit_size(total)))
    return total


def sparse_vector(
    indices: Sequence[int], values: Sequence[Rational], size: int
) -> dict[int, Rational]:
    """The vector with these values at these indices. A repeated index keeps its last value."""
    require(max(indices, default=0) < size, "an index is outside the matrix")
    return dict(zip(indices, map(plain, values), strict=True))


class Diagonals(Band):
    """``unit`` times the matrix with these lower diagonals, each given with its offset."""

    name: str
    diagonals: tuple[tuple[Count, Sequence[Fraction]], ...]
    unit: Positive = Fraction(1)

    def __post_init__(self) -> None:
        super().__post_init__()
        sizes = {offset + len(values) for offset, values in self.diagonals}
        is_whole = 0 in self.by_offset and len(self.by_offset) == len(self.diagonals)
        require(is_whole and len(sizes) == 1, "the diagonals do not form a matrix")

    @cached_property
    def by_offset(self) -> dict[int, Sequence[Fraction]]:
        """The diagonals, without ``unit``."""
        return dict(self.diagonals)

    @property
    def size(self) -> int:
        return len(self.by_offset[0])

    @cached_property
    def offsets(self) -> Sequence[int]:
        return [offset for offset, values in self.diagonals if offset and values]

    def entry(self, column: int, offset: int) -> Rational:
        value = self.by_offset[offset][column]
        return value if self.unit == 1 else value * self.unit

    def describe(self) -> str:
        return self.name


class Given(Term):
    """A user's matrix A, by its entries (row, column, value), and a tolerance τ.

    It counts as PSD if |aᵢⱼ − aⱼᵢ|² ≤ τ²·|aᵢᵢ·aⱼⱼ| throughout, and B = (A + Aᵀ)/2 + τ·diag(A) is
    PSD. With ``block``, only the entries on those rows are stated.
    """

    size: PositiveCount
    tolerance: Annotated[Fraction, lambda tolerance: 0 <= tolerance < 1]
    entries: Sequence[tuple[Count, Count, Fraction]]
    block: tuple[Count, ...] | None = None

    @cached_property
    def by_place(self) -> dict[tuple[int, int], Rational]:
        """The stated entries. Whole ones are integers, which are far quicker."""
        entries = {(i, j): plain(value) for i, j, value in self.entries}
        require(len(entries) == len(self.entries), "an entry is given twice")
        require(all(max(place) < self.size for place in entries), "an entry is outside the matrix")
        return entries

    def require_stated(self, rows: Iterable[int]) -> None:
        """Reject evidence that uses entries which the claim leaves out."""
        is_stated = self.block is None or set(self.block).issuperset(rows)
        require(is_stated, "the rows are outside the stated block")

    def form(self, c: Mapping[int, Rational]) -> Fraction:
        """cᵀAc for a sparse vector."""
        self.require_stated(c)
        entries = self.by_place.items()
        return exact_sum(c[i] * c[j] * value for (i, j), value in entries if i in c and j in c)

    def is_asymmetric_at(self, i: int, j: int) -> bool:
        """Whether aᵢⱼ and aⱼᵢ differ by more than the tolerance."""
        self.require_stated((i, j))
        entries = self.by_place
        here, there = entries.get((i, j), 0), entries.get((j, i), 0)
        if here == there:
            return False
        scale = Fraction(entries.get((i, i), 0) * entries.get((j, j), 0))
        return (here - there) ** 2 > self.tolerance**2 * abs(scale)

    @cached_property
    def symmetric_rows(self) -> dict[int, dict[int, Rational]]:
        """The entries of B other than 0, by row, for a matrix that is whole and symmetric."""
        require(self.block is None, "a block cannot show that the whole matrix is PSD")
        rows: dict[int, dict[int, Rational]] = {}
        for (i, j), value in self.by_place.items():
            require(not self.is_asymmetric_at(i, j), "the matrix is not symmetric")
            if i == j:
                value = plain(value * (1 + self.tolerance))
            elif value != (mirrored := self.by_place.get((j, i), 0)):
                value = Fraction(value + mirrored, 2)
            if value:
                rows.setdefault(i, {})[j] = rows.setdefault(j, {})[i] = value
        return rows

    def describe(self) -> str:
        return f"the given {self.size} × {self.size} matrix"

    def covers(self, domain: Any, status: Status) -> str:
        return coverage(self.size, self.tolerance) + _held(self.block)


class Block(Band):
    """The block of a user's matrix B on some of its rows, in that order."""

    matrix: Given
    rows: Annotated[tuple[Count, ...], lambda rows: len(set(rows)) == len(rows)]

    @property
    def size(self) -> int:
        return len(self.rows)

    @cached_property
    def offsets(self) -> Sequence[int]:
        place, entries = {row: k for k, row in enumerate(self.rows)}, self.matrix.symmetric_rows
        gaps = {place[j] - place[i] for i in place for j in entries.get(i, ()) if j in place}
        return sorted(gap for gap in gaps if gap > 0)

    def entry(self, column: int, offset: int) -> Rational:
        row = self.matrix.symmetric_rows.get(self.rows[column], {})
        return row.get(self.rows[column + offset], 0)

    def describe(self) -> str:
        return f"its block on {self.size} rows"


class Spanned(Term):
    """``unit`` times the one symmetric matrix that has these ``rows`` at the places ``basis``, and
    no greater rank. With ``is_anchored``, it is the ``Anchored`` form of a user's distances.
    """

    basis: tuple[Count, ...]
    rows: Annotated[tuple[tuple[Fraction, ...], ...], lambda rows: len(set(map(len, rows))) == 1]
    unit: Positive
    is_anchored: bool

    def describe(self) -> str:
        size = len(self.rows[0])
        kind = "anchored" if self.is_anchored else "given"
        return f"the {kind} {size} × {size} matrix of rank {len(self.rows)}"

    def covers(self, domain: Any, status: Status) -> str:
        stated = (distance_coverage if self.is_anchored else coverage)(
            len(self.rows[0]), Fraction(0)
        )
        held = " of its anchored form" if self.is_anchored else ""
        return f"{stated} (the file holds {len(self.rows)} rows{held}, which span the rest)"


class Distances(Term):
    """A user's matrix D, which counts as PSD if it is of negative type to the tolerance ε.

    That is, |dᵢⱼ − dⱼᵢ| ≤ ε throughout, and cᵀDc ≤ ε·cᵀc for all c that sum to zero.
    """

    matrix: Annotated[Given, lambda matrix: matrix.tolerance == 0]
    tolerance: NonNegative

    def is_asymmetric_at(self, i: int, j: int) -> bool:
        """Whether dᵢⱼ and dⱼᵢ differ by more than the tolerance."""
        self.matrix.require_stated((i, j))
        entries = self.matrix.by_place
        return abs(Fraction(entries.get((i, j), 0) - entries.get((j, i), 0))) > self.tolerance

    def describe(self) -> str:
        return f"the negative of {self.matrix.describe()}, on coefficients that sum to zero,"

    def covers(self, domain: Any, status: Status) -> str:
        return distance_coverage(self.matrix.size, self.tolerance) + _held(self.matrix.block)


class Anchored(Band):
    """Kᵢⱼ = ``constant`` + bᵢ₀ + bⱼ₀ − b₀₀ − bᵢⱼ, where b = (D + Dᵀ)/2 − εI."""

    distances: Distances
    constant: Fraction

    @property
    def size(self) -> int:
        return self.distances.matrix.size

    @property
    def offsets(self) -> Sequence[int]:
        return range(1, self.size)

    def entry(self, column: int, offset: int) -> Rational:
        b, row = self._lowered, column + offset
        return plain(self.constant) + b(row, 0) + b(column, 0) - b(0, 0) - b(row, column)

    def _lowered(self, i: int, j: int) -> Rational:
        entries = self.distances.matrix.by_place
        here, there = entries.get((i, j), 0), entries.get((j, i), 0)
        if i == j:
            return here - plain(self.distances.tolerance)
        return here if here == there else Fraction(here + there, 2)

    def describe(self) -> str:
        return "the anchored matrix"


def distance_coverage(size: int, tolerance: Fraction) -> str:
    """What a verdict on a user's distances is a statement about."""
    within = f"to within {show_number(tolerance)}" if tolerance else "exactly"
    return (
        f"whether this {size} × {size} matrix only is of negative type, {within}; one sample "
        "cannot prove that of a distance"
    )


def _held(block: tuple[int, ...] | None) -> str:
    return "" if block is None else f" (the file holds its block on {len(block)} rows)"


def coverage(size: int, tolerance: Fraction) -> str:
    """What a verdict on a user's matrix is a statement about."""
    shown = show_number(tolerance)
    within = f"to tolerance {shown} (A + {shown}·diag(A))" if tolerance else "exactly"
    return f"this {size} × {size} matrix only, {within}; one sample cannot prove a kernel valid"


def plain(number: Rational) -> Rational:
    """The number as an integer if it is whole."""
    return number.numerator if number.denominator == 1 else number
