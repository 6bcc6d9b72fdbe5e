"""Proves in integers that some rows of a symmetric matrix span all the others."""

from __future__ import annotations

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from psdverify.linalg.band import Integers
from psdverify.linalg.matrix.reading import block, rational
from psdverify.linalg.matrix.symmetric import working_type

#: An array of int64 below 2⁶², or of Python's integers.
Whole = NDArray[Any]

MAX_RANK_WORK = 4 * 10**10  # In products of machine words.
MAX_LONG_SIZE = 1000
_MAX_LONG_BITS = 4 * 10**8
_PRIME = 2**61 - 1


def whole_multiple(values: NDArray[Any]) -> Whole | None:
    """A positive multiple of the matrix in integers; None if that is too large."""
    if values.dtype.kind == "f":
        power = 62 - int(np.frexp(np.abs(values).max())[1])
        scaled = np.ldexp(values, power, dtype=working_type(values))
        if (np.rint(scaled) == scaled).all() and np.count_nonzero(scaled) == np.count_nonzero(
            values
        ):
            integers: Whole = scaled.astype(np.int64)
            used = int(np.bitwise_or.reduce(integers, axis=None))
            integers //= used & -used
            return integers
    elif values.dtype != object and _bits(values) <= 62:
        return values.astype(np.int64, copy=False)
    if len(values) > MAX_LONG_SIZE:
        return None
    listed = [rational(value) for value in values.ravel().tolist()]
    common = 1
    for bottom in {value.denominator for value in listed}:
        common = math.lcm(common, bottom)
        if common.bit_length() * len(listed) > _MAX_LONG_BITS:
            return None
    tops = [value.numerator * (common // value.denominator) for value in listed]
    whole = np.array(tops, dtype=object).reshape(values.shape)
    return whole.astype(np.int64) if _bits(whole) <= 62 else whole


def independent_rows(whole: Whole) -> Integers:
    """Rows that are independent modulo a prime: nearly always a basis."""
    from flint import nmod_mat

    reduced, rank = nmod_mat(_flint(whole), _PRIME).rref()
    rows, column = [], 0
    for row in range(rank):
        while not reduced[row, column]:
            column += 1
        rows.append(column)
    return np.array(rows, dtype=np.int64)


def spans(whole: Whole, basis: Integers) -> bool:
    """Whether these rows are independent on their own block, and span the rest.

    True only if that is proved; False also past the work limit.
    """
    from flint import nmod_mat

    rank, others = len(basis), np.setdiff1d(np.arange(len(whole)), basis)
    hard = np.setdiff1d(others, _integer_combinations(whole, basis, others))
    if not len(hard):
        return True
    bits = _bits(whole) + 4
    words = 1 + rank * bits // 30
    if rank**2 * min(len(hard), rank) * words * (1 + bits // 60) > MAX_RANK_WORK:
        return False
    trial = block(whole, np.append(basis, hard[:: len(hard) // 4 + 1]))
    if nmod_mat(_flint(trial), _PRIME).rank() != rank:
        return False
    coupling = _flint(whole[np.ix_(basis, hard)])
    try:
        if 2 * len(hard) > rank:
            return _keeps_its_norm(block(whole, np.append(basis, hard)), rank)
        weights, common = _flint(block(whole, basis)).solve(coupling).numer_denom()
    except ZeroDivisionError:
        return False
    return bool(coupling.transpose() * weights == _flint(block(whole, hard)) * common)


def _integer_combinations(whole: Whole, basis: Integers, others: Integers) -> Integers:
    """Rows such as duplicates, whose weights floats can find; checked exactly."""
    from scipy.linalg.lapack import dposv

    if whole.dtype == object:
        return others[:0]
    spanning = whole[basis]
    weights = dposv(spanning[:, basis], spanning[:, others])[1]
    rounded = np.rint(weights)
    near = ((np.abs(weights - rounded) < 0.01) & (np.abs(rounded) < 2**20)).all(axis=0)
    rows, integers = others[near], rounded[:, near].astype(np.int64)
    equal: Integers = rows[(_product(integers.T, spanning) == whole[rows]).all(axis=1)]
    return equal


def _keeps_its_norm(whole: Whole, rank: int) -> bool:
    """Whether projecting onto the first ``rank`` rows C keeps the Frobenius norm, and so all rows.

    With T = CCᵀ and W = CA, the loss is ‖A‖² − tr(T⁻¹WWᵀ). Times det T it is an integer between 0
    and det T·‖A‖², so it is 0 if it vanishes modulo primes whose product is larger.
    """
    from flint import fmpz, nmod_mat

    norm = sum(int(_product(row[None], row[:, None])[0, 0]) for row in whole)  # In little memory.
    image = _product(whole[:rank], whole)
    gram, spread = _flint(image[:, :rank]), _flint(_product(image, image.T))
    determinant = int(gram.det())
    modulus, candidate = 1, 2**59 + 1
    while modulus <= determinant * norm:
        candidate -= 2
        if fmpz(candidate).is_prime() and determinant % candidate:
            solved = nmod_mat(gram, candidate).solve(nmod_mat(spread, candidate))
            if (sum(int(solved[i, i]) for i in range(rank)) - norm) % candidate:
                return False
            modulus *= candidate
    return determinant != 0


def _flint(whole: Whole) -> Any:
    from flint import fmpz_mat

    return fmpz_mat(*whole.shape, whole.ravel().tolist())


def _bits(whole: Whole) -> int:
    return max(int(whole.max(initial=0)), -int(whole.min(initial=0))).bit_length()


def _product(left: Whole, right: Whole) -> Whole:
    """The exact product: in floats, on pieces short enough that no sum is rounded."""
    left_bits, right_bits = _bits(left), _bits(right)
    if max(left_bits, right_bits) > 62:
        entries = [int(value) for value in (_flint(left) * _flint(right)).entries()]
        return np.array(entries, dtype=object).reshape(len(left), right.shape[1])
    if left_bits + right_bits + len(right).bit_length() <= 53:
        return (left.astype(np.float64) @ right.astype(np.float64)).astype(np.int64)
    if left_bits < right_bits:
        return _product(right.T, left.T).T
    half, left = left_bits // 2, left.astype(np.int64, copy=False)
    high, low = _product(left >> half, right), _product(left & (2**half - 1), right)
    total: Whole = (high.astype(object) << half) + low
    return total
