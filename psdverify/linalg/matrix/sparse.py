"""Floating-point work on a sparse matrix, which is reordered into a narrow band."""

from __future__ import annotations

from collections.abc import Iterator
from fractions import Fraction

import numpy as np

from psdverify.linalg.band import Floats
from psdverify.linalg.matrix.reading import Stored, block, rational
from psdverify.linalg.matrix.scaled import UNIT, Scaled, may_differ, scale_entries, working_type

MAX_FACTOR_ENTRIES = 5 * 10**7
_MAX_EXACT_ENTRIES = 10**6


class Sparse(Scaled):
    """Stored by rows, and factored within its band."""

    def __init__(self, values: Stored) -> None:
        from scipy.sparse.csgraph import reverse_cuthill_mckee

        super().__init__(values)
        self._unequal = (values != values.T).nonzero()
        pattern = (values != 0) + (values != 0).T if len(self._unequal[0]) else values
        order = reverse_cuthill_mckee(pattern, symmetric_mode=True).astype(np.int64)
        self.order = order[self.main[order] > 0]
        place = np.zeros(len(order), np.int64)
        place[self.order] = np.arange(len(self.order))
        listed = values.tocoo(copy=False)
        self._reach = int(np.abs(place[listed.row] - place[listed.col]).max(initial=0))
        self.width = min(2 * self._reach + 1, len(self.order))

    def unequal_pairs(self, tolerance: float) -> Iterator[tuple[int, int]]:
        listed, powers = self.values.tocoo(copy=False), self.exponents
        floats = self.values.astype(np.float64)
        floats.data = scale_entries(listed.data, powers[listed.row], powers[listed.col])
        rows, columns = self._unequal
        if len(rows):
            roots = np.sqrt(np.abs(floats.diagonal()))
            here, there = floats[rows, columns], floats[columns, rows]
            doubtful = may_differ(here, there, roots[rows] * roots[columns], tolerance)
            yield from zip(rows[doubtful].tolist(), columns[doubtful].tolist(), strict=True)
            floats = (floats + floats.T) / 2
        self.floats = block(floats, self.order)

    def row_lengths(self) -> tuple[int, int]:
        count = max(int(np.diff(self.values.indptr).max()), 1)
        return count, self.width if self.can_factor else 1

    @property
    def can_factor(self) -> bool:
        return len(self.order) * (self._reach + 1) <= MAX_FACTOR_ENTRIES

    def cholesky(self, shift: float) -> tuple[Floats, int | None]:
        from scipy.linalg.lapack import dpbtrf

        listed = self.floats.tocoo(copy=False)
        lower = listed.row >= listed.col
        columns = listed.col[lower]
        band = np.zeros((self._reach + 1, len(self.order)), order="F")
        band[listed.row[lower] - columns, columns] = listed.data[lower]
        band[0] *= 1 + shift
        factor, info = dpbtrf(band, lower=True, overwrite_ab=True)
        if info == 0 and not (positive := factor[0] > 0).all():  # LAPACK may pass a NaN.
            info = int(positive.argmin()) + 1
        return factor, info - 1 if info else None

    def failing_vector(self, factor: Floats, failure: int) -> Floats:
        from scipy.linalg.lapack import dpbtrs

        row = self.floats[[failure]].toarray()[0, :failure]
        return np.append(-dpbtrs(factor[:, :failure], row, lower=True)[0], 1.0)

    def factor_diagonals(self, factor: Floats) -> list[Floats]:
        return [values[: len(values) - offset] for offset, values in enumerate(factor)]

    def lowest_vector(self) -> Floats:
        """A few Lanczos steps toward the least eigenvector, where no factor is affordable."""
        from scipy.sparse.linalg import ArpackError, eigsh

        start = np.random.default_rng(0).standard_normal(len(self.order))
        try:
            vector: Floats = eigsh(self.floats, 1, which="SA", v0=start, tol=0.1, maxiter=8)[1][
                :, 0
            ]
        except ArpackError:
            return start
        return vector


def is_dominant(values: Stored, tolerance: Fraction) -> bool:
    """Whether each diagonal entry, times 1 + τ, outweighs the rest of its row and of its column.

    The diagonal must not be negative. False may also mean that it is too close to tell quickly.
    """
    sizes = abs(values.astype(working_type(values)))
    main = sizes.diagonal()
    totals = np.maximum(sizes.sum(axis=0), sizes.sum(axis=1))
    ratios = np.divide(totals, main, out=np.zeros_like(totals), where=totals > 0)
    counts = np.maximum(np.diff(values.indptr), np.bincount(values.indices, minlength=len(main)))
    error, limit = 1.01 * (counts + 8) * UNIT, 2 + float(tolerance)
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
