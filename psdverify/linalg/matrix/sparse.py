"""Floating-point work on a sparse matrix, which is reordered into a narrow band."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress

import numpy as np

from psdverify.linalg.band import Floats, Integers, Rational
from psdverify.linalg.cholesky import UNIT_ROUNDOFF, Proposal, ScaledBand, slack, unscaled
from psdverify.linalg.matrix.dense import is_negative
from psdverify.linalg.matrix.reading import Stored, rational
from psdverify.linalg.matrix.symmetric import Symmetric, working_type

MAX_FACTOR_ENTRIES = 5 * 10**7
_MAX_EXACT_ENTRIES = 10**6


def narrow_order(values: Stored) -> Integers:
    """An order of the rows that brings the entries near the diagonal."""
    from scipy.sparse.csgraph import reverse_cuthill_mckee

    order: Integers = reverse_cuthill_mckee(values != 0).astype(np.int64)
    return order


def factor_width(values: Stored) -> int:
    """The most entries in a row of the band, in that order; 1 if it cannot be factored."""
    place, listed = np.argsort(narrow_order(values)), values.tocoo(copy=False)
    reach = int(np.abs(place[listed.row] - place[listed.col]).max(initial=0))
    return min(2 * reach + 1, len(place)) if can_factor(len(place), reach) else 1


def can_factor(size: int, width: int) -> bool:
    """Whether a band of this half-width is within the limit."""
    return size * (width + 1) <= MAX_FACTOR_ENTRIES


def as_band(matrix: Symmetric) -> ScaledBand:
    """The ``Floating`` form of a sparse matrix that can be factored."""
    listed = matrix.scaled.tocoo(copy=False)
    lower = listed.row >= listed.col
    columns = listed.col[lower]
    storage = np.zeros((matrix.width + 1, matrix.size), order="F")
    storage[listed.row[lower] - columns, columns] = listed.data[lower].clip(-16, 16)
    return ScaledBand(storage, np.arange(matrix.size), matrix.halves, storage[0] == 0)


def negative_vector(matrix: Symmetric) -> Proposal | None:
    """A vector that is proved negative, found without a factorisation."""
    floats = matrix.scaled
    for direction in _directions(floats):
        # The last sum of the form runs over all rows.
        shift = slack(int(np.diff(floats.indptr).max())) + 2 * matrix.size * UNIT_ROUNDOFF
        if is_negative(floats, direction, shift):
            return unscaled(np.arange(matrix.size), direction, matrix.halves)
    return None


def _directions(floats: Stored) -> Iterator[Floats]:
    """The most correlated pair of rows, then a few Lanczos steps toward the least eigenvector."""
    from scipy.sparse.linalg import ArpackError, eigsh

    listed, inverse = floats.tocoo(copy=False), floats.diagonal() ** -0.5
    sizes = np.abs(listed.data) * inverse[listed.row] * inverse[listed.col]
    best = np.where(listed.row == listed.col, -1, sizes).argmax()
    i, j, pair = listed.row[best], listed.col[best], np.zeros(len(inverse))
    pair[i], pair[j] = inverse[i], -np.sign(listed.data[best]) * inverse[j]
    yield pair
    start = np.random.default_rng(0).standard_normal(len(inverse))
    with suppress(ArpackError):
        yield eigsh(floats, 1, which="SA", v0=start, tol=0.1, maxiter=8)[1][:, 0]


def is_dominant(values: Stored, tolerance: Rational) -> bool:
    """Whether each diagonal entry, times 1 + τ, outweighs the rest of its row and of its column.

    The diagonal must not be negative. False may also mean that it is too close to tell quickly.
    """
    sizes = abs(values.astype(working_type(values)))
    main = sizes.diagonal()
    totals = np.maximum(sizes.sum(axis=0), sizes.sum(axis=1))
    ratios = np.divide(totals, main, out=np.zeros_like(totals), where=totals > 0)
    counts = np.maximum(np.diff(values.indptr), np.bincount(values.indices, minlength=len(main)))
    error, limit = 1.01 * (counts + 8) * UNIT_ROUNDOFF, 2 + float(tolerance)
    if (ratios * (1 - error) > limit).any():
        return False
    close = np.flatnonzero(ratios * (1 + error) > limit)
    if totals.max() < 2**53 and (np.rint(sizes.data) == sizes.data).all():  # No sum was rounded.
        close = close[totals[close] > 2 * main[close]]
    if counts[close].sum() > _MAX_EXACT_ENTRIES:
        return False
    diagonal = [rational(value) for value in values.diagonal()[close].tolist()]
    for part in (values[close], values.T.tocsr()[close]) if len(close) else ():
        entries, ends = part.data.tolist(), part.indptr.tolist()
        for own, start, end in zip(diagonal, ends, ends[1:], strict=False):
            if sum(rational(abs(value)) for value in entries[start:end]) > (2 + tolerance) * own:
                return False
    return True
