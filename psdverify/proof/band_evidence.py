"""Checks the evidence that one symmetric banded matrix is PSD, or is not."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from operator import add, mul

from psdverify.proof.fields import (
    read_field,
    read_integers,
    read_numbers,
    require,
    require_keys,
)
from psdverify.proof.verdict import Json, Status

MAX_FACTOR_ENTRIES = 3 * 10**7
MAX_FACTOR_PRODUCTS = 2 * 10**9
MAX_ELIMINATION_WORK = 10**8
_MAX_EXPONENT = 10**5


@dataclass(frozen=True)
class Matrix:
    """A symmetric matrix. ``entry(i, s)`` is at (i + s, i), for s = 0 or one of ``offsets``."""

    size: int
    offsets: Sequence[int]
    entry: Callable[[int, int], Fraction | int]

    def total(self) -> Fraction | int:
        """1ᵀA1."""
        places = ((i, offset) for offset in (0, *self.offsets) for i in range(self.size - offset))
        return sum(self.entry(i, offset) * (2 if offset else 1) for i, offset in places)


def check_band(matrix: Matrix, status: Status, evidence: Json) -> str:
    """Why the matrix has this status; raises ``ProofError`` if the evidence does not show it."""
    if status == "not_psd":
        negative_form(matrix, read_vector(evidence, matrix.size))
        return "a vector has a negative form in exact arithmetic"
    kind = read_field(evidence, "kind", str)
    if kind == "elimination":
        require_keys(evidence, "kind")
        _check_elimination(matrix)
        return "exact elimination finds no negative pivot"
    if kind == "dominance":
        require_keys(evidence, "kind")
        _check_dominance(matrix)
        return "it is diagonally dominant, in exact arithmetic"
    require(kind == "factor", f"evidence of kind {kind!r:.40} cannot show that a matrix is PSD")
    _check_factor(matrix, evidence)
    return "it is RRᵀ plus a diagonally dominant matrix, in exact arithmetic"


def read_vector(evidence: Json, size: int) -> dict[int, Fraction]:
    """The sparse vector in evidence of kind "vector"."""
    require(read_field(evidence, "kind", str) == "vector", "a refutation needs a vector")
    require_keys(evidence, "kind", "indices", "values")
    indices = read_integers(evidence.get("indices"), "indices")
    values = read_numbers(evidence, "values")
    require(len(set(indices)) == len(indices) == len(values), "each index needs one value")
    require(all(0 <= index < size for index in indices), "an index is outside the matrix")
    return dict(zip(indices, values, strict=True))


def negative_form(matrix: Matrix, vector: dict[int, Fraction]) -> Fraction:
    """vᵀAv, which must be negative."""
    form = Fraction(0)
    for index, value in vector.items():
        form += value * value * matrix.entry(index, 0)
        for offset in matrix.offsets:
            if index + offset in vector:
                form += 2 * value * vector[index + offset] * matrix.entry(index, offset)
    require(form < 0, "the vector's form is not negative")
    return form


def _check_dominance(matrix: Matrix) -> None:
    require(matrix.size * len(matrix.offsets) <= MAX_FACTOR_ENTRIES, "the matrix is too large")
    for index in range(matrix.size):
        below = (matrix.entry(index, s) for s in matrix.offsets if index + s < matrix.size)
        left = (matrix.entry(index - s, s) for s in matrix.offsets if s <= index)
        others = sum(max(value, -value) for value in (*below, *left))
        require(matrix.entry(index, 0) >= others, f"row {index + 1} is not dominant")


def _check_factor(matrix: Matrix, evidence: Json) -> None:
    """With S = diag(2^exponents), SAS − RRᵀ must be diagonally dominant, hence PSD."""
    require_keys(evidence, "kind", "exponents", "stride", "diagonals")
    size, stride = matrix.size, read_field(evidence, "stride", int)
    exponents = read_integers(evidence.get("exponents"), "exponents")
    require(len(exponents) == size and stride >= 1, "the factor does not fit the matrix")
    require(all(abs(power) <= _MAX_EXPONENT for power in exponents), "an exponent is too large")
    factor = {
        step * stride: read_integers(values, "a diagonal of the factor")
        for step, values in enumerate(read_field(evidence, "diagonals", list))
    }
    fits = all(len(values) == size - offset for offset, values in factor.items())
    require(factor and fits, "the factor does not fit the matrix")
    entries = sum(map(len, factor.values()))
    require(entries * (len(factor) + 1) // 2 <= MAX_FACTOR_PRODUCTS, "the factor is too large")

    surplus = [0] * size
    stored = {0, *matrix.offsets}
    for offset in stored | factor.keys():
        # Entry (j + offset, j) of RRᵀ sums R[j + offset, j − back]·R[j, j − back].
        square = [0] * (size - offset)
        for back, values in factor.items():
            if back + offset in factor:
                products = map(mul, factor[back + offset], values)
                square[back:] = map(add, square[back:], products)
        is_stored = offset in stored
        for column, explained in enumerate(square):
            top, bottom = matrix.entry(column, offset).as_integer_ratio() if is_stored else (0, 1)
            power = exponents[column] + exponents[column + offset]
            top, bottom = top << max(power, 0), bottom << max(-power, 0)
            residual = top - explained * bottom
            # Both divisions round against the claim.
            if offset == 0:
                surplus[column] += residual // bottom
            else:
                surplus[column] += (loss := -abs(residual) // bottom)
                surplus[column + offset] += loss
    require(all(value >= 0 for value in surplus), "the factor's residual is not dominant")


def _check_elimination(matrix: Matrix) -> None:
    """Symmetric Gaussian elimination: no pivot is negative, and a zero pivot has a zero row."""
    removed: dict[int, dict[int, Fraction]] = {}
    work = 0
    for index in range(matrix.size):
        column = {row: -value for row, value in removed.pop(index, {}).items()}
        for offset in (0, *matrix.offsets):
            if (row := index + offset) < matrix.size:
                column[row] = column.get(row, Fraction(0)) + matrix.entry(index, offset)
        bits = max(sum(part.bit_length() for part in v.as_integer_ratio()) for v in column.values())
        pivot = column.pop(index)
        below = {row: value for row, value in column.items() if value}
        require(pivot > 0 or (pivot == 0 and not below), f"elimination fails at row {index + 1}")
        work += len(column) + len(below) * (len(below) + 1) // 2 * (5 + bits**2 // 10**6)
        require(work <= MAX_ELIMINATION_WORK, "exact elimination is past the work limit")
        for left, value in below.items():
            target, multiplier = removed.setdefault(left, {}), value / pivot
            for row in below:
                if row >= left:
                    target[row] = target.get(row, 0) + multiplier * below[row]
